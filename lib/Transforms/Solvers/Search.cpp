// A root's derivative is that of the implicit function, and not that of the steps which found it. A
// minimum is a root of the gradient.

#include "Search.h"

#include "Expansions.h"
#include "Sensitivity.h"

namespace tgraph {

/// `x`, which has the shape of `like`, as one vector, or as scalars if those are few.
static Parts toUnknowns(Formula x, Value like) {
  constexpr int64_t kMaxScalars = 4;
  int64_t size = getStaticSize(getShape(like)).value_or(0);
  Formula vector = joinParts({withShapeOf(x, like)});
  return size > 0 && size <= kMaxScalars ? splitLike(vector, Parts(size, x.with(0.0)))
                                         : Parts{vector};
}

static Formula fromUnknowns(const Parts &unknowns, Formula like) {
  return splitLike(joinParts(unknowns), {like})[0];
}

template <typename Op>
static SearchLimits getLimits(Op op) {
  return {op.getRtol().convertToDouble(), op.getAtol().convertToDouble(),
          op.getMaxStepsAttr().getInt()};
}

/// With a dense Jacobian.
static Values withDenseRules(const Variation &variation, Formula solution, Formula converged,
                             Residual residual) {
  Parts parameters = toParts(*solution.arrays, variation.varying);
  auto solve = [&](Formula x, Formula sides, bool isTransposed) {
    Linearization model(
        [&](const Parts &own) { return toUnknowns(residual(parameters, fromUnknowns(own, x)), x); },
        toUnknowns(x, x));
    Formula answer = fromUnknowns(model.solve(toUnknowns(sides, x), isTransposed), x);
    return choose(converged, -answer, chain(sides, sides.with(NAN)));
  };
  return {withImplicitRules(variation, solution, residual, solve), converged};
}

Formula measureRegularity(ArrayBuilder &arrays, Operation *search) {
  Variation variation(search);
  Parts parameters = mapParts(fixed, toParts(arrays, variation.varying));
  Formula solution = fixed({arrays, search->getResult(0)});
  auto call = [&](const Parts &x) { return Parts{variation.call(parameters, x)}; };
  auto residual = [&](const Parts &unknowns) {
    Formula x = fromUnknowns(unknowns, solution);
    return toUnknowns(isa<RootOp>(search) ? call({x})[0] : pullBack(call, {x}, {x.with(1.0)})[0],
                      x);
  };
  return Linearization(residual, toUnknowns(solution, solution)).getLogDeterminant();
}

Values expandSolver(ArrayBuilder &arrays, RootOp op, const Variation &variation) {
  Parts parameters = mapParts(fixed, toParts(arrays, variation.varying));
  Parts starts = mapParts(fixed, toParts(arrays, op.getStarts()));
  auto residual = [&](const Parts &own, Formula x) {
    return withShapeOf(variation.call(own, {x}), x);
  };
  Found found{{}, starts[0]};
  buildOutermost(arrays, [&] {
    if (op.getMethod() == SearchMethod::Between)
      found = findRootBetween([&](Formula x) { return residual(parameters, x); }, starts[0],
                              starts[1], getLimits(op));
    else
      found = findRoot(
          [&](const Parts &x) {
            return toUnknowns(residual(parameters, fromUnknowns(x, starts[0])), starts[0]);
          },
          toUnknowns(starts[0], starts[0]), getLimits(op));
  });
  return withDenseRules(variation, fromUnknowns(found.point, starts[0]), found.converged, residual);
}

Values expandSolver(ArrayBuilder &arrays, MinimizeOp op, const Variation &variation) {
  Parts parameters = mapParts(fixed, toParts(arrays, variation.varying));
  Parts starts = mapParts(fixed, toParts(arrays, op.getStarts()));
  auto objective = [&](Formula x) { return variation.call(parameters, {x}); };
  bool isBounded = op.getMethod() == SearchMethod::Between;
  Found found{{}, starts[0]};
  buildOutermost(arrays, [&] {
    if (isBounded)
      found = minimizeBetween(objective, starts[0], starts[1], getLimits(op));
    else if (op.getMethod() == SearchMethod::Downhill)
      found = minimizeDownhill(objective, starts, getLimits(op));
    else
      found = descend([&](Formula x) { return objective(fromUnknowns({x}, starts[0])); },
                      joinParts({starts[0]}), op.getMethod(), getLimits(op));
  });
  Formula solution = fromUnknowns(found.point, starts[0]);
  auto residual = [&](const Parts &own, Formula x) {
    Formula gradient = pullBack([&](const Parts &at) { return Parts{variation.call(own, at)}; },
                                {x}, {x.with(1.0)})[0];
    IRMapping copies = variation.bind(own);
    // A minimum on a bound moves with that.
    for (Formula bound : isBounded ? toParts(arrays, op.getStarts()) : Parts())
      gradient = choose(isEqual(solution, fixed(bound)),
                        x - x.with(copies.lookupOrDefault(bound.value)), gradient);
    return gradient;
  };
  return withDenseRules(variation, solution, found.converged, residual);
}

} // namespace tgraph
