// Boost's Bessel functions take a step for each whole order, and are not scaled. Large orders and
// arguments therefore use the uniform expansions.

#include "Functions.h"
#include "Quiet.h"
#include "Symbols.h"

#include <boost/math/special_functions/airy.hpp>
#include <boost/math/special_functions/bessel.hpp>

#include <numbers>

using namespace tgraph::runtime;
using std::numbers::pi;

/// Beyond this `hypot(v, x)`, I and K may overflow, and Debye's expansion is exact to rounding.
static constexpr double kDebyeRadius = 690;
/// Beyond this order, two terms of the expansions of J and Y are enough.
static constexpr double kLargeOrder = 1e5;

// Boost's own reduction overflows an int.
static double sinPi(double x) { return boost::math::sin_pi(std::fmod(x, 2), Quiet()); }
static double cosPi(double x) { return boost::math::cos_pi(std::fmod(x, 2), Quiet()); }

/// `compute(v, x)`, in long double wherever a double might overflow on the way.
template <typename Function>
static double inEnoughRange(double v, double x, Function compute) {
  if (x > 1e-150 && x < 1e150 && (v == 0 || std::abs(v) > 1e-150))
    if (double value = orNan([&] { return compute(v, x); }); std::isfinite(value))
      return value;
  return orNan([&] { return static_cast<double>(compute(Wide{v}, Wide{x})); });
}

/// J and I are real for a negative argument only at whole orders, where they are even or odd.
static double getReflection(double v, double x) {
  if (x >= 0)
    return 1;
  return isWhole(v) ? 1 - 2 * std::abs(std::fmod(v, 2)) : NAN;
}

/// The value of J or I at x = 0.
static double atOrigin(double v) {
  if (v < 0 && !isWhole(v))
    return std::copysign(INFINITY, sinPi(-v));
  return v == 0;
}

namespace {
struct Cylinder {
  Wide j, y;
};
} // namespace

/// For a large `x` that is well above `v` (DLMF 10.19.6). The large parts of the phase are
/// reduced separately, because their sum would be rounded.
static Cylinder expandOscillating(double v, Wide x) {
  Wide root = std::sqrt((x - v) * (x + v));
  Wide slope = v / root;
  Wide rest = v * (std::asin(v / x) - v / (root + x)) - (3 + 5 * slope * slope) / (24 * root) -
              std::numbers::pi_v<Wide> * (std::fmod(v, 4) / 2 + 0.25L);
  Wide decay = (1 + slope * slope) * (1 + 5 * slope * slope) / (8 * root * root);
  Wide amplitude = std::sqrt(2 / (pi * root) * (1 - decay));
  return {amplitude * (std::cos(x) * std::cos(rest) - std::sin(x) * std::sin(rest)),
          amplitude * (std::sin(x) * std::cos(rest) + std::cos(x) * std::sin(rest))};
}

/// For a large `v`, across the turning point at `x = v` (DLMF 10.20).
static Cylinder expandInAiryFunctions(Wide v, Wide x) {
  Wide square = (v - x) / v * (v + x) / v;
  Wide root = std::sqrt(std::abs(square));
  // (atanh(root) - root) / root³, continued to a negative square.
  Wide excess = 0;
  if (std::abs(square) < 0.01)
    for (int odd = 21; odd > 1; odd -= 2)
      excess = 1.0L / odd + square * excess;
  else
    excess = ((square > 0 ? std::atanh(root) : std::atan(root)) - root) / (square * root);
  Wide scale = std::cbrt(1.5L * excess);
  Wide zeta = square * scale * scale;
  Wide b0 = std::abs(zeta) < 0.01
                ? 0.0179988721413553 + zeta * 2 / 225
                : (5 / (24 * square) - 0.125) / (square * scale) - 5 / (48 * zeta * zeta);
  Wide third = std::cbrt(v);
  Wide t = third * third * zeta;
  Wide factor = std::sqrt(2 * scale) / third;
  Wide weight = b0 / (v * third);
  using namespace boost::math;
  return {factor * (airy_ai(t, Quiet()) + weight * airy_ai_prime(t, Quiet())),
          -factor * (airy_bi(t, Quiet()) + weight * airy_bi_prime(t, Quiet()))};
}

