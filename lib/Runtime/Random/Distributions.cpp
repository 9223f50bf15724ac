// A distribution that NumPy's Generator has accepts the same parameters, and uses its bits the same
// way. The others follow SciPy's definitions.

#include "../Special/Functions.h"
#include "VectorDraws.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace tgraph::runtime {

/// NumPy lets NaN through, and counts -0.0 as negative.
static bool isNegative(double x) { return !std::isnan(x) && std::signbit(x); }

/// The largest rate whose draws fit in 64 bits.
static constexpr double kMaxPoissonRate = 9.223372006484771e18;

static const char *checkNothing(Args) { return nullptr; }

template <unsigned Index>
static const char *checkScale(Args p) {
  return refuseIf(isNegative(p.real(Index)), "scale < 0");
}

static const char *checkGamma(Args p) {
  return isNegative(p.real(0)) ? "shape < 0" : checkScale<1>(p);
}

static const char *checkUniform(Args p) {
  double range = p.real(1) - p.real(0);
  return std::isfinite(range) ? refuseIf(isNegative(range), "high - low < 0")
                              : "high - low is not finite";
}

static const char *checkTriangular(Args p) {
  if (p.real(0) > p.real(1))
    return "left > mode";
  return p.real(1) > p.real(2) ? "mode > right" : refuseIf(p.real(0) == p.real(2), "left == right");
}

static const char *checkPoisson(Args p) {
  if (p.real(0) > kMaxPoissonRate)
    return "lam value too large";
  return refuseIf(!(p.real(0) >= 0), "lam < 0 or lam is NaN");
}

static const char *checkBinomial(Args p) {
  return p.integer(0) < 0 ? "n < 0"
                          : refuseIf(!isProbability(p.real(1)), "p < 0, p > 1 or p is NaN");
}

static const char *checkNegativeBinomial(Args p) {
  double n = p.real(0);
  double success = p.real(1);
  if (!(n > 0 && success > 0 && success <= 1))
    return "needs n > 0 and 0 < p <= 1";
  double highRate = (1 - success) / success * (n + 10 * std::sqrt(n));
  return refuseIf(highRate > kMaxPoissonRate, "n too large or p too small");
}

