#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_KINKGROUPS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_KINKGROUPS_H

#include "Neighbour.h"
#include "Rewriting/Signs.h"

#include <deque>

namespace tgraph {

inline bool isComparison(Operation *op) {
  return isa_and_present<LtOp, LeOp, EqOp, NeOp>(op) && isFloat(op->getOperand(0));
}

/// Whether `op` is flat, but for a jump at a tie.
inline bool isStep(Operation *op) {
  return isComparison(op) || (isa_and_present<SignOp>(op) && isFloat(op->getResult(0)));
}

/// Finds the kinks that are tied together, and whose own conventions would not add up to a slope.
class KinkGroups {
public:
  KinkGroups(Models &models, Signs &signs, unsigned order);

  /// The point that this op's group goes by, or null.
  Neighbour *find(Operation *op) const { return agreed.lookup(op); }
  /// An equality, or what comes to the same, such as `x * x > 0`.
  bool holdsOnlyAtTie(Operation *comparison) const;
  /// Whether it is one of two kinks that compare with the same value, as in min(max(x, y), y).
  bool isEntangled(Operation *op) const { return entangled.contains(op); }

private:
  struct Gap;
  struct Kink;

  Gap readGap(Value a, Value b, bool dropsData);
  void findKinks(Operation *op, SmallVectorImpl<Kink> &kinks);
  void findEntangled(Operation *op);
  bool isEdge(Operation *op);
  llvm::SetVector<Value> findNearSources(Operation *op, Value last);
  void agreeOnSide(ArrayRef<Kink> group);

  Models &models;
  Signs &signs;
  unsigned order;
  /// The values that reach a result with no select on the way.
  DenseSet<Value> unguarded;
  std::deque<Neighbour> neighbours;
  DenseMap<Operation *, Neighbour *> agreed;
  DenseSet<Operation *> entangled;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_KINKGROUPS_H
