// Logarithms of tails that underflow, and derivatives that no formula gives. One pass over a series
// or a continued fraction, on dual numbers, yields a derivative.

#include "Dual.h"
#include "PositiveSeries.h"
#include "Symbols.h"
#include "tgraph/Runtime/Math.h"

#include <numbers>

using namespace tgraph::runtime;

/// The terms that a tail needs near its middle grow as the root of its shapes.
static constexpr int kMaxJetTerms = 3'000'000;
/// Below this, a share has lost digits or is about to.
static constexpr double kTinyShare = 1e-280;
/// Below this, the exponential of a beta density's constant is well in range.
static constexpr double kMaxLogScale = 300;

template <typename Real = double, typename Function, typename... Arguments>
static double findPartial(double orders, Function function, Arguments... x) {
  if (!(orders >= 0 && orders < 1e6))
    return NAN;
  return static_cast<double>(dual::differentiate<kMaxPartialOrder>(
      static_cast<int>(orders), std::array<Real, sizeof...(x)>{x...}, function));
}

/// 1 + r(0) + r(0) r(1) + ..., which is not cut before the term `least`.
template <typename T, typename Ratio>
static T sumSeries(Ratio ratio, double least = 0) {
  T sum = 1;
  T term = 1;
  for (int n = 0; n < kMaxJetTerms; ++n) {
    T factor = ratio(n);
    term = term * factor;
    sum = sum + term;
    // What is left is about a geometric series.
    double rest = 1 / std::max(1 - std::abs(static_cast<double>(dual::real(factor))), 0x1p-20);
    if (n >= least && dual::isNegligible(T(8 * rest) * term, sum))
      return sum;
  }
  return NAN;
}

/// The logarithm of `first + p(1) / (q(1) + p(2) / (q(2) + ...))`, by Lentz's method.
template <typename T, typename Level>
static T logFraction(T first, Level level) {
  T product = first;
  T above = first;
  T below = 0;
  for (int n = 1, quiet = 0; n < kMaxJetTerms; ++n) {
    auto [numerator, denominator] = level(n);
    above = denominator + numerator / above;
    below = 1 / (denominator + numerator * below);
    T change = above * below;
    product = product * change;
    quiet = dual::isNegligible(change - 1, change, 1) ? quiet + 1 : 0;
    if (quiet == 2)
      return dual::log(product);
  }
  return NAN;
}

/// The logarithm of one share or the other, from a formula for the `near` one. `exact` is that
/// share where a double can hold it.
template <typename T>
static T pickShare(T near, double exact, bool wantsNear) {
  if (exact > kTinyShare && exact < 1)
    dual::real(near) = std::log(exact);
  if (wantsNear)
    return near;
  return dual::real(near) < -std::numbers::ln2 ? dual::log1p(-dual::exp(near))
                                               : dual::log(-dual::expm1(near));
}

/// Whether a share that starts as `x` to the power `shape` is so near its start that its
/// derivatives must be those of a power, and not of a logarithm.
static bool isNearStart(double shape, double x, double share) {
  return x == 0 || (x < 0x1p-4 && share < 0.5 && shape < 2 * kMaxPartialOrder);
}

/// DLMF 8.7.1 below the middle, and 8.9.2 above it.
template <typename T>
static T logGammaShare(T a, T x, bool isUpper) {
  double shape = dual::real(a);
  double at = dual::real(x);
  T weight = a * dual::log(x) - x;
  if (at < shape + 1) {
    T series = sumSeries<T>([&](int n) { return x / (a + (n + 1)); });
    double exact = tgraph_gammainc(shape, at);
    if (isUpper && isNearStart(shape, at, exact))
      return dual::log1p(-dual::pow(x, a) * dual::exp(-x - dual::lgamma(a + 1)) * series);
    return pickShare(weight - dual::lgamma(a + 1) + dual::log(series), exact, !isUpper);
  }
  T fraction = logFraction(
      x + 1 - a, [&](double n) { return std::pair<T, T>(n * (a - n), x + (2 * n + 1) - a); });
  return pickShare(weight - dual::lgamma(a) - fraction, tgraph_gammaincc(shape, at), isUpper);
}

/// DLMF 8.17.22, from the nearer end.
template <typename T>
static T logBetaShare(T a, T b, T x, bool isUpper) {
  T scale = dual::lgamma(a + b) - dual::lgamma(a) - dual::lgamma(b);
  T weight = a * dual::log(x) + b * dual::log1p(-x) + scale;
  bool isHigh = dual::real(x) * (dual::real(a) + dual::real(b) + 2) > dual::real(a) + 1;
  double exact = findBetaShare(dual::real(a), dual::real(b), dual::real(x), isHigh);
  if (isHigh) {
    std::swap(a, b);
    x = 1 - x;
  }
  T fraction = logFraction(T(1), [&](int n) {
    double m = std::floor(n / 2.0);
    T top = n % 2 == 0 ? m * (b - m) : -(a + m) * (a + b + m);
    return std::pair<T, T>(top * x / ((a + (n - 1)) * (a + n)), 1);
  });
  if (isHigh != isUpper && isNearStart(dual::real(a), dual::real(x), exact) &&
      dual::real(scale) < kMaxLogScale)
    return dual::log1p(-dual::pow(x, a) * dual::exp(b * dual::log1p(-x) + scale - fraction) / a);
  return pickShare(weight - dual::log(a) - fraction, exact, isHigh == isUpper);
}

