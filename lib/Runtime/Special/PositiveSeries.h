#ifndef TGRAPH_RUNTIME_SPECIAL_POSITIVESERIES_H
#define TGRAPH_RUNTIME_SPECIAL_POSITIVESERIES_H

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tgraph::runtime {

/// Which parameter of hyp2f1 a series is differentiated in. It is symmetric in the first two.
enum class GaussSlope : uint8_t { None, First, Third };

/// Gauss's series or its derivative, for positive parameters and 0 < z < 1. Its terms then have one
/// sign, so doubles are exact enough. Nothing for other arguments, or if it takes many terms.
template <GaussSlope Slope>
std::optional<double> sumPositiveSeries(double a, double b, double c, double z) {
  constexpr int kMaxBlocks = 256;
  constexpr int kBlockTerms = 4;
  if (!(a > 0 && b > 0 && c > 0 && z > 0 && z < 0.96))
    return std::nullopt;
  double term = 1;
  double sum = Slope == GaussSlope::None;
  // The derivative of the term's logarithm, but for its sign.
  double rate = Slope == GaussSlope::None;
  for (double n = 0; n < kMaxBlocks * kBlockTerms;) {
    for (int k = 0; k < kBlockTerms; ++k, ++n) {
      term *= (a + n) * (b + n) * z / ((c + n) * (n + 1));
      if constexpr (Slope != GaussSlope::None)
        rate += 1 / ((Slope == GaussSlope::First ? a : c) + n);
      sum += term * rate;
    }
    // With this ratio at most between later terms, they add up to under 64 times the last.
    constexpr double kRatio = 0.98;
    if (term * rate < 0x1p-56 * sum &&
        z * std::max((a + n) / (c + n) * (b + n) / (n + 1), 1 + (a + b - c - 1) / (c + n)) < kRatio)
      return sum > 1e-290 && sum < 1e290 ? std::optional(Slope == GaussSlope::Third ? -sum : sum)
                                         : std::nullopt;
  }
  return std::nullopt;
}

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_SPECIAL_POSITIVESERIES_H
