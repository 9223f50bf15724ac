#include "Singularity.h"

#include "Dialect/Utils/Algebra.h"
#include "Hazards.h"
#include "Models.h"

namespace tgraph {

bool isLinearIn(Operation *op, unsigned operand) {
  auto reduce = dyn_cast<ReduceOp>(op);
  return isRearrangement(op) || isBilinear(op) || getModel(op) ||
         (isa<DivOp>(op) && operand == 0) || (reduce && reduce.getCombiner() != Combiner::Mul) ||
         isa<AddOp, SubOp, NegOp, CastOp, RoundHalfOp, SelectOp, MaximumOp, MinimumOp, ClipOp,
             ModOp, FftOp, RealFftOp, InverseRealFftOp, ScanOp, IfElseOp>(op);
}

Growth getFlatGrowth(Operation *op, unsigned operand) {
  if (isa<ErfOp, ErfcOp, LogNdtrOp>(op))
    return Growth::Logarithm;
  bool isExponential =
      isa<ExpOp, Exp2Op, Expm1Op, SigmoidOp, SoftplusOp, Log1mexpOp, TanhOp, LogAddExpOp,
          LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op) ||
      (operand == 1 && isa<PowOp, GammaincOp, GammainccOp, LogGammaincOp, LogGammainccOp>(op));
  return isExponential ? Growth::SquaredLogarithm : Growth::Bounded;
}

static bool isPowerOfOperand(Operation *op, unsigned operand) {
  return isa<SqrtOp>(op) ||
         (isa<PowOp>(op) && operand == 0 && matchScalar(op->getOperand(1)).value_or(0) > 0);
}

/// Whether the op may be finite where this operand is not.
static bool maySaturate(Operation *op, unsigned operand) {
  return !isLinearIn(op, operand) && !isPowerOfOperand(op, operand) &&
         !isa<AbsOp, LogOp, Log2Op, Log10Op, Log1pOp, LgammaOp, SinhOp, CoshOp, AsinhOp>(op);
}

Growth growThrough(Operation *op, unsigned operand, Growth growth) {
  using enum Growth;
  if (growth == Bounded || (isa<DivOp>(op) && operand == 1) ||
      isa<SigmoidOp, TanhOp, ErfOp, ErfcOp, AtanOp, Atan2Op, SoftmaxOp, GammaincOp, GammainccOp>(
          op))
    return Bounded;
  if (growth >= Logarithm && (isa<LogNdtrOp>(op) || getSquared(Value(op->getResult(0)))))
    return std::max(growth, SquaredLogarithm);
  if (isLinearIn(op, operand) || isa<AbsOp, SoftplusOp, LogAddExpOp, LogSumExpOp, LogSoftmaxOp>(op))
    return growth;
  if (isa<ExpOp, Exp2Op, Expm1Op, SinhOp, CoshOp>(op))
    return growth == Slow ? Slow : Power;
  if (isa<LogOp, Log2Op, Log10Op, Log1pOp>(op))
    return growth == Power ? Logarithm : Slow;
  return growth == Power && (isa<SqrtOp>(op) || (isa<PowOp>(op) && operand == 0)) ? Power : Slow;
}

bool meetsInfinity(Operation *op, unsigned operand, Singularity own) {
  return own.growth < getFlatGrowth(op, operand) && maySaturate(op, operand);
}

} // namespace tgraph
