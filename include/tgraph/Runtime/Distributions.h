// The distributions that `tgraph.random` can draw from. The dialect reads this without linking
// their samplers.

#ifndef TGRAPH_RUNTIME_DISTRIBUTIONS_H
#define TGRAPH_RUNTIME_DISTRIBUTIONS_H

#include <algorithm>
#include <array>
#include <string_view>

namespace tgraph::runtime {

struct DistributionSignature {
  /// One letter each: `f` for f64, `i` for i64, and a capital for a vector of them. A vector that
  /// is drawn is as long as the last parameter, or has that length if its letter is `n`.
  std::string_view name, parameters;
  char result;

  static bool isVector(char kind) { return kind == 'F' || kind == 'I'; }
  static bool isInteger(char kind) { return kind != 'f' && kind != 'F'; }
};

/// Compiled code names a distribution by its position here.
inline constexpr auto kDistributionSignatures = std::to_array<DistributionSignature>({
    {"uniform", "ff", 'f'},
    {"normal", "ff", 'f'},
    {"halfnormal", "ff", 'f'},
    {"lognormal", "ff", 'f'},
    {"laplace", "ff", 'f'},
    {"logistic", "ff", 'f'},
    {"t", "fff", 'f'},
    {"exponential", "f", 'f'},
    {"gamma", "ff", 'f'},
    {"invgamma", "ff", 'f'},
    {"beta", "ff", 'f'},
    {"weibull", "f", 'f'},
    {"wald", "ff", 'f'},
    {"vonmises", "ff", 'f'},
    {"triangular", "fff", 'f'},
    {"pareto", "ff", 'f'},
    {"gumbel", "ff", 'f'},
    {"cauchy", "ff", 'f'},
    {"halfcauchy", "ff", 'f'},
    {"truncexpon", "fff", 'f'},
    {"gengamma", "fff", 'f'},
    {"moyal", "ff", 'f'},
    {"rice", "ff", 'f'},
    {"skew_normal", "fff", 'f'},
    {"skew_t", "ffff", 'f'},
    {"truncated_normal", "ffff", 'f'},
    {"beta_binomial", "iff", 'i'},
    {"dirichlet", "F", 'F'},
    {"poisson", "f", 'i'},
    {"geometric", "f", 'i'},
    {"bernoulli", "f", 'i'},
    {"binomial", "if", 'i'},
    {"negative_binomial", "ff", 'i'},
    {"hypergeometric", "iii", 'i'},
    {"integers", "ii", 'i'},
    {"categorical", "F", 'i'},
    {"multinomial", "iF", 'I'},
    {"permutation", "n", 'I'},
    {"choice", "in", 'I'},
    {"weighted_choice", "Fn", 'I'},
});

/// Null for an unknown name.
constexpr const DistributionSignature *findDistribution(std::string_view name) {
  const auto *found =
      std::ranges::find(kDistributionSignatures, name, &DistributionSignature::name);
  return found == kDistributionSignatures.end() ? nullptr : found;
}

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_DISTRIBUTIONS_H
