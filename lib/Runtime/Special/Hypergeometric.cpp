// Gauss's hypergeometric function on the real line. Boost has only its series, which stops at
// |z| = 1 and is slow near there. Large parameters make the terms cancel, so the rounding error is
// estimated, and the work is done again with more digits until that is small.

#include "Functions.h"
#include "PositiveSeries.h"
#include "Quiet.h"
#include "Symbols.h"

#include <boost/multiprecision/cpp_bin_float.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

using namespace tgraph::runtime;

template <unsigned Bits>
using Multiple = boost::multiprecision::number<
    boost::multiprecision::cpp_bin_float<Bits, boost::multiprecision::digit_base_2>,
    boost::multiprecision::et_off>;

static constexpr int kMaxTerms = 1 << 20;
/// The relative error that a result may have.
static constexpr Wide kTolerance = 1e-14;
/// Closer to 1, the series is slow, unless `c - a - b` is at least `kFastDecay`.
static constexpr double kSeriesGap = 0.125;
static constexpr double kFastDecay = 20;

static bool endsSeries(Wide parameter) {
  // glibc's `floorl` saves the x87 environment, which takes longer than a short series.
  return parameter <= 0 && parameter == std::rint(parameter);
}

/// A bound on the ratio of each term after the `n`th to the one before, over |z|.
static double boundRatios(double a, double b, double c, int n) {
  if (c + n <= 0)
    return INFINITY;
  auto [low, high] = std::minmax(a, b);
  if (low + n <= 0)
    return std::max(1.0, -(low + n) / (n + 1)) * std::max(1.0, std::abs(high + n) / (c + n));
  return std::max({1.0, (a + n) / (c + n) * (b + n) / (n + 1), 1 + (a + b - c - 1) / (c + n)});
}

namespace {
template <typename Real>
struct Series {
  Real sum;
  /// The sum of the sizes of the terms.
  Real magnitude;
};

/// Every formula here is F(a, b; c; z) = base^power F(a', b'; c; z'), for other parameters.
template <typename Real>
struct Problem {
  Real a, b, c, z;
  /// `1 - z`, which is known more exactly than that difference.
  Real gap;
  Wide base = 1, power = 0;
  bool isPolynomial = false;
};
} // namespace

template <typename Real>
static Series<Real> sumSeries(const Real &a, const Real &b, const Real &c, const Real &z,
                              const Real &tolerance) {
  using std::abs;
  Series<Real> series{1, 1};
  Real term = 1;
  for (int n = 0; n < kMaxTerms; ++n) {
    if (a + n == 0 || b + n == 0)
      return series;
    term *= (a + n) * (b + n) / ((c + n) * (n + 1)) * z;
    series.sum += term;
    series.magnitude += abs(term);
    if (abs(term) > tolerance * abs(series.sum))
      continue;
    // Small terms can grow again.
    double ratio =
        std::abs(static_cast<double>(z)) *
        boundRatios(static_cast<double>(a), static_cast<double>(b), static_cast<double>(c), n + 1);
    if (ratio <= 1 &&
        !(abs(term) > tolerance * abs(series.sum) * std::max(1 - ratio, 1.0 / kMaxTerms)))
      return series;
  }
  return {NAN, NAN};
}

/// Takes Taylor steps along the differential equation. Unlike the formulas around z = 1, that has
/// no special cases for whole parameters.
template <typename Real>
static Real approachOne(const Real &a, const Real &b, const Real &c, const Real &gap) {
  using std::abs;
  Real epsilon = std::numeric_limits<Real>::epsilon();
  Real distance = kSeriesGap;
  Real value = sumSeries<Real>(a, b, c, 1 - distance, epsilon).sum;
  Real slope = a * b / c * sumSeries<Real>(a + 1, b + 1, c + 1, 1 - distance, epsilon).sum;
  while (distance > gap && abs(value) < INFINITY) {
    Real step = std::min<Real>(distance / 2, distance - gap);
    Real z = 1 - distance;
    Real reach = step / (z * distance);
    Real drift = c - (a + b + 1) * z;
    Real earlier = value;
    Real term = slope * step;
    Real weighted = term;
    value += term;
    for (int64_t n = 0; n < kMaxTerms; ++n) {
      Real next =
          ((a + n) * (b + n) * earlier * step - ((1 - 2 * z) * n + drift) * (n + 1) * term) *
          reach / ((n + 1) * (n + 2));
      value += next;
      weighted += next * (n + 2);
      if (!((abs(term) + abs(next)) * n > epsilon * abs(weighted)) && n > 2)
        break;
      earlier = term;
      term = next;
    }
    slope = weighted / step;
    distance -= step;
  }
  return value;
}

/// How many terms the series has, if it ends.
static Wide countTerms(Wide a, Wide b) {
  return std::min<Wide>(endsSeries(a) ? -a : INFINITY, endsSeries(b) ? -b : INFINITY);
}

/// Gives a polynomial, or else a `z` between 0 and 1. Each `Real` makes the same choices.
template <typename Real>
static Problem<Real> transform(double a, double b, double c, double z) {
  Wide gap = 1 - static_cast<Wide>(z);
  Wide wideC = c;
  Problem<Real> plain{a, b, c, z, 1 - Real(z)};
  Problem<Real> euler{plain.c - a, plain.c - b, c, z, plain.gap, gap, wideC - a - b};
  Wide terms = countTerms(a, b);
  Wide eulerTerms = endsSeries(c) ? INFINITY : countTerms(wideC - a, wideC - b);
  plain.isPolynomial = std::isfinite(terms);
  euler.isPolynomial = std::isfinite(eulerTerms);
  // The shorter polynomial cancels less.
  if (plain.isPolynomial || euler.isPolynomial)
    return terms <= eulerTerms || z == 1 ? plain : euler;
  if (z > 0)
    return euler.power <= -kFastDecay && gap < kSeriesGap ? euler : plain;
  // Pfaff's transformation, in the form whose terms decay faster.
  auto [low, high] = std::minmax(a, b);
  return {low, plain.c - high, c, -z / plain.gap, 1 / plain.gap, gap, -low};
}

