#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_OWNFORMULA_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_OWNFORMULA_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "llvm/ADT/SetVector.h"

namespace tgraph {

/// The element ops that nothing needs but one operand. They can run on just the elements that its
/// owner reads.
struct OwnFormula {
  /// Leaves out the ops that `isLeftOut` names, and those behind them.
  OwnFormula(OpOperand &use, function_ref<bool(Operation *)> isLeftOut);

  /// For each element.
  double estimateCost() const;
  /// The formula on a part of each input.
  Value copy(OpBuilder &builder, function_ref<Value(Value)> takePart) const;

  Value result;
  /// Each comes before those that it uses.
  SetVector<Operation *> ops;
  /// The tensors that they read.
  SetVector<Value> inputs;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_OWNFORMULA_H