/// The logarithm of `share`, unless that has underflowed.
template <typename Other, typename Far>
static double logShare(double share, bool isInside, Other findOther, Far findFar) {
  if (share > 0.5)
    return std::log1p(-findOther());
  return share < kTinyShare && isInside ? findFar() : std::log(share);
}

static bool isInsideGamma(double a, double x) { return a > 0 && x > 0 && std::isfinite(a + x); }

static bool isInsideBeta(double a, double b, double x) {
  return a > 0 && b > 0 && std::isfinite(a + b) && x > 0 && x < 1;
}

static double logGammaTail(double a, double x, bool isUpper) {
  auto find = [&](bool upper) { return upper ? tgraph_gammaincc(a, x) : tgraph_gammainc(a, x); };
  return logShare(
      find(isUpper), isInsideGamma(a, x), [&] { return find(!isUpper); },
      [&] { return logGammaShare(a, x, isUpper); });
}

static double logBetaTail(double a, double b, double x, bool isUpper) {
  if (!isInsideBeta(a, b, x))
    return isUpper ? std::log1p(-tgraph_betainc(a, b, x)) : std::log(tgraph_betainc(a, b, x));
  return logShare(
      findBetaShare(a, b, x, isUpper), true, [&] { return findBetaShare(a, b, x, !isUpper); },
      [&] { return logBetaShare(a, b, x, isUpper); });
}

extern "C" double tgraph_log_gammainc(double a, double x) { return logGammaTail(a, x, false); }
extern "C" double tgraph_log_gammaincc(double a, double x) { return logGammaTail(a, x, true); }
extern "C" double tgraph_log_betainc(double a, double b, double x) {
  return logBetaTail(a, b, x, false);
}
extern "C" double tgraph_log_betaincc(double a, double b, double x) {
  return logBetaTail(a, b, x, true);
}

/// A derivative at an end of the range, where one share vanishes as the distance to the power
/// `shape`. `inwards` is the sign of a step in `x`. Nothing if a series must give it.
static std::optional<double> findEndPartial(double orders, double shape, bool vanishes,
                                            double inwards) {
  double inX = std::fmod(orders, 10);
  if (inX == 0 || (!vanishes && shape > inX))
    return 0;
  if (orders == 1 && (vanishes || shape < 1))
    return (vanishes ? inwards : -inwards) * INFINITY;
  return vanishes ? std::optional<double>(NAN) : std::nullopt;
}

static double findGammaPartial(double orders, double a, double x, bool isUpper) {
  if (x == 0 && a > 0) {
    if (std::optional<double> known = findEndPartial(orders, a, !isUpper, 1))
      return *known;
  } else if (!isInsideGamma(a, x)) {
    return std::isnan(tgraph_gammainc(a, x)) ? NAN : 0;
  }
  return findPartial(orders, [&](auto a, auto x) { return logGammaShare(a, x, isUpper); }, a, x);
}

static double findBetaPartial(double orders, double a, double b, double x, bool isUpper) {
  if ((x == 0 || x == 1) && isInsideBeta(a, b, 0.5)) {
    if (std::optional<double> known =
            findEndPartial(orders, x == 0 ? a : b, isUpper == (x == 1), 1 - 2 * x))
      return *known;
  } else if (!isInsideBeta(a, b, x)) {
    return std::isnan(tgraph_betainc(a, b, x)) ? NAN : 0;
  }
  return findPartial(
      orders, [&](auto a, auto b, auto x) { return logBetaShare(a, b, x, isUpper); }, a, b, x);
}

// Each decimal digit of `orders` is the order of the derivative in one of the other arguments.
extern "C" double tgraph_log_gammainc_partial(double orders, double a, double x) {
  return findGammaPartial(orders, a, x, false);
}
extern "C" double tgraph_log_gammaincc_partial(double orders, double a, double x) {
  return findGammaPartial(orders, a, x, true);
}
extern "C" double tgraph_log_betainc_partial(double orders, double a, double b, double x) {
  return findBetaPartial(orders, a, b, x, false);
}
extern "C" double tgraph_log_betaincc_partial(double orders, double a, double b, double x) {
  return findBetaPartial(orders, a, b, x, true);
}