template <typename Real>
static bool suitsSeries(const Problem<Real> &problem) {
  const auto &[a, b, c, z, gap, base, power, isPolynomial] = problem;
  return isPolynomial || gap >= kSeriesGap || c - a - b >= kFastDecay;
}

template <typename Real>
static Series<Real> sumSeries(const Problem<Real> &problem) {
  return sumSeries<Real>(problem.a, problem.b, problem.c, problem.z, 1e-17);
}

/// `value * base^power`, where either factor alone may be out of range.
template <typename Real>
static Wide rescale(const Real &value, Wide base, Wide power) {
  using std::frexp;
  if (power == 0)
    return static_cast<Wide>(value);
  int exponent = 0;
  auto mantissa = static_cast<Wide>(frexp(value, &exponent));
  Wide sign = base < 0 ? std::pow(-1.0L, power) : 1;
  return mantissa == 0 ? 0
                       : sign * mantissa * std::exp2(power * std::log2(std::abs(base)) + exponent);
}

template <typename Real>
static Wide evaluate(double a, double b, double c, double z) {
  using std::abs;
  Problem<Real> problem = transform<Real>(a, b, c, z);
  Real value = suitsSeries(problem) ? sumSeries(problem).sum
                                    : approachOne(problem.a, problem.b, problem.c, problem.gap);
  return abs(value) < INFINITY ? rescale(value, problem.base, problem.power) : NAN;
}

/// `rough` came from `roughBits` bits. Its distance from a finer result shows how much the sums
/// magnify rounding errors.
template <unsigned Bits>
static Wide refine(double a, double b, double c, double z, Wide rough, int roughBits) {
  constexpr unsigned kMaxBits = 3456;
  constexpr int kSafetyBits = 16;
  Wide value = evaluate<Multiple<Bits>>(a, b, c, z);
  Wide error =
      std::ldexp(std::abs(value - rough), roughBits + kSafetyBits - static_cast<int>(Bits));
  // NaN means too many terms, which more digits do not cure.
  if (std::isnan(value) || value == rough ||
      error <=
          std::max<Wide>(kTolerance * std::abs(value), std::numeric_limits<double>::denorm_min()))
    return value;
  if constexpr (Bits < kMaxBits)
    return refine<3 * Bits>(a, b, c, z, value, Bits);
  else
    return NAN;
}

static Wide evaluateAccurately(double a, double b, double c, double z) {
  constexpr int kWideBits = std::numeric_limits<Wide>::digits;
  Problem<Wide> problem = transform<Wide>(a, b, c, z);
  Wide value = NAN;
  if (suitsSeries(problem)) {
    auto [sum, magnitude] = sumSeries(problem);
    value = std::isfinite(sum) ? rescale(sum, problem.base, problem.power) : NAN;
    if (std::isfinite(sum) && std::ldexp(magnitude, -kWideBits) <= kTolerance * std::abs(sum))
      return value;
  } else {
    value = evaluate<Wide>(a, b, c, z);
    Wide error = std::ldexp(value - evaluate<double>(a, b, c, z),
                            std::numeric_limits<double>::digits - kWideBits);
    if (std::isfinite(value) && std::abs(error) <= kTolerance * std::abs(value))
      return value;
  }
  return refine<128>(a, b, c, z, value, kWideBits);
}

/// The limit at z = 1 of a series that does not end.
static Wide evaluateAtOne(Wide a, Wide b, Wide c) {
  Wide log = 0;
  int sign = 1;
  auto include = [&](Wide argument, int power) {
    int own = 1;
    log += power * lgammal_r(argument, &own);
    sign *= own;
  };
  bool converges = c - a - b > 0;
  include(c, 1);
  include(converges ? c - a : a, -1);
  include(converges ? c - b : b, -1);
  if (!converges)
    return sign * INFINITY;
  include(c - a - b, 1);
  return sign * std::exp(log);
}

extern "C" double tgraph_hyp2f1(double a, double b, double c, double z) {
  if (z == 0 || a == 0 || b == 0)
    return 1;
  if (std::optional<double> sum = sumPositiveSeries<GaussSlope::None>(a, b, c, z))
    return *sum;
  if (!std::isfinite(a + b + c) || std::isnan(z) || z == -INFINITY)
    return NAN;
  Wide terms = countTerms(a, b);
  if (endsSeries(c) && terms > -c)
    return INFINITY;
  if (std::isinf(terms) && z == 1)
    return static_cast<double>(evaluateAtOne(a, b, c));
  // Beyond 1, only a rational function is real. SciPy gives infinity for the others.
  Wide wideC = c;
  bool isRational = std::isfinite(terms) || (std::isfinite(countTerms(wideC - a, wideC - b)) &&
                                             std::fmod(wideC - a - b, 1) == 0);
  if (z == INFINITY || (z > 1 && !isRational))
    return INFINITY;
  return orNan([&] { return static_cast<double>(evaluateAccurately(a, b, c, z)); });
}

SymbolMap tgraph::runtime::getHypergeometricSymbols() { return {TGRAPH_SYMBOL(tgraph_hyp2f1)}; }
