#include "Singularity.h"

#include "Dialect/Utils/Algebra.h"
#include "Hazards.h"
#include "Models.h"

namespace tgraph {

using Size = ElementFacts::Growth;
using Settling = ElementFacts::Settling;

Singularity describe(ElementFacts::Pole pole) {
  using enum ElementFacts::Pole;
  switch (pole) {
  case None:
    return {};
  case Root:
    return {.isRough = true};
  case Logarithm:
    return {.growth = Growth::Logarithm};
  case Power:
    return {.growth = Growth::Power};
  case Slow:
    return {.growth = Growth::Slow};
  case Any:
    return {true, Growth::Slow};
  }
  llvm_unreachable("not a kind of pole");
}

bool isLinearIn(Operation *op, unsigned operand) {
  if (auto element = dyn_cast<ElementOp>(op))
    return element.getFacts().slope == ElementFacts::Slope::Constant ||
           (isa<DivOp>(op) && operand == 0);
  auto reduce = dyn_cast<ReduceOp>(op);
  return isRearrangement(op) || isBilinear(op) || getModel(op) ||
         (reduce && reduce.getCombiner() != Combiner::Mul) ||
         isa<FftOp, RealFftOp, InverseRealFftOp, ScanOp, IfElseOp>(op);
}

/// How the result grows and settles as this operand becomes infinite.
static std::pair<Size, Settling> getTails(Operation *op, unsigned operand) {
  if (isLinearIn(op, operand))
    return {Size::Linear, Settling::Never};
  if (isa<PowOp>(op)) {
    bool grows = matchScalar(op->getOperand(1)).value_or(0) > 0;
    return operand == 0 ? std::pair(Size::Power, grows ? Settling::Never : Settling::Any)
                        : std::pair(Size::Any, Settling::Exponential);
  }
  if (isa<LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op))
    return {isa<SoftmaxOp>(op) ? Size::Bounded : Size::Linear, Settling::Exponential};
  auto element = dyn_cast<ElementOp>(op);
  if (!element)
    return {Size::Any, Settling::Any};
  const ElementFacts &facts = element.getFacts();
  bool isClaimed = operand + 1 == op->getNumOperands() || op->hasTrait<OpTrait::VariadicOperands>();
  return {facts.growth, isClaimed ? facts.settling : std::min(facts.settling, Settling::Any)};
}

Growth getFlatGrowth(Operation *op, unsigned operand) {
  Settling settling = getTails(op, operand).second;
  return settling == Settling::Gaussian      ? Growth::Logarithm
         : settling == Settling::Exponential ? Growth::SquaredLogarithm
                                             : Growth::Bounded;
}

Growth growThrough(Operation *op, unsigned operand, Growth growth) {
  using enum Growth;
  if (growth == Bounded)
    return Bounded;
  bool isSquare = op->getNumResults() == 1 && getSquared(Value(op->getResult(0)));
  switch (isSquare ? Size::Square : getTails(op, operand).first) {
  case Size::Bounded:
    return Bounded;
  case Size::Logarithm:
    return growth == Power ? Logarithm : Slow;
  case Size::Power:
    return growth == Power ? Power : Slow;
  case Size::Linear:
    return growth;
  case Size::Square:
    return growth == Slow ? Slow : std::max(growth, SquaredLogarithm);
  case Size::Exponential:
    return growth == Slow ? Slow : Power;
  case Size::Any:
    return Slow;
  }
  llvm_unreachable("not a kind of growth");
}

bool meetsInfinity(Operation *op, unsigned operand, Singularity own) {
  return own.growth < getFlatGrowth(op, operand) && getTails(op, operand).second != Settling::Never;
}

} // namespace tgraph
