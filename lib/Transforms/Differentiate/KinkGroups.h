#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_KINKGROUPS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_KINKGROUPS_H

#include "Analysis/ValueFacts.h"
#include "Neighbour.h"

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
  KinkGroups(Models &models, ValueFacts &facts, unsigned order);

  /// The point that this op's group goes by, or null.
  Neighbour *find(Operation *op) const { return agreed.lookup(op); }
  /// The operand of an edge, if `op` compares what leaves that with something else that varies. The
  /// group's point takes it to leave at once, and it may be stationary.
  Value findRacer(Operation *op) const { return races.lookup(op); }
  /// An equality, or what comes to the same, such as `x * x > 0`.
  bool holdsOnlyAtTie(Operation *comparison) const;
  /// The sign of a varying value that `value` is a few steps after, or null. Its jump may count for
  /// nothing in the end, as where it multiplies a zero.
  Operation *findSign(Value value) const { return afterSigns.lookup(value).first; }

private:
  struct Gap;
  struct Kink;

  Gap readGap(Value a, Value b, bool dropsData);
  void findKinks(Operation *op, SmallVectorImpl<Kink> &kinks);
  void findInnerKinks(Operation *op, SmallVectorImpl<Kink> &kinks);
  void noteSign(Operation *op);
  bool isEdge(Operation *op);
  llvm::SetVector<Value> findNearSources(Operation *op, Value last);
  void agreeOnSide(ArrayRef<Kink> group);

  Models &models;
  ValueFacts &facts;
  unsigned order;
  /// The values that reach a result with no select on the way.
  DenseSet<Value> unguarded;
  std::deque<Neighbour> neighbours;
  DenseMap<Operation *, Neighbour *> agreed;
  DenseMap<Operation *, Value> races;
  /// With the number of steps from the sign.
  DenseMap<Value, std::pair<Operation *, unsigned>> afterSigns;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_KINKGROUPS_H
