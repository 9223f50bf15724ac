// The gamma and error functions. A branch here only skips work that no lane needs.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_SPECIAL_H
#define TGRAPH_LIB_RUNTIME_VECTOR_SPECIAL_H

#include "../Special/Functions.h"
#include "Elementary.h"

namespace tgraph::runtime {

template <typename V, int Count>
TGRAPH_INLINE V nearLine(V t, const double (&line)[2], const double (&top)[Count],
                         const double (&bottom)[Count]) {
  return mulAdd(t, polynomial(t, top) / polynomial(t, bottom), mulAdd(t, line[1], line[0]));
}

/// Negative numbers need a reflection, and are rare enough to go one by one.
template <typename V>
TGRAPH_INLINE V withNegatives(V x, V value, double (*scalar)(double)) {
  if (any((x < 0) & (x > -kInfinity))) [[unlikely]]
    for (int lane = 0; lane < kWidth<V>; ++lane)
      if (x[lane] < 0)
        value[lane] = scalar(x[lane]);
  return value;
}

template <typename V>
TGRAPH_INLINE V lgamma(V x) {
  auto isLarge = x >= 8;
  auto isBelowOne = x < 1;
  // log(x) - 1 for a large x, with no rounding before the subtraction.
  V log = logOfPositive(x, isLarge ? V(-1) : V(0));

  V t = isBelowOne ? x : atMost(x, 8) - 1;
  V quotient = (isLarge ? V(1) : mulAdd(t, t - 1, 0)) /
               (isLarge ? x : nearLine(t, kLgammaLine, kLgammaTop, kLgammaBottom));
  V stirling =
      mulAdd(x - 0.5, log,
             mulAdd(quotient, polynomial(quotient * quotient, kStirling), 0.4189385332046727418));
  V value = isLarge ? stirling : quotient - (isBelowOne ? log : V(0));
  return withNegatives(x,
                       x == 0                     ? V(kInfinity)
                       : magnitude(x) < kInfinity ? value
                                                  : x,
                       tgraph_lgamma);
}

template <typename V>
TGRAPH_INLINE V digamma(V x) {
  V inverse = 1 / x;
  V square = inverse * inverse;
  Mantissa<V> parts = splitMantissa(x);
  V large = logOfParts(parts.k, parts.f) -
            mulAdd(square, polynomial(square, kDigammaTail), 0.5 * inverse);

  auto isBelowOne = x < 1;
  V t = isBelowOne ? x : atMost(x, 8) - 1;
  V distance = (t - (kDigammaRoot[0] - 1)) - kDigammaRoot[1];
  V small = distance / nearLine(t, kDigammaLine, kDigammaTop, kDigammaBottom) -
            (isBelowOne ? inverse : V(0));
  V value = x >= 8 ? (x < kInfinity ? large : x) : small;
  return withNegatives(x, x > -kInfinity ? value : V(kNan), tgraph_digamma);
}

/// For an `x` that is not negative.
template <typename V>
TGRAPH_INLINE V erfcxOfPositive(V x) {
  V bounded = atMost(x, 1e9);
  // Halved, so that the sum does not overflow.
  V rest = mulAdd(-0.5 * bounded,
                  polynomial(bounded, kErfcxTop) / polynomial(bounded, kErfcxBottom), 0.5);
  return 0.5 / mulAdd(x, 0.88622692545275801365, rest);
}

/// `factor * exp(sign * x²)`. The exponential would magnify the rounding error of the square.
template <typename V>
TGRAPH_INLINE V scaledGaussian(V x, double sign, V factor) {
  x = atMost(magnitude(x), 30);
  V square = x * x;
  V head = fromBits(toBits(x) >> 27 << 27);
  V error = mulAdd(x - head, x + head, head * head - square);
  return scaledExp(sign * square, mulAdd(factor, sign * error, factor));
}

template <typename V>
TGRAPH_INLINE V erfcx(V x) {
  V positive = erfcxOfPositive(magnitude(x));
  return !any(x < 0) ? positive : x < 0 ? scaledGaussian(x, 1, V(2)) - positive : positive;
}

template <typename V>
TGRAPH_INLINE V erfc(V x) {
  V tail = scaledGaussian(x, -1, erfcxOfPositive(magnitude(x)));
  return x < 0 ? 2 - tail : tail;
}

template <typename V>
TGRAPH_INLINE V erf(V x) {
  V size = atMost(magnitude(x), 6);
  V small = mulAdd(size, polynomial(size * size, kErf), size);
  return __builtin_elementwise_copysign(size < 1 ? small : 1 - erfc(size), x);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_SPECIAL_H
