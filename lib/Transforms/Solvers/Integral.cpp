// One panel on the plain interval serves a smooth function. Any other is integrated along a
// coordinate in which the distance to each end, or the nearness to infinity, falls exponentially.
// A power at an end is then an exponential, whose tail is added in closed form.

#include "Expansions.h"
#include "FarOut.h"
#include "HiddenJumps.h"
#include "Pulses.h"
#include "Quadrature.h"
#include "Resolution.h"
#include "Sensitivity.h"

namespace tgraph {

/// The ends are looked at in steps of a factor 4, as far as 1e58.
static constexpr double kRung = 2 * std::numbers::ln2;
static constexpr int64_t kRungs = 96;

namespace {
/// An interval whose infinite ends are replaced by the other end, or by 0.
struct Range {
  Range(Formula from, Formula to)
      : isOpenBelow(isEqual(from, -INFINITY) & from < to),
        isOpenAbove(isEqual(to, INFINITY) & from < to),
        low(choose(apply<IsInfOp>(from), choose(apply<IsInfOp>(to), 0, to), from)),
        high(choose(apply<IsInfOp>(to), low, to)) {}

  Formula isFinite() const { return ~(isOpenBelow | isOpenAbove); }
  /// The point at a coordinate, and its rate of change.
  std::pair<Formula, Formula> locate(Formula z) const;
  /// The coordinate beyond which the numbers near one end are too coarse.
  Formula getDepth(Formula isUpper) const;

  Formula isOpenBelow, isOpenAbove, low, high;

private:
  Formula getUnit() const {
    return fixed(choose(isFinite(), high - low, greater(0x1p-10 * abs(low), 1)));
  }
};
} // namespace

std::pair<Formula, Formula> Range::locate(Formula z) const {
  Formula isUpper = z > 0;
  Formula small = exp(-abs(z));
  Formula end = choose(isUpper, high, low);
  Formula share = choose(isFinite(), small / (small + 1), small);
  Formula distance = choose(isFinite(), high - low, getUnit()) * share;
  Formula near = clamp(end + choose(isUpper, -distance, distance), -1e308, 1e308);
  // The point is rounded, and a power of its distance would magnify that.
  Formula nearRate = fixed(abs(near - end) / greater(distance, kTiny)) * distance *
                     choose(isFinite(), 1 - share, 1);
  Formula reach = getUnit() * (1 / small);
  Formula back = keepWhere(isOpenBelow & isOpenAbove, distance);
  Formula isFar = (isUpper & isOpenAbove) | (~isUpper & isOpenBelow);
  return {choose(isFar, end + choose(isUpper, reach - back, back - reach), near),
          choose(isFar, reach + back, nearRate)};
}

Formula Range::getDepth(Formula isUpper) const {
  Formula end =
      keepWhere(~((isUpper & isOpenAbove) | (~isUpper & isOpenBelow)), choose(isUpper, high, low));
  // A power of 2, so that the points from which the tail is found are exact.
  Formula nearest = apply<Exp2Op>(apply<FloorOp>(apply<Log2Op>(greater(abs(end), 1e-280))) - 33);
  Formula depth = log(getUnit() - keepWhere(isFinite(), nearest)) - log(nearest);
  return choose(depth > 4 * kRung, depth, 4 * kRung);
}

namespace {
class Integral : public Problem {
public:
  Integral(ArrayBuilder &arrays, IntegrateOp op, const Variation &variation)
      : arrays(arrays), op(op), variation(variation), breaks(variation, /*isBounded=*/false),
        tolerance{op.getRtol().convertToDouble(), op.getAtol().convertToDouble()} {}

  Jet solve(const Jet &parameters) override;
  std::pair<Formula, Pull> solveForReverse(const Parts &parameters) override;
  /// Each direction costs a pass over the nodes.
  std::optional<int64_t> getStateSize() override { return 16; }

private:
  /// From a function of the parameters and a piece's two ends, the arrays that are to be
  /// integrated.
  using Differentiator = function_ref<Parts(PartsFunction)>;

