#include "Neighbour.h"

#include "Analysis/BottomUp.h"
#include "Dialect/Utils/Views.h"
#include "Hazards.h"

#include <numbers>

using namespace tgraph;

bool Neighbour::canRepeat(Operation *op) {
  return op &&
         (isRearrangement(op) || getModel(op) ||
          isa<ElementOp, ReduceOp, CumulateOp, DotOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op));
}

Neighbour::Move Neighbour::stepAside(double sign) {
  return [sign, count = 0.0](Formula x) mutable {
    ArrayBuilder &arrays = *x.arrays;
    Formula number(arrays, arrays.constant(arrays.builder.getF64Type(), Number::ofReal(++count)));
    number = std::numbers::sqrt2 * number + std::numbers::phi * getPositions(x);
    Formula share = x.with(arrays.cast(number - apply<FloorOp>(number) + 1, getElementType(x)));
    // Its square must still show beside 1.
    double step = getElementType(x).isF32() ? 0x1p-9 : 0x1p-20;
    return x + sign * step * share * apply<SelectOp>(apply<EqOp>(x, 0), 1, apply<AbsOp>(x));
  };
}

Value Neighbour::get(Value value) {
  auto getSources = [&](Value own) {
    return getRole(own) == Role::Follows
               ? llvm::to_vector(ValueRange(own.getDefiningOp()->getOperands()))
               : SmallVector<Value>();
  };
  return deriveBottomUp(value, copies, getSources, [&](Value own) -> Value {
    Role role = getRole(own);
    if (role == Role::Stays)
      return own;
    ArrayBuilder &arrays = models->after(own);
    if (role == Role::Moves)
      return move({arrays, own});
    Operation *op = own.getDefiningOp();
    auto operands =
        llvm::map_to_vector(op->getOperands(), [&](Value operand) { return copies.at(operand); });
    if (llvm::equal(operands, op->getOperands()))
      return own;
    return getModel(op) ? operands[0] : rebuild(arrays, op, operands);
  });
}
