#include "GrowthRates.h"

namespace tgraph {

static Formula sumSizes(const Parts &x) {
  return sumParts(mapParts([](Formula part) { return abs(part); }, x));
}

/// The slope at the probe's state, moved by one unit in all along `direction`, which is in units.
/// Also gives the factor from the change of the slope to the Jacobian's product.
static std::pair<Parts, Formula> nudge(const Probe &probe, const Parts &direction) {
  Formula size = sumSizes(direction) + kTiny;
  auto move = [&](Formula y, Formula way, Formula unit) { return y + way / size * unit; };
  return {probe.flow.slope(probe.moment, mapParts(move, probe.state, direction, probe.units)),
          size};
}

static Formula countPositive(const Parts &x) {
  return sumParts(mapParts([](Formula part) { return toReal(part > 0); }, x));
}

/// Round 0 keeps those that grow. Round 1 sums their rows of the Jacobian, which bounds their
/// rates. Each later one keeps those that would grow with only each other's help, and so a front
/// that merely passes through is worn away from behind.
Parts findSteadyRates(const Probe &probe, Formula &cost) {
  constexpr int64_t kMostRounds = 2000;
  Parts heights = mapParts(std::divides(), probe.state, probe.units);
  Parts slopes = mapParts(zerosLike, probe.state);
  Parts rates = slopes, bounds = slopes;
  repeat(makeCount(*cost.arrays, kMostRounds), {slopes, rates, bounds, cost}, [&](Formula round) {
    Formula count = countPositive(rates);
    auto aim = [&](Formula rate, Formula height) {
      return keepWhere(rate > 0,
                       choose(round > 1, height, choose(height > 0, height.with(1.0), -1)));
    };
    Parts direction = mapParts(aim, rates, heights);
    auto [nudged, factor] = nudge(probe, direction);
    assign(slopes, chooseParts(round < 1, nudged, slopes));
    for (size_t k : llvm::seq(rates.size())) {
      Formula own = choose(round < 1, slopes[k], factor * (nudged[k] - slopes[k])) /
                    choose(round < 1, probe.state[k], direction[k] * probe.units[k]);
      rates[k] = choose(isEqual(round, 1), rates[k],
                        keepWhere((round < 1 | rates[k] > 0) & probe.areChosen[k] & own > 0, own));
      // Far less than what is seen is rounding.
      bounds[k] = keepWhere(rates[k] > 0,
                            choose(round > 1, bounds[k], keepWhere(own > 1e-4 * rates[k], own)));
    }
    cost = cost + 1;
    return countPositive(bounds) < 1 | (round > 1 & isEqual(countPositive(rates), count));
  });
  return mapParts([](Formula rate, Formula bound) { return lesser(rate, bound); }, rates, bounds);
}

/// By Prony's method, from the first three powers of the Jacobian.
Swings findSwings(const Probe &probe) {
  ArrayBuilder &arrays = *probe.flow.pace.arrays;
  Parts drifts = mapParts(zerosLike, probe.state);
  Parts first = drifts, second = drifts, third = drifts;
  repeat(makeCount(arrays, 4), {drifts, first, second, third}, [&](Formula power) {
    auto [nudged, factor] = nudge(probe, third);
    assign(drifts, chooseParts(power < 1, nudged, drifts));
    assign(first, second);
    assign(second, third);
    for (auto [image, isChosen, next, drift, unit] :
         llvm::zip(third, probe.areChosen, nudged, drifts, probe.units))
      image = keepWhere(isChosen, choose(power < 1, 1, factor * ((next - drift) / unit)));
    return power.with(Value());
  });
  Formula isFree = isEqual(sumSizes(mapParts(keepWhere, probe.areChosen, drifts)), 0);
  Swings swings;
  for (auto [a, b, c] : llvm::zip(first, second, third)) {
    Formula damping = 0.5 * (a * b - c) / (b - square(a));
    Formula frequency = choose(isFree, sqrt(-2 * damping * a - b - square(damping)), NAN);
    swings.frequencies.push_back(frequency);
    swings.dampings.push_back(damping);
    swings.shapes.push_back((a + damping) / frequency);
  }
  return swings;
}

} // namespace tgraph