  Parts getPieces(const Parts &parameters);
  Parts integratePieces(Formula count, function_ref<Parts(Formula, Formula &, Formula &)> onPiece);
  Parts integratePiece(const Parts &arguments, Differentiator derive, Formula &isGood,
                       Formula &jump);
  Estimate integrateToEnds(const Parts &arguments, Differentiator derive, Formula &jump);
  Formula sample(const Parts &arguments, Formula z);
  Doubts findDoubts(const Parts &arguments, function_ref<Formula(Formula share)> getPoint);
  void measureTrains(const Parts &arguments, function_ref<Formula(Formula share)> getPoint,
                     Integrand integrand, Parts &heights);
  Parts findTail(const Parts &arguments, Formula z);
  Formula findDepth(const Parts &arguments, Formula side);

  ArrayBuilder &arrays;
  IntegrateOp op;
  const Variation &variation;
  Breaks breaks;
  Pulses pulses{variation, breaks};
  Tolerance tolerance;
};
} // namespace

static Range getRange(const Parts &arguments) { return {arguments.end()[-2], arguments.back()}; }

/// The lower and the upper ends of the pieces between the function's breaks.
Parts Integral::getPieces(const Parts &parameters) {
  IRMapping copies = variation.bind(parameters);
  Formula a(arrays, copies.lookupOrDefault(op.getLower()));
  Formula b(arrays, copies.lookupOrDefault(op.getUpper()));
  Formula low = choose(b < a, b, a);
  Formula high = choose(b < a, a, b);
  if (findLongestStride(op))
    low.value = arrays.check(low, ~apply<IsInfOp>(high - low), "ValueError",
                             "an infinite range cannot be covered at a finite resolution. "
                             "Integrate the part that needs one by itself");
  if (!breaks.hasTimes())
    return {joinParts({low}), joinParts({high})};
  Formula cuts = breaks.buildTimes(arrays, parameters, low, high);
  cuts = choose(cuts <= low, low, choose(cuts >= high, high, cuts));
  Value order = arrays.apply<ArgSortRowsOp>(arrays.expandDims(fixed(cuts), 1));
  cuts.value = arrays.gather(cuts, order);
  return {joinParts({low, cuts}), joinParts({cuts, high})};
}

Formula Integral::sample(const Parts &arguments, Formula z) {
  auto [point, rate] = getRange(arguments).locate(z);
  return rate * callFarOut(variation, arguments, point);
}

Doubts Integral::findDoubts(const Parts &arguments, function_ref<Formula(Formula)> getPoint) {
  Formula isCoarse = makeFlag(arrays, false);
  if (std::optional<double> stride = findLongestStride(op))
    isCoarse = findWidestGap(arrays, getPoint) > *stride;
  if (!pulses.haveOmens())
    return {isCoarse, makeFlag(arrays, false), makeFlag(arrays, true)};
  Formula isFinite = getRange(arguments).isFinite();
  SmallVector<double> cuts = listStretchEnds();
  Parts ends = {makeTable(arrays, ArrayRef(cuts).drop_back()),
                makeTable(arrays, ArrayRef(cuts).drop_front())};
  Parts doubts = mapLastAxis(ends, [&](const Parts &own) {
    auto along = [&](double share) { return Parts{getPoint(own[0] + share * (own[1] - own[0]))}; };
    Pulses::Verdict verdict = pulses.judge(arguments, {along, own[0] <= 0 | own[1] >= 1, isFinite});
    return Parts{verdict.mayHidePulse, verdict.mayHideTrain, ~verdict.hasVanished};
  });
  Formula mayHideTrain = anyOf(doubts[1]);
  return {isCoarse | anyOf(doubts[0]) | (mayHideTrain & isFinite), mayHideTrain & ~isFinite,
          anyOf(doubts[2])};
}

/// A train is likely to be highest at one end of a panel, so it is sought ever closer to each.
void Integral::measureTrains(const Parts &arguments, function_ref<Formula(Formula)> getPoint,
                             Integrand integrand, Parts &heights) {
  constexpr int64_t kWindows = 16;
  repeat(makeCount(arrays, kWindows), heights, [&](Formula window) {
    Formula width = apply<Exp2Op>(-toReal(apply<FloorDivOp>(window + 1, 2)));
    Formula left = toReal(apply<ModOp>(window, 2)) * (1 - width);
    pulses.visitTrains(
        arguments, [&](Formula share) { return Parts{getPoint(left + share * width)}; }, heights,
        [&](Formula share) {
          Parts values = integrand(left + share * width);
          for (auto [value, height] : llvm::zip(values, heights))
            height = choose(abs(value) > height & isFiniteNumber(value), abs(value), height);
        });
    return window.with(Value());
  });
}

/// What lies beyond `z`, as a power or as a line. Then two bounds on its error: how far the samples
/// are from that, and if they are neither, from nothing.
Parts Integral::findTail(const Parts &arguments, Formula z) {
  Formula steps = makeTable(arrays, {0, kRung, 2 * kRung});
  Formula samples = mapLastAxis({z - apply<SignOp>(z) * steps}, [&](const Parts &place) {
    return Parts{sample(arguments, place[0])};
  })[0];
  auto at = [&](int64_t position) {
    Subscripts place(getRank(samples) - 1);
    place.push_back(Subscript::at(arrays.index(position)));
    return samples.with(arrays.subtensor(samples, place));
  };
  auto decays = [](Formula outer, Formula inner) {
    return abs(outer) > 1e-140 & inner / outer > 1.0001 & inner / outer < 1e30;
  };
  Formula isPower = decays(at(0), at(1)) & decays(at(1), at(2));
  auto extrapolate = [&](Formula outer, Formula inner) {
    return keepWhere(isPower,
                     kRung * at(0) / log(choose(isPower, inner, 2) / choose(isPower, outer, 1)));
  };
  Formula tail = extrapolate(at(0), at(1));
  Formula misfit = tail - extrapolate(at(1), at(2));

  // A steep function at an end far from 0 has a slope that tells, even this close.
  Formula rise = 0.25 * at(1) - at(0);
  Formula bend = 0.25 * (0.0625 * at(2) - at(0) - 5 * rise);
  Formula isLine = abs(rise) < 0.1 * abs(at(0)) &
                   (~isPower | abs(misfit) > greater(abs(bend), 1e-7 * abs(tail)));
  auto pick = [&](Formula ofLine, Formula ofPower, Formula otherwise) {
    return choose(isLine, ofLine, choose(isPower, ofPower, otherwise));
  };
  return {pick(at(0) - (1.0 / 6) * rise, tail, at(0)), pick(bend, misfit, 1e3 * rise),
          pick(bend, misfit, 1e3 * at(0))};
}

/// The coordinate up to which the function is sound, on the side of this sign. A formula such as
/// t^9 exp(-t) is NaN far beyond where it has vanished, and there it may fail a check too.
Formula Integral::findDepth(const Parts &arguments, Formula side) {
  Range range = getRange(arguments);
  Formula deepest = range.getDepth(side > 0);
  Formula rungs = kRung * (toReal({arrays, arrays.iota(arrays.index(kRungs))}) + 1);
  auto measure = [&](Formula z, Formula isLenient) {
    auto [point, rate] = range.locate(side * z);
    return sumAll(abs(rate * callLeniently(variation, arguments, point, isLenient)));
  };
  Formula isOpen = choose(side > 0, range.isOpenAbove, range.isOpenBelow);
  Formula limits = mapLastAxis({lesser(rungs, deepest)}, [&](const Parts &z) {
    auto before = [&](double steps) {
      return measure(greater(z[0] - steps * kRung, 0), makeFlag(arrays, true));
    };
    Formula hasVanished = isOpen & ~(before(1) > 1e-12 * before(2));
    return Parts{choose(isFiniteNumber(measure(z[0], hasVanished)), lesser(deepest, kRungs * kRung),
                        greater(z[0] - kRung, 3 * kRung))};
  })[0];
  return side * reduceAll(Combiner::Minimum, limits);
}

Estimate Integral::integrateToEnds(const Parts &arguments, Differentiator derive, Formula &jump) {
  Range range = getRange(arguments);
  Formula depths = mapLastAxis({makeTable(arrays, {-1, 1})}, [&](const Parts &side) {
    return Parts{findDepth(arguments, side[0])};
  })[0];
  Parts tails = mapLastAxis({depths}, [&](const Parts &z) {
    auto get = [&](size_t which) {
      return derive([&](const Parts &own) { return Parts{findTail(own, z[0])[which]}; });
    };
    return flatten({get(0), mapParts([](Formula a, Formula b) { return lesser(abs(a), abs(b)); },
                                     get(1), get(2))});
  });
  Jet halves = toJet(tails, 2);
  auto addSides = [](Formula x) { return sumAlong(x, getRank(x) - 1); };
  auto addSizes = [&](Formula x) { return addSides(abs(x)); };
  Estimate known{mapParts(addSides, halves[0]), mapParts(addSizes, halves[1]),
                 mapParts(addSizes, halves[0])};

  // The hyperbolic sine keeps the panels near the middle narrow.
  Formula first = apply<AsinhOp>(readRow(depths, arrays.index(0)));
  Formula length = apply<AsinhOp>(readRow(depths, arrays.index(1))) - first;
  auto getCoordinate = [&](Formula place) {
    Formula growth = exp(first + length * place);
    return std::pair(0.5 * (growth - 1 / growth), 0.5 * length * (growth + 1 / growth));
  };
  auto integrand = [&](Formula place) {
    auto [z, rate] = getCoordinate(place);
    return derive([&](const Parts &own) { return Parts{rate * sample(own, z)}; });
  };
  bool doEndsVary =
      breaks.doTimesVary() || variation.varies(op.getLower()) || variation.varies(op.getUpper());
  auto locateIn = [&](Formula left, Formula width) {
    return [&, left, width](Formula share) {
      return range.locate(getCoordinate(left + share * width).first).first;
    };
  };
  auto getDoubts = [&](Formula left, Formula width) {
    auto [pulse, train, area] = findDoubts(arguments, locateIn(left, width));
    return Doubts{pulse & width > kNarrowestPulse, train & width > kNarrowestPulse, area};
  };
  auto getHeights = [&](Formula left, Formula width, Parts &heights) {
    measureTrains(
        arguments, locateIn(left, width),
        [&](Formula share) { return integrand(left + share * width); }, heights);
  };
  auto watch = [&](Formula left, Formula width) {
    if (!breaks.hasUnforeseen(doEndsVary))
      return;
    auto getPoint = locateIn(left, width);
    auto along = [&](Formula share) { return Parts{getPoint(share)}; };
    auto values = [&](Formula share) {
      Parts all = integrand(left + share * width);
      all.truncate(variation.modes.size() > 1 ? std::max<size_t>(all.size() - 1, 1) : 1);
      return all;
    };
    Formula share =
        findJump({variation, breaks, arguments, doEndsVary, along, values, left.with(0.0)});
    jump = choose(share >= 0, getPoint(share), jump);
  };
  // With 72 panels, the function is seen at least every 0.3% of a finite range.
  int64_t most = op.getMaxStepsAttr().getInt();
  int64_t least = pulses.mayComeUnforetold() ? std::clamp<int64_t>(most / 4, 8, 72) : 8;
  return integrateAdaptively(integrand, known, tolerance,
                             {getDoubts, getHeights, watch, jump, least, most});
}

Parts Integral::integratePiece(const Parts &arguments, Differentiator derive, Formula &isGood,
                               Formula &jump) {
  auto plain = [&](Formula place) {
    return derive([&](const Parts &own) {
      Range range = getRange(own);
      Formula width = range.high - range.low;
      return Parts{chain(width, variation.call(own, {range.low + place * width}))};
    });
  };
  Estimate estimate = integratePanel(plain, jump.with(0.0), jump.with(1.0));
  Range range = getRange(arguments);
  Formula width = range.high - range.low;
  // The function may be singular at an end, and need not be defined there.
  Formula margin = width.with(0x1p-40);
  Formula isAccurate = tolerance.isMetBy(estimate);
  if (breaks.hasTimes()) {
    // A break is known only to rounding, which is much of a sliver between two that nearly meet.
    Formula blur = 0x1p-46 * (abs(range.low) + abs(range.high)) / (width + kTiny);
    margin = clamp(blur, margin, 0.5);
    isAccurate = isAccurate | (blur > 0x1p-12 & isExplainedBy(estimate, 4 * blur));
  }
  auto locate = [&](Formula share) { return range.low + clamp(share, margin, 1 - margin) * width; };
  Formula isTelling = ~isBlank(estimate) & makeFlag(arrays, !pulses.mayComeUnforetold());
  Formula isMet = range.isFinite() & isAccurate & ~findDoubts(arguments, locate).mayHidePulse &
                  (isTelling | isEqual(range.low, range.high));
  branch(~isMet, {estimate.values, isMet, jump}, [&] {
    Estimate better = integrateToEnds(arguments, derive, jump);
    assign(estimate.values, better.values);
    isMet = tolerance.isMetBy(better);
  });
  isGood = isGood & isMet;
  return estimate.values;
}

/// A row for each piece of what `onPiece` gives, with the sign of the integral's direction.
Parts Integral::integratePieces(Formula count,
                                function_ref<Parts(Formula, Formula &, Formula &)> onPiece) {
  Formula isGood = makeFlag(arrays, true);
  Formula jump = makeReal(arrays, NAN);
  Parts rows;
  if (matchInteger(count) == 1) {
    rows = mapParts([&](Formula row) { return row.with(arrays.expandDims(row, 0)); },
                    onPiece(makeCount(arrays, 0), isGood, jump));
  } else {
    auto step = [&](Formula piece) {
      rows = onPiece(piece, isGood, jump);
      return piece.with(Value());
    };
    repeat(count, {isGood, jump}, step, &rows);
  }
  Formula a = fixed({arrays, op.getLower()});
  Formula b = fixed({arrays, op.getUpper()});
  failed = failed ? failed : (~isGood).value;
  return mapParts(
      [&](Formula own) {
        own.value =
            arrays.check(choose(b < a, -own, own), apply<IsNanOp>(jump), "NotImplementedError",
                         "the integrand jumps near {0}, at a place that moves with what is "
                         "differentiated. Split the integral there",
                         jump.value);
        return op.getQuiet()
                   ? choose(isGood, own, NAN)
                   : own.with(arrays.check(own, isGood, kSolverError,
                                           "the integral from {0} to {1} did not converge",
                                           {a, b}));
      },
      rows);
}

Jet Integral::solve(const Jet &parameters) {
  Jet ends = lift([&](const Parts &own) { return getPieces(own); }, parameters);
  Formula count(arrays, arrays.dim(ends[0][0], 0));
  Parts rows = integratePieces(count, [&](Formula piece, Formula &isGood, Formula &jump) {
    Jet arguments = concatenate(parameters, readRows(ends, piece));
    return integratePiece(
        arguments[0], [&](PartsFunction f) { return flatten(lift(f, arguments)); }, isGood, jump);
  });
  return toJet(mapParts([](Formula own) { return sumAlong(own, 0); }, rows), parameters.size());
}

std::pair<Formula, Problem::Pull> Integral::solveForReverse(const Parts &parameters) {
  auto pull = [=, this](Formula weights) {
    Parts ends = getPieces(parameters);
    Formula count(arrays, arrays.dim(ends[0], 0));
    Parts rows = integratePieces(count, [&](Formula piece, Formula &isGood, Formula &jump) {
      Parts arguments = flatten({parameters, readRows({ends}, piece)[0]});
      // An end that does not vary must get no cotangent, which may be infinite.
      auto derive = [&](PartsFunction f) {
        auto whole = [&](const Parts &own) {
          return f(flatten({own, readRows({getPieces(own)}, piece)[0]}));
        };
        return flatten({{sumAll(chain(weights, f(arguments)[0]))},
                        mapParts(toReal, pullBack(whole, parameters, {weights}))});
      };
      return integratePiece(arguments, derive, isGood, jump);
    });
    return mapParts([](Formula own) { return sumAlong(own, 0); }, ArrayRef(rows).drop_front());
  };
  return {solve({parameters})[0][0], pull};
}

Values expandSolver(ArrayBuilder &arrays, IntegrateOp op, const Variation &variation) {
  Integral integral(arrays, op, variation);
  Formula area = solveWithDerivatives(arrays, integral, variation);
  return {area, integral.failed};
}

} // namespace tgraph
