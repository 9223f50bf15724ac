// The incomplete gamma and beta functions, and their inverses. Boost's series lose digits, and
// then fail to end, as the shapes grow. There the distributions are nearly normal, and Temme's
// expansions take over (DLMF 8.12 and 8.18).

#include "Functions.h"
#include "Quiet.h"
#include "Symbols.h"

#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/expint.hpp>
#include <boost/math/special_functions/gamma.hpp>

#include <bit>
#include <numbers>
#include <numeric>

using namespace tgraph::runtime;

/// Below this shape, the upper share is proportional to it.
static constexpr double kTinyShape = 1e-20;
static constexpr double kLargeGammaShape = 1e5;
static constexpr double kLargeBetaShape = 1e8;

/// The smallest number up to `highest` that has the property, which all larger ones must share.
template <typename Predicate>
static double findFirst(double highest, Predicate holds) {
  // Positive doubles are ordered as their bits are.
  uint64_t low = 0;
  for (auto high = std::bit_cast<uint64_t>(highest); low < high;) {
    uint64_t middle = std::midpoint(low, high);
    if (holds(std::bit_cast<double>(middle)))
      high = middle;
    else
      low = middle + 1;
  }
  return std::bit_cast<double>(low);
}

/// `x - log(1 + x)`.
static Wide getLogShortfall(Wide x) {
  return x <= -1 ? INFINITY : -boost::math::log1pmx(x, Quiet());
}

/// The normal distribution function at `w`, plus `correction` times the density.
static double correctNormal(Wide w, Wide correction) {
  if (std::abs(w) > 40)
    return w > 0;
  Wide t = w / std::numbers::sqrt2_v<Wide>;
  return static_cast<double>(std::erfc(-t) / 2 + correction * std::exp(-t * t) *
                                                     std::numbers::inv_sqrtpi /
                                                     std::numbers::sqrt2);
}

static double expandGamma(Wide a, Wide x, bool isUpper) {
  Wide excess = (x - a) / a;
  Wide eta = std::copysign(std::sqrt(2 * getLogShortfall(excess)), excess);
  Wide first =
      std::abs(eta) < 1e-4 ? 1.0L / 3 - eta / 12 + eta * eta * 2 / 135 : 1 / eta - 1 / excess;
  Wide second = 1.0L / 540 + eta / 288 - eta * eta / 378;
  Wide side = isUpper ? -1 : 1;
  return correctNormal(side * eta * std::sqrt(a), side * (first + second / a) / std::sqrt(a));
}

static double incompleteGamma(double a, double x, bool isUpper) {
  if (!(a >= 0 && x >= 0) || (a == x && (a == 0 || std::isinf(a))))
    return NAN;
  if (a == 0 || std::isinf(x))
    return !isUpper;
  // Here the lower part underflows, and Boost would overflow on the way to that.
  if (x == 0 || std::isinf(a) ||
      (x < a && a * (std::log(x) - std::log(a) + 1) - x < -750 && a < kLargeGammaShape))
    return isUpper;
  return orNan([&] {
    if (a >= kLargeGammaShape)
      return expandGamma(a, x, isUpper);
    if (a < kTinyShape)
      return isUpper ? a * boost::math::expint(1, x, Quiet()) : 1;
    return isUpper ? boost::math::gamma_q(a, x, Quiet()) : boost::math::gamma_p(a, x, Quiet());
  });
}

extern "C" double tgraph_gammainc(double a, double x) { return incompleteGamma(a, x, false); }
extern "C" double tgraph_gammaincc(double a, double x) { return incompleteGamma(a, x, true); }

static double inverseIncompleteGamma(double a, double share, bool isUpper) {
  if (!(a >= 0 && share >= 0 && share <= 1))
    return NAN;
  if (share > 0.5)
    return inverseIncompleteGamma(a, 1 - share, !isUpper);
  if (share == 0)
    return isUpper ? INFINITY : 0;
  if (a == 0 || std::isinf(a))
    return NAN;
  if (a < kTinyShape || a >= kLargeGammaShape || share < 1e-290)
    return findFirst(std::numeric_limits<double>::max(), [&](double x) {
      return isUpper ? incompleteGamma(a, x, true) <= share : incompleteGamma(a, x, false) >= share;
    });
  return orNan([&] {
    return isUpper ? boost::math::gamma_q_inv(a, share, Quiet())
                   : boost::math::gamma_p_inv(a, share, Quiet());
  });
}

