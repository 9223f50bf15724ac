#include "Singularities.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

/// False for a constant that is too large to read.
static bool hasElement(ConstantOp constant, function_ref<bool(double)> test) {
  std::optional<Numbers> numbers = readNumbers(constant.getResult());
  return numbers && llvm::any_of(*numbers, [&](Number number) { return test(number.real()); });
}

bool Singularities::isPositive(Operation *op) const {
  auto holds = [&](Value operand) { return positive.contains(operand); };
  if (auto constant = dyn_cast<ConstantOp>(op))
    return readNumbers(constant.getResult()) &&
           !hasElement(constant, [](double number) { return !(number > 0); });
  if (movesElements(op) || isa<CastOp, SqrtOp>(op))
    return holds(op->getOperand(0));
  return isa<ExpOp, SigmoidOp, SoftplusOp, CoshOp>(op) ||
         (isa<AddOp, MulOp, DivOp>(op) && llvm::all_of(op->getOperands(), holds));
}

bool Singularities::hasPole(Operation *op) const {
  if (auto constant = dyn_cast<ConstantOp>(op))
    return hasElement(constant, [](double number) { return !std::isfinite(number); });
  if (isa<DivOp, LogOp, SqrtOp>(op))
    return !positive.contains(op->getOperands().back());
  if (!isa<ElementOp>(op))
    return isa<CoreOp, ForeignOp>(op) || op->getNumRegions() > 0;
  return !isa<AddOp, SubOp, MulOp, AbsorbingMulOp, NegOp, AbsOp, SignOp, MaximumOp, MinimumOp,
              SelectOp, ClipOp, CastOp, FloorOp, CeilOp, TruncOp, RoundEvenOp, RoundAwayOp,
              RoundHalfOp, ExpOp, Exp2Op, Expm1Op, SigmoidOp, SoftplusOp, LogAddExpOp, SinOp, CosOp,
              AtanOp, SinhOp, CoshOp, TanhOp, AsinhOp, ErfOp, ErfcOp, LogNdtrOp>(op);
}

void Singularities::visit(Operation *op) {
  for (Value result : llvm::make_filter_range(op->getResults(), isFloat)) {
    if (isPositive(op))
      positive.insert(result);
    if (hasPole(op) ||
        llvm::any_of(op->getOperands(), [&](Value operand) { return isSingular(operand); }))
      singular.insert(result);
  }
}

void Singularities::copy(Value original, Value value) {
  if (isSingular(original))
    singular.insert(value);
}