static const char *checkHypergeometric(Args p) {
  if (std::min({p.integer(0), p.integer(1), p.integer(2)}) < 0)
    return "ngood, nbad or nsample < 0";
  if (std::max(p.integer(0), p.integer(1)) >= 1'000'000'000)
    return "ngood and nbad must be less than 1000000000";
  return refuseIf(p.integer(0) + p.integer(1) < p.integer(2), "ngood + nbad < nsample");
}

static void drawBinomial(BitSource *bits, int64_t n, double p, Slot *out) {
  BinomialCache cache{};
  out->integer = random_binomial(bits, p, n, &cache);
}

static void drawIntegers(BitSource *bits, Args p, Slot *out) {
  auto low = static_cast<uint64_t>(p.integer(0));
  uint64_t range = static_cast<uint64_t>(p.integer(1)) - low - 1;
  out->integer = static_cast<int64_t>(random_bounded_uint64(bits, low, range, 0, false));
}

/// SciPy's rule: shapes are positive, and the scale is not negative. Neither is NaN.
template <unsigned Scale, unsigned... Shapes>
static const char *checkDomain(Args p) {
  return refuseIf(!(p.real(Scale) >= 0 && ((p.real(Shapes) > 0) && ...)),
                  "domain error in arguments");
}

static double logNormalCdf(double x) {
  double t = -x / std::numbers::sqrt2;
  return x > 0 ? std::log1p(-std::erfc(-t) / 2) : std::log(tgraph_erfcx(t) / 2) - t * t;
}

/// Inverts the distribution function in logarithms, from the side where it is small.
static double drawTruncatedNormal(BitSource *bits, Args p) {
  double low = (p.real(2) - p.real(0)) / p.real(1);
  double high = (p.real(3) - p.real(0)) / p.real(1);
  double above = 1 - random_standard_uniform(bits);
  bool flips = low > 0;
  double logFar = logNormalCdf(flips ? -high : low);
  double logNear = logNormalCdf(flips ? -low : high);
  double share = flips ? 1 - above : std::min(above, 1 - 0x1p-53);
  double z = tgraph_ndtri_exp(logNear + std::log1p(share * std::expm1(logFar - logNear)));
  return std::clamp(p.real(0) + p.real(1) * (flips ? -z : z), p.real(2), p.real(3));
}

static double drawSkewNormal(BitSource *bits, Args p) {
  double along = std::abs(random_standard_normal(bits));
  double z = (p.real(2) * along + random_standard_normal(bits)) / std::hypot(1, p.real(2));
  return p.real(0) + p.real(1) * z;
}

/// Jones and Faddy's.
static double drawSkewT(BitSource *bits, Args p) {
  double share = random_beta(bits, p.real(0), p.real(1));
  return p.real(2) +
         p.real(3) * (share - 0.5) * std::sqrt((p.real(0) + p.real(1)) / (share * (1 - share)));
}

static double drawRice(BitSource *bits, Args p) {
  double along = p.real(0) + random_standard_normal(bits);
  return p.real(1) * std::hypot(along, random_standard_normal(bits));
}

template <auto Formula>
static void drawBy(BitSource *bits, Args p, Slot *out) {
  out->real = Formula(bits, p);
}

/// `Quantile` takes a uniform draw and the parameters.
template <auto Quantile>
static void drawByInversion(BitSource *bits, Args p, Slot *out) {
  out->real = Quantile(random_standard_uniform(bits), p);
}

static double paretoQuantile(double u, Args p) {
  return p.real(1) * std::pow(1 - u, -1 / p.real(0));
}
static double gumbelQuantile(double u, Args p) {
  return p.real(0) - p.real(1) * std::log(-std::log(u));
}
static double cauchyQuantile(double u, Args p) {
  return p.real(0) - p.real(1) / std::tan(std::numbers::pi * u);
}
static double halfCauchyQuantile(double u, Args p) {
  return p.real(0) + p.real(1) * std::tan(std::numbers::pi / 2 * u);
}
static double truncatedExponentialQuantile(double u, Args p) {
  return p.real(1) - p.real(2) * std::log1p(u * std::expm1(-p.real(0)));
}

static double drawGeneralisedGamma(BitSource *bits, Args p) {
  return p.real(2) * std::pow(random_standard_gamma(bits, p.real(0) / p.real(1)), 1 / p.real(1));
}

static double drawMoyal(BitSource *bits, Args p) {
  return p.real(0) - p.real(1) * std::log(2 * random_standard_gamma(bits, 0.5));
}

static void drawBetaBinomial(BitSource *bits, Args p, Slot *out) {
  drawBinomial(bits, p.integer(0), random_beta(bits, p.real(1), p.real(2)), out);
}

template <auto Draw, unsigned... Indices>
static void drawReal(BitSource *bits, Args p, Slot *out) {
  out->real = Draw(bits, p.real(Indices)...);
}

template <auto Draw, unsigned... Indices>
static void drawCount(BitSource *bits, Args p, Slot *out) {
  out->integer = Draw(bits, p.real(Indices)...);
}

namespace {
struct Sampler {
  std::string_view name;
  /// Says what is wrong with the parameters, or returns null.
  const char *(*check)(const Parameters &);
  void (*draw)(BitSource *, const Parameters &, Slot *out);
};
} // namespace

static constexpr auto kSamplers =
    std::to_array<Sampler>(
        {
            {"uniform", checkUniform,
             [](BitSource *bits, Args p, Slot *out) {
               out->real = random_uniform(bits, p.real(0), p.real(1) - p.real(0));
             }},
            {"normal", checkScale<1>, drawReal<random_normal, 0, 1>},
            {"halfnormal",
             [](Args p) { return refuseIf(!(p.real(1) >= 0), "scale < 0 or scale is NaN"); },
             [](BitSource *bits, Args p, Slot *out) {
               out->real = std::abs(random_standard_normal(bits)) * p.real(1) + p.real(0);
             }},
            {"lognormal", checkScale<1>, drawReal<random_lognormal, 0, 1>},
            {"laplace", checkScale<1>, drawReal<random_laplace, 0, 1>},
            {"logistic", checkScale<1>, drawReal<random_logistic, 0, 1>},
            {"t",
             [](Args p) {
               return refuseIf(!(p.real(0) > 0 && p.real(2) >= 0), "needs df > 0, scale >= 0");
             },
             [](BitSource *bits, Args p, Slot *out) {
               out->real = random_standard_t(bits, p.real(0)) * p.real(2) + p.real(1);
             }},
            {"exponential", checkScale<0>, drawReal<random_exponential, 0>},
            {"gamma", checkGamma, drawReal<random_gamma, 0, 1>},
            {"invgamma", checkGamma,
             [](BitSource *bits, Args p, Slot *out) {
               out->real = 1 / random_gamma(bits, p.real(0), 1 / p.real(1));
             }},
            {"beta",
             [](Args p) { return refuseIf(p.real(0) <= 0 || p.real(1) <= 0, "a <= 0 or b <= 0"); },
             drawReal<random_beta, 0, 1>},
            {"weibull", [](Args p) { return refuseIf(isNegative(p.real(0)), "a < 0"); },
             drawReal<random_weibull, 0>},
            {"wald",
             [](Args p) {
               return refuseIf(p.real(0) <= 0 || p.real(1) <= 0, "mean <= 0 or scale <= 0");
             },
             drawReal<random_wald, 0, 1>},
            {"vonmises",
             [](Args p) { return refuseIf(isNegative(p.real(1)), "kappa < 0"); },
             drawReal<random_vonmises, 0, 1>},
            {"triangular", checkTriangular, drawReal<random_triangular, 0, 1, 2>},
            {"pareto", checkDomain<1, 0>, drawByInversion<paretoQuantile>},
            {"gumbel", checkDomain<1>, drawByInversion<gumbelQuantile>},
            {"cauchy", checkDomain<1>, drawByInversion<cauchyQuantile>},
            {"halfcauchy", checkDomain<1>, drawByInversion<halfCauchyQuantile>},
            {"truncexpon", checkDomain<2, 0>, drawByInversion<truncatedExponentialQuantile>},
            {"gengamma",
             [](Args p) { return refuseIf(!(p.real(0) / p.real(1) > 0 && p.real(1) != 0 && p.real(2) >= 0), "domain error in arguments"); },
             drawBy<drawGeneralisedGamma>},
            {"moyal", checkDomain<1>, drawBy<drawMoyal>},
            {"rice", [](Args p) { return refuseIf(!(p.real(0) >= 0 && p.real(1) >= 0), "needs b >= 0, scale >= 0"); }, drawBy<drawRice>},
            {"skew_normal", checkDomain<1>, drawBy<drawSkewNormal>},
            {"skew_t", checkDomain<3, 0, 1>, drawBy<drawSkewT>},
            {"truncated_normal",
             [](Args p) { return refuseIf(!(p.real(1) > 0 && p.real(2) < p.real(3)), "needs scale > 0, lower < upper"); },
             drawBy<drawTruncatedNormal>},
            {"beta_binomial",
             [](Args p) { return refuseIf(!(p.integer(0) >= 0 && p.real(1) > 0 && p.real(2) > 0), "needs n >= 0, a > 0, b > 0"); },
             drawBetaBinomial},
            {"dirichlet", checkDirichlet, drawDirichlet},
            {"poisson", checkPoisson, drawCount<random_poisson, 0>},
            {"geometric",
             [](Args p) {
               return refuseIf(!(p.real(0) > 0 && p.real(0) <= 1), "p <= 0, p > 1 or p is NaN");
             },
             drawCount<random_geometric, 0>},
            {"bernoulli",
             [](Args p) { return refuseIf(!isProbability(p.real(0)), "p < 0, p > 1 or p is NaN"); },
             [](BitSource *bits, Args p, Slot *out) { drawBinomial(bits, 1, p.real(0), out); }},
            {"binomial", checkBinomial,
             [](BitSource *bits,
                Args p, Slot *out) { drawBinomial(bits, p.integer(0), p.real(1), out); }},
            {"negative_binomial", checkNegativeBinomial,
             drawCount<random_negative_binomial, 0, 1>},
            {"hypergeometric", checkHypergeometric,
             [](BitSource *bits, Args p, Slot *out) {
               out->integer = random_hypergeometric(bits, p.integer(0), p.integer(1), p.integer(2));
             }},
            {"integers",
             [](Args p) { return refuseIf(p.integer(0) >= p.integer(1), "low >= high"); },
             drawIntegers},
            {"categorical", checkNothing, drawCategorical},
            {"multinomial", checkMultinomial, drawMultinomial},
            {"permutation", checkNothing, drawPermutation},
            {"choice", checkChoice, drawChoice},
            {"weighted_choice", checkWeightedChoice, drawWeightedChoice},
        });

static_assert(std::ranges::equal(kSamplers, kDistributionSignatures, {}, &Sampler::name,
                                 &DistributionSignature::name));

const char *sample(int64_t position, BitSource &bits, const ParameterRun *runs, int64_t count,
                   Slot *out) {
  const DistributionSignature &distribution = kDistributionSignatures[position];
  const Sampler &sampler = kSamplers[position];
  size_t arity = distribution.parameters.size();
  Parameters parameters{};
  bool varies = false;
  for (size_t index = 0; index < arity; ++index) {
    parameters.values[index] = runs[index].data;
    parameters.lengths[index] = runs[index].length;
    varies |= runs[index].stride != 0;
  }
  constexpr int64_t kMany = 16;
  if (sampler.draw == drawCategorical && !varies && std::min(count, runs[0].length) > kMany) {
    drawManyCategorical(&bits, parameters, count, out);
    return nullptr;
  }
  int64_t drawLength = 1;
  if (DistributionSignature::isVector(distribution.result))
    drawLength = distribution.parameters.back() == 'n' ? parameters.integer(arity - 1)
                                                       : runs[arity - 1].length;
  for (int64_t drawn = 0; drawn < count; ++drawn, out += drawLength) {
    if (varies || drawn == 0)
      if (const char *problem = sampler.check(parameters))
        return problem;
    sampler.draw(&bits, parameters, out);
    for (size_t index = 0; index < arity; ++index)
      parameters.values[index] += runs[index].stride;
  }
  return nullptr;
}

} // namespace tgraph::runtime
