#ifndef TGRAPH_RUNTIME_SPECIAL_DUAL_H
#define TGRAPH_RUNTIME_SPECIAL_DUAL_H

#include "Functions.h"
#include "tgraph/Runtime/Math.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace tgraph::runtime {

/// `value + slope * e`, where `e * e` is 0. Nested, they give mixed derivatives of higher order.
template <typename T>
struct Dual {
  Dual(double constant = 0) : value(constant), slope(0) {}
  Dual(T value, T slope) : value(value), slope(slope) {}

  friend Dual operator+(const Dual &a, const Dual &b) {
    return {a.value + b.value, a.slope + b.slope};
  }
  friend Dual operator-(const Dual &a, const Dual &b) {
    return {a.value - b.value, a.slope - b.slope};
  }
  friend Dual operator-(const Dual &a) { return {-a.value, -a.slope}; }
  friend Dual operator*(const Dual &a, const Dual &b) {
    return {a.value * b.value, a.value * b.slope + a.slope * b.value};
  }
  friend Dual operator/(const Dual &a, const Dual &b) {
    T quotient = a.value / b.value;
    return {quotient, (a.slope - quotient * b.slope) / b.value};
  }

  T value, slope;
};

/// Functions of plain numbers and of duals, under one name.
namespace dual {
using std::exp, std::expm1, std::log, std::log1p;

/// The plain number inside.
template <typename T>
auto &real(T &x) {
  if constexpr (std::is_floating_point_v<T>)
    return x;
  else
    return real(x.value);
}

/// Whether adding `change` would leave each part of `x` nearly as it is. A part that cancels to
/// nothing never passes, so the last ones are also measured against `floor`.
template <typename T>
bool isNegligible(const T &change, const T &x, double floor = 0) {
  constexpr double kTolerance = 0x1p-50;
  if constexpr (std::is_floating_point_v<T>)
    return !(std::abs(change) > kTolerance * std::max<T>(std::abs(x), floor));
  else
    return isNegligible(change.value, x.value, floor) && isNegligible(change.slope, x.slope, floor);
}

template <typename T>
bool isZero(const T &x) {
  if constexpr (std::is_floating_point_v<T>)
    return x == 0;
  else
    return isZero(x.value) && isZero(x.slope);
}

template <typename T>
Dual<T> exp(const Dual<T> &x) {
  T y = exp(x.value);
  return {y, y * x.slope};
}
template <typename T>
Dual<T> expm1(const Dual<T> &x) {
  return {expm1(x.value), exp(x.value) * x.slope};
}
template <typename T>
Dual<T> log(const Dual<T> &x) {
  return {log(x.value), x.slope / x.value};
}
template <typename T>
Dual<T> log1p(const Dual<T> &x) {
  return {log1p(x.value), x.slope / (1 + x.value)};
}

/// `x` to a power, as a Taylor series in what `x` has beside its plain number. `exp(a * log(x))`
/// would have terms that cancel near 0, and none at 0.
template <typename T>
T pow(const T &x, const T &exponent) {
  auto base = real(x);
  T sum = 0;
  T term = 1;
  for (int k = 0; !isZero(term) && k <= kMaxPartialOrder; ++k) {
    T left = exponent - k;
    T power = std::pow(base, real(left));
    if (T change = left - real(left); !isZero(power) && !isZero(change))
      power = power * exp(change * std::log(base));
    sum = sum + term * power;
    term = term * (x - base) * left / (k + 1);
  }
  return sum;
}

/// The derivative of this order of the gamma function's logarithm.
template <typename T>
T lgamma(const T &x, int order = 0) {
  if constexpr (!std::is_floating_point_v<T>)
    return {lgamma(x.value, order), lgamma(x.value, order + 1) * x.slope};
  else if (order < 2)
    return order == 0 ? tgraph_lgamma(x) : tgraph_digamma(x);
  else
    return tgraph_polygamma(order - 1, x);
}

/// Wraps the arguments in one more dual for each decimal unit of `orders`.
template <int Depth, typename T, size_t N, typename Function>
T differentiate(int orders, const std::array<T, N> &x, Function function) {
  if (orders == 0)
    return std::apply(function, x);
  if constexpr (Depth == 0) {
    return NAN;
  } else {
    std::array<Dual<T>, N> lifted;
    for (size_t k = 0; k < N; ++k)
      lifted[k].value = x[k];
    size_t position = N - 1;
    int unit = 1;
    for (; position > 0 && orders / unit % 10 == 0; unit *= 10)
      --position;
    lifted[position].slope = 1;
    return differentiate<Depth - 1>(orders - unit, lifted, function).slope;
  }
}
} // namespace dual
} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_SPECIAL_DUAL_H
