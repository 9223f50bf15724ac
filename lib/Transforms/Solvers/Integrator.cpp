#include "Integrator.h"

#include "Expansions.h"
#include "Regrowth.h"

namespace tgraph {

namespace {
class Integrator {
public:
  Integrator(const Equation &equation, bool isRecorded, Regrowth &regrowth);

  /// Goes on in an interval until its end, or if steps are recorded, until one is accepted.
  void advance(Formula interval);
  Formula isDone() const { return fault > 0 | fraction >= 1; }

  const Equation &equation;
  ArrayBuilder &arrays;
  bool isRecorded;
  Parts state;
  /// It has no parts unless the equation may regrow.
  Regrowth &regrowth;
  Formula fraction = makeReal(arrays, 0);
  Formula attempts = makeCount(arrays, 0);
  Formula fault = attempts, reached = fraction;
  /// The time from the start or the last jump to the interval.
  Formula elapsed = fraction;
  /// The next step's length, in time.
  Formula proposal = fraction;
  Formula isStiff = makeFlag(arrays, equation.method == OdeMethod::Stiff);
  /// The explicit steps that were taken in a row, how many it takes to try a stiff one, and how
  /// long the last was.
  Formula explicitCount = fraction, patience = fraction, explicitLength = fraction;
  /// The greatest size of the state so far, if it started from nothing. From 1 on, `atol` is plain.
  Formula peak = fraction;
  /// Those that last from one interval to the next.
  Variables lasting{state,   fault,    reached,        elapsed, proposal,
                    isStiff, patience, explicitLength, peak,    regrowth.variables};

  /// Of the last attempt.
  Formula length = fraction;
  Parts curve;

private:
  Formula attempt(const Flow &flow, Formula unit);
  Formula findPeak(const Flow &flow, const Parts &after) const;
  Parts getAtols(Formula size) const;
  Parts getTolerances(const Flow &flow, const Parts &after, Formula rtol, Formula size) const;
  Formula measure(const Parts &error, const Parts &tolerances) const;
  Formula chooseTolerance(Formula unit) const;
  void chooseMethod(Formula isAccepted, Formula stiffness);
  void fail(Formula condition, Fault kind) {
    fault = choose(condition & fault < 1, llvm::to_underlying(kind), fault);
  }

