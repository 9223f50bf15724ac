#include "Signs.h"

#include "BottomUp.h"
#include "Dialect/Utils/Algebra.h"

using namespace tgraph;

/// The operands whose signs say something of the result's.
static ValueRange getSignedOperands(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || !isFloat(value))
    return {};
  if (movesElements(op) || isFloatCast(op) || isa<SqrtOp, AbsOp, PowOp, ReduceOp>(op))
    return op->getOperands().take_front();
  if (isa<SelectOp, CustomDerivativeOp>(op))
    return isa<SelectOp>(op) ? op->getOperands().drop_front()
                             : op->getOperands().slice(cast<OpResult>(value).getResultNumber(), 1);
  return isa<AddOp, MulOp, DivOp, MaximumOp, MinimumOp, DotOp, JoinOp, MakeVectorOp>(op)
             ? op->getOperands()
             : ValueRange();
}

static bool isExponential(Operation *op) {
  return isa_and_present<ExpOp, Exp2Op, SigmoidOp, SoftplusOp, SoftmaxOp>(op);
}

Signs::Bound Signs::derive(Value value) const {
  Operation *op = value.getDefiningOp();
  if (!op || !isFloat(value))
    return Bound::None;
  if (isExponential(op) || isa<CoshOp, ErfcOp, ErfcxOp>(op))
    return Bound::Positive;
  // An exponential has a derivative of its own because its exponent may be infinite.
  if (isa<CustomDerivativeOp>(op) && isExponential(getSignedOperands(value)[0].getDefiningOp()))
    return Bound::NonNegative;

  SmallVector<Bound> bounds = llvm::map_to_vector(getSignedOperands(value),
                                                  [&](Value operand) { return known.at(operand); });
  for (Number number : readNumbers(value).value_or(Numbers()))
    bounds.push_back(number.real() > 0    ? Bound::Positive
                     : number.real() == 0 ? Bound::NonNegative
                                          : Bound::None);
  if (bounds.empty())
    return Bound::None;
  auto [least, most] = std::ranges::minmax(bounds);
  if (isa<SqrtOp, AbsOp>(op) || getSquared(value))
    return std::max(least, Bound::NonNegative);
  return isa<MaximumOp>(op) || (isa<AddOp>(op) && least != Bound::None) ? most : least;
}

Signs::Bound Signs::find(Value value) {
  return deriveBottomUp(
      value, known, [](Value own) { return llvm::to_vector(getSignedOperands(own)); },
      [&](Value own) { return derive(own); });
}
