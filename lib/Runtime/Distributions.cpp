// Each distribution accepts what NumPy's Generator method accepts, and uses its bits the same way.

#include "NumPySamplers.h"

#include <algorithm>
#include <cmath>

namespace tgraph::runtime {

using Args = const Parameters &;

/// NumPy lets NaN through, and counts -0.0 as negative.
static bool isNegative(double x) { return !std::isnan(x) && std::signbit(x); }
static bool isProbability(double p) { return p >= 0 && p <= 1; }

/// The largest rate whose draws fit in 64 bits.
static constexpr double kMaxPoissonRate = 9.223372006484771e18;

static const char *refuseIf(bool condition, const char *problem) {
  return condition ? problem : nullptr;
}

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

static const char *checkDirichlet(Args p) {
  return refuseIf(std::ranges::any_of(p.vector(0), [](Slot a) { return a.real < 0; }), "alpha < 0");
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

/// The first category whose cumulative probability reaches a uniform draw.
static void drawCategorical(BitSource *bits, Args p, Slot *out) {
  double target = random_standard_uniform(bits);
  double total = 0;
  out->integer = 0;
  for (Slot probability : p.vector(0)) {
    total += probability.real;
    if (!(total < target))
      return;
    ++out->integer;
  }
}

/// With tiny concentrations every gamma draw can be zero, so a stick is broken instead.
static void drawSparseDirichlet(BitSource *bits, std::span<const Slot> alpha, Slot *out) {
  // Each entry first holds the concentration of all later categories.
  double later = 0;
  for (size_t k = alpha.size(); k-- > 0;) {
    out[k].real = later;
    later += alpha[k].real;
  }
  double stick = later > 0 ? 1 : 0;
  bool exhausted = !(later > 0);
  for (size_t k = 0; k + 1 < alpha.size(); ++k) {
    double rest = out[k].real;
    double share = exhausted ? 0 : random_beta(bits, alpha[k].real, rest);
    exhausted |= rest == 0;
    out[k].real = stick * share;
    stick *= 1 - share;
  }
  if (!alpha.empty())
    out[alpha.size() - 1].real = stick;
}

static void drawDirichlet(BitSource *bits, Args p, Slot *out) {
  std::span<const Slot> alpha = p.vector(0);
  if (std::ranges::all_of(alpha, [](Slot a) { return a.real < 0.1; })) {
    drawSparseDirichlet(bits, alpha, out);
    return;
  }
  double total = 0;
  for (size_t k = 0; k < alpha.size(); ++k)
    total += out[k].real = random_standard_gamma(bits, alpha[k].real);
  for (size_t k = 0; k < alpha.size(); ++k)
    out[k].real *= 1 / total;
}

template <auto Sampler, unsigned... Indices>
static void drawReal(BitSource *bits, Args p, Slot *out) {
  out->real = Sampler(bits, p.real(Indices)...);
}

template <auto Sampler, unsigned... Indices>
static void drawCount(BitSource *bits, Args p, Slot *out) {
  out->integer = Sampler(bits, p.real(Indices)...);
}

static constexpr auto kDistributions =
    std::to_array<Distribution>(
        {
            {"uniform", "ff", 'f', checkUniform,
             [](BitSource *bits, Args p, Slot *out) {
               out->real = random_uniform(bits, p.real(0), p.real(1) - p.real(0));
             }},
            {"normal", "ff", 'f', checkScale<1>, drawReal<random_normal, 0, 1>},
            {"halfnormal", "ff", 'f',
             [](Args p) { return refuseIf(!(p.real(1) >= 0), "scale < 0 or scale is NaN"); },
             [](BitSource *bits, Args p, Slot *out) {
               out->real = std::abs(random_standard_normal(bits)) * p.real(1) + p.real(0);
             }},
            {"lognormal", "ff", 'f', checkScale<1>, drawReal<random_lognormal, 0, 1>},
            {"laplace", "ff", 'f', checkScale<1>, drawReal<random_laplace, 0, 1>},
            {"logistic", "ff", 'f', checkScale<1>, drawReal<random_logistic, 0, 1>},
            {"t", "fff", 'f',
             [](Args p) {
               return refuseIf(!(p.real(0) > 0 && p.real(2) >= 0), "needs df > 0, scale >= 0");
             },
             [](BitSource *bits, Args p, Slot *out) {
               out->real = random_standard_t(bits, p.real(0)) * p.real(2) + p.real(1);
             }},
            {"exponential", "f", 'f', checkScale<0>, drawReal<random_exponential, 0>},
            {"gamma", "ff", 'f', checkGamma, drawReal<random_gamma, 0, 1>},
            {"invgamma", "ff", 'f', checkGamma,
             [](BitSource *bits, Args p, Slot *out) {
               out->real = 1 / random_gamma(bits, p.real(0), 1 / p.real(1));
             }},
            {"beta", "ff", 'f',
             [](Args p) { return refuseIf(p.real(0) <= 0 || p.real(1) <= 0, "a <= 0 or b <= 0"); },
             drawReal<random_beta, 0, 1>},
            {"weibull", "f", 'f', [](Args p) { return refuseIf(isNegative(p.real(0)), "a < 0"); },
             drawReal<random_weibull, 0>},
            {"wald", "ff", 'f',
             [](Args p) {
               return refuseIf(p.real(0) <= 0 || p.real(1) <= 0, "mean <= 0 or scale <= 0");
             },
             drawReal<random_wald, 0, 1>},
            {"vonmises", "ff", 'f',
             [](Args p) { return refuseIf(isNegative(p.real(1)), "kappa < 0"); },
             drawReal<random_vonmises, 0, 1>},
            {"triangular", "fff", 'f', checkTriangular, drawReal<random_triangular, 0, 1, 2>},
            {"dirichlet", "F", 'F', checkDirichlet, drawDirichlet},
            {"poisson", "f", 'i', checkPoisson, drawCount<random_poisson, 0>},
            {"geometric", "f", 'i',
             [](Args p) {
               return refuseIf(!(p.real(0) > 0 && p.real(0) <= 1), "p <= 0, p > 1 or p is NaN");
             },
             drawCount<random_geometric, 0>},
            {"bernoulli", "f", 'i',
             [](Args p) { return refuseIf(!isProbability(p.real(0)), "p < 0, p > 1 or p is NaN"); },
             [](BitSource *bits, Args p, Slot *out) { drawBinomial(bits, 1, p.real(0), out); }},
            {"binomial", "if", 'i', checkBinomial,
             [](BitSource *bits,
                Args p, Slot *out) { drawBinomial(bits, p.integer(0), p.real(1), out); }},
            {"negative_binomial", "ff", 'i', checkNegativeBinomial,
             drawCount<random_negative_binomial, 0, 1>},
            {"hypergeometric", "iii", 'i', checkHypergeometric,
             [](BitSource *bits, Args p, Slot *out) {
               out->integer = random_hypergeometric(bits, p.integer(0), p.integer(1), p.integer(2));
             }},
            {"integers", "ii", 'i',
             [](Args p) { return refuseIf(p.integer(0) >= p.integer(1), "low >= high"); },
             drawIntegers},
            {"categorical", "F", 'i', [](Args) -> const char * { return nullptr; },
             drawCategorical},
        });

std::span<const Distribution> getDistributions() { return kDistributions; }

const Distribution *findDistribution(std::string_view name) {
  const auto *found = std::ranges::find(kDistributions, name, &Distribution::name);
  return found == kDistributions.end() ? nullptr : found;
}

const char *sample(const Distribution &distribution, BitSource &bits, const ParameterRun *runs,
                   int64_t coreLength, int64_t count, Slot *out) {
  size_t arity = distribution.parameters.size();
  Parameters parameters{{}, static_cast<size_t>(coreLength)};
  bool varies = false;
  for (size_t index = 0; index < arity; ++index) {
    parameters.values[index] = runs[index].data;
    varies |= runs[index].stride != 0;
  }
  int64_t drawLength = Distribution::isVector(distribution.result) ? coreLength : 1;
  for (int64_t drawn = 0; drawn < count; ++drawn, out += drawLength) {
    if (varies || drawn == 0)
      if (const char *problem = distribution.check(parameters))
        return problem;
    distribution.draw(&bits, parameters, out);
    for (size_t index = 0; index < arity; ++index)
      parameters.values[index] += runs[index].stride;
  }
  return nullptr;
}

} // namespace tgraph::runtime
