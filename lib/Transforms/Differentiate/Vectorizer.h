#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_VECTORIZER_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_VECTORIZER_H

#include "Members.h"
#include "Transforms/Utils/Dependence.h"

namespace tgraph {

/// Builds the body of a batch for all its members at once.
class Vectorizer {
public:
  Vectorizer(ArrayBuilder &arrays, Block &body, Value count, bool areLast);

  /// Fails if the members of some value cannot be stacked.
  LogicalResult add(Block &block);
  Value getStack(Value value) { return members.spread(stacks.lookupOrDefault(value), value); }

  IRMapping stacks;
  Members members;
  /// Whether the members of some loop may stop at different steps.
  bool hasOwnSteps = false;

private:
  bool isStacked(Value value) { return getRank(stacks.lookupOrDefault(value)) > getRank(value); }
  /// `value`, stacked if its `role` in a loop or a branch calls for that.
  Value getFor(Value value, Value role) {
    return mayVary.contains(role) ? getStack(value) : stacks.lookupOrDefault(value);
  }
  bool canStack(ValueRange values) {
    return llvm::none_of(values, [&](Value value) {
      return mayVary.contains(value) && !isArrayType(value.getType());
    });
  }
  LogicalResult add(Operation *op);
  LogicalResult addBranch(IfElseOp op);
  LogicalResult addLoop(ScanOp op);
  bool hasSharedShapes(Operation *op);
  LogicalResult addByMember(Operation *op, ValueRange stacked);

  // Lanes.cpp.
  LogicalResult addStoppingLoop(ScanOp op);
  LogicalResult addMaskedBranch(IfElseOp op);
  LogicalResult addRules(CustomDerivativeOp op);
  LogicalResult addOwnRow(SubtensorOp op);
  Value readOwnRow(Value rows, Value positions);
  Value selectMembers(Value mask, Value a, Value b);
  bool mayFailByMember(Region &region);
  void copyIntoIdleMembers(Region &region, Value mask);

  ArrayBuilder &arrays;
  Dependence mayVary;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_VECTORIZER_H
