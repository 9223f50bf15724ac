// The panels are taken from left to right, as an equation's steps are, and the whole sweep is done
// again if the sum of their errors is too large. That needs no list of panels, so a batch of
// integrals stays in vector lanes.

#include "Quadrature.h"

#include "Tableaus.h"

namespace tgraph {

Parts Tolerance::allow(const Estimate &estimate) const {
  constexpr double kRounding = 50 * kEpsilon;
  Parts allowed = mapParts(
      [&](Formula value, Formula size) {
        return greater(greater(rtol * abs(value), kRounding * size), atol + kTiny);
      },
      estimate.values, estimate.sizes);
  // A derivative may be nothing but the rounding of terms that cancel.
  for (Formula &derivative : llvm::drop_begin(allowed))
    derivative = greater(derivative, kRounding * sumAll(estimate.sizes[0]));
  return allowed;
}

static Formula areWithin(const Parts &errors, const Parts &allowed) {
  Formula all = makeFlag(*errors[0].arrays, true);
  for (auto [error, most] : llvm::zip(errors, allowed))
    all = all & allOf(error <= most & most < INFINITY);
  return all;
}

Formula Tolerance::isMetBy(const Estimate &estimate) const {
  return areWithin(estimate.errors, allow(estimate));
}

Formula isExplainedBy(const Estimate &estimate, Formula rounding) {
  return areWithin(estimate.errors, scaleParts(rounding, estimate.sizes));
}

Estimate integratePanel(Integrand integrand, Formula left, Formula width) {
  ArrayBuilder &arrays = *left.arrays;
  SmallVector<double> nodes;
  SmallVector<double> weights;
  SmallVector<double> differences;
  // At some places of a kink the two rules agree by chance. This odd one then does not vanish.
  SmallVector<double> tilted;
  for (size_t point : llvm::seq(2 * kronrod::kNodes.size() - 1)) {
    size_t own = point / 2;
    nodes.push_back(0.5 + (point % 2 ? 0.5 : -0.5) * kronrod::kNodes[own]);
    weights.push_back(kronrod::kWeights[own] / 2);
    differences.push_back(weights.back() - (own % 2 ? kronrod::kGaussWeights[own / 2] / 2 : 0));
    tilted.push_back(4 * (nodes.back() - 0.5) * differences.back());
  }
  Parts samples = mapLastAxis({makeTable(arrays, nodes)},
                              [&](const Parts &node) { return integrand(left + width * node[0]); });
  auto weigh = [&](Formula sample, ArrayRef<double> by) {
    return width *
           sumAlong(sample * withBatchOf(makeTable(arrays, by), sample), getRank(sample) - 1);
  };
  return {mapParts([&](Formula sample) { return weigh(sample, weights); }, samples),
          mapParts(
              [&](Formula sample) {
                return greater(abs(weigh(sample, differences)), abs(weigh(sample, tilted)));
              },
              samples),
          mapParts([&](Formula sample) { return weigh(abs(sample), weights); }, samples)};
}

SmallVector<double> listStretchEnds() {
  SmallVector<double> ends = {0, 0.5, 1};
  for (size_t node : {0, 4, 7})
    ends.append({0.5 - 0.5 * kronrod::kNodes[node], 0.5 + 0.5 * kronrod::kNodes[node]});
  llvm::sort(ends);
  return ends;
}

Formula findWidestGap(ArrayBuilder &arrays, function_ref<Formula(Formula)> getPoint) {
  SmallVector<double> shares = {0, 1};
  for (double node : kronrod::kNodes)
    shares.append({0.5 - 0.5 * node, 0.5 + 0.5 * node});
  llvm::sort(shares);
  auto [lower, upper] = getNeighbours(mapLastAxis(
      {makeTable(arrays, shares)}, [&](const Parts &own) { return Parts{getPoint(own[0])}; })[0]);
  return reduceAll(Combiner::Maximum, upper - lower);
}

/// The greatest error that is more than `allowed`, as a share of its terms. It is 0 if there is
/// none.
static Formula findWorstShare(const Estimate &panel, const Parts &allowed) {
  Formula worst = makeReal(*allowed[0].arrays, 0);
  for (auto [error, size, most] : llvm::zip(panel.errors, panel.sizes, allowed)) {
    Formula shares = keepWhere(error > most + 20 * kEpsilon * size, error / size);
    worst = reduceAll(Combiner::Maximum, joinParts({worst, shares}));
  }
  return worst;
}

Estimate integrateAdaptively(Integrand integrand, const Estimate &known, Tolerance tolerance,
                             const PanelWatch &watch) {
  constexpr int64_t kMaxSweeps = 12;
  constexpr double kNarrowest = 0x1p-50;
  // A peak that this many panels all miss is taken not to be there.
  constexpr double kFinestSearch = 1.0 / 512;
  ArrayBuilder &arrays = *known.values[0].arrays;
  Formula one = makeReal(arrays, 1);
  Estimate total = known;
  Formula panels = makeCount(arrays, 0);
  Formula widest = one.with(1 / static_cast<double>(watch.minPanels));
  // Of the whole tolerance, for one panel. The first sweep takes every panel, to learn the sizes.
  Formula share = one.with(INFINITY);
  Variables others = watch.variables;
  // Of what a train could add in one panel.
  Parts greatest = mapParts(zerosLike, known.values);
  Variables sums{total.values, total.errors, total.sizes, panels, greatest, others};
  repeat(makeCount(arrays, kMaxSweeps), {sums, widest, share}, [&](Formula sweep) {
    Parts allowed = tolerance.allow(total);
    assign(total.values, known.values);
    assign(total.errors, known.errors);
    assign(total.sizes, known.sizes);
    Formula left = one.with(0.0);
    Formula width = widest;
    // The worst share of the panel that has just been halved.
    Formula halved = one.with(INFINITY);
    Formula hasTrain = makeFlag(arrays, false);
    Formula hasArea = hasTrain;
    repeat(
        makeCount(arrays, INT64_MAX), {sums, left, width, halved, hasTrain, hasArea}, [&](Formula) {
          width = lesser(width, 1 - left);
          Estimate panel = integratePanel(integrand, left, width);
          Estimate more{addScaled(total.values, one, panel.values),
                        addScaled(total.errors, one, panel.errors),
                        addScaled(total.sizes, one, panel.sizes)};
          Parts whole = mapParts([](Formula a, Formula b) { return greater(a, b); }, allowed,
                                 tolerance.allow(more));
          Formula worst = findWorstShare(panel, scaleParts(share, whole));
          auto [isDoubtful, mayHideTrain, mayHaveArea] = watch.findDoubts(left, width);
          hasTrain = hasTrain | mayHideTrain;
          branch(mayHideTrain & ~isDoubtful, {isDoubtful, greatest}, [&] {
            Parts heights = mapParts(zerosLike, whole);
            watch.measureTrains(left, width, heights);
            // It is followed for as long as it counts, once a first sweep has told the sizes.
            for (auto [height, most, own] : llvm::zip(heights, greatest, whole)) {
              most = greater(most, width * height);
              isDoubtful =
                  isDoubtful |
                  (sweep > 0 & anyOf(width * height > 1e-3 * own + 1e-10 * tolerance.rtol * most));
            }
          });
          // A small error that halving does not lessen is the rounding of the function itself.
          Formula isRounding = worst <= 0.1 * tolerance.rtol & 4 * worst > halved;
          Formula isPoor = isDoubtful | (worst > 0 & ~isRounding);
          Formula isTaken = ~isPoor | width <= kNarrowest;
          halved = choose(~isTaken & worst > 0, worst, INFINITY);
          hasArea = hasArea | (isTaken & mayHaveArea);
          watch.onTaken(left, keepWhere(isTaken, width));
          assign(total.values, chooseParts(isTaken, more.values, total.values));
          assign(total.errors, chooseParts(isTaken & ~isRounding, more.errors, total.errors));
          assign(total.sizes, chooseParts(isTaken, more.sizes, total.sizes));
          left = choose(isTaken, left + width, left);
          width = choose(isTaken, lesser(2 * width, widest), 0.5 * width);
          panels = panels + 1;
          return left >= 1 | panels >= makeCount(arrays, watch.maxPanels);
        });
    Formula isCutShort = left < 1;
    assign(total.errors,
           mapParts([&](Formula error) { return choose(isCutShort, NAN, error); }, total.errors));
    Formula looksFurther = isBlank(total) & hasArea & widest > kFinestSearch;
    widest = choose(looksFurther, 0.25 * widest, widest);
    share = choose(looksFurther, share, lesser(0.125 * share, 0.03));
    Formula isHopeless = ~isFiniteNumber(sumParts(total.errors)) |
                         ~areWithin(known.errors, tolerance.allow(total)) & share < 0.001;
    return isHopeless | (tolerance.isMetBy(total) & ~looksFurther & (sweep > 0 | ~hasTrain));
  });
  return total;
}

} // namespace tgraph
