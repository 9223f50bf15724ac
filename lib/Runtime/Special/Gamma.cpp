// The gamma and beta functions and their relatives.

#include "Functions.h"
#include "Quiet.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/polygamma.hpp>

#include <bit>
#include <numeric>

using namespace tgraph::runtime;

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

double tgraph_polygamma(double n, double x) {
  if (n == 0)
    return tgraph_digamma(x);
  if (!(n > 0 && n <= 1e6 && isWhole(n)) || std::isnan(x))
    return NAN;
  double sign = std::fmod(n, 2) == 1 ? 1 : -1;
  if (x == INFINITY || (x <= 0 && isWhole(x)))
    return sign * (x > 0 ? 0 : INFINITY);
  double value = orNan([&] { return boost::math::polygamma(static_cast<int>(n), x, Quiet()); });
  return x > 0 ? std::copysign(value, sign) : value;
}

static double incompleteGamma(double a, double x, bool isUpper) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || std::isinf(a))))
    return NAN;
  if (a == 0 || std::isinf(x))
    return !isUpper;
  // Here the lower part underflows, and Boost would overflow on the way to that.
  if (x == 0 || std::isinf(a) || (x < a && a * (std::log(x / a) + 1) - x < -750))
    return isUpper;
  return orNan([&] {
    return isUpper ? boost::math::gamma_q(a, x, Quiet()) : boost::math::gamma_p(a, x, Quiet());
  });
}

double tgraph_gammainc(double a, double x) { return incompleteGamma(a, x, false); }
double tgraph_gammaincc(double a, double x) { return incompleteGamma(a, x, true); }

static double inverseIncompleteGamma(double a, double share, bool isUpper) {
  if (!(a >= 0 && share >= 0 && share <= 1))
    return NAN;
  if (share == 0 || share == 1)
    return (share == 1) == isUpper ? 0 : INFINITY;
  if (a == 0 || std::isinf(a))
    return NAN;
  return orNan([&] {
    return isUpper ? boost::math::gamma_q_inv(a, share, Quiet())
                   : boost::math::gamma_p_inv(a, share, Quiet());
  });
}

double tgraph_gammaincinv(double a, double p) { return inverseIncompleteGamma(a, p, false); }
double tgraph_gammainccinv(double a, double q) { return inverseIncompleteGamma(a, q, true); }

double tgraph_betainc(double a, double b, double x) {
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (a == b && (a == 0 || std::isinf(a))))
    return NAN;
  // In these limits all the mass is at one end.
  if (a == 0 || std::isinf(b))
    return x > 0;
  if (b == 0 || std::isinf(a))
    return x == 1;
  return orNan([&] { return boost::math::ibeta(a, b, x, Quiet()); });
}

double tgraph_betaincinv(double a, double b, double p) {
  if (!(a > 0 && b > 0 && p >= 0 && p <= 1) || std::isinf(a) || std::isinf(b))
    return NAN;
  double x = orNan([&] { return boost::math::ibeta_inv(a, b, p, Quiet()); });
  if (p == 0 || p > 1e-30 || std::abs(tgraph_betainc(a, b, x) / p - 1) < 1e-10)
    return x;
  // Far in the tail Boost's iteration may stall. Positive doubles are ordered as their bits are.
  uint64_t low = 0;
  for (auto high = std::bit_cast<uint64_t>(1.0); high - low > 1;) {
    uint64_t middle = std::midpoint(low, high);
    (tgraph_betainc(a, b, std::bit_cast<double>(middle)) <= p ? low : high) = middle;
  }
  return std::bit_cast<double>(low);
}
