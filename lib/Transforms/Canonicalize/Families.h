#ifndef TGRAPH_LIB_TRANSFORMS_CANONICALIZE_FAMILIES_H
#define TGRAPH_LIB_TRANSFORMS_CANONICALIZE_FAMILIES_H

#include "../Support/Views.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

void addConstantFoldingRules(Rules &rules);
void addLayoutRules(Rules &rules);
void addLogicRules(Rules &rules);
void addArithmeticRules(Rules &rules);
void addReadRules(Rules &rules);
void addWriteRules(Rules &rules);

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

/// Moves each mask past the products that use it. Returns how many products that were.
size_t applyMasksLast(Operation *root);

/// A constant for a mask whose operands are all constants, which does not fold by itself.
Value foldMask(SelectOp op, ArrayBuilder &arrays);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_CANONICALIZE_FAMILIES_H
