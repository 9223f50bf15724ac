// Whether two values are as good as equal depends on the function: 1e-10 and 1e-12 are for
// log(1 + w), and not for log(w). So the function is asked, at run time, how fast it changes there.

#include "SpectralFunction.h"

#include <numbers>

using namespace tgraph;
using Values = SpectralFunction::Values;
using Formulas = SpectralFunction::Formulas;

/// Numbers with no pattern, in the shape of `like`.
static Value makeArbitrary(ArrayBuilder &arrays, Value like, double seed) {
  SmallVector<Value> extents = arrays.dims(like);
  Value places = extents.empty()
                     ? arrays.index(0)
                     : arrays.reshape(arrays.iota(arrays.make<MulOp>(extents)), extents);
  Formula x = Formula(arrays, arrays.cast(places, arrays.builder.getF64Type())) + seed;
  return arrays.cast(apply<SinOp>(x * x), getElementType(like));
}

namespace {
/// The cotangents of the bases under arbitrary weights, since real ones may happen to be 0.
struct Probe {
  explicit Probe(const SpectralFunction &function);

  Values cotangents;
  /// Their rates as the values spread, and as they all move together.
  Values rates, drifts;
};
} // namespace

Probe::Probe(const SpectralFunction &function) {
  ArrayBuilder &arrays = function.arrays;
  Values weights;
  for (auto [position, result] : llvm::enumerate(function.readers.results))
    weights.push_back(makeArbitrary(arrays, result, 1 + std::numbers::sqrt2 * position));
  SmallVector<Values> spreading = function.pullToBases(function.values, weights, 1);
  cotangents = spreading[0];
  rates = spreading[1];
  Values shifts;
  for (auto [spectrum, speed] : llvm::zip(function.spectra, function.speeds))
    shifts.push_back(arrays.fillLike(spectrum.getLargest({arrays, speed}), speed));
  auto pull = [&](ValueRange moved) { return function.pullToBases(moved, weights, 0)[0]; };
  drifts = buildJvp(arrays, function.values, shifts, pull).getResults().take_back(rates.size());
}

/// What is left of the cotangents if they follow their rates until their values are 0.
static Values followToZero(const Probe &probe, const SpectralFunction::Pairs &pairs,
                           Formula times) {
  Values rests = probe.cotangents;
  for (size_t basis : llvm::seq(pairs.firstBasis, pairs.firstBasis + pairs.spectrum->bases.size()))
    rests[basis] =
        times.with(rests[basis]) - asRows(times, rests[basis]) * times.with(probe.rates[basis]);
  return rests;
}

static Formula isWithin(Formula x, Formula bound) { return apply<LeOp>(apply<AbsOp>(x), bound); }

Formulas tgraph::findTies(const SpectralFunction &function, size_t order) {
  Probe probe(function);
  Formulas ties;
  for (auto [pairs, torque, rate, drift] :
       llvm::zip(function.allPairs, function.getTorques(probe.cotangents),
                 function.getTorques(probe.rates), function.getTorques(probe.drifts))) {
    const Spectrum &spectrum = *pairs.spectrum;
    auto overPairs = [&](Formula x) { return spectrum.addOverPairs(pairs.turn, x); };
    auto measure = [&](ValueRange cotangents) {
      return function.measureColumns(pairs, cotangents);
    };
    double epsilon = getEpsilon(spectrum.values);
    double rounding = SpectralFunction::kRoundingUlps * epsilon;
    Formula speed = torque.with(function.speeds[pairs.position]);
    Formula timeToZero = spectrum.values / speed;
    Formula gap = spectrum.getGaps(pairs.turn, spectrum.values);
    Formula timeToMeet = gap / spectrum.getGaps(pairs.turn, speed);

    // A cotangent may be a small difference, whose error is that of larger terms.
    Formula own = measure(probe.cotangents);
    Formula growth = measure(probe.rates);
    Formula size = overPairs(own + growth * apply<AbsOp>(timeToZero) +
                             rounding / std::sqrt(epsilon) * spectrum.getLargest(own));

    // There is no torque where the pair meets, whether that is here or a little further on.
    Formula isSmooth = isWithin(torque - timeToMeet * rate, std::sqrt(epsilon) * size);
    if (pairs.turn == Spectrum::Turn::Alike)
      isSmooth = apply<AndOp>(
          isSmooth, isWithin(drift, 16 * std::cbrt(epsilon) *
                                        (size + overPairs(growth + measure(probe.drifts)))));

    // With r for the relative change of the cotangents until then, the series is out by r ** order,
    // and the quotient by epsilon / r. But the series is exact for a function that is linear.
    Formula isShort =
        isWithin(timeToMeet * overPairs(growth), std::pow(epsilon, 1.0 / (order + 1)) * size);
    Formula isLinear = isWithin(overPairs(measure(followToZero(probe, pairs, timeToZero))),
                                rounding * overPairs(own));
    Formula isRounding = isWithin(gap, rounding * overPairs(spectrum.getLargest(spectrum.values)));
    ties.push_back(apply<AndOp>(apply<AndOp>(spectrum.isClose(pairs.turn), isSmooth),
                                apply<OrOp>(apply<OrOp>(isShort, isLinear), isRounding)));
  }
  return ties;
}
