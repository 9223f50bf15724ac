// The incomplete gamma and beta functions and their first derivatives, for moderate shapes. Any
// other lane goes to the scalar function.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_INCOMPLETE_H
#define TGRAPH_LIB_RUNTIME_VECTOR_INCOMPLETE_H

#include "Sloped.h"
#include "Special.h"

namespace tgraph::runtime {

constexpr double kMinShape = 1e-3;
constexpr double kMaxShape = 1e3;
constexpr double kMinArgument = 1e-100;
constexpr double kMaxArgument = 1e100;
constexpr int kMaxTerms = 400;
/// The complement of a larger share would have lost four bits.
constexpr double kMaxNearShare = 0.93;

/// The share on the side of `x` that is away from the middle is `exp(logWeight) * factor`.
template <typename V>
struct NearShare {
  using Truths = decltype(V{} < V{});

  V logWeight, factor;
  /// Of the share's logarithm, in the shape that was asked for.
  V slope;
  /// The density is `exp(logWeight) / width`.
  V width;
  Truths isUpper, isKnown;
};

/// `lgamma(a) - (a log(a) - a)`.
template <typename V>
TGRAPH_INLINE V getStirlingRest(V a) {
  V inverse = 1 / a;
  V logarithm = log(a);
  V large = mulAdd(inverse, polynomial(inverse * inverse, kStirling),
                   mulAdd(logarithm, -0.5, 0.9189385332046727418));
  return all(a >= 8) ? large : a >= 8 ? large : mulAdd(a, 1 - logarithm, lgamma(a));
}

/// `log(ratio)`, for a ratio that is also `1 + excess`.
template <typename V>
TGRAPH_INLINE V logOfRatio(V ratio, V excess) {
  return ratio < 0.5 ? log(ratio) : log1p(atLeast(excess, -0.75));
}

/// Adds `term` and each that `advance` makes of it. A lane stops by itself, so it rounds alike
/// whatever is beside it. One that does not stop is NaN.
template <typename T, typename Advance>
TGRAPH_INLINE T addTerms(T sum, T term, Advance advance) {
  for (int n = 1; n < kMaxTerms; ++n) {
    sum = sum + term;
    auto goesOn = magnitude(term) > 0x1p-56 * magnitude(valueOf(sum));
    if (!any(goesOn))
      return sum;
    term = advance(choose(goesOn, term, T{}), static_cast<double>(n + 1));
  }
  return choose(magnitude(term) == 0, sum, sum * kNan);
}

template <typename T>
struct Level {
  T top, bottom;
};

/// `first + top(1) / (bottom(1) + top(2) / (bottom(2) + ...))` by Steed's method, where `isWanted`.
template <typename T, typename Truths, typename GetLevel>
TGRAPH_INLINE T addFraction(T first, Truths isWanted, GetLevel getLevel) {
  Level<T> level = getLevel(1.0);
  T below = invert(level.bottom);
  return addTerms(first, choose(isWanted, level.top * below, T{}),
                  [&](T term, double n) __attribute__((always_inline)) {
                    level = getLevel(n);
                    T scaled = level.top * below;
                    below = invert(level.bottom + scaled);
                    return -(scaled * below) * term;
                  });
}

template <typename V>
TGRAPH_INLINE auto isBetween(V x, double least, double most) {
  return (x >= least) & (x <= most);
}

/// DLMF 8.7.1 below the middle, and 8.9.2 above it.
template <bool HasSlope, typename V>
static NearShare<V> findGammaShare(V shape, V x) {
  auto isKnown = isBetween(shape, kMinShape, kMaxShape) & isBetween(x, kMinArgument, kMaxArgument);
  if (!any(isKnown))
    return {};
  shape = isKnown ? shape : V(1);
  x = isKnown ? x : V(1);
  auto a = withSlope<HasSlope>(shape, 1);
  auto isUpper = x >= shape + 1;
  auto series = invert(a);
  series = addTerms(decltype(a){}, choose(isUpper, decltype(a){}, series),
                    [&](auto term, double n) __attribute__((always_inline)) {
                      return term * (invert(a + (n - 1)) * x);
                    });
  auto distance = -a + (isUpper ? x : shape + 1);
  auto fraction = addFraction(distance + 1, isUpper, [&](double n) __attribute__((always_inline)) {
    return Level<decltype(a)>{(a + -n) * n, distance + (2 * n + 1)};
  });
  auto factor = choose(isUpper, invert(fraction), series);
  V logWeight = mulAdd(shape, logOfRatio(x / shape, (x - shape) / shape), shape - x);
  NearShare<V> share{logWeight - getStirlingRest(shape), valueOf(factor), 0, x, isUpper, isKnown};
  if constexpr (HasSlope)
    share.slope = log(x) - digamma(shape) + factor.slope / factor.value;
  return share;
}

/// The even part of DLMF 8.17.22 (Didonato and Morris, 1992), from the nearer end.
template <bool HasSlope, typename V>
static NearShare<V> findBetaShare(V first, V second, V at, bool isSlopeInFirst) {
  auto isKnown = isBetween(first, kMinShape, kMaxShape) & isBetween(second, kMinShape, kMaxShape) &
                 (at >= kMinArgument) & (at < 1);
  if (!any(isKnown))
    return {};
  first = isKnown ? first : V(1);
  second = isKnown ? second : V(1);
  at = isKnown ? at : V(0.5);
  V rest = 1 - at;
  auto isUpper = at * (second + 1) > rest * (first + 1);
  auto p = withSlope<HasSlope>(first, isSlopeInFirst);
  auto q = withSlope<HasSlope>(second, !isSlopeInFirst);
  auto a = choose(isUpper, q, p);
  auto b = choose(isUpper, p, q);
  V x = isUpper ? rest : at;
  V y = isUpper ? at : rest;
  auto lead = a * y + -(b * x) + 1;
  auto before = invert(a + 1);
  auto factor =
      invert(addFraction(a * lead * before, isKnown, [&](double m) __attribute__((always_inline)) {
        auto after = invert(a + (2 * m + 1));
        auto shared = (b + -m) * before * (m * x);
        auto top = (a + (m - 1)) * (a + b + (m - 1)) * before * x * shared;
        before = after;
        return Level<decltype(a)>{top, shared + m + (a + m) * (lead + m * (1 + y)) * after};
      }));
  V total = first + second;
  V excess = at * second - rest * first;
  V logWeight = first * logOfRatio(at * total / first, excess / first) +
                second * logOfRatio(rest * total / second, -excess / second) +
                (getStirlingRest(total) - getStirlingRest(first) - getStirlingRest(second));
  NearShare<V> share{logWeight, valueOf(factor), 0, at * rest, isUpper, isKnown};
  if constexpr (HasSlope)
    share.slope = (isSlopeInFirst ? log(at) : log1p(-at)) + digamma(total) -
                  digamma(isSlopeInFirst ? first : second) + factor.slope / factor.value;
  return share;
}

enum class Wanted : uint8_t { Share, Log, SlopeInShape, SlopeInX };

/// NaN in the lanes that are left to the scalar function.
template <typename V>
TGRAPH_INLINE V readShare(const NearShare<V> &near, Wanted wanted, bool isUpper) {
  if (!any(near.isKnown))
    return kNan;
  V share = scaledExp(near.logWeight, near.factor);
  auto isNear = isUpper ? near.isUpper : !near.isUpper;
  V result = isNear ? share : 1 - share;
  if (wanted == Wanted::Log)
    result = isNear ? near.logWeight + log(near.factor) : log1p(-share);
  else if (wanted != Wanted::Share)
    result = (isNear ? V(1) : -share / result) *
             (wanted == Wanted::SlopeInShape
                  ? near.slope
                  : (near.isUpper ? V(-1) : V(1)) / (near.factor * near.width));
  // The far share's slope may be in range where the near share is not.
  auto isExact = (share <= kMaxNearShare) & (isNear | (share >= kMinArgument));
  return (near.isKnown & isExact) ? result : V(kNan);
}

template <typename V, typename... Rest>
TGRAPH_INLINE V orScalar(V result, double (*scalar)(decltype(+Rest{}[0])...), Rest... operands) {
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
  if (any(result != result))
    for (int lane = 0; lane < kWidth<V>; ++lane)
      if (__builtin_isnan(result[lane]))
        result[lane] = scalar(operands[lane]...);
  return result;
}

/// `orders` has a decimal digit for each operand. This serves the first derivatives.
template <typename V>
static V findGammaPartial(V orders, V a, V x, bool isUpper) {
  V result = kNan;
  if (any(orders == 10))
    result = orders == 10 ? readShare(findGammaShare<true>(a, x), Wanted::SlopeInShape, isUpper)
                          : result;
  if (any(orders == 1))
    result =
        orders == 1 ? readShare(findGammaShare<false>(a, x), Wanted::SlopeInX, isUpper) : result;
  return result;
}

template <typename V>
static V findBetaPartial(V orders, V a, V b, V x, bool isUpper) {
  V result = kNan;
  for (int digit = 10; digit <= 100; digit *= 10)
    if (any(orders == digit))
      result = orders == digit ? readShare(findBetaShare<true>(a, b, x, digit == 100),
                                           Wanted::SlopeInShape, isUpper)
                               : result;
  if (any(orders == 1))
    result = orders == 1
                 ? readShare(findBetaShare<false>(a, b, x, false), Wanted::SlopeInX, isUpper)
                 : result;
  return result;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these are names.
#define TGRAPH_GAMMA_SHARE(name, wanted, isUpper)                                                  \
  template <typename V>                                                                            \
  TGRAPH_INLINE V name(V a, V x) {                                                                 \
    return orScalar(readShare(findGammaShare<false>(a, x), wanted, isUpper), tgraph_##name, a, x); \
  }
#define TGRAPH_BETA_SHARE(name, wanted, isUpper)                                                   \
  template <typename V>                                                                            \
  TGRAPH_INLINE V name(V a, V b, V x) {                                                            \
    return orScalar(readShare(findBetaShare<false>(a, b, x, false), wanted, isUpper),              \
                    tgraph_##name, a, b, x);                                                       \
  }
#define TGRAPH_PARTIAL(name, find, isUpper)                                                        \
  template <typename... V>                                                                         \
  TGRAPH_INLINE auto name(V... operands) {                                                         \
    return orScalar(find(operands..., isUpper), tgraph_##name, operands...);                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

// NOLINTBEGIN(readability-identifier-naming): as the records of the ops name them.
TGRAPH_GAMMA_SHARE(gammainc, Wanted::Share, false)
TGRAPH_GAMMA_SHARE(gammaincc, Wanted::Share, true)
TGRAPH_GAMMA_SHARE(log_gammainc, Wanted::Log, false)
TGRAPH_GAMMA_SHARE(log_gammaincc, Wanted::Log, true)
TGRAPH_BETA_SHARE(betainc, Wanted::Share, false)
TGRAPH_BETA_SHARE(log_betainc, Wanted::Log, false)
TGRAPH_BETA_SHARE(log_betaincc, Wanted::Log, true)
TGRAPH_PARTIAL(log_gammainc_partial, findGammaPartial, false)
TGRAPH_PARTIAL(log_gammaincc_partial, findGammaPartial, true)
TGRAPH_PARTIAL(log_betainc_partial, findBetaPartial, false)
TGRAPH_PARTIAL(log_betaincc_partial, findBetaPartial, true)
// NOLINTEND(readability-identifier-naming)

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_INCOMPLETE_H
