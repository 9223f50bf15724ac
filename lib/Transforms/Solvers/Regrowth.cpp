#include "Regrowth.h"

#include "GrowthRates.h"

namespace tgraph {

/// The logarithm of how much an error may swell.
constexpr double kMostGrowth = 1;
/// The runs of the slope that each step earns for a schedule, and how many it can save up.
constexpr double kRunsPerStep = 0.5;
constexpr double kMostCredit = 60;
/// In `atol`s, where the shallow schedule's elements begin.
constexpr double kShallowest = 0.01;

static SmallVector<int64_t> getColumnAxes(Value base, Value derivative) {
  return llvm::to_vector(llvm::seq<int64_t>(getRank(base), getRank(derivative)));
}

static Formula spreadOverColumns(Formula x, Value derivative) {
  return spreadAlong(x, getColumnAxes(x, derivative), derivative);
}

/// For each element of the base, the sum of its own number and those of its derivatives.
static Parts sumOverJet(const Parts &jet, size_t baseSize) {
  Parts sums = mapParts(toReal, ArrayRef(jet).take_front(baseSize));
  for (size_t k : llvm::seq(baseSize, jet.size())) {
    Formula &sum = sums[k % baseSize];
    sum = sum + sumAlong(toReal(jet[k]), getColumnAxes(sum, jet[k]));
  }
  return sums;
}

static Formula isAny(ArrayRef<Formula> flags) { return sumParts(mapParts(toReal, flags)) > 0; }

/// `take` is given `count` places in the step, from its end to near its start.
static void repeatProbes(const Regrowth::Attempt &step, Formula count, const Parts &areChosen,
                         const Variables &variables,
                         function_ref<void(Probe, Formula place)> take) {
  repeat(count, variables, [&](Formula place) {
    // They are uneven, or they might all meet a cycle in one phase.
    Formula share = 1 - toReal(place) / toReal(count);
    share = share * sqrt(sqrt(share));
    Parts state, units;
    for (size_t k : llvm::seq(areChosen.size())) {
      state.push_back(step.before[k] + share * (step.after[k] - step.before[k]));
      units.push_back(1e-3 * step.atols[k] + 1e-7 * abs(step.before[k]));
    }
    take({step.flow, step.flow.getMoment(step.fraction + share * step.length), state, areChosen,
          units},
         place);
    return place.with(Value());
  });
}

/// An orbit that changes its shape is pumped, as a swing is, though no element feeds itself. This
/// step stands for `steps` of its length.
static void addPumping(Parts &growth, const Regrowth::Attempt &step, const Parts &areRinging,
                       Formula count, Formula steps) {
  Formula h = step.length * step.flow.pace;
  Formula gap = h / toReal(count - 1);
  Parts shapes = mapParts([](Formula own) { return zerosLike(own) + NAN; }, growth);
  repeatProbes(step, count, areRinging, {shapes, growth}, [&](Probe probe, Formula) {
    for (auto [y, isRinging, a, b] : llvm::zip(probe.state, areRinging, step.before, step.after))
      y = keepWhere(~isRinging | isEqual(a, b), y);
    Swings swings = findSwings(probe);
    for (auto [total, last, shape, frequency, damping] :
         llvm::zip(growth, shapes, swings.shapes, swings.frequencies, swings.dampings)) {
      // In a long step, it may have changed so in each swing.
      Formula change = abs(shape - last) / sqrt(square(shape) + 1);
      Formula gain = steps * (change * greater(2 * frequency * gap, 1) - gap * abs(damping));
      total = total + keepWhere(gain > 0, gain);
      last = shape;
    }
  });
}

/// Long stiff steps leave noise in what has sunk. Puts what they were too long for in its place.
static void plantMode(Probe &probe, const Regrowth::Outcome &outcome, Formula isWanted) {
  Parts mode = mapParts([](Formula own) { return keepWhere(own < 0, -own); }, outcome.response);
  Formula scale = 100 * outcome.atol / sumParts(mode);
  for (auto [k, y] : llvm::enumerate(probe.state)) {
    Formula own = spreadOverColumns(scale * mode[k % mode.size()], y);
    y = choose(isWanted & probe.areChosen[k] & own > 0, own, y);
  }
}

/// A jet's derivatives are watched, but quadratures are not.
size_t Regrowth::countWatched(const Attempt &step) const {
  return step.flow.hasQuadratures || areFollowed.empty() ? areFollowed.size() : step.before.size();
}

Regrowth::Regrowth(const Parts &areFollowed, ArrayBuilder &arrays)
    : areFollowed(areFollowed), record(makeReal(arrays, 0)), hasAnyRung(makeFlag(arrays, false)),
      deep{record + kMostCredit, record}, shallow(deep) {
  if (!areFollowed.empty())
    record = zerosLike(joinParts(mapParts(toReal, flatten(Jet(3, areFollowed)))));
}

Parts Regrowth::getGrowth() const { return splitLike(record, areFollowed); }

Parts Regrowth::getAtols(const Attempt &step, double least) const {
  Parts atols = step.atols;
  for (size_t k : llvm::seq(countWatched(step))) {
    size_t base = k % areFollowed.size();
    // No step from 0 across a jump is exact enough for its own size, however short it is.
    Formula isShortest =
        step.length < 0x1p-40 * choose(isEqual(step.before[base], 0), 1, step.fraction);
    Formula is = areFollowed[base] & ~isShortest;
    if (k != base)
      is = is & isEqual(step.before[base], step.after[base]);
    atols[k] = spreadOverColumns(choose(is, least, atols[k]), step.before[k]);
  }
  return atols;
}

Parts Regrowth::keepTraces(const Attempt &step) const {
  Parts after = step.after;
  for (size_t k : llvm::seq(countWatched(step))) {
    Formula size = abs(step.before[k]);
    after[k] = choose(size < kTiny & abs(after[k]) < size, step.before[k], after[k]);
  }
  return after;
}

void Regrowth::probe(Parts &growth, const Attempt &step, const Parts &areSunk,
                     const Parts &areRinging, const Outcome &outcome) {
  Formula isStiff = outcome.isStiff;
  Formula h = step.length * step.flow.pace;
  deep.unprobed = deep.unprobed + h;
  shallow.unprobed = shallow.unprobed + h;
  // A stiff step costs far more than a probe, and may be very long.
  Formula isDeep = isStiff | deep.credit > 0;
  Parts areLeaping;
  for (auto [isSunk, a, b, atol] : llvm::zip(areSunk, step.before, step.after, step.atols))
    areLeaping.push_back(isSunk & abs(b) > 4 * abs(a) + kShallowest * atol);
  branch(isDeep | shallow.credit > 0 | isAny(areLeaping), {growth, schedules}, [&] {
    Parts areChosen, areGrowing;
    for (auto [isSunk, a, b, atol] : llvm::zip(areSunk, step.before, step.after, step.atols)) {
      areChosen.push_back(isSunk & abs(b) >= keepWhere(~isDeep, kShallowest * atol));
      // A long stiff step damps what should grow.
      areGrowing.push_back(areChosen.back() & abs(b) > keepWhere(~isStiff, abs(a)));
    }
    Formula time = choose(isDeep, deep.unprobed, shallow.unprobed);
    Formula cost = h.with(0.0);
    // With nothing else to hold it back, one step may cover a whole season of growth.
    Formula places = choose(isStiff, 4, makeCount(*h.arrays, 3));
    branch(isAny(areGrowing), {growth, cost}, [&] {
      Formula count = choose(isStiff | (isDeep & time < 2 * h), places, 1);
      repeatProbes(step, count, areChosen, {growth, cost}, [&](Probe own, Formula place) {
        plantMode(own, outcome, isStiff & isEqual(place, 3));
        Parts rates = sumOverJet(findSteadyRates(own, cost), growth.size());
        assign(growth, addScaled(growth, time / toReal(count), rates));
      });
    });
    branch(isDeep & isAny(areRinging), {growth, cost}, [&] {
      addPumping(growth, step, areRinging, places, time / h);
      cost = cost + 4 * toReal(places);
    });
    deep = {deep.credit - keepWhere(isDeep & ~isStiff, cost), keepWhere(~isDeep, deep.unprobed)};
    shallow = {shallow.credit - keepWhere(~isDeep & shallow.credit > 0, 0.5 * cost), h.with(0.0)};
  });
}

Formula Regrowth::watch(const Attempt &step, const Outcome &outcome) {
  size_t baseSize = areFollowed.size();
  // One that is followed sinks well above the noise, so that it is seen to fade.
  Parts atols = getAtols(step, 1e10 * kTiny);
  // These are built for the derivatives only behind the first test, which most steps fail.
  auto rests = [&](size_t k) { return isEqual(step.before[k], step.after[k]); };
  auto isSunk = [&](size_t k) {
    Formula size = abs(step.before[k]) + abs(step.after[k]);
    Formula is = std::max(50 * outcome.rtol, 5e-5) * size < atols[k] & size > 0;
    return k < baseSize ? is : is & spreadOverColumns(rests(k % baseSize), is);
  };
  // A plain fall is harmless, unless it is a part of a swing, or a long stiff step has damped it.
  Formula leastFall = choose(outcome.isStiff | hasAnyRung, step.length.with(INFINITY), 0);
  Parts areSuspect = llvm::map_to_vector(llvm::seq(baseSize), [&](size_t k) {
    Formula is = isSunk(k) & step.after[k] * (step.before[k] - step.after[k]) <= leastFall;
    return countWatched(step) > baseSize ? is | rests(k) : is;
  });
  for (Schedule *schedule : {&deep, &shallow})
    schedule->credit =
        choose(schedule->credit < kMostCredit, schedule->credit + kRunsPerStep, kMostCredit);
  Formula isLost = makeFlag(*record.arrays, false);
  branch(outcome.isAccepted & isAny(areSuspect), {variables, isLost}, [&] {
    Parts areSunk, areSwinging, areFading;
    for (size_t k : llvm::seq(countWatched(step))) {
      Formula a = step.before[k], b = step.after[k];
      areSunk.push_back(isSunk(k));
      areSwinging.push_back(areSunk[k] & ((a < 0 & b > 0) | (a > 0 & b < 0)) &
                            abs(b - a) > 10 * atols[k]);
      areFading.push_back(areSunk[k] & abs(a) - abs(b) > 1e5 * kTiny);
    }
    Jet notes = toJet(splitLike(record, flatten(Jet(3, areFollowed))), 3);
    Parts &growth = notes[0], &swings = notes[1], &fades = notes[2];
    swings = mapParts(std::plus(), swings, sumOverJet(areSwinging, baseSize));
    fades = mapParts(std::plus(), fades, sumOverJet(areFading, baseSize));
    hasAnyRung = sumParts(swings) > 0;
    probe(growth, step, areSunk,
          mapParts([](Formula count, Formula sunk) { return count > 0 & sunk > 0; }, swings,
                   sumOverJet(areSunk, baseSize)),
          outcome);
    isLost = isAny(mapParts(
        [](Formula is, Formula count, Formula own) { return is & count > 0 & own > kMostGrowth; },
        areFollowed, fades, growth));
    record = joinParts(flatten(notes));
  });
  return isLost;
}

Solution followTroughs(const Equation &equation, const Parts &blank, bool areResizable,
                       Sweep sweep) {
  ArrayBuilder &arrays = *equation.duration.arrays;
  SmallVector<Type> resizableTypes;
  for (Formula rows : ArrayRef(blank).take_front(areResizable ? blank.size() : 0)) {
    SmallVector<int64_t> shape(getShape(rows));
    shape[0] = kDynamic;
    resizableTypes.push_back(RankedTensorType::get(shape, getElementType(rows)));
  }
  Solution best{blank, equation.start, makeCount(arrays, 0), makeReal(arrays, 0)};
  Flow flow = equation.getFlow(makeCount(arrays, 0));
  Parts areFollowed = mapParts([](Formula part) { return zerosLike(part) > 0; },
                               ArrayRef(equation.start).take_front(flow.baseSize));
  auto sweepAgain = [&](Formula) {
    Regrowth regrowth(areFollowed, arrays);
    Solution own = sweep(regrowth);
    assign(best.ends, own.ends);
    assign(best.last, own.last);
    best.fault = own.fault;
    best.reached = own.reached;
    Formula isSettled = makeFlag(arrays, true);
    for (auto [isFollowed, growth] : llvm::zip(areFollowed, regrowth.getGrowth())) {
      isSettled = isSettled & ~anyOf(growth > kMostGrowth & ~isFollowed);
      isFollowed = isFollowed | growth > kMostGrowth;
    }
    return isSettled;
  };
  repeat(makeCount(arrays, INT64_MAX),
         {areFollowed, best.last, best.fault, best.reached, best.ends}, sweepAgain,
         /*rows=*/nullptr, resizableTypes);
  return best;
}

} // namespace tgraph
