// The branches, loops, batches and derivatives inside a solver's function. A pulse or a jump may be
// made in any of them.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_INSIDE_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_INSIDE_H

#include "Variation.h"

namespace tgraph {

/// Those blocks of `op` that `Copies` can enter.
SmallVector<Block *, 2> getInnerBlocks(Operation *op);

/// Visits each op, after those inside it. `pass` hands what is known of a value to a block's
/// argument, and says whether that was news. A loop is visited again until there is none.
void spreadFacts(Block &block, function_ref<void(Operation *)> visit,
                 function_ref<bool(Value from, BlockArgument to)> pass);

/// Copies of a solver's function at several points, which run in step.
class Copies {
public:
  Copies(const Variation &variation, const Parts &parameters, ArrayRef<Parts> arguments);

  /// A value of the body, or of a block that has been entered. Null gives null.
  Formula get(size_t point, Value value) const;
  /// Whether the copies take different arms.
  Formula partWays(IfElseOp op) const;
  /// Runs the blocks of `op` again, as far as all copies go the same way, and calls `inspect` at
  /// the end of each. That may assign the `variables`.
  void enter(Operation *op, const Variables &variables, function_ref<void(Block &)> inspect);

private:
  void run(Block &block);
  void enterLoop(ScanOp loop, Variables variables, function_ref<void(Block &)> inspect);
  void bindRows(ValueRange arguments, ValueRange stacks, Formula position);
  /// What `combine` makes of the copies of `value`.
  Formula fold(Value value, Formula (*combine)(Formula, Formula)) const;

  ArrayBuilder &arrays;
  SmallVector<IRMapping, 0> points;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_INSIDE_H