extern "C" double tgraph_gammaincinv(double a, double p) {
  return inverseIncompleteGamma(a, p, false);
}
extern "C" double tgraph_gammainccinv(double a, double q) {
  return inverseIncompleteGamma(a, q, true);
}

static double expandBeta(Wide a, Wide b, Wide x, bool isUpper) {
  Wide excess = x * b - (1 - x) * a;
  Wide w = std::copysign(
      std::sqrt(2 * (a * getLogShortfall(excess / a) + b * getLogShortfall(-excess / b))), excess);
  Wide spread = std::sqrt(a * b / (a + b));
  Wide correction = std::abs(w) < 1e-4 ? (b - a) / (3 * (a + b) * spread) : 1 / w - spread / excess;
  return isUpper ? correctNormal(-w, -correction) : correctNormal(w, correction);
}

/// Outside these shapes, Boost underflows or loses digits in doubles.
static bool areModerate(double a, double b) {
  return std::min(a, b) > 1e-100 && std::min(a, b) < 1e4 && std::max(a, b) < 1e15;
}

double tgraph::runtime::findBetaShare(double a, double b, double x, bool isUpper) {
  auto compute = [&](auto a, auto b, auto x) {
    return static_cast<double>(isUpper ? boost::math::ibetac(a, b, x, Quiet())
                                       : boost::math::ibeta(a, b, x, Quiet()));
  };
  return orNan([&] {
    if (std::min(a, b) >= kLargeBetaShape)
      return expandBeta(a, b, x, isUpper);
    return areModerate(a, b) ? compute(a, b, x) : compute(Wide{a}, Wide{b}, Wide{x});
  });
}

extern "C" double tgraph_betainc(double a, double b, double x) {
  if (!(a >= 0 && b >= 0 && x >= 0 && x <= 1) || (a == b && (a == 0 || std::isinf(a))))
    return NAN;
  // In these limits all the mass is at one end.
  if (a == 0 || std::isinf(b))
    return x > 0;
  if (b == 0 || std::isinf(a))
    return x == 1;
  return findBetaShare(a, b, x, /*isUpper=*/false);
}

extern "C" double tgraph_betaincinv(double a, double b, double p) {
  if (!(a > 0 && b > 0 && p >= 0 && p <= 1) || std::isinf(a) || std::isinf(b))
    return NAN;
  if (p == 0 || p == 1)
    return p;
  auto isReached = [&](double x) {
    return p > 0.5 ? findBetaShare(a, b, x, true) <= 1 - p : findBetaShare(a, b, x, false) >= p;
  };
  if (areModerate(a, b)) {
    double x = orNan([&] { return boost::math::ibeta_inv(a, b, p, Quiet()); });
    // In the tails, and for a small shape, Boost's iteration may stall.
    bool isSafe = std::min(a, b) >= 0.1 && std::min(p, 1 - p) > 1e-6;
    if (x >= 0 && x <= 1 &&
        (isSafe || (!isReached(x * (1 - 1e-13)) && isReached(std::min(x * (1 + 1e-13), 1.0)))))
      return x;
  }
  return findFirst(1, isReached);
}

SymbolMap tgraph::runtime::getIncompleteSymbols() {
  return {TGRAPH_SYMBOL(tgraph_gammainc),    TGRAPH_SYMBOL(tgraph_gammaincc),
          TGRAPH_SYMBOL(tgraph_gammaincinv), TGRAPH_SYMBOL(tgraph_gammainccinv),
          TGRAPH_SYMBOL(tgraph_betainc),     TGRAPH_SYMBOL(tgraph_betaincinv)};
}
