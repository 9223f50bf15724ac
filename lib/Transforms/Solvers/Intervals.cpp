// Searches on a line, which need no derivative.

#include "Search.h"

namespace tgraph {

namespace {
/// A point and the function's value there.
struct Sample {
  Formula x, f;
};
} // namespace

static Sample chooseSample(Formula condition, Sample a, Sample b) {
  return {choose(condition, a.x, b.x), choose(condition, a.f, b.f)};
}

/// One copy of the function serves them all.
static SmallVector<Sample> sampleAll(ScalarFunction function, const Parts &points) {
  ArrayBuilder &arrays = *points[0].arrays;
  Formula all = joinParts(points);
  Parts values;
  auto step = [&](Formula position) {
    values = {function(readRow(all, position))};
    return all.with(Value());
  };
  repeat(makeCount(arrays, std::ssize(points)), {}, step, &values);
  return llvm::map_to_vector(llvm::seq(std::ssize(points)), [&](int64_t position) {
    return Sample{points[position], readRow(values[0], arrays.index(position))};
  });
}

Found findRootBetween(ScalarFunction function, Formula from, Formula to, SearchLimits limits) {
  ArrayBuilder &arrays = *from.arrays;
  SmallVector<Sample> ends = sampleAll(function, {from, to});
  // The newest point, the one on the root's other side, and the one that was last dropped.
  Sample a = ends[0];
  Sample b = ends[1];
  Formula isBracket = apply<SignOp>(a.f) * apply<SignOp>(b.f) <= 0 & isFiniteNumber(to - from);
  Formula share = from.with(0.5);
  Formula isNarrow = makeFlag(arrays, false);
  auto getBest = [&] { return chooseSample(abs(a.f) < abs(b.f), a, b); };
  auto step = [&](Formula) {
    Formula x =
        choose(isEqual(getBest().f, 0) | ~isBracket, getBest().x, a.x + share * (b.x - a.x));
    Sample next{x, function(x)};
    Formula isOnSideOfA = isEqual(apply<SignOp>(next.f), apply<SignOp>(a.f));
    Sample c = chooseSample(isOnSideOfA, a, b);
    b = chooseSample(isOnSideOfA, b, a);
    a = next;
    Formula least = 0.5 * (std::max(limits.rtol, 4 * kEpsilon) * abs(getBest().x) + limits.atol) /
                    abs(b.x - a.x);
    isNarrow = (isEqual(getBest().f, 0) | least >= 0.5) & ~apply<IsNanOp>(a.f);
    Formula xi = (a.x - b.x) / (c.x - b.x);
    Formula phi = (a.f - b.f) / (c.f - b.f);
    Formula quadratic = a.f / (b.f - a.f) * (c.f / (b.f - c.f)) +
                        (c.x - a.x) / (b.x - a.x) * (a.f / (c.f - a.f)) * (b.f / (c.f - b.f));
    share = clamp(choose(square(phi) < xi & square(1 - phi) < 1 - xi, quadratic, 0.5), least,
                  1 - least);
    return isNarrow | ~isBracket | apply<IsNanOp>(a.f);
  };
  repeat(makeCount(arrays, limits.maxSteps), {a.x, a.f, b.x, b.f, share, isNarrow}, step);
  // A pole changes the sign too.
  Formula isLow = abs(getBest().f) <= greater(abs(ends[0].f), abs(ends[1].f));
  return {{choose(isBracket, getBest().x, NAN)}, isBracket & isNarrow & isLow};
}

static constexpr double kGoldenShare = 2 - std::numbers::phi;

/// `best` lies between `low` and `high`.
static std::pair<Sample, Formula> narrowMinimum(ScalarFunction objective, Formula low, Formula high,
                                                Sample best, SearchLimits limits) {
  ArrayBuilder &arrays = *low.arrays;
  Sample second = best;
  Sample third = best;
  Formula move = low.with(0.0);
  Formula earlierMove = move;
  Formula isNarrow = makeFlag(arrays, false);
  auto getTolerance = [&] { return limits.rtol * abs(best.x) + limits.atol; };
  auto step = [&](Formula) {
    Formula tolerance = getTolerance();
    Formula larger = choose(best.x < 0.5 * (low + high), high, low) - best.x;
    Formula r = (best.x - second.x) * (best.f - third.f);
    Formula q = (best.x - third.x) * (best.f - second.f);
    Formula vertex = ((best.x - second.x) * r - (best.x - third.x) * q) / (2 * (q - r));
    Formula isUseful = abs(earlierMove) > tolerance &
                       abs(vertex)<0.5 * abs(earlierMove) & best.x + vertex> low &
                       best.x + vertex < high;
    Formula isAtEnd = lesser(best.x + vertex - low, high - best.x - vertex) < 2 * tolerance;
    earlierMove = choose(isUseful, move, larger);
    move = choose(isUseful, choose(isAtEnd, apply<SignOp>(larger) * tolerance, vertex),
                  kGoldenShare * larger);
    Formula x =
        best.x + choose(abs(move) >= tolerance, move, choose(move < 0, -tolerance, tolerance));
    x = clamp(x, low, high);
    Sample next{x, objective(x)};

    Formula isBest = next.f <= best.f | apply<IsNanOp>(best.f);
    Formula isSecond = next.f <= second.f | isEqual(second.x, best.x);
    Formula isThird = next.f <= third.f | isEqual(third.x, best.x) | isEqual(third.x, second.x);
    Formula worse = choose(isBest, best.x, x);
    third = chooseSample(isBest | isSecond, second, chooseSample(isThird, next, third));
    second = chooseSample(isBest, best, chooseSample(isSecond, next, second));
    best = chooseSample(isBest, next, best);
    low = choose(worse < best.x, worse, low);
    high = choose(worse > best.x, worse, high);
    isNarrow = greater(best.x - low, high - best.x) <= 2 * getTolerance();
    return isNarrow | ~isFiniteNumber(high - low);
  };
  repeat(makeCount(arrays, limits.maxSteps),
         {low, high, best.x, best.f, second.x, second.f, third.x, third.f, move, earlierMove,
          isNarrow},
         step);
  return {best, isNarrow & isFiniteNumber(best.f)};
}

Found minimizeBetween(ScalarFunction objective, Formula low, Formula high, SearchLimits limits) {
  Formula isRange = low <= high & isFiniteNumber(high - low);
  SmallVector<Sample> first = sampleAll(objective, {low, high, low + kGoldenShare * (high - low)});
  auto [best, converged] = narrowMinimum(objective, low, high, first[2], limits);
  Formula reach = 4 * (limits.rtol * abs(best.x) + limits.atol);
  for (Sample bound : ArrayRef(first).take_front(2))
    best = chooseSample(abs(bound.x - best.x) <= reach & bound.f <= best.f, bound, best);
  return {{choose(isRange, best.x, NAN)}, isRange & converged};
}

Found minimizeDownhill(ScalarFunction objective, const Parts &points, SearchLimits limits) {
  constexpr int64_t kMaxWidenings = 1000;
  SmallVector<Sample> given = sampleAll(objective, points);
  Sample a = given[0];
  Sample b = given[1];
  Sample c = given.back();
  if (points.size() == 2) {
    a = chooseSample(given[0].f < given[1].f, given[1], given[0]);
    b = chooseSample(given[0].f < given[1].f, given[0], given[1]);
    auto widen = [&](Formula) {
      Formula x = b.x + std::numbers::phi * (b.x - a.x);
      c = {x, objective(x)};
      Formula isLower = c.f < b.f;
      a = chooseSample(isLower, b, a);
      b = chooseSample(isLower, c, b);
      return ~isLower;
    };
    repeat(makeCount(*a.x.arrays, kMaxWidenings), {a.x, a.f, b.x, b.f, c.x, c.f}, widen);
  }
  Formula low = lesser(a.x, c.x);
  Formula high = greater(a.x, c.x);
  Formula isBracket = low < b.x & b.x < high & b.f <= a.f & b.f < c.f;
  auto [best, converged] = narrowMinimum(objective, low, high, b, limits);
  return {{choose(isBracket, best.x, NAN)}, isBracket & converged};
}

} // namespace tgraph
