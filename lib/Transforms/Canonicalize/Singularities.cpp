#include "Singularities.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

bool Singularities::hasPole(Operation *op) {
  if (isa<ConstantOp>(op))
    return llvm::any_of(readNumbers(op->getResult(0)).value_or(Numbers()),
                        [](Number number) { return !std::isfinite(number.real()); });
  if (isa<DivOp, LogOp, SqrtOp>(op))
    return !signs.isPositive(op->getOperands().back());
  if (!isa<ElementOp>(op))
    return isa<CoreOp, ForeignOp>(op) || op->getNumRegions() > 0;
  return !isa<AddOp, SubOp, MulOp, AbsorbingMulOp, NegOp, AbsOp, SignOp, MaximumOp, MinimumOp,
              SelectOp, ClipOp, CastOp, FloorOp, CeilOp, TruncOp, RoundEvenOp, RoundAwayOp,
              RoundHalfOp, ExpOp, Exp2Op, Expm1Op, SigmoidOp, SoftplusOp, LogAddExpOp, SinOp, CosOp,
              AtanOp, SinhOp, CoshOp, TanhOp, AsinhOp, ErfOp, ErfcOp, LogNdtrOp>(op);
}

void Singularities::visit(Operation *op) {
  for (Value result : llvm::make_filter_range(op->getResults(), isFloat)) {
    if (hasPole(op) ||
        llvm::any_of(op->getOperands(), [&](Value operand) { return isSingular(operand); }))
      singular.insert(result);
  }
}

void Singularities::copy(Value original, Value value) {
  if (isSingular(original))
    singular.insert(value);
}
