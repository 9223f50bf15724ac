// An element op scales each element of a derivative, which is the same work in both modes.

#include "ComplexRules.h"
#include "Hazards.h"
#include "Reach.h"
#include "Rules.h"
#include "Slopes.h"

namespace tgraph {

namespace {
class ElementDerivative {
public:
  ElementDerivative(Operation *op, Sweep &sweep)
      : op(op), sweep(sweep), function(*findElementFunction(op->getName())),
        point{{}, {sweep.arrays, op->getResult(0)}} {
    for (Value operand : op->getOperands())
      point.x.emplace_back(sweep.arrays, operand);
  }

  // Each of these concerns the partial derivative in the operand at `by`.
  Formula push(Formula tangent, unsigned by);
  Formula pull(Formula cotangent, unsigned by, ReverseSweep &reverse);
  Formula dropWhereHeld(Formula weight, unsigned by);
  Formula isAtPole(unsigned by);

private:
  bool has(Hazard hazard, unsigned by) const { return hasHazard(op, by, hazard); }
  /// `change` times the slope, where any zero absorbs.
  Formula scale(Formula change, unsigned by);
  Formula getSlope(unsigned by) { return scale(point.y.with(1.0), by); }
  Formula isHeld(unsigned by);
  template <typename... Ops>
  bool is() const {
    return ((function.op == TypeID::get<Ops>()) || ...);
  }

