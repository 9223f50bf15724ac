#include "SpecialFunctions.h"

#include <boost/math/special_functions/digamma.hpp>

#include <cmath>
#include <numbers>

namespace policies = boost::math::policies;

/// Errors give NaN or infinity, and doubles stay doubles.
using Quiet = policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>, policies::promote_double<false>>;

double tgraph_gamma(double x) { return std::tgamma(x); }

double tgraph_lgamma(double x) {
  int sign = 0; // std::lgamma would write it to a global.
  return std::isinf(x) ? x : lgamma_r(x, &sign);
}

double tgraph_digamma(double x) {
  if (x == 0)
    return -1 / x;
  if (!std::isfinite(x))
    return x > 0 ? x : NAN;
  return boost::math::digamma(x, Quiet());
}

double tgraph_erfcx(double x) {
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
