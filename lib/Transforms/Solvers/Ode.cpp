// An equation is solved from each event to the next: a reading, a jump, or a break in its slope. If
// the events' times vary, each interval is mapped onto [0, 1], which makes them plain parameters.

#include "Expansions.h"
#include "HiddenJumps.h"
#include "Integrator.h"
#include "Resolution.h"
#include "Sensitivity.h"
#include "Travel.h"

namespace tgraph {

/// The parts of a state, if it is short or its slope is joined from a few. Each then has a loop's
/// worth of work in registers, where a slice of one array would go through memory.
static Parts splitState(Formula start, Value slope) {
  constexpr int64_t kMaxScalars = 4;
  constexpr size_t kMaxParts = 16;
  ArrayBuilder &arrays = *start.arrays;
  int64_t length = getRank(start) == 1 ? getShape(start)[0] : kDynamic;
  Operation *maker = slope.getDefiningOp();
  Formula zero = start.with(0.0);
  if (length > 0 && length <= kMaxScalars)
    return Parts(length, zero);
  if (length <= 0 || !isa_and_present<JoinOp, MakeVectorOp>(maker) ||
      maker->getNumOperands() > kMaxParts || countStatically(maker->getOperands()) != length)
    return {start};
  return llvm::map_to_vector(maker->getOperands(), [&](Value part) {
    int64_t size = *getStaticSize(getShape(part));
    return size == 1 ? zero : zero.with(arrays.alloc(zero, arrays.index(size)));
  });
}

/// A stiff step differentiates the slope, which an inner solver would refuse across a jump.
static bool canStepStiffly(const Variation &variation) {
  auto stopAtJump = [](Operation *inner) {
    return WalkResult(
        success(!hasRange(inner) || Breaks(Variation(inner), isa<OdeOp>(inner)).areAllForeseen()));
  };
  return variation.isSmoothInState() && !variation.getBody().walk(stopAtJump).wasInterrupted();
}

namespace {
class Ode : public Problem {
public:
  Ode(ArrayBuilder &arrays, OdeOp op, const Variation &variation);

  Jet solve(const Jet &parameters) override;
  std::pair<Formula, Pull> solveForReverse(const Parts &parameters) override;
  std::optional<int64_t> getStateSize() override { return countStatically(op.getStart()); }
  Formula measureTravel();

private:
  /// What the integrator takes, each as a jet.
  struct Schedule {
    /// The vectors of the intervals' two ends.
    Jet ends;
    Jet start;
    /// A row for the start of each interval, or nothing.
    Jet jumps;
  };

  struct Tolerances {
    Formula atol;
    /// For each element.
    Parts own;
    /// The start and the jumps are all 0.
    Formula isBlind;
  };

  bool readsState() { return !op.getBody()->getArgument(1).use_empty(); }
  Parts split(Formula state, unsigned axis = 0);
  Formula join(const Parts &parts, unsigned axis = 0);
  Formula listEvents(const Parts &parameters);
  Parts arrange(const Parts &parameters, Formula order);
  Schedule plan(const Jet &parameters);
  Parts getSlope(const Parts &arguments, const Moment &moment);
  Tolerances fitAtol(const Schedule &schedule);
  Value findLongestStep(Formula duration);
  Equation makeEquation(const Jet &parameters, const Schedule &schedule);
  Parts solveAdjoint(const Parts &parameters, const Schedule &schedule, const Steps &steps,
                     Formula weights);
  Formula selectReadings(Formula ends);
  Formula guard(Formula result, const Solution &solution);

