#include "Search.h"

namespace tgraph {

static Parts multiplyParts(const Parts &a, const Parts &b) {
  return mapParts([](Formula x, Formula y) { return x * y; }, a, b);
}

/// The step towards `newton` that stays within `radius`, where each variable counts `scales` times.
static Parts getDogleg(const Linearization &model, const Parts &newton, const Parts &scales,
                       Formula radius) {
  auto measure = [&](const Parts &a, const Parts &b) {
    return dotParts(multiplyParts(scales, a), multiplyParts(scales, b));
  };
  Parts descent = mapParts([](Formula slope, Formula scale) { return -slope / square(scale); },
                           model.multiply(model.values, /*isTransposed=*/true), scales);
  Formula squared = measure(descent, descent);
  Parts image = model.multiply(descent);
  Parts corner =
      scaleParts(lesser(squared / dotParts(image, image), radius / sqrt(squared)), descent);
  Parts leg = addScaled(newton, radius.with(-1.0), corner);
  Formula along = measure(corner, leg);
  Formula room = greater(square(radius) - measure(corner, corner), 0);
  Formula share = room / (along + sqrt(square(along) + measure(leg, leg) * room));
  return chooseParts(share > 0, addScaled(corner, share, leg), corner);
}

Found findRoot(PartsFunction function, const Parts &start, SearchLimits limits) {
  ArrayBuilder &arrays = *start[0].arrays;
  Parts x = start;
  Linearization model(function, x);
  auto sumSizes = [](const Parts &parts) {
    return sumParts(mapParts([](Formula part) { return abs(part); }, parts));
  };
  // So that squares of the values neither overflow nor underflow.
  Formula unit = 1 / greater(sumSizes(model.values), kTiny);
  auto getMerit = [&](const Parts &values) {
    Parts scaled = scaleParts(unit, values);
    return dotParts(scaled, scaled);
  };
  Formula radius = makeReal(arrays, 1e150);
  Formula converged = makeFlag(arrays, false);
  auto step = [&](Formula) {
    Formula isExact = isEqual(sumSizes(model.values), 0);
    Parts newton = scaleParts(radius.with(-1.0), model.solve(model.values));
    Parts scales =
        mapParts([](Formula norm) { return choose(norm > 0, norm, 1); }, model.getColumnNorms());
    Formula isWhole = getNorm(multiplyParts(scales, newton)) <= radius;
    Parts move = newton;
    branch(~isWhole, move, [&] { assign(move, getDogleg(model, newton, scales, radius)); });
    Formula isStuck = ~isFiniteNumber(sumSizes(move)) | isExact;
    move = chooseParts(isStuck, mapParts(zerosLike, move), move);

    Parts trial = addScaled(x, radius.with(1.0), move);
    Linearization there(function, trial);
    Formula merit = getMerit(model.values);
    Formula gain = merit - getMerit(there.values);
    Formula promise =
        merit - getMerit(addScaled(model.values, radius.with(1.0), model.multiply(move)));
    Formula isBetter = gain > 1e-4 * promise & gain > 0 & isFiniteNumber(sumSizes(there.entries));

    // A step is short beside a pole too. But there the Jacobian changes, and the values hardly
    // fall.
    Formula isRegular =
        gain > 0.84 * merit | sumSizes(addScaled(there.entries, radius.with(-1.0), model.entries)) <
                                  0.1 * sumSizes(model.entries);
    Formula extent = greater(sumSizes(x), sumSizes(start));
    Formula isClose = makeFlag(arrays, true);
    for (auto [change, own] : llvm::zip(newton, x))
      isClose = isClose & allOf(abs(change) <= limits.rtol * abs(own) +
                                                   kEpsilon * kEpsilon * extent + limits.atol);
    // Where rounding stops it, an element near 0 need not have all its digits.
    isClose =
        isClose | (~isBetter & sumSizes(newton) <= std::max(limits.rtol, 1e-10) * extent + 1e-14);
    converged = isExact | (isWhole & isClose & isRegular & ~isStuck);

    Formula length = getNorm(multiplyParts(scales, move));
    radius =
        choose(isBetter & gain > 0.1 * promise,
               choose(gain > 0.5 * promise, greater(radius, 2 * length), radius), 0.25 * length);
    Formula isSpent = ~isBetter & sumSizes(move) <= kEpsilon * sumSizes(x);
    assign(x, chooseParts(isBetter, trial, x));
    assign(model.values, chooseParts(isBetter, there.values, model.values));
    assign(model.entries, chooseParts(isBetter, there.entries, model.entries));
    return converged | isStuck | isSpent;
  };
  repeat(makeCount(arrays, limits.maxSteps), {x, model.values, model.entries, radius, converged},
         step);
  return {x, converged};
}

} // namespace tgraph
