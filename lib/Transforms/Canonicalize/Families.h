#ifndef TGRAPH_LIB_TRANSFORMS_CANONICALIZE_FAMILIES_H
#define TGRAPH_LIB_TRANSFORMS_CANONICALIZE_FAMILIES_H

#include "tgraph/Transforms/Rules.h"

namespace tgraph {

void addConstantFoldingRules(Rules &rules);
void addLayoutRules(Rules &rules);
void addLogicRules(Rules &rules);
void addMaskRules(Rules &rules);
void addArithmeticRules(Rules &rules);
void addReadRules(Rules &rules);
void addWriteRules(Rules &rules);

/// `op` on other operands.
inline Value rebuild(ArrayBuilder &arrays, Operation *op, ValueRange operands) {
  return arrays.element(op->getName().getStringRef(), operands, getElementType(op->getResult(0)));
}

/// `op` with `transform` applied to each tensor operand.
inline Value liftThrough(ArrayBuilder &arrays, Operation *op,
                         function_ref<Value(Value)> transform) {
  return rebuild(arrays, op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                   return getRank(operand) > 0 ? transform(operand) : operand;
                 }));
}

/// The scalar that every element of `value` equals, or null.
Value getSplat(Value value);
inline bool isZeros(Value value) { return getSplat(value) && matchScalar(getSplat(value)) == 0; }

/// A select with a zero arm.
struct Mask {
  bool operator==(const Mask &) const = default;
  Value apply(ArrayBuilder &arrays, Value value) const;

  Value condition;
  /// Which of the select's operands is not zero.
  unsigned liveArm;
};

/// Takes masks off `value`, outermost first, up to a limit.
SmallVector<Mask> peelMasks(Value &value, size_t limit);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_CANONICALIZE_FAMILIES_H