  Operation *op;
  Sweep &sweep;
  ElementFunction function;
  Point point;
  /// For a product: where a factor that comes from no pole is zero.
  Value hasSmoothZero;
};
} // namespace

Formula ElementDerivative::scale(Formula change, unsigned by) {
  Formula term = function.link(point, by, change);
  if (!point.refusal.empty())
    sweep.refuse(op, point.refusal);
  return term;
}

Formula ElementDerivative::isAtPole(unsigned by) {
  if (is<DivOp, SqrtOp, LogOp>())
    return apply<EqOp>(point.x[by], 0);
  Formula slope = getSlope(by);
  // The factor may be a derivative that was lost at this same pole.
  if (is<AbsorbingMulOp>())
    return apply<AndOp>(apply<IsInfOp>(slope), apply<NotOp>(apply<IsInfOp>(point.x[by])));
  return apply<AndOp>(apply<IsInfOp>(slope ? slope : point.y),
                      is<PowOp>() ? apply<EqOp>(point.x[by], 0) : isFiniteNumber(point.x[by]));
}

/// Some functions are flat at one infinity, and grow as a power at the other.
static Formula isFlatThere(Operation *op, Formula x, Formula y) {
  Formula isInfinite = apply<IsInfOp>(x);
  return isa<SoftplusOp, LogAddExpOp, LogNdtrOp, LogGammainccOp>(op)
             ? apply<AndOp>(isInfinite, apply<NeOp>(apply<AbsOp>(y), INFINITY))
             : isInfinite;
}

/// Where the slope is 0 because the result stays as it is while this operand moves. Null if that is
/// nowhere. If another operand holds it there and moves too, the slope in that one tells.
Formula ElementDerivative::isHeld(unsigned by) {
  Formula held = point.y.with(Value());
  auto include = [&](Formula where) { held = held ? apply<OrOp>(held, where) : where; };
  if (has(Hazard::FlatAtInfinity, by))
    include(isFlatThere(op, point.x[by], point.y));
  if (is<DivOp>() && by == 1)
    include(apply<EqOp>(point.x[0], 0));
  if (is<PowOp>())
    include(apply<EqOp>(point.x[1 - by], 0));
  if (!isBilinear(op) || llvm::all_equal(op->getOperands()))
    return held;

  auto isSmoothZero = [&](unsigned position) {
    Formula isZero = apply<EqOp>(point.x[position], 0);
    if (!has(Hazard::AfterPole, position))
      return isZero;
    return apply<AndOp>(isZero, apply<NotOp>(sweep.isHit(point.x[position])));
  };
  if (point.x.size() == 2) {
    held = isSmoothZero(1 - by);
  } else {
    if (!hasSmoothZero) {
      for (unsigned position : llvm::seq<unsigned>(point.x.size()))
        include(isSmoothZero(position));
      hasSmoothZero = held;
    }
    held.value = hasSmoothZero;
  }
  if (countHazards(op, Hazard::AfterPole) > 1)
    include(apply<AndOp>(apply<EqOp>(point.y, 0), apply<NeOp>(point.x[by], 0)));
  return held;
}

Formula ElementDerivative::dropWhereHeld(Formula weight, unsigned by) {
  if (is<SelectOp, MaximumOp, MinimumOp, ClipOp>())
    return scale(weight, by);
  Formula held = isHeld(by);
  return held ? dropWhere(held, weight) : weight;
}

static Formula isSteep(Formula change) { return apply<NotOp>(isFiniteNumber(change)); }

template <typename... Rest>
static Formula allOf(Formula first, Rest... rest) {
  ((first = apply<AndOp>(first, rest)), ...);
  return first;
}

Formula ElementDerivative::push(Formula tangent, unsigned by) {
  if (has(Hazard::StrongPole, by))
    tangent = sweep.loseWhere(
        allOf(isAtPole(by), sweep.isAfterZero(point.x[by]), apply<EqOp>(tangent, 0)), tangent,
        {tangent, point.y});
  Formula term = scale(tangent, by);
  if (!term || !has(Hazard::AfterPole, by) ||
      (isBilinear(op) && countHazards(op, Hazard::AfterPole) < 2))
    return term;
  Formula slope = getSlope(by);
  // A product of two loses a slope only if both are 0, and both come from a pole.
  if (isBilinear(op) && point.x.size() == 2) {
    auto isRoughZero = [&](Formula x) { return allOf(apply<EqOp>(x, 0), sweep.isHit(x)); };
    return sweep.exposeWhere(allOf(isRoughZero(point.x[0]), isRoughZero(point.x[1])), tangent,
                             slope, term);
  }
  Formula varies = allOf(apply<EqOp>(slope, 0), sweep.isHit(point.x[by]));
  if (Formula held = isHeld(by))
    varies = allOf(varies, apply<NotOp>(held));
  return sweep.exposeWhere(varies, tangent, slope, term);
}

Formula ElementDerivative::pull(Formula cotangent, unsigned by, ReverseSweep &reverse) {
  if (has(Hazard::Pole, by)) {
    Formula isReached = apply<NeOp>(cotangent.with(reverse.getReach(point.y)), 0);
    cotangent = sweep.loseWhere(allOf(isAtPole(by), isReached, apply<EqOp>(cotangent, 0)),
                                cotangent, {cotangent, point.y});
  }
  Formula term = scale(cotangent, by);
  if (!has(Hazard::BeforePole, by))
    return term;
  return sweep.loseWhere(allOf(apply<EqOp>(point.x[by], 0), apply<EqOp>(term, 0),
                               isSteep(cotangent), term.with(reverse.isPastStrongPole)),
                         term, {cotangent, point.y});
}

Formula isAtPole(Sweep &sweep, Operation *op, unsigned operand) {
  return isComplexFunction(op) ? isAtComplexPole(sweep.arrays, op, operand)
                               : ElementDerivative(op, sweep).isAtPole(operand);
}

void CotangentReach::pullThroughElements(Operation *op, Formula weight) {
  ElementDerivative derivative(op, tensors);
  for (auto [by, operand] : llvm::enumerate(op->getOperands()))
    if (tensors.isActive(operand))
      add(operand, derivative.dropWhereHeld(weight, by));
}

static void pushThroughElements(Operation *op, ForwardSweep &sweep) {
  ElementDerivative derivative(op, sweep);
  Formula sum(sweep.arrays, {});
  for (auto [by, operand] : llvm::enumerate(op->getOperands()))
    if (Formula tangent = getTangent(sweep, operand))
      sum = sum + derivative.push(tangent, by);
  Value result = op->getResult(0);
  sweep.setTangent(result, sum.map([&](Value total) {
    return sweep.arrays.cast(total, getElementType(result));
  }));
}

static void pullThroughElements(Operation *op, ReverseSweep &sweep) {
  ElementDerivative derivative(op, sweep);
  Formula cotangent = getCotangent(sweep, op->getResult(0));
  for (auto [by, operand] : llvm::enumerate(op->getOperands()))
    if (sweep.isActive(operand))
      if (Formula term = derivative.pull(cotangent, by, sweep))
        sweep.addCotangent(operand, sweep.arrays.cast(term, getElementType(operand)));
}

using ElementModel = RuleModel<Operation *, pushThroughElements, pullThroughElements>;

// MLIR's own search for the ops of one dialect can miss them.
void attachElementRules(MLIRContext *context) {
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (isa<TGraphDialect>(name.getDialect()) && name.hasInterface<ElementOp>())
      name.attachInterface<ElementModel>();
}

void attachUpstreamRules(MLIRContext *context, StringRef dialect) {
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (name.getDialectNamespace() == dialect && findElementFunction(name))
      name.attachInterface<ElementModel>();
}

} // namespace tgraph
