// Exponentials and logarithms. A branch here only skips a few steps that no lane needs.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_ELEMENTARY_H
#define TGRAPH_LIB_RUNTIME_VECTOR_ELEMENTARY_H

#include "Coefficients.h"
#include "Lanes.h"

namespace tgraph::runtime {

/// The first part has enough trailing zeros for its product with any exponent to be exact.
constexpr double kLn2[] = {0x1.62e42feep-1, 0x1.a39ef35793c76p-33};

/// Adding this rounds to a whole number, which is then in the low bits of the sum.
constexpr double kRounder = 0x1.8p52;

/// `exp(x) = 2^k (1 + excess)`.
template <typename V>
struct Exponential {
  /// In two's complement.
  Bits<V> k;
  V excess;
};

template <typename V>
TGRAPH_INLINE Exponential<V> splitExponential(V x) {
  V rounded = mulAdd(x, 0x1.71547652b82fep0, kRounder);
  V k = rounded - kRounder;
  V r = mulAdd(k, -kLn2[1], mulAdd(k, -kLn2[0], x));
  return {toBits(rounded) - toBits(V(kRounder)), mulAdd(r * r, polynomial(r, kExpm1), r)};
}

template <typename B>
TGRAPH_INLINE auto powerOfTwo(B k) {
  return fromBits((k + 1023) << 52);
}

/// `factor * exp(x)`, which overflows or underflows only at the end.
template <typename V>
TGRAPH_INLINE V scaledExp(V x, V factor) {
  if (all(magnitude(x) < 600)) [[likely]] {
    auto [k, excess] = splitExponential(x);
    V scale = factor * powerOfTwo(k);
    return mulAdd(excess, scale, scale);
  }
  // On some processors, a product that underflows takes a hundred cycles.
  auto vanishes = x < -746;
  auto [k, excess] = splitExponential(vanishes ? V(0) : atMost(x, 710));
  Bits<V> half = ((k + 2048) >> 1) - 1024;
  V scale = factor * powerOfTwo(half);
  return mulAdd(excess, scale, scale) * (vanishes ? V(0) : powerOfTwo(k - half));
}

template <typename V>
TGRAPH_INLINE V exp(V x) {
  return scaledExp(x, V(1));
}

template <typename V>
TGRAPH_INLINE V expm1(V x) {
  auto [k, excess] = splitExponential(atLeast(atMost(x, 710), -40));
  V halfScale = powerOfTwo(k - 1);
  return magnitude(x) < 0x1p-54 ? x : 2 * mulAdd(excess, halfScale, halfScale - 0.5);
}

template <typename V>
TGRAPH_INLINE V tanh(V x) {
  auto [k, excess] = splitExponential(2 * atMost(magnitude(x), 20));
  V scale = powerOfTwo(k);
  return __builtin_elementwise_copysign(
      mulAdd(excess, scale, scale - 1) / mulAdd(excess, scale, scale + 1), x);
}

/// `x = 2^k (1 + f)`, where `1 + f` is within a factor of sqrt(2) of 1.
template <typename V>
struct Mantissa {
  V k, f;
  Bits<V> exponentBits;
};

template <typename V>
TGRAPH_INLINE Mantissa<V> splitMantissa(V x) {
  Bits<V> one = toBits(V(1));
  Bits<V> biased = (toBits(x) + (one - toBits(V(0x1.6a09e667f3bcdp-1)))) >> 52;
  Bits<V> exponentBits = (biased << 52) - one;
  return {fromBits(biased | toBits(V(0x1p52))) - (0x1p52 + 1023),
          fromBits(toBits(x) - exponentBits) - 1, exponentBits};
}

/// `k log(2) + log(1 + f) + offset`, for a whole `offset`.
template <typename V>
TGRAPH_INLINE V logOfParts(V k, V f, V offset = 0) {
  V s = f / (2 + f);
  V square = s * s;
  V halfSquare = 0.5 * f * f;
  V small = mulAdd(s, mulAdd(square, polynomial(square, kLog), halfSquare),
                   mulAdd(k, kLn2[1], -halfSquare));
  return mulAdd(k, kLn2[0], offset) + (f + small);
}

/// `log(x) + offset`, for a positive and finite `x`.
template <typename V>
TGRAPH_INLINE V logOfPositive(V x, V offset = 0) {
  auto isSubnormal = x < 0x1p-1022;
  Mantissa<V> parts = splitMantissa(x * (isSubnormal ? V(0x1p54) : V(1)));
  return logOfParts(parts.k - (isSubnormal ? V(54) : V(0)), parts.f, offset);
}

/// `value`, unless the logarithm of `x` is infinite or NaN.
template <typename V>
TGRAPH_INLINE V withEdgesOfLog(V x, V value) {
  V edge = x == 0 ? V(-kInfinity) : x < 0 ? V(kNan) : x;
  return ((x > 0) & (x < kInfinity)) ? value : edge;
}

template <typename V>
TGRAPH_INLINE V log(V x) {
  if (all((x >= 0x1p-1022) & (x < kInfinity))) [[likely]] {
    Mantissa<V> parts = splitMantissa(x);
    return logOfParts(parts.k, parts.f);
  }
  return withEdgesOfLog(x, logOfPositive(x));
}

template <typename V>
TGRAPH_INLINE V log1p(V x) {
  V sum = 1 + x;
  Mantissa<V> parts = splitMantissa(sum);
  // What the sum rounded away goes back into the mantissa.
  V lost = (x - (sum - 1)) * fromBits(toBits(V(1)) - parts.exponentBits);
  if (all((x > -1) & (x < 0x1p53))) [[likely]]
    return __builtin_elementwise_copysign(logOfParts(parts.k, parts.f + lost), x);
  V value = logOfParts(parts.k, parts.f + (x < 0x1p53 ? lost : V(0)));
  return x == 0 ? x : withEdgesOfLog(sum, value);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_ELEMENTARY_H
