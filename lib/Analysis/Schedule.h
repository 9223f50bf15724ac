// Finding ops that can be merged into one without making a cycle, and reordering the block after.

#ifndef TGRAPH_LIB_ANALYSIS_SCHEDULE_H
#define TGRAPH_LIB_ANALYSIS_SCHEDULE_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Whether only their operands order the ops of `block`. All that follows assumes so.
bool mayReorder(Block &block);

/// Calls `visit` for each use that `op`, or an op inside it, makes of a result from `op`'s block.
void forEachProducer(Operation *op, function_ref<void(Operation *producer)> visit);

/// An op's stage counts the loops that must end before it starts. Ops of one stage can share a loop
/// without making a cycle, because a path between them that left the loop would raise the stage.
class Stages {
public:
  /// Hears of one op that another depends on, and how many stages later that other is at least.
  using Dependence = function_ref<void(Operation *producer, unsigned delay)>;
  using DependenceFinder = function_ref<void(Operation *op, Dependence visit)>;

  /// Puts each op of `block` in its earliest stage. `findDependences` must outlive this.
  Stages(Block &block, DependenceFinder findDependences);

  unsigned get(Operation *op) const { return stages.lookup(op); }

  /// Goes backwards, and moves each op to the stage that `choose` gives, which is at least its
  /// present one and at most `latest`. The op's users have been placed by then.
  void postpone(function_ref<unsigned(Operation *op, unsigned latest)> choose);

private:
  Block &block;
  DependenceFinder findDependences;
  DenseMap<Operation *, unsigned> stages;
};

/// Puts each op after those it uses, and otherwise keeps the order. Linear, unlike upstream's
/// `sortTopologically`, which rescans the block until nothing moves.
void restoreOrder(Block &block);

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_SCHEDULE_H
