// The gamma function and its derivatives.

#include "Functions.h"
#include "Quiet.h"
#include "Symbols.h"

#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/polygamma.hpp>

using namespace tgraph::runtime;

extern "C" double tgraph_gamma(double x) { return std::tgamma(x); }

extern "C" double tgraph_lgamma(double x) {
  int sign = 0; // std::lgamma would write it to a global.
  return std::isinf(x) ? x : lgamma_r(x, &sign);
}

extern "C" double tgraph_digamma(double x) {
  if (x == 0)
    return -1 / x;
  if (!std::isfinite(x))
    return x > 0 ? x : NAN;
  return boost::math::digamma(x, Quiet());
}

static constexpr int kLargestFiniteFactorial = 170;

static double callPolygamma(int n, double x) {
  // Boost multiplies n! by a power of x, which in doubles may be subnormal.
  bool needsRange = n > 15 && n <= kLargestFiniteFactorial;
  return orNan([&] {
    return needsRange ? static_cast<double>(boost::math::polygamma(n, Wide{x}, Quiet()))
                      : boost::math::polygamma(n, x, Quiet());
  });
}

/// For a negative `x` between two poles.
static double reflectPolygamma(int n, double x) {
  bool isOdd = n % 2 == 1;
  // The poles on the two sides cancel.
  if (!isOdd && std::fmod(x, 1) == -0.5)
    return tgraph_polygamma(n, 1 - x);
  // Boost's reduction of a large argument overflows an int.
  double near = x < -1e9 ? std::fmod(x, 1) : x;
  double value = n <= kLargestFiniteFactorial ? callPolygamma(n, near) : NAN;
  if (!std::isfinite(value))
    return isOdd || std::remainder(x, 1) < 0 ? INFINITY : -INFINITY;
  if (near == x)
    return value;
  return value + (isOdd ? -1 : 1) * (callPolygamma(n, 1 - x) - callPolygamma(n, 1 - near));
}

extern "C" double tgraph_polygamma(double n, double x) {
  if (n == 0)
    return tgraph_digamma(x);
  if (!(n > 0 && n <= 1e6 && isWhole(n)) || std::isnan(x))
    return NAN;
  double sign = std::fmod(n, 2) == 1 ? 1 : -1;
  if (x == INFINITY || (x <= 0 && isWhole(x)))
    return sign * (x > 0 ? 0 : INFINITY);
  auto order = static_cast<int>(n);
  return x < 0 ? reflectPolygamma(order, x) : std::copysign(callPolygamma(order, x), sign);
}

SymbolMap tgraph::runtime::getGammaSymbols() {
  return {TGRAPH_SYMBOL(tgraph_gamma), TGRAPH_SYMBOL(tgraph_lgamma), TGRAPH_SYMBOL(tgraph_digamma),
          TGRAPH_SYMBOL(tgraph_polygamma)};
}