/// For a positive `x`. A negative order is reflected (DLMF 10.4.7).
static double getJ(double v, double x) {
  double order = std::abs(v);
  double ofJ = v < 0 ? cosPi(order) : 1;
  double ofY = v < 0 ? -sinPi(order) : 0;
  if (x < order && order > 1) {
    Wide share = Wide{x} / order;
    Wide root = std::sqrt((1 - share) * (1 + share));
    // J has underflowed, and Y overflowed.
    if (order * (std::log((1 + root) / share) - root) > 1200 && root > 1e-5)
      return ofY == 0 ? 0 : -ofY * INFINITY;
  }
  bool oscillates = x > 2 * order;
  if (order > kLargeOrder || (oscillates && x > kLargeOrder / 2 && order > 100))
    return orNan([&] {
      auto [j, y] = oscillates ? expandOscillating(order, x) : expandInAiryFunctions(order, x);
      return static_cast<double>(ofJ * j + (ofY == 0 ? 0 : ofY * y));
    });
  return inEnoughRange(v, x,
                       [](auto v, auto x) { return boost::math::cyl_bessel_j(v, x, Quiet()); });
}

extern "C" double tgraph_jv(double v, double x) {
  if (!std::isfinite(v) || !std::isfinite(x))
    return NAN;
  return x == 0 ? atOrigin(v) : getReflection(v, x) * getJ(v, std::abs(x));
}

extern "C" double tgraph_j0(double x) { return std::isfinite(x) ? j0(x) : NAN; }
extern "C" double tgraph_j1(double x) { return std::isfinite(x) ? j1(x) : NAN; }

extern "C" double tgraph_i0(double x) {
  return std::isfinite(x) ? boost::math::cyl_bessel_i(0, std::abs(x), Quiet()) : NAN;
}

extern "C" double tgraph_i1(double x) {
  return std::isfinite(x) ? std::copysign(boost::math::cyl_bessel_i(1, std::abs(x), Quiet()), x)
                          : NAN;
}

/// exp(shift - x) I(v, x) for a `direction` of 1, and exp(shift + x) K(v, x) / π for -1
/// (DLMF 10.41).
static double expandUniformly(double v, double x, double direction, double shift = 0) {
  // Halved, so that nothing overflows.
  double half = std::hypot(v / 2, x / 2);
  double t = (v / 2 / half) * (v / 2 / half);
  double u1 = (3 - 5 * t) / 24;
  double u2 = (81 + t * (-462 + t * 385)) / 1152;
  double u3 = (30375 + t * (-369603 + t * (765765 - t * 425425))) / 414720;
  double u4 =
      (4465125 + t * (-94121676 + t * (349922430 + t * (-446185740 + t * 185910725)))) / 39813120;
  double step = direction / 2 / half;
  double root =
      std::exp((direction * v * (v / 4 / (half / 2 + x / 4) - std::asinh(v / x)) + shift) / 2);
  return root / std::sqrt(4 * pi) / std::sqrt(half) *
         (1 + step * (u1 + step * (u2 + step * (u3 + step * u4)))) * root;
}

/// `factor * exp(sign * x) * K(v, x)`, for a positive `x` and a `v` that is not negative.
static double getScaledK(double v, double x, double sign, double factor) {
  // Near zero K is half of Γ(v) (2 / x)^v, and Boost gives NaN where that overflows.
  if (v > 1 && x < 1 && tgraph_lgamma(v) + v * (std::numbers::ln2 - std::log(x)) > 1000)
    return factor * INFINITY;
  if (std::hypot(v, x) > kDebyeRadius)
    return factor * pi * expandUniformly(v, x, -1, sign < 0 ? -2 * x : 0);
  return inEnoughRange(v, x, [&](auto v, auto x) {
    return factor * std::exp(sign * x) * boost::math::cyl_bessel_k(v, x, Quiet());
  });
}

extern "C" double tgraph_kve(double v, double x) {
  if (!(x >= 0) || !std::isfinite(v) || std::isinf(x))
    return NAN;
  return x == 0 ? INFINITY : getScaledK(std::abs(v), x, 1, 1);
}

extern "C" double tgraph_ive(double v, double x) {
  if (!std::isfinite(v) || !std::isfinite(x))
    return NAN;
  if (x == 0)
    return v < 0 && !isWhole(v) ? NAN : atOrigin(v);
  double order = std::abs(v);
  double size = std::abs(x);
  double scaled = std::hypot(v, x) > kDebyeRadius
                      ? expandUniformly(order, size, 1)
                      : inEnoughRange(order, size, [](auto v, auto x) {
                          return std::exp(-x) * boost::math::cyl_bessel_i(v, x, Quiet());
                        });
  if (v < 0 && !isWhole(v))
    scaled += getScaledK(order, size, -1, 2 / pi * sinPi(order));
  return getReflection(v, x) * scaled;
}

SymbolMap tgraph::runtime::getBesselSymbols() {
  return {TGRAPH_SYMBOL(tgraph_jv), TGRAPH_SYMBOL(tgraph_j0), TGRAPH_SYMBOL(tgraph_j1),
          TGRAPH_SYMBOL(tgraph_i0), TGRAPH_SYMBOL(tgraph_i1), TGRAPH_SYMBOL(tgraph_kve),
          TGRAPH_SYMBOL(tgraph_ive)};
}
