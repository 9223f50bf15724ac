#include "Cost.h"

#include "Dialect/Utils/Views.h"

double tgraph::estimateElementCost(Operation *op) {
  // Before AVX-512, each lane of such a conversion takes an instruction.
  if (isa<CastOp>(op))
    return getElementType(op->getOperand(0)).isInteger(64) && isFloat(op->getResult(0))
               ? kMemoryCost
               : kArithmeticCost;
  if (isa<ElemwiseOp>(op->getParentOp()) && isa<SubtensorOp, IncSubtensorOp>(op))
    return 0.5;
  if (isa<ConstantOp, YieldOp, DimOp, ShapeOp>(op) || (movesElements(op) && !isa<GatherOp>(op)))
    return 0;
  if (auto routine = dyn_cast<RoutineOp>(op);
      routine && llvm::is_contained({"group_rows", "factor_groups", "factor_scaled_groups"},
                                    routine.getCallee()))
    return 10;
  if (!isa<ElementOp>(op))
    return 0.25;
  if (isa<AddOp, SubOp, MulOp, AbsorbingMulOp, NegOp, AbsOp, SignOp, MaximumOp, MinimumOp, AndOp,
          OrOp, XorOp, NotOp, SelectOp, ClipOp, FloorOp, CeilOp, TruncOp, RoundEvenOp, RoundAwayOp>(
          op) ||
      op->hasTrait<Predicate>())
    return kArithmeticCost;
  if (isa<LgammaOp, DigammaOp, PowOp>(op))
    return 4;
  if (isa<GammaOp, PolygammaOp, GammaincOp, GammainccOp, LogGammaincOp, LogGammainccOp, BetaincOp,
          LogBetaincOp, LogBetainccOp, GammaincinvOp, GammainccinvOp, BetaincinvOp, Hyp2f1Op,
          Hyp2f1PartialOp, JvOp, I0Op, I1Op, IveOp, KveOp, OwensTOp>(op))
    return 100;
  if (isa<LogNdtrOp>(op))
    return 8;
  return isa<DivOp, SqrtOp>(op) ? 0.5 : 2;
}

double tgraph::estimateCost(Operation *op, double dynamicLength) {
  double elements = 0;
  for (Type type : llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes())) {
    double size = 1;
    for (int64_t extent : getShape(type))
      size *= extent == kDynamic ? dynamicLength : static_cast<double>(extent);
    elements = std::max(elements, size);
  }
  return elements * estimateElementCost(op);
}