/// Gauss's series, after Pfaff's transformation for a negative z (DLMF 15.8.1).
template <typename T>
static T sumHypergeometric(T a, T b, T c, T z) {
  T scale = 1;
  if (dual::real(z) < 0) {
    scale = dual::exp(-a * dual::log1p(-z));
    b = c - b;
    z = z / (z - 1);
  }
  // Until each parameter has passed zero, small terms may grow again.
  auto least = static_cast<double>(-std::min({dual::real(a), dual::real(b), dual::real(c)}));
  return scale * sumSeries<T>([&](double n) { return (a + n) * (b + n) * z / ((c + n) * (n + 1)); },
                              std::max<double>(least, kMaxPartialOrder));
}

extern "C" double tgraph_hyp2f1_partial(double orders, double a, double b, double c, double z) {
  if (std::optional<double> slope =
          orders == 1000  ? sumPositiveSeries<GaussSlope::First>(a, b, c, z)
          : orders == 100 ? sumPositiveSeries<GaussSlope::First>(b, a, c, z)
          : orders == 10  ? sumPositiveSeries<GaussSlope::Third>(a, b, c, z)
                          : std::nullopt)
    return *slope;
  // At the end of the series' range, Gauss's sum has the parameters (DLMF 15.4.20).
  if (z == 1 && c > a + b && std::fmod(orders, 10) == 0)
    return findPartial(
        orders / 10,
        [value = tgraph_hyp2f1(a, b, c, z)](auto a, auto b, auto c) {
          auto log =
              dual::lgamma(c) + dual::lgamma(c - a - b) - dual::lgamma(c - a) - dual::lgamma(c - b);
          return value * dual::exp(log - dual::real(log));
        },
        a, b, c);
  // A polynomial stays one as its other parameters move.
  auto endsSeries = [&](double parameter, double digit) {
    return parameter <= 0 && parameter == std::rint(parameter) &&
           std::fmod(orders, 10 * digit) < digit;
  };
  if (!(z < 1) && !(std::isfinite(z) && (endsSeries(a, 1000) || endsSeries(b, 100))))
    return NAN;
  return findPartial<long double>(
      orders, [](auto... x) { return sumHypergeometric(x...); }, a, b, c, z);
}

/// `d/dx f(v, x) = below * f(v - 1, x) + same * f(v, x) + above * f(v + 1, x)`.
struct BesselFamily {
  double (*function)(double, double);
  double below, same, above;
};

/// A Bessel function is entire in its order, so central differences of order 10 are nearly exact.
static double findBesselPartial(double orders, double v, double x, const BesselFamily &family) {
  if (!(orders >= 0 && orders < 10 * (kMaxPartialOrder + 1)))
    return NAN;
  auto lower = [&](double by, double at) { return findBesselPartial(orders - by, at, x, family); };
  if (std::fmod(orders, 10) >= 1)
    return family.below * lower(1, v - 1) + family.same * lower(1, v) +
           family.above * lower(1, v + 1);
  if (orders < 10)
    return family.function(v, x);
  // There, the function is 0 or infinite for all such orders.
  if (x == 0 && v > 0)
    return family.function(v, x);
  static constexpr std::array kWeights = {5.0 / 6, -5.0 / 21, 5.0 / 84, -5.0 / 504, 1.0 / 1260};
  double rate = 2 + std::log1p(2 * (std::abs(v) + 1) / std::abs(x));
  double step = std::exp2(std::round(std::log2(0.1 / rate)));
  double slope = 0;
  for (int k = 1; double weight : kWeights) {
    slope += weight * (lower(10, v + k * step) - lower(10, v - k * step));
    ++k;
  }
  return slope / step;
}

extern "C" double tgraph_jv_partial(double orders, double v, double x) {
  return findBesselPartial(orders, v, x, {tgraph_jv, 0.5, 0, -0.5});
}
extern "C" double tgraph_ive_partial(double orders, double v, double x) {
  return findBesselPartial(orders, v, x, {tgraph_ive, 0.5, x < 0 ? 1.0 : -1.0, 0.5});
}
extern "C" double tgraph_kve_partial(double orders, double v, double x) {
  return findBesselPartial(orders, v, x, {tgraph_kve, -0.5, 1, -0.5});
}

SymbolMap tgraph::runtime::getPartialSymbols() {
  return {TGRAPH_SYMBOL(tgraph_log_gammainc),         TGRAPH_SYMBOL(tgraph_log_gammaincc),
          TGRAPH_SYMBOL(tgraph_log_betainc),          TGRAPH_SYMBOL(tgraph_log_betaincc),
          TGRAPH_SYMBOL(tgraph_log_gammainc_partial), TGRAPH_SYMBOL(tgraph_log_gammaincc_partial),
          TGRAPH_SYMBOL(tgraph_log_betainc_partial),  TGRAPH_SYMBOL(tgraph_log_betaincc_partial),
          TGRAPH_SYMBOL(tgraph_hyp2f1_partial),       TGRAPH_SYMBOL(tgraph_jv_partial),
          TGRAPH_SYMBOL(tgraph_ive_partial),          TGRAPH_SYMBOL(tgraph_kve_partial)};
}