  ArrayBuilder &arrays;
  OdeOp op;
  const Variation &variation;
  Breaks breaks;
  Pulses pulses{variation, breaks};
  Parts layout;
  bool doTimesVary;
  /// The positions of the events by time, if they may be out of order. The readings come first.
  Formula order{arrays, {}};
};
} // namespace

Ode::Ode(ArrayBuilder &arrays, OdeOp op, const Variation &variation)
    : arrays(arrays), op(op), variation(variation), breaks(variation, /*isBounded=*/true),
      layout(splitState({arrays, op.getStart()}, op.getBody()->back().getOperand(0))),
      doTimesVary(breaks.doTimesVary() || variation.varies(op.getOrigin()) ||
                  variation.varies(op.getTimes()) ||
                  (!op.getJumps().empty() && variation.varies(op.getJumps()[0]))) {
  // A loop of no steps would not give its rows a shape, so then there is one more event.
  if (op.getJumps().empty() && !breaks.hasTimes() && getShape(op.getTimes())[0] > 0)
    return;
  Formula events = fixed(listEvents(toParts(arrays, variation.varying)));
  order.value = arrays.apply<ArgSortRowsOp>(arrays.expandDims(events, 1));
}

Parts Ode::split(Formula state, unsigned axis) {
  if (layout[0].value == op.getStart())
    return {state};
  int64_t first = 0;
  return mapParts(
      [&](Formula part) {
        Subscripts place(axis);
        Value from = arrays.index(std::exchange(first, first + *getStaticSize(getShape(part))));
        place.push_back(getRank(part) == 0 ? Subscript::at(from)
                                           : Subscript::slice(from, arrays.index(first)));
        return state.with(arrays.subtensor(state, place));
      },
      layout);
}

Formula Ode::join(const Parts &parts, unsigned axis) {
  if (layout[0].value == op.getStart())
    return parts[0];
  if (llvm::all_of(parts, [](Value part) { return getRank(part) == 0; }))
    return {arrays, arrays.makeVector(getElementType(parts[0]), toValues(parts))};
  Values pieces;
  for (auto [part, model] : llvm::zip(parts, layout))
    pieces.push_back(getRank(model) == 0 ? arrays.expandDims(part, axis) : part.value);
  return {arrays, arrays.join(pieces, axis)};
}

/// The times of the readings, the jumps and the breaks, within those of the origin and the last
/// reading. A NaN is left for the solver to fail on.
Formula Ode::listEvents(const Parts &parameters) {
  IRMapping copies = variation.bind(parameters);
  auto get = [&](Value operand) { return Formula(arrays, copies.lookupOrDefault(operand)); };
  Formula origin = get(op.getOrigin());
  Formula all = joinParts({origin, get(op.getTimes())});
  Formula earlier = joinParts({origin, sliceRows(all, {}, arrays.index(-1))});
  Formula isEarly = all < earlier;
  Formula place =
      reduceAll(Combiner::Minimum, choose(isEarly, all.with(arrays.iota(arrays.dim(all, 0))),
                                          all.with(arrays.dim(all, 0)) - 1));
  all.value =
      arrays.check(all, ~anyOf(isEarly), "ValueError",
                   "the times must not decrease or come before the start, but {0} follows {1}",
                   {fixed(readRow(all, place)), fixed(readRow(earlier, place))});

  Formula last = readRow(all, arrays.index(-1));
  auto confine = [&](Formula times) {
    return choose(times < origin, origin, choose(times > last, last, times));
  };
  Parts events = {sliceRows(all, arrays.index(1), {})};
  if (!op.getJumps().empty()) {
    Formula times = get(op.getJumps()[0]);
    times.value =
        arrays.check(times, ~anyOf(times < origin), "ValueError",
                     "a jump comes before the start, which is at {0}", fixed(origin).value);
    events.push_back(confine(times));
  }
  if (breaks.hasTimes())
    events.push_back(confine(breaks.buildTimes(arrays, parameters, origin, last)));
  if (getShape(op.getTimes())[0] <= 0)
    events.push_back(last);
  return joinParts(events);
}

/// The intervals' begins and ends, the parts of the start, and those of any jumps.
Parts Ode::arrange(const Parts &parameters, Formula order) {
  IRMapping copies = variation.bind(parameters);
  auto get = [&](Value operand) { return Formula(arrays, copies.lookupOrDefault(operand)); };
  auto sort = [&](Formula rows) {
    return order ? rows.with(arrays.gather(rows, order.value)) : rows;
  };
  Formula ends = sort(listEvents(parameters));
  Parts all = {joinParts({get(op.getOrigin()), sliceRows(ends, {}, arrays.index(-1))}), ends};
  all.append(split(get(op.getStart())));
  if (op.getJumps().empty())
    return all;
  Formula amounts = get(op.getJumps()[1]);
  auto makeZeros = [&](Formula count) {
    Values extents = arrays.dims(op.getStart());
    extents.insert(extents.begin(), count);
    return arrays.alloc(amounts.with(0.0), extents);
  };
  Formula readings = ends.with(arrays.dim(op.getTimes(), 0));
  Formula rest =
      ends.with(arrays.dim(ends, 0)) - readings - ends.with(arrays.dim(op.getJumps()[0], 0));
  Formula after = sort(ends.with(arrays.join({makeZeros(readings), amounts, makeZeros(rest)}, 0)));
  Value before =
      arrays.join({makeZeros(makeCount(arrays, 1)), sliceRows(after, {}, arrays.index(-1))}, 0);
  all.append(split(ends.with(before), 1));
  return all;
}

Ode::Schedule Ode::plan(const Jet &parameters) {
  Schedule schedule{
      lift([&](const Parts &own) { return arrange(own, order); }, parameters), {}, {}};
  schedule.jumps = takeLast(schedule.ends, op.getJumps().empty() ? 0 : layout.size());
  schedule.start = takeLast(schedule.ends, layout.size());
  return schedule;
}

/// The arguments are the parameters, the interval's two ends, and the state.
Parts Ode::getSlope(const Parts &arguments, const Moment &moment) {
  Formula state = join(Parts(ArrayRef(arguments).take_back(layout.size())));
  Formula begin = arguments[variation.varying.size()];
  Formula span = arguments[variation.varying.size() + 1] - begin;
  Formula time = moment.time;
  if (doTimesVary)
    time = time + (begin - fixed(begin)) + moment.fraction * (span - fixed(span));
  Formula slope = withShapeOf(variation.call(arguments, {time, state}), state);
  return split(doTimesVary ? span * slope : slope);
}

/// The absolute tolerance is for a state of size 1, and must not swallow one in smaller units.
Ode::Tolerances Ode::fitAtol(const Schedule &schedule) {
  Parts sizes = mapParts([](Formula start) { return abs(fixed(start)); }, schedule.start[0]);
  for (auto [size, jumps] : llvm::zip(sizes, schedule.jumps[0]))
    size = size + sumAlong(abs(fixed(jumps)), 0);
  Formula total = sumParts(sizes);
  double given = op.getAtol().convertToDouble();
  Formula atol = given * choose(total > 0 & total < 1, total, 1) + kTiny;
  // A seed may grow, and its error with it. But what is lost in the others' rounding is no seed.
  auto fitSeed = [&](Formula size) {
    return choose(size > 0, clamp(100 * given * size, 1e-14 * total + kTiny, atol), atol);
  };
  return {atol, mapParts(fitSeed, sizes), isEqual(total, 0)};
}

Value Ode::findLongestStep(Formula duration) {
  std::optional<double> stride = findLongestStride(op);
  if (!pulses.mayComeUnforetold())
    return stride ? makeReal(arrays, *stride).value : Value();
  // The slope is then seen at least every 0.3% of the way.
  auto steps = std::min<int64_t>(200, (op.getMaxStepsAttr().getInt() + 1) / 2);
  return lesser(choose(duration > 0, (1 / static_cast<double>(steps)) * duration, INFINITY),
                stride.value_or(INFINITY));
}

Equation Ode::makeEquation(const Jet &parameters, const Schedule &schedule) {
  auto getFlow = [=, this](Formula interval) {
    Jet ends = readRows(schedule.ends, interval);
    auto slope = [this, leading = concatenate(parameters, ends)](const Moment &moment,
                                                                 const Parts &state) {
      return flatten(lift([&](const Parts &arguments) { return getSlope(arguments, moment); },
                          concatenate(leading, toJet(state, state.size() / layout.size()))));
    };
    Formula pace = doTimesVary ? makeReal(arrays, 1) : ends[0][1] - ends[0][0];
    return Flow{slope, ends[0][0],    ends[0][1], readRow(schedule.ends[0][0], arrays.index(0)),
                pace,  layout.size(), false,      variation.isLarge()};
  };
  auto enter = [=, this](Formula interval, const Parts &state) {
    Parts jumps = flatten(readRows(schedule.jumps, interval));
    return jumps.empty() ? state : addScaled(state, makeReal(arrays, 1), jumps);
  };
  Tolerances tolerances = fitAtol(schedule);
  Formula atol = tolerances.atol;
  auto getArguments = [this](Chord chord, Formula share) {
    auto [moment, state] = chord(share);
    state.truncate(layout.size());
    return Parts{moment.time, join(state)};
  };
  auto judge = [=, this](Chord chord) {
    auto along = [&](double share) { return getArguments(chord, makeReal(arrays, share)); };
    return pulses.judge(parameters[0], {along, makeFlag(arrays, false), makeFlag(arrays, true)});
  };
  auto findHiddenJump = [=, this](const Flow &flow, Chord chord) {
    auto along = [&](Formula share) { return getArguments(chord, share); };
    // The slope of the highest derivative may jump.
    auto slopes = [&](Formula share) {
      Parts all = std::apply(flow.slope, chord(share));
      all.truncate(std::max(all.size() - layout.size(), layout.size()));
      return all;
    };
    Formula share =
        findJump({variation, breaks, parameters[0], doTimesVary, along, slopes, 1e-3 * atol});
    // A break that was named may be a rounding error away.
    Formula time = chord(share).first.time;
    Formula margin = 1e-12 * (abs(flow.begin) + abs(flow.end));
    return choose(time - flow.begin > margin & flow.end - time > margin, share, NAN);
  };

  Formula ends = schedule.ends[0][1];
  OdeMethod method = op.getMethod() == OdeMethod::Auto && !canStepStiffly(variation)
                         ? OdeMethod::Explicit
                         : op.getMethod();
  Equation equation{getFlow,
                    ends.with(arrays.dim(ends, 0)),
                    readRow(ends, arrays.index(-1)) - readRow(schedule.ends[0][0], arrays.index(0)),
                    flatten(schedule.start),
                    enter,
                    {},
                    {},
                    method,
                    op.getRtol().convertToDouble(),
                    atol,
                    op.getMaxStepsAttr().getInt(),
                    !variation.modes.empty(),
                    !op.getJumps().empty()};
  if (breaks.hasUnforeseen(doTimesVary))
    equation.findJump = findHiddenJump;
  if (pulses.haveOmens())
    equation.judge = judge;
  equation.longestStep = findLongestStep(equation.duration);
  equation.ownAtols = tolerances.own;
  equation.startsFromNothing = tolerances.isBlind;
  if (readsState())
    equation.mayRegrow = makeFlag(arrays, true);
  return equation;
}

Formula Ode::guard(Formula result, const Solution &solution) {
  auto raiseAt = [&](Fault fault, StringRef exception, const Twine &message) {
    result.value = arrays.check(result, ~isEqual(solution.fault, llvm::to_underlying(fault)),
                                exception, message.str(), solution.reached.value);
  };
  Formula hasFailed = solution.fault > 0;
  failed = failed ? failed : hasFailed.value;
  if (breaks.hasUnforeseen(doTimesVary))
    raiseAt(Fault::HiddenJump, "NotImplementedError",
            "the slope jumps near t = {0}, at a place that moves with what is differentiated. Name "
            "that time as a break, or make the slope smooth");
  if (op.getQuiet())
    return choose(hasFailed, NAN, result);
  raiseAt(Fault::TooManySteps, kSolverError,
          "the equation took " + Twine(op.getMaxSteps()) +
              " steps without reaching the next time, and stopped at t = {0}");
  raiseAt(
      Fault::Underflow, kSolverError,
      "the step underflowed at t = {0}: the solution or a derivative is not finite beyond that");
  if (readsState())
    raiseAt(Fault::LostTrace, kSolverError,
            "an element or its derivative may grow back near t = {0} from too little for a float: "
            "solve for its logarithm");
  return result;
}

Formula Ode::selectReadings(Formula ends) {
  if (!order)
    return ends;
  Value all = arrays.iota(arrays.dim(order, 0));
  Formula places = order.with(arrays.scatter(Update::Set, all, order.value, all));
  return ends.with(arrays.gather(ends, sliceRows(places, {}, arrays.dim(op.getTimes(), 0)).value));
}

Jet Ode::solve(const Jet &parameters) {
  Solution solution = solveEquation(makeEquation(parameters, plan(parameters)));
  Jet paths;
  for (const Parts &block : toJet(solution.ends, parameters.size()))
    paths.push_back({guard(selectReadings(join(block, 1)), solution)});
  return paths;
}

/// For each interval, the position of its last step. A failed solution may lack some.
static Formula findLastSteps(const Steps &steps, Value intervalCount) {
  ArrayBuilder &arrays = *steps.intervals.arrays;
  return {arrays,
          arrays.scatter(Update::Set, arrays.alloc(arrays.index(0), intervalCount),
                         steps.intervals.value, arrays.iota(arrays.dim(steps.intervals, 0)))};
}

Formula Ode::measureTravel() {
  Jet parameters = {mapParts(fixed, toParts(arrays, variation.varying))};
  Equation equation = makeEquation(parameters, plan(parameters));
  Steps steps = recordEquation(equation).second;
  Formula lastSteps = findLastSteps(steps, equation.intervalCount);
  Curves curves{join(steps.before, 1), join(steps.after, 1), join(steps.curve[0], 1),
                join(steps.curve[1], 1), join(steps.curve[2], 1)};
  Values ledgers;
  for (Formula rows : keepLedgers(curves, equation.rtol, equation.atol))
    ledgers.push_back(
        arrays.expandDims(selectReadings(rows.with(arrays.gather(rows, lastSteps.value))), 0));
  return {arrays, arrays.join(ledgers, 0)};
}

std::pair<Formula, Problem::Pull> Ode::solveForReverse(const Parts &parameters) {
  Schedule schedule = plan({parameters});
  Equation equation = makeEquation({parameters}, schedule);
  auto [solution, steps] = recordEquation(equation);
  Formula lastSteps = findLastSteps(steps, equation.intervalCount);
  auto read = [=, this](const Parts &ends) { return Parts{selectReadings(join(ends, 1))}; };
  Parts ends = mapParts(
      [&](Formula rows) { return rows.with(arrays.gather(rows, lastSteps.value)); }, steps.after);
  auto pull = [=, this](Formula weights) {
    Parts terms =
        solveAdjoint(parameters, schedule, steps, join(pullBack(read, ends, {weights}), 1));
    return mapParts([&](Formula term) { return guard(term, solution); }, terms);
  };
  return {guard(read(ends)[0], solution), pull};
}

/// The adjoint equation goes back through the steps, each of which is an interval of its own. Its
/// state is the cotangent of ours, and then those of the slope's parameters and the interval's
/// ends.
Parts Ode::solveAdjoint(const Parts &parameters, const Schedule &schedule, const Steps &steps,
                        Formula weights) {
  Formula count = weights.with(arrays.dim(steps.intervals, 0));
  size_t size = layout.size();
  // The slope adds nothing to the cotangents of the others, such as the start.
  auto read = llvm::filter_to_vector(llvm::seq(parameters.size()), [&](size_t position) {
    return llvm::any_of(variation.varying[position].getUsers(),
                        [&](Operation *user) { return op->isProperAncestor(user); });
  });
  Equation equation = makeEquation({parameters}, schedule);
  Value intervalCount = equation.intervalCount;
  equation.getFlow = [&, forward = equation.getFlow](Formula back) {
    Formula step = count - back - 1;
    Formula interval = readRow(steps.intervals, step);
    Formula first = readRow(steps.fractions, step);
    Formula length = readRow(steps.lengths, step);
    Flow flow = forward(interval);
    Jet c =
        readRows({steps.before, steps.after, steps.curve[0], steps.curve[1], steps.curve[2]}, step);
    Parts ends = readRows(schedule.ends, interval)[0];
    auto slope = [=, this](const Moment &moment, const Parts &adjoint) {
      Formula s = 1 - moment.fraction;
      Parts state = mapParts(
          [&](Formula a, Formula b, Formula c0, Formula c1, Formula c2) {
            return a + s * (b - a + moment.fraction * (c0 + s * (c1 + s * c2)));
          },
          c[0], c[1], c[2], c[3], c[4]);
      Moment then = flow.getMoment(first + s * length);
      Parts terms =
          pullBack([&](const Parts &arguments) { return getSlope(arguments, then); },
                   flatten({parameters, ends, state}), Parts(ArrayRef(adjoint).take_front(size)));
      Parts own(ArrayRef(terms).take_back(size));
      for (size_t position : read)
        own.push_back(terms[position]);
      llvm::append_range(own, ArrayRef(terms).slice(parameters.size(), doTimesVary ? 2 : 0));
      own.truncate(adjoint.size());
      return mapParts(toReal, own);
    };
    Formula span = flow.end - flow.begin;
    return Flow{slope,
                flow.begin + (first + length) * span,
                flow.begin + first * span,
                flow.origin,
                length * flow.pace,
                size,
                true,
                flow.isLarge};
  };
  equation.enter = [&](Formula back, Parts adjoint) {
    Formula step = count - back - 1;
    Parts weight = split(readRow(weights, readRow(steps.intervals, step)));
    for (auto [part, own] : llvm::zip(adjoint, weight))
      part = part + keepWhere(readRow(steps.areLast, step), own);
    return adjoint;
  };
  equation.intervalCount = count;
  // Its first step can be as long as ours was.
  equation.duration = 16 * equation.duration;
  equation.start =
      mapParts([](Formula x) { return zerosLike(toReal(x)); },
               flatten({schedule.start[0],
                        llvm::map_to_vector(read, [&](size_t k) { return parameters[k]; }),
                        Parts(doTimesVary ? 2 : 0, makeReal(arrays, 0))}));
  equation.findJump = {};
  equation.judge = {};
  equation.longestStep = {};
  equation.ownAtols = {};
  equation.startsFromNothing = {};
  // The steps of an element that moves are short enough for its adjoint.
  if (equation.mayRegrow)
    equation.mayRegrow =
        sumParts(mapParts([](Formula a, Formula b) { return toReal(isEqual(a, b)); }, steps.before,
                          steps.after)) > 0;
  Solution solution = solveEquation(equation);

  // The backward step that reaches the start of each interval.
  Formula lastSteps = findLastSteps(steps, intervalCount);
  Formula earlier = joinParts({makeCount(arrays, -1), sliceRows(lastSteps, {}, arrays.index(-1))});
  Formula reaching = greater(count - earlier - 2, 0);
  auto atStarts = [&](Formula rows) { return rows.with(arrays.gather(rows, reaching.value)); };
  Parts seeds = mapParts(zerosLike, schedule.ends[0]);
  for (auto [seed, rows] :
       llvm::zip(seeds, ArrayRef(solution.ends).take_back(doTimesVary ? 2 : 0))) {
    Formula totals = atStarts(rows);
    seed = totals - joinParts({sliceRows(totals, arrays.index(1), {}), totals.with(0.0)});
  }
  llvm::append_range(seeds, ArrayRef(solution.last).take_front(size));
  if (!op.getJumps().empty())
    seeds.append(mapParts(atStarts, Parts(ArrayRef(solution.ends).take_front(size))));
  Parts terms = pullBack([&](const Parts &own) { return arrange(own, order); }, parameters, seeds);
  terms = mapParts(toReal, terms);
  for (auto [position, total] : llvm::zip(read, llvm::drop_begin(solution.last, size)))
    terms[position] = terms[position] + total;
  return mapParts([&](Formula term) { return guard(term, solution); }, terms);
}

Formula measureTravel(ArrayBuilder &arrays, Operation *equation) {
  Variation variation(equation);
  variation.modes.clear();
  return Ode(arrays, cast<OdeOp>(equation), variation).measureTravel();
}

Values expandSolver(ArrayBuilder &arrays, OdeOp op, const Variation &variation) {
  Ode ode(arrays, op, variation);
  Formula path = solveWithDerivatives(arrays, ode, variation);
  return {path, ode.failed};
}

} // namespace tgraph
