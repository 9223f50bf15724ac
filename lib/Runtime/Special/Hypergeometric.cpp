// Gauss's hypergeometric function on the real line. Boost has only its series, which stops at
// |z| = 1 and is slow near there.

#include "Functions.h"

#include <algorithm>
#include <cmath>
#include <limits>

/// The extra digits absorb cancellation between terms.
using Wide = long double;

static constexpr Wide kEpsilon = std::numeric_limits<Wide>::epsilon();
static constexpr int kMaxTerms = 1 << 20;

static bool endsSeries(Wide parameter) {
  return parameter <= 0 && parameter == std::floor(parameter);
}

static Wide sumSeries(Wide a, Wide b, Wide c, Wide z) {
  Wide sum = 1;
  Wide term = 1;
  for (int n = 0; n < kMaxTerms && a + n != 0 && b + n != 0; ++n) {
    Wide ratio = (a + n) * (b + n) / ((c + n) * (n + 1)) * z;
    sum += term *= ratio;
    // Terms can grow again until c + n is positive.
    if (!(std::abs(term) > kEpsilon * std::abs(sum)) && c + n > 0 && std::abs(ratio) < 1)
      break;
  }
  return sum;
}

/// F at `1 - gap`, by Taylor steps along its differential equation. Unlike the formulas around
/// z = 1, that has no special cases for whole parameters.
static Wide approachOne(Wide a, Wide b, Wide c, Wide gap) {
  Wide distance = 0.125;
  Wide value = sumSeries(a, b, c, 1 - distance);
  Wide slope = a * b / c * sumSeries(a + 1, b + 1, c + 1, 1 - distance);
  while (distance > gap && std::isfinite(value)) {
    Wide step = std::min(distance / 2, distance - gap);
    Wide z = 1 - distance;
    Wide earlier = value;
    Wide term = slope * step;
    Wide weighted = term;
    value += term;
    for (int n = 0; n < kMaxTerms; ++n) {
      Wide next = ((n + a) * (n + b) * earlier * step -
                   (n + 1) * ((1 - 2 * z) * n + c - (a + b + 1) * z) * term) *
                  step / (z * distance * (n + 1) * (n + 2));
      value += next;
      weighted += (n + 2) * next;
      if (!(n * (std::abs(term) + std::abs(next)) > kEpsilon * std::abs(weighted)) && n > 2)
        break;
      earlier = term;
      term = next;
    }
    slope = weighted / step;
    distance -= step;
  }
  return value;
}

/// `gap` is `1 - z`, which is known more exactly than that difference.
static Wide evaluate(Wide a, Wide b, Wide c, Wide z, Wide gap) {
  auto countTerms = [](Wide first, Wide second) {
    return std::min<Wide>(endsSeries(first) ? -first : INFINITY,
                          endsSeries(second) ? -second : INFINITY);
  };
  // Euler's transformation may give a shorter polynomial, which cancels less.
  Wide terms = countTerms(a, b);
  Wide transformedTerms = endsSeries(c) ? INFINITY : countTerms(c - a, c - b);
  if (std::isfinite(terms) && terms <= transformedTerms)
    return sumSeries(a, b, c, z);
  if (std::isfinite(transformedTerms))
    return std::pow(gap, c - a - b) * sumSeries(c - a, c - b, c, z);
  if (z < 0)
    return std::pow(gap, -a) * evaluate(a, c - b, c, -z / gap, 1 / gap);
  if (gap > 0)
    return gap >= 0.125 ? sumSeries(a, b, c, z) : approachOne(a, b, c, gap);
  return std::tgamma(c) / std::tgamma(c - a) * std::tgamma(c - a - b) / std::tgamma(c - b);
}

double tgraph_hyp2f1(double a, double b, double c, double z) {
  if (z == 0 || ((a == 0 || b == 0) && c != 0))
    return 1;
  if (!std::isfinite(a + b + c) || std::isnan(z))
    return NAN;
  auto endsBeforePole = [&](double parameter) {
    return endsSeries(parameter) && (!endsSeries(c) || parameter > c);
  };
  bool isPolynomial = endsBeforePole(a) || endsBeforePole(b);
  if (!isPolynomial && !endsSeries(c) && z > 1 && (a == c || b == c) &&
      std::fmod(c - a - b, 1) == 0)
    return std::pow(1 - z, c - a - b);
  if (!isPolynomial && (endsSeries(c) || z > 1 || (z == 1 && c - a - b <= 0)))
    return INFINITY;
  return static_cast<double>(evaluate(a, b, c, z, 1 - static_cast<Wide>(z)));
}
