#include "VectorDraws.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>
#include <utility>
#include <vector>

namespace tgraph::runtime {

const char *checkDirichlet(Args p) {
  return refuseIf(std::ranges::any_of(p.vector(0), [](Slot a) { return a.real < 0; }), "alpha < 0");
}

/// The first category whose cumulative probability reaches a uniform draw.
void drawCategorical(BitSource *bits, Args p, Slot *out) {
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

void drawManyCategorical(BitSource *bits, Args p, int64_t count, Slot *out) {
  // The largest total so far, which is in order whatever the probabilities are.
  std::vector<double> bounds;
  double total = 0;
  double bound = -INFINITY;
  for (Slot probability : p.vector(0)) {
    total += probability.real;
    bounds.push_back(bound = std::isnan(total) ? INFINITY : std::max(bound, total));
  }
  for (Slot &draw : std::span(out, count))
    draw.integer = std::ranges::lower_bound(bounds, random_standard_uniform(bits)) - bounds.begin();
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

void drawDirichlet(BitSource *bits, Args p, Slot *out) {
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

static double addUp(std::span<const Slot> weights) {
  long double total = 0;
  for (Slot weight : weights)
    total += weight.real;
  return static_cast<double>(total);
}

const char *checkMultinomial(Args p) {
  std::span<const Slot> chances = p.vector(1);
  if (chances.empty() || !std::ranges::all_of(chances, isProbability, &Slot::real))
    return "pvals is empty, or pvals < 0, pvals > 1 or pvals contains NaNs";
  if (addUp(chances.first(chances.size() - 1)) > 1 + 1e-12)
    return "sum(pvals[:-1]) > 1.0";
  return refuseIf(p.integer(0) < 0, "n < 0");
}

void drawMultinomial(BitSource *bits, Args p, Slot *out) {
  BinomialCache cache{};
  std::span<const Slot> chances = p.vector(1);
  std::fill_n(out, chances.size(), Slot{0});
  random_multinomial(bits, p.integer(0), &out->integer, &chances[0].real, std::ssize(chances),
                     &cache);
}

void drawPermutation(BitSource *bits, Args p, Slot *out) {
  for (int64_t k = 0; k < p.integer(0); ++k)
    out[k].integer = k;
  for (int64_t k = p.integer(0) - 1; k > 0; --k)
    std::swap(out[k], out[random_interval(bits, k)]);
}

static constexpr const char *kSampleTooLarge = "cannot take a larger sample than the population";

const char *checkChoice(Args p) { return refuseIf(p.integer(1) > p.integer(0), kSampleTooLarge); }

static int64_t drawUpTo(BitSource *bits, int64_t highest) {
  return static_cast<int64_t>(random_bounded_uint64(bits, 0, highest, 0, false));
}

/// Shuffles just enough that the entries from `first` on are a random sample.
static void shuffleTail(BitSource *bits, std::span<Slot> entries, int64_t first) {
  for (int64_t k = std::ssize(entries) - 1; k >= std::max<int64_t>(first, 1); --k)
    std::swap(entries[k], entries[drawUpTo(bits, k)]);
}

void drawChoice(BitSource *bits, Args p, Slot *out) {
  int64_t population = p.integer(0);
  int64_t size = p.integer(1);
  if (population > 10000 && size > population / 50) {
    std::vector<Slot> everyone(population);
    for (int64_t k = 0; k < population; ++k)
      everyone[k].integer = k;
    shuffleTail(bits, everyone, population - size);
    std::copy(everyone.end() - size, everyone.end(), out);
    return;
  }
  // Floyd's algorithm.
  std::unordered_set<int64_t> chosen;
  for (int64_t k = 0; k < size; ++k) {
    int64_t highest = population - size + k;
    int64_t drawn = drawUpTo(bits, highest);
    chosen.insert(out[k].integer = chosen.contains(drawn) ? highest : drawn);
  }
  shuffleTail(bits, {out, out + size}, 0);
}

const char *checkWeightedChoice(Args p) {
  std::span<const Slot> chances = p.vector(0);
  if (std::ranges::any_of(chances, [](Slot chance) { return !(chance.real >= 0); }))
    return "probabilities are negative or NaN";
  // The tolerance suits probabilities that were single precision.
  if (std::abs(addUp(chances) - 1) > 3.5e-4)
    return "probabilities do not sum to 1";
  return refuseIf(std::ranges::count_if(chances, [](Slot c) { return c.real > 0; }) < p.integer(1),
                  kSampleTooLarge);
}

/// Draws with replacement as many as are missing, and keeps the new ones, until it has enough.
void drawWeightedChoice(BitSource *bits, Args p, Slot *out) {
  std::vector<double> chances(p.vector(0).size());
  std::ranges::transform(p.vector(0), chances.begin(), &Slot::real);
  std::vector<double> cumulative(chances.size());
  for (int64_t found = 0; found < p.integer(1);) {
    std::partial_sum(chances.begin(), chances.end(), cumulative.begin());
    for (double total = cumulative.back(); double &share : cumulative)
      share /= total;
    for (int64_t missing = p.integer(1) - found; missing > 0; --missing) {
      int64_t drawn =
          std::ranges::upper_bound(cumulative, random_standard_uniform(bits)) - cumulative.begin();
      if (std::exchange(chances[drawn], 0) > 0)
        out[found++].integer = drawn;
    }
  }
}

} // namespace tgraph::runtime
