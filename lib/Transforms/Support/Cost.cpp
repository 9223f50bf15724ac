#include "tgraph/Transforms/Cost.h"

double tgraph::estimateElementCost(Operation *op) {
  // Before AVX-512, each lane of such a conversion takes an instruction.
  if (isa<CastOp>(op))
    return getElementType(op->getOperand(0)).isInteger(64) && isFloat(op->getResult(0))
               ? kCostlyElement
               : 0.1;
  if (isa<ConstantOp, YieldOp>(op))
    return 0;
  if (isa<AddOp, SubOp, MulOp, NegOp, AbsOp, SignOp, MaximumOp, MinimumOp, AndOp, OrOp, XorOp,
          NotOp, SelectOp, ClipOp, FloorOp, CeilOp, TruncOp, RoundEvenOp, RoundAwayOp>(op) ||
      op->hasTrait<Predicate>())
    return 0.1;
  if (isa<LogNdtrOp>(op))
    return 8;
  return isa<DivOp, SqrtOp, SubtensorOp, IncSubtensorOp>(op) ? 0.5 : 2;
}
