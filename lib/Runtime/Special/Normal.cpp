// The error function's relatives.

#include "Functions.h"
#include "Quiet.h"
#include "Symbols.h"

#include <boost/math/special_functions/erf.hpp>
#include <boost/math/special_functions/owens_t.hpp>

#include <numbers>

using namespace tgraph::runtime;
using std::numbers::sqrt2;

extern "C" double tgraph_erfcx(double x) {
  if (x < -27)
    return INFINITY;
  if (x < 25) {
    // exp magnifies the rounding error of x², so that error is put back.
    double square = x * x;
    return std::exp(square) * (1 + std::fma(x, x, -square)) * std::erfc(x);
  }
  // erfc is about to underflow, and the asymptotic series is already exact.
  double ratio = -0.5 / (x * x);
  double series = 1;
  for (int odd = 15; odd > 0; odd -= 2)
    series = 1 + odd * ratio * series;
  return series * std::numbers::inv_sqrtpi / x;
}

extern "C" double tgraph_erfinv(double y) {
  if (!(std::abs(y) < 1))
    return std::abs(y) == 1 ? y * INFINITY : NAN;
  return y == 0 ? y : boost::math::erf_inv(y, Quiet());
}

extern "C" double tgraph_erfcinv(double y) {
  if (!(y > 0 && y < 2))
    return y == 0 || y == 2 ? (1 - y) * INFINITY : NAN;
  return boost::math::erfc_inv(y, Quiet());
}

extern "C" double tgraph_ndtri_exp(double y) {
  if (!(y < -0.15))
    return sqrt2 * tgraph_erfcinv(-2 * std::expm1(y));
  if (y > -700)
    return -sqrt2 * tgraph_erfcinv(2 * std::exp(y));
  // exp would underflow. With t = -x / √2, t² = log(erfcx(t) / 2) - y, and that iteration gains
  // three digits at each step.
  double t = std::sqrt(-y);
  for (int step = 0; step < 6 && std::isfinite(t); ++step)
    t = std::sqrt(std::log(tgraph_erfcx(t) / 2) - y);
  return -sqrt2 * t;
}

extern "C" double tgraph_owens_t(double h, double a) {
  if (std::isnan(h) || std::isnan(a))
    return NAN;
  if (std::abs(h) > 40 || std::abs(a) > 1e150)
    return std::copysign(std::erfc(std::abs(h) / sqrt2) / 4, a);
  return orNan([&] { return boost::math::owens_t(h, a, Quiet()); });
}

SymbolMap tgraph::runtime::getNormalSymbols() {
  return {TGRAPH_SYMBOL(tgraph_erfcx), TGRAPH_SYMBOL(tgraph_erfinv), TGRAPH_SYMBOL(tgraph_erfcinv),
          TGRAPH_SYMBOL(tgraph_ndtri_exp), TGRAPH_SYMBOL(tgraph_owens_t)};
}
