// Laplace's method. Only the search for the mode is hidden from derivatives. The rest is a formula
// in the mode, whose third derivatives `differentiate` takes as it does any others.

#include "Expansions.h"
#include "Sensitivity.h"
#include "tgraph/Dialect/Derivatives.h"

#include <numbers>

namespace tgraph {

/// A slope times Newton's step is the square of the distance to the mode, in standard deviations.
/// One more step from here leaves about the square of that.
static constexpr double kLastDecrement = 1e-8;

namespace {
/// The negative of the log density, as a function of the effects.
struct Energy {
  struct Point {
    Formula x, value, slope;
  };

  Formula getValue(Formula x) const { return -variation.call(parameters, {x}); }
  Point evaluate(Formula x) const {
    VjpOp request = buildVjp(*x.arrays, x.value, x.with(1.0).value,
                             [&](ValueRange own) { return Values{getValue(x.with(own[0]))}; });
    return {x, x.with(request.getResult(0)), x.with(request.getResult(1))};
  }
  MatrixEntriesOp getHessian(Formula x) const {
    return buildSparseJacobian(*x.arrays, x.value, getElementType(x), [&](ValueRange own) {
      return Values{evaluate(x.with(own[0])).slope};
    });
  }

  const Variation &variation;
  Parts parameters;
};
} // namespace

/// The first point along `-step` that is lower by enough, or else `from`.
static Energy::Point backtrack(const Energy &energy, const Energy::Point &from, Formula step,
                               Formula decrement, Formula &isStuck) {
  constexpr int64_t kMaxTrials = 60;
  Energy::Point at = from;
  Formula length = decrement.with(1.0);
  auto trial = [&](Formula) {
    at = energy.evaluate(from.x - length * step);
    Formula slope = sumAll(at.slope * step);
    Formula rise = at.value - from.value;
    // Near the mode, the slope still shows a fall that rounding hides in the values.
    Formula isLower = isFiniteNumber(slope + rise) &
                      (rise <= -1e-4 * length * decrement |
                       (greater(decrement, rise) < 1e-3 & slope >= -0.5 * decrement));
    isStuck = ~isLower;
    Formula vertex = 0.5 * decrement * length / (rise + decrement * length);
    length = length * choose(vertex > 0.25, lesser(vertex, 0.5), 0.25);
    return isLower;
  };
  repeat(makeCount(*step.arrays, kMaxTrials), {at.x, at.value, at.slope, length, isStuck}, trial);
  return {choose(isStuck, from.x, at.x), at.value, at.slope};
}

/// Where Newton's method ends. `decrement` gets that of its last step.
static Formula findMode(const Energy &energy, Formula start, int64_t maxSteps, Formula &decrement) {
  ArrayBuilder &arrays = *start.arrays;
  Energy::Point at = energy.evaluate(start);
  repeat(makeCount(arrays, maxSteps), {at.x, at.value, at.slope, decrement}, [&](Formula) {
    MatrixEntriesOp hessian = energy.getHessian(at.x);
    Formula step = start.with(arrays.apply<SparseDescentOp>(hessian.getValues(), hessian.getRows(),
                                                            hessian.getColumns(), at.slope.value));
    decrement = sumAll(step * at.slope);
    Formula isOver = makeFlag(arrays, true);
    branch(
        decrement > kLastDecrement & isFiniteNumber(decrement + at.value),
        {at.x, at.value, at.slope, isOver},
        [&] { at = backtrack(energy, at, step, decrement, isOver); }, [&] { at.x = at.x - step; });
    return isOver;
  });
  return at.x;
}

static Formula solveWith(MatrixEntriesOp hessian, Value values, Formula side) {
  ArrayBuilder &arrays = *side.arrays;
  Value column = arrays.apply<SparseSolveOp>(values, hessian.getRows(), hessian.getColumns(),
                                             arrays.expandDims(side, 1));
  return side.with(arrays.dimshuffle(column, 0));
}

Values expandSolver(ArrayBuilder &arrays, LaplaceOp op, const Variation &variation) {
  Energy energy{variation, toParts(arrays, variation.varying)};
  Energy held{variation, mapParts(fixed, energy.parameters)};
  Formula found = fixed({arrays, op.getStart()});
  Formula lastDecrement = found.with(INFINITY);
  Formula slope = found;
  buildOutermost(arrays, [&] {
    found = findMode(held, found, op.getMaxStepsAttr().getInt(), lastDecrement);
    slope = held.evaluate(found).slope;
  });

  Formula mode = withImplicitRules(
      variation, found,
      [&](const Parts &own, Formula x) { return Energy{variation, own}.evaluate(x).slope; },
      [&](Formula x, Formula change, bool) {
        MatrixEntriesOp hessian = energy.getHessian(x);
        return -solveWith(hessian, hessian.getValues(), change);
      });
  MatrixEntriesOp hessian = energy.getHessian(mode);
  Formula count = countElements(mode);
  Formula logDeterminant = mode.with(arrays.apply<SparseLogDetOp>(
      hessian.getValues(), hessian.getRows(), hessian.getColumns(), count.value));
  Formula logIntegral = 0.5 * (std::log(2 * std::numbers::pi) * toReal(count) - logDeterminant) -
                        energy.getValue(mode);

  // The steps to a mode at infinity, or to one with no curvature, shrink slowly or not at all.
  Formula step = solveWith(hessian, fixed(mode.with(hessian.getValues())), slope);
  Formula decrement = sumAll(step * slope);
  Formula isSettled =
      decrement <= 1e-3 * lastDecrement | allOf(abs(step) <= 1e-4 * abs(found) + 1e-6);
  Formula isFound = decrement <= kLastDecrement & isSettled & isFiniteNumber(fixed(logIntegral));
  // As a factor, it reaches every derivative too.
  Formula unit = choose(isFound, 1, mode.with(NAN));
  if (!op.getQuiet())
    unit.value = arrays.check(unit, isFound, kSolverError,
                              "Laplace's method found no mode: the search ended where the log "
                              "density is {0}, and its Hessian's log determinant is {1}",
                              {fixed(-energy.getValue(mode)), fixed(logDeterminant)});
  return {unit * (mode - step), ~isFound, unit * logIntegral};
}

} // namespace tgraph