  /// Roughly, how many explicit steps cost as much as a stiff one.
  Formula stiffCost = fraction;
  Formula leastPatience = fraction;
};
} // namespace

Integrator::Integrator(const Equation &equation, bool isRecorded, Regrowth &regrowth)
    : equation(equation), arrays(*equation.duration.arrays), isRecorded(isRecorded),
      state(equation.start), regrowth(regrowth) {
  Formula typical = equation.duration / toReal(equation.intervalCount);
  proposal = choose(typical > 0, 0.0625 * typical, 1);
  Formula size = fraction;
  for (Formula part : ArrayRef(state).take_front(equation.getFlow(attempts).baseSize))
    size = size + toReal(countElements(part));
  stiffCost = 0.125 * size + 0.002 * square(size) + 4;
  patience = leastPatience = lesser(16 * stiffCost, 0.25 * static_cast<double>(equation.maxSteps));
}

Formula Integrator::findPeak(const Flow &flow, const Parts &after) const {
  if (!equation.startsFromNothing)
    return peak;
  Formula size = sumParts(
      mapParts([](Formula part) { return abs(part); }, ArrayRef(after).take_front(flow.baseSize)));
  return choose(peak.with(equation.startsFromNothing) & size > peak, size, peak);
}

/// `size` is the peak with this step.
Parts Integrator::getAtols(Formula size) const {
  Formula unit = choose(size > 0, clamp(size, 1e-20, 1), 1);
  // No step from a trace across a jump is exact enough for its own size, however short it is.
  Formula least = keepWhere(length < 0x1p-32 | peak >= 1, equation.atol);
  return llvm::map_to_vector(llvm::seq(state.size()), [&](size_t k) {
    Formula atol = k < equation.ownAtols.size() ? equation.ownAtols[k] : equation.atol;
    return equation.startsFromNothing ? greater(unit * atol, least) : atol;
  });
}

Parts Integrator::getTolerances(const Flow &flow, const Parts &after, Formula rtol,
                                Formula size) const {
  return mapParts(
      [&](Formula a, Formula b, Formula atol) { return 0.5 * rtol * (abs(a) + abs(b)) + atol; },
      state, after, regrowth.getAtols({flow, state, after, getAtols(size), fraction, length}));
}

/// The mean fourth power of the errors, in tolerances. However many there are, none can hide at
/// more than 3 tolerances, as it could in a root mean square.
Formula Integrator::measure(const Parts &error, const Parts &tolerances) const {
  Formula count = makeCount(arrays, 0);
  for (Formula part : state)
    count = count + countElements(part);
  return 1 / clamp(toReal(count), 1, 81) *
         sumParts(mapParts(
             [](Formula own, Formula tolerance) { return square(square(own / tolerance)); }, error,
             tolerances));
}

/// In a sudden change long after the start, a derivative swells by about the ratio of the two
/// times, since the change moves. What is left of it afterwards keeps the errors from that peak.
Formula Integrator::chooseTolerance(Formula unit) const {
  constexpr double kMostTightening = 1e-4;
  constexpr double kLeastTolerance = 1e-13;
  if (!equation.isForDerivative)
    return unit.with(equation.rtol);
  Formula ratio = 1e3 * equation.rtol * proposal / (elapsed + fraction * unit + kTiny);
  return choose(ratio < equation.rtol,
                greater(ratio, std::min(equation.rtol, std::max(kMostTightening * equation.rtol,
                                                                kLeastTolerance))),
                equation.rtol);
}

/// Each method is kept for as long as it is the cheaper. That takes no estimate of eigenvalues, and
/// so also finds stiffness that only a derivative feels.
void Integrator::chooseMethod(Formula isAccepted, Formula stiffness) {
  Formula tries = ~isStiff & explicitCount >= patience;
  Formula gain = proposal / (stiffCost * explicitLength);
  Formula givesUp = isStiff & (gain < 0.5 | stiffness < 0.5);
  patience =
      choose(tries, 2 * patience, choose(isStiff & isAccepted & gain > 4, leastPatience, patience));
  explicitCount = choose(isStiff | tries, 0, explicitCount + 1);
  explicitLength = choose(tries, proposal, explicitLength);
  proposal = choose(tries, stiffCost * proposal, proposal);
  isStiff = (isStiff | tries) & ~givesUp;
}

/// On a pulse's flank, an explicit step's estimate may vanish by chance. The curve's last term will
/// not vanish too. It is of a lower order, and so is scaled down until it seldom decides a step.
static Parts hedgeError(const Step &step, const Flow &flow, double rtol) {
  Parts error = step.error;
  for (size_t k : llvm::seq(flow.baseSize))
    error[k] = greater(abs(error[k]), 0.16 * std::cbrt(rtol) * abs(step.curve[2][k]));
  return error;
}

/// `unit` is the interval's length in time. Gives whether the step was accepted.
Formula Integrator::attempt(const Flow &flow, Formula unit) {
  constexpr double kStretch = 1.1;
  if (equation.longestStep)
    proposal = lesser(proposal, (1 / kStretch) * unit.with(equation.longestStep));
  Formula wanted = proposal * (1 / unit);
  Formula left = 1 - fraction;
  Formula isLast = left <= kStretch * wanted;
  length = choose(isLast, left, lesser(wanted, 0.5 * left));

  Formula rtol = chooseTolerance(unit);
  Parts after = state;
  Formula excess = length;
  Formula stiffness = length.with(0.0);
  Formula unevenness = stiffness;
  // How far the slopes at its two ends are from that of a straight line.
  Parts early(ArrayRef(state).take_front(equation.judge ? flow.baseSize : 0));
  Parts late = early;
  Formula size = peak;
  Parts response =
      mapParts(zerosLike, ArrayRef(state).take_front(equation.mayRegrow ? flow.baseSize : 0));
  Variables results{after, size, excess, stiffness, unevenness, curve, early, late, response};
  auto take = [&](const Step &step) {
    assign(after, step.state);
    size = findPeak(flow, after);
    Parts tolerances = getTolerances(flow, after, rtol, size);
    excess = measure(equation.judge && !step.stiffness ? hedgeError(step, flow, equation.rtol)
                                                       : step.error,
                     tolerances);
    stiffness = step.stiffness ? length.with(step.stiffness) : stiffness;
    if (equation.mayRegrow)
      assign(response, step.response);
    if (equation.judge)
      unevenness = measure(scaleParts(length.with(1.0 / 16), step.curve[2]), tolerances) +
                   measure(scaleParts(length.with(1.0 / 128), step.curve[1]), tolerances);
    for (size_t k : llvm::seq(early.size())) {
      early[k] = step.curve[0][k];
      late[k] = step.curve[0][k] + step.curve[1][k] + step.curve[2][k];
    }
    if (!isRecorded)
      return;
    assign(curve, flatten(step.curve));
    // A stiff step can end well and be far off in between. This is the error of the best cubic.
    if (step.stiffness)
      excess = excess + measure(scaleParts(length.with(1.0 / 128), step.curve[2]), tolerances);
  };
  branch(
      equation.method == OdeMethod::Auto ? isStiff
                                         : makeFlag(arrays, equation.method == OdeMethod::Stiff),
      results,
      [&] {
        take(stepStiffly(flow, fraction, length, state));
        // If only a derivative of an inner solver fails, explicit steps can go on.
        if (equation.method == OdeMethod::Auto)
          makeInnerSolversQuiet(arrays.builder.getInsertionBlock()->getParentOp());
      },
      [&] { take(stepExplicitly(flow, fraction, length, state)); });

  // A state that is far off may be one at which the slope raises.
  auto chord = [&](Formula share) {
    auto between = [&](Formula a, Formula b) {
      return choose(excess <= 1, a + share * (b - a), a);
    };
    return std::pair(flow.getMoment(fraction + share * length), mapParts(between, state, after));
  };
  // The state may peak just past a threshold. A bulge within the tolerance is noise.
  auto arc = [&](Formula share) {
    auto point = chord(share);
    for (auto [own, start, a, b] : llvm::zip(point.second, state, early, late)) {
      Formula bulge = a + share * (b - a);
      Formula isReal = abs(bulge) > 10 * (rtol * abs(start) + equation.atol);
      own = own + keepWhere(excess <= 1 & isReal, share * (1 - share) * bulge);
    }
    return point;
  };
  if (equation.judge) {
    Pulses::Verdict verdict = equation.judge(arc);
    // The usual estimate is a thirtieth of the error at a jump, and at a kink it may be 0.
    excess = choose(length > kNarrowestPulse & (verdict.mayHidePulse | verdict.mayHideTrain),
                    INFINITY, excess + keepWhere(verdict.isRough, unevenness));
  }
  Formula isAccepted = excess <= 1;
  if (equation.findJump)
    fail(isAccepted & equation.findJump(flow, chord) >= 0, Fault::HiddenJump);
  Parts atols = getAtols(peak);
  Regrowth::Attempt step{flow, state, after, atols, fraction, length};
  if (equation.mayRegrow)
    branch(fault.with(equation.mayRegrow), {regrowth.variables, fault}, [&] {
      fail(regrowth.watch(step, {equation.rtol, equation.atol, isAccepted, isStiff, response}),
           Fault::LostTrace);
    });
  // A step that has closed in on a jump may hit the one float at which the slope is 0 / 0. A
  // slightly shorter one misses that.
  Formula forNaN =
      equation.judge ? choose(length <= kNarrowestPulse & length > kEpsilon, length.with(1.0), 1e60)
                     : length.with(1e60);
  // The factor is near the error to the power -1/5, and between 1/9 and 9.
  Formula root = sqrt(sqrt(sqrt(sqrt(choose(excess < 1e60, excess, forNaN)))));
  Formula next = 0.9 * unit * length * (root + 9) / (9 * root + 1);
  proposal = choose(isAccepted & length < wanted & next < proposal & excess < 0.12, proposal, next);
  fraction = choose(isAccepted, choose(isLast, 1, fraction + length), fraction);
  assign(state, chooseParts(isAccepted, regrowth.keepTraces(step), state));
  // An element that is mere rounding would crawl under a shrunken tolerance.
  Formula crawls = attempts > makeCount(arrays, std::min<int64_t>(1000, equation.maxSteps / 2)) &
                   length < 10 / static_cast<double>(equation.maxSteps);
  if (equation.startsFromNothing)
    peak = choose(crawls, 1, choose(isAccepted, size, peak));
  attempts = attempts + 1;
  Formula isShort = fraction < 1;
  fail(isShort & ~(next > unit * (16 * kEpsilon * fraction + 1e-200)), Fault::Underflow);
  fail(isShort & attempts >= makeCount(arrays, equation.maxSteps), Fault::TooManySteps);
  if (equation.method == OdeMethod::Auto)
    chooseMethod(isAccepted, choose(isLast, 1, stiffness));
  return isAccepted;
}

void Integrator::advance(Formula interval) {
  Flow flow = equation.getFlow(interval);
  Formula span = abs(flow.end - flow.begin);
  // An empty interval may yet have a derivative in its length.
  Formula isEmpty = isEqual(span, 0);
  Formula unit = choose(isEmpty, proposal, span);
  Formula earlier = proposal;
  Formula hadFault = fault > 0;
  if (isRecorded)
    curve = flatten({state, state, state});
  Variables variables{lasting, fraction, attempts, explicitCount, length, curve};
  repeat(makeCount(arrays, INT64_MAX), variables, [&](Formula) {
    Formula isAccepted = attempt(flow, unit);
    return isRecorded ? isDone() | isAccepted : isDone();
  });
  proposal = choose(isEmpty & fraction >= 1, earlier, proposal);
  if (!equation.hasJumps)
    elapsed = choose(fraction >= 1, elapsed + span, elapsed);
  reached = choose(hadFault, reached, flow.begin + fraction * (flow.end - flow.begin));
}

/// The state at the end of each interval.
static Parts runIntervals(Integrator &own) {
  Parts ends;
  repeat(
      own.equation.intervalCount, own.lasting,
      [&](Formula interval) {
        assign(own.state, own.equation.enter(interval, own.state));
        own.advance(interval);
        ends = own.state;
        return interval.with(Value());
      },
      &ends);
  return ends;
}

/// The state before a step and after it, and the three terms of its curve.
constexpr size_t kBlocksInStep = 5;

/// The arrays of `Steps`, in their order. The blocks are joined, since each stack costs time.
static Parts runSteps(Integrator &own) {
  const Equation &equation = own.equation;
  Formula interval = makeCount(own.arrays, 0);
  Parts rows;
  Variables variables{own.lasting, interval, own.fraction, own.attempts, own.explicitCount};
  auto step = [&](Formula) {
    Formula first = own.fraction;
    assign(own.state,
           chooseParts(isEqual(first, 0), equation.enter(interval, own.state), own.state));
    Parts before = own.state;
    own.advance(interval);
    Formula isLast = own.fraction >= 1;
    rows = {interval, first, own.length, isLast,
            joinParts(flatten({before, own.state, own.curve}))};
    interval = choose(isLast, interval + 1, interval);
    for (Formula *restarted : {&own.fraction, &own.attempts, &own.explicitCount})
      *restarted = choose(isLast, 0, *restarted);
    return own.fault > 0 | interval >= equation.intervalCount;
  };
  repeat(makeCount(own.arrays, INT64_MAX), variables, step, &rows);
  return rows;
}

static Parts makeBlankRows(const Equation &equation, bool isRecorded) {
  ArrayBuilder &arrays = *equation.duration.arrays;
  Formula real = makeReal(arrays, 0);
  Parts row = equation.start;
  if (isRecorded)
    row = {makeCount(arrays, 0), real, real, makeFlag(arrays, false),
           joinParts(flatten(Jet(kBlocksInStep, row)))};
  return mapParts(
      [&](Formula part) {
        Values extents = arrays.dims(part);
        extents.insert(extents.begin(),
                       isRecorded ? arrays.index(0) : equation.intervalCount.value);
        return part.with(arrays.alloc(part.with(0.0), extents));
      },
      row);
}

/// As `splitLike`, for each row of a matrix.
static Parts splitRowsLike(Formula rows, const Parts &like) {
  ArrayBuilder &arrays = *rows.arrays;
  Formula end = makeCount(arrays, 0);
  return mapParts(
      [&](Formula model) {
        Subscripts place(1);
        Formula begin = std::exchange(end, end + countElements(model));
        place.push_back(Subscript::slice(begin, end));
        Value part = arrays.subtensor(rows, place);
        Values extents = arrays.dims(model);
        extents.insert(extents.begin(), arrays.dim(rows, 0));
        return rows.with(getRank(model) == 1 ? part : arrays.reshape(part, extents));
      },
      like);
}

/// The solution's `ends` are the rows of `runSteps` or `runIntervals`.
static Solution integrate(const Equation &equation, bool isRecorded) {
  auto sweep = [&](Regrowth &regrowth) {
    Integrator own(equation, isRecorded, regrowth);
    Parts rows = isRecorded ? runSteps(own) : runIntervals(own);
    return Solution{rows, own.state, own.fault, own.reached};
  };
  if (equation.mayRegrow)
    return followTroughs(equation, makeBlankRows(equation, isRecorded), isRecorded, sweep);
  Regrowth none({}, *equation.duration.arrays);
  return sweep(none);
}

Solution solveEquation(const Equation &equation) {
  return integrate(equation, /*isRecorded=*/false);
}

std::pair<Solution, Steps> recordEquation(const Equation &equation) {
  Solution solution = integrate(equation, /*isRecorded=*/true);
  Parts rows = std::exchange(solution.ends, {});
  Jet states =
      toJet(splitRowsLike(rows[4], flatten(Jet(kBlocksInStep, equation.start))), kBlocksInStep);
  return {solution,
          {rows[0],
           rows[1],
           rows[2],
           rows[3],
           states[0],
           states[1],
           {states[2], states[3], states[4]}}};
}

} // namespace tgraph
