#include "Functions.h"
#include "Quiet.h"

#include <boost/math/special_functions/bessel.hpp>

#include <numbers>

using namespace tgraph::runtime;
using std::numbers::pi;

/// J and I are real for a negative argument only at whole orders, where they are even or odd.
static double getReflection(double v, double x) {
  if (x >= 0)
    return 1;
  return isWhole(v) ? 1 - 2 * std::abs(std::fmod(v, 2)) : NAN;
}

/// The value of J or I at x = 0.
static double atOrigin(double v) {
  if (v < 0 && !isWhole(v))
    return std::copysign(INFINITY, std::tgamma(1 + v));
  return v == 0;
}

double tgraph_jv(double v, double x) {
  if (!std::isfinite(v) || !std::isfinite(x))
    return NAN;
  if (x == 0)
    return atOrigin(v);
  return getReflection(v, x) *
         orNan([&] { return boost::math::cyl_bessel_j(v, std::abs(x), Quiet()); });
}

double tgraph_j0(double x) { return std::isfinite(x) ? j0(x) : NAN; }
double tgraph_j1(double x) { return std::isfinite(x) ? j1(x) : NAN; }

double tgraph_i0(double x) {
  return std::isfinite(x) ? boost::math::cyl_bessel_i(0, std::abs(x), Quiet()) : NAN;
}

double tgraph_i1(double x) {
  return std::isfinite(x) ? std::copysign(boost::math::cyl_bessel_i(1, std::abs(x), Quiet()), x)
                          : NAN;
}

/// Beyond this `hypot(v, x)`, I and K may overflow, and Debye's expansion is exact to rounding.
static constexpr double kDebyeRadius = 690;

/// exp(-x) I(v, x) for a `direction` of 1, and exp(x) K(v, x) / π for -1 (DLMF 10.41).
static double expandUniformly(double v, double x, double direction) {
  double radius = std::hypot(v, x);
  double t = (v / radius) * (v / radius);
  double u1 = (3 - 5 * t) / 24;
  double u2 = (81 + t * (-462 + t * 385)) / 1152;
  double u3 = (30375 + t * (-369603 + t * (765765 - t * 425425))) / 414720;
  double u4 =
      (4465125 + t * (-94121676 + t * (349922430 + t * (-446185740 + t * 185910725)))) / 39813120;
  double step = direction / radius;
  double exponent = v * (v / (radius + x) - std::asinh(v / x));
  return std::exp(direction * exponent) / std::sqrt(2 * pi) / std::sqrt(radius) *
         (1 + step * (u1 + step * (u2 + step * (u3 + step * u4))));
}

double tgraph_kve(double v, double x) {
  if (!(x >= 0) || !std::isfinite(v) || std::isinf(x))
    return NAN;
  // Near zero K is half of Γ(v) (2 / x)^v, and Boost gives NaN where that overflows.
  if (x == 0 ||
      (std::abs(v) > 1 &&
       tgraph_lgamma(std::abs(v)) + std::abs(v) * std::log(2 / x) - std::log(2) > 709.78 + x))
    return INFINITY;
  if (std::hypot(v, x) > kDebyeRadius)
    return pi * expandUniformly(std::abs(v), x, -1);
  return std::exp(x) * orNan([&] { return boost::math::cyl_bessel_k(std::abs(v), x, Quiet()); });
}

double tgraph_ive(double v, double x) {
  if (!std::isfinite(v) || !std::isfinite(x))
    return NAN;
  if (x == 0)
    return v < 0 && !isWhole(v) ? NAN : atOrigin(v);
  double order = std::abs(v);
  double size = std::abs(x);
  double scaled = std::hypot(v, x) > kDebyeRadius
                      ? expandUniformly(order, size, 1)
                      : std::exp(-size) *
                            orNan([&] { return boost::math::cyl_bessel_i(order, size, Quiet()); });
  if (v < 0 && !isWhole(v))
    scaled += 2 / pi * boost::math::sin_pi(order, Quiet()) * tgraph_kve(order, size) *
              std::exp(-2 * size);
  return getReflection(v, x) * scaled;
}
