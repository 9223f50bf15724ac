#include "Dialect/Utils/Views.h"
#include "Expansions.h"
#include "OmenFinder.h"

namespace tgraph {

Formula Omen::sample(const Copies &copies, size_t point) const {
  auto get = [&](Value input) {
    Formula own = copies.get(point, input);
    return isFloat(own) || isCyclic() ? toReal(fixed(own)) : own;
  };
  Formula value =
      probe ? fixed(probe(copies.getArrays(), copies.get(point, inputs[0]).value.getDefiningOp()))
            : build(llvm::map_to_vector(inputs, get));
  return clamp(value, -1 / kTiny, 1 / kTiny);
}

static Formula subtract(const Parts &x) { return x[0] - x[1]; }
static Formula getModulus(const Parts &x) { return sqrt(square(x[0]) + square(x[1])); }

/// Terms that all but cancel leave noise, which must not count.
static Formula keepAboveNoise(Formula sum, Formula term) {
  Formula floor = 0x1p-30 * abs(term);
  return choose(abs(sum) < floor, floor, sum);
}

/// Of the time from each jump to each reading. What a jump sets off may be over at any pace.
static Formula getLogAges(const Parts &x) {
  Formula ages = greater(getAges(x[0], x[1]), 0);
  return 0.25 * log(ages + 1e-12 * asRows(abs(x[1]), ages) + kTiny);
}

/// How far each element is behind the winner. Ties differ by rounding, which must not count.
static Formula getLeads(Formula x, Combiner combiner, ArrayRef<int64_t> axes) {
  Formula lead = abs(x - spreadAlong(x.with(x.arrays->reduce(combiner, x, axes)), axes, x));
  return keepWhere(lead > 1e-9 * abs(x), lead);
}

void OmenFinder::add(Role role, ValueRange inputs, Builder build, bool bends) {
  Course course = courses.get(inputs);
  course.isCurved |= bends;
  if (course.root)
    found.push_back({op, role, inputs, std::move(build), course});
}

/// A wave among its terms would drown the others, which say where the train is high.
void OmenFinder::addExponent(Value exponent) {
  add(Role::Exponent, exponent);
  SetVector<Value> terms;
  terms.insert(exponent);
  for (size_t next = 0; next < terms.size(); ++next) {
    Course course = courses.get(terms[next]);
    Operation *maker = terms[next].getDefiningOp();
    if (course.repeats && isa_and_present<AddOp, SubOp, NegOp>(maker))
      terms.insert_range(maker->getOperands());
    else if (next > 0 && course.isCurved && !course.repeats)
      add(Role::Exponent, terms[next]);
  }
}

/// Only a sum can come near 0 and yet stay off it. One of exponentials has their omens.
void OmenFinder::addDivisor(Value divisor) {
  SetVector<Value> factors;
  factors.insert(divisor);
  for (size_t next = 0; next < factors.size(); ++next) {
    Value factor = factors[next];
    Operation *maker = factor.getDefiningOp();
    if (!courses.moves(factor))
      continue;
    if (isa_and_present<MulOp, DivOp, PowOp, SqrtOp, NegOp, AbsOp, JoinOp, MakeVectorOp>(maker)) {
      factors.insert_range(maker->getOperands());
    } else if (movesElements(maker) || isa_and_present<CastOp>(maker)) {
      factors.insert(maker->getOperand(0));
    } else if (!isFloat(factor) || courses.get(factor).isExponential) {
      continue;
    } else if (isa_and_present<AddOp, SubOp>(maker)) {
      add(Role::Divisor, {factor, maker->getOperand(0)},
          [](const Parts &x) { return keepAboveNoise(x[0], x[1]); });
    } else {
      // The solver follows its own variables closely enough. Any other argument may be a sum.
      bool mayBeSum = maker ? !isa<ElementOp>(maker)
                            : courses.moves(factor.getParentBlock()->getParentOp()->getResult(0));
      if (mayBeSum)
        add(Role::Divisor, factor);
    }
  }
}

void OmenFinder::findCycles(Uses uses) {
  // A wave makes a pulse only by way of another omen, which a whole period could hide.
  if (uses.feedOmen && isa<ModOp, FloorDivOp>(op))
    add(Role::Phase, op->getOperands(), [](const Parts &x) { return x[0] / x[1]; });
  else if (uses.feedOmen && getPhase(op))
    add(Role::Phase, getPhase(op));
  // Or else as sin(u) / u does.
  if (uses.mayBeDivided && isa<SinOp, CosOp>(op) && !courses.get(op->getOperands()).repeats)
    add(Role::Exponent, op->getOperands());
  if (auto ode = dyn_cast<OdeOp>(op); ode && !ode.getJumps().empty())
    add(Role::Phase, {ode.getTimes(), ode.getJumps()[0]}, getLogAges);
  if (givesPosition(op))
    add(Role::Phase, op->getResults());
  if (givesPosition(op) || isRounding(op))
    add(Role::Count, op->getResults());
  if (isa<ModOp>(op))
    add(Role::Count, op->getOperands(),
        [](const Parts &x) { return apply<FloorDivOp>(x[0], x[1]); });
}

/// A curve that levels off at a mark flickers there, which must not count.
static Formula getOffset(Formula x, Formula mark) {
  return x - mark + 0x1p-30 * choose(x < mark, -abs(x), abs(x));
}

static Formula getOffsetFromHalves(Formula x) {
  return getOffset(x, 0.5 * apply<RoundEvenOp>(2 * x));
}

static Formula readKnots(Formula knots, Formula positions) {
  ArrayBuilder &arrays = *knots.arrays;
  Formula count = greater(knots.with(getLength(knots)), 1);
  knots = fit(knots, count.value);
  positions = clamp(positions, 0, count - 1);
  return getRank(knots) == 1 ? knots.with(arrays.gather(knots, positions.value))
                             : takeAlong(knots, positions, getRank(knots) - 1);
}

/// Of the knots, the keys and their positions.
static Formula getOffsetFromKnots(const Parts &x) {
  Formula keys = withBatchOf(x[1], x[2]);
  Formula below = getOffset(keys, readKnots(x[0], x[2] - 1));
  Formula above = getOffset(keys, readKnots(x[0], x[2]));
  return choose(abs(below) < abs(above), below, above);
}

/// Where the keys are, as exponents, beside a table's first and last intervals, and the narrowest
/// of each fine part. All of them would be too many for each to have a crest.
static Formula getPlacesInIntervals(const Parts &x, bool doKnotsMove) {
  ArrayBuilder &arrays = *x[0].arrays;
  auto [lower, upper] = getNeighbours(joinParts({x[0]}));
  Formula widths = upper - lower;
  Formula count = widths.with(getLength(widths));
  Formula positions = count.with(arrays.iota(count));
  Formula sizes = choose(widths > 0, widths, INFINITY);
  // Of a run of equal ones, the first and the last.
  Formula before = readKnots(sizes, positions - 1) / sizes;
  Formula after = readKnots(sizes, positions + 1) / sizes;
  Formula isPit = lesser(before, after) > 0.99 & greater(before, after) > 1.01;
  Formula matters =
      positions < 1 | positions >= count - 1 | (isPit & 8 * toReal(count) * sizes < sumAll(widths));
  Formula centres = lower + 0.5 * widths;
  Formula scales = choose(matters & widths > 0, 2 * kEdgeWidth / widths, NAN);
  // The omen must keep its shape.
  if (!doKnotsMove) {
    Value order = arrays.apply<ArgSortRowsOp>(arrays.expandDims(toReal(~matters), 1));
    Formula total = sumAll(choose(matters, count.with(1.0), count.with(0.0)));
    Formula chosen = sliceRows(joinParts({count.with(order)}), arrays.index(0), total);
    centres = readKnots(centres, chosen);
    scales = readKnots(scales, chosen);
  }
  Formula keys = joinParts({x[1]});
  Value grid = arrays.alloc(keys.with(0.0), {getLength(keys), getLength(centres)});
  return (asColumns(keys, grid) - asRows(centres, grid)) * asRows(scales, grid);
}

/// A curve may dip across a knot or a whole number, and be back by the end of a stretch.
void OmenFinder::findTables(bool isInInnerSolver) {
  if (op->getNumOperands() == 0 || !isArrayType(op->getOperand(0).getType()) ||
      !isFloat(op->getOperand(0)))
    return;
  auto search = dyn_cast<SearchSortedOp>(op);
  if (search && isInInnerSolver) {
    add(Role::Exponent, op->getOperands(),
        [doKnotsMove = courses.moves(search.getSorted())](const Parts &x) {
          return getPlacesInIntervals(x, doKnotsMove);
        });
    found.back().isInterval = true;
  }
  if (!courses.get(op->getOperands()).mayTurn())
    return;
  if (search) {
    add(Role::Margin, {search.getSorted(), search.getKeys(), search.getPositions()},
        getOffsetFromKnots);
    found.back().course = courses.get(op->getOperands());
  } else if (isa<ModOp, FloorDivOp>(op)) {
    add(Role::Margin, op->getOperands(),
        [](const Parts &x) { return getOffsetFromHalves(x[0] / x[1]); });
  } else if (isRounding(op) || givesPosition(op)) {
    add(Role::Margin, op->getOperands(), [](const Parts &x) { return getOffsetFromHalves(x[0]); });
  }
}

/// Whether a truth only ends a loop or switches something that moves, which need not make a jump.
static bool isGate(Operation *op, const Courses &courses) {
  return llvm::all_of(op->getUsers(), [&](Operation *user) {
    if (isa<NextOp>(user))
      return cast<NextOp>(user).getUntil() == op->getResult(0);
    if (isa<CastOp, AndOp, OrOp, NotOp>(user))
      return isGate(user, courses);
    return isa<SelectOp, MulOp>(user) && llvm::any_of(user->getOperands(), [&](Value other) {
             return other != op->getResult(0) && courses.moves(other);
           });
  });
}

static bool hasManyElements(const Omen &omen) {
  constexpr int64_t kFew = 16;
  Value root = omen.course.root;
  return getStaticSize(getShape(root)).value_or(INT64_MAX) > kFew &&
         llvm::all_of(omen.inputs, [&](Value input) { return getRank(input) <= getRank(root); });
}

void OmenFinder::findThresholds(bool areMixed) {
  // Its position tells as much as all the knots.
  if (isa<SearchSortedOp>(op))
    return;
  size_t first = found.size();
  for (auto [left, right] : getMeetings(op)) {
    if (isFloat(left) && right)
      add(Role::Threshold, {left, right}, subtract);
    else if (isFloat(left))
      add(Role::Threshold, left);
  }
  for (Omen &omen : llvm::drop_begin(found, first)) {
    omen.isDifference = true;
    omen.isTest = canJump(op);
    omen.isJump = omen.isTest && !isGate(op, courses);
    omen.staysApart = isa<ElementOp>(op) && !areMixed && !omen.isJump && hasManyElements(omen);
  }
  for (Value cut : getBranchCuts(op))
    add(Role::Threshold, cut, [](const Parts &x) { return widenZero(x[0]); });
  if ((!isa<ArgMaxOp>(op) && !isExtremum(op)) || !isFloat(op->getOperand(0)))
    return;
  Combiner combiner = Combiner::Maximum;
  SmallVector<int64_t> axes = {getRank(op->getOperand(0)) - 1};
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    combiner = reduce.getCombiner();
    axes.assign(reduce.getAxes().begin(), reduce.getAxes().end());
  }
  addCurve(Role::Threshold, op->getOperands(),
           [=](const Parts &x) { return getLeads(x[0], combiner, axes); });
  found.back().isDifference = true;
}

void OmenFinder::findEdges(bool isInInnerSolver) {
  for (Value exponent : getExponents(op))
    addExponent(exponent);
  // Even a low power of an inner equation's burst is narrower than what its ledgers tell of.
  if (Course course = courses.get(op->getResults());
      multipliesCurves(op, courses) && isFloat(op->getResult(0)) &&
      (course.doublings == kDeepProduct || (course.followsEquation && !isInInnerSolver)))
    add(Role::Power, op->getResults());
  // These rise within a few deviations of their means.
  if (isa<GammaincOp, GammainccOp, LogGammaincOp, LogGammainccOp>(op))
    add(Role::Exponent, op->getOperands(),
        [](const Parts &x) { return (x[1] - x[0]) / sqrt(x[0] + 1); });
  if (isa<BetaincOp, LogBetaincOp, LogBetainccOp>(op))
    add(Role::Exponent, op->getOperands(), [](const Parts &x) {
      return (x[2] * (x[0] + x[1]) - x[0]) / sqrt(x[0] * x[1] / (x[0] + x[1]) + 1);
    });

  if (auto binary = dyn_cast<ComplexBinaryOp>(op);
      binary && binary.getFunction() == BinaryComplexFunction::Pow)
    addCurve(Role::Exponent, op->getOperands(), [](const Parts &x) {
      return x[2] * log(getModulus(x)) - x[3] * apply<Atan2Op>(x[1], x[0]);
    });
  if (!isa<PowOp>(op) || !isFloat(op->getResult(0)))
    return;
  // No lower power of a wave is much narrower than the wave.
  constexpr double kMildPower = 8;
  Value base = op->getOperand(0);
  Value power = op->getOperand(1);
  if (courses.moves(power) || (courses.get(base).isCurved &&
                               std::abs(Viewed(power).getNumber().value_or(INFINITY)) > kMildPower))
    add(
        Role::Exponent, op->getOperands(), [](const Parts &x) { return x[1] * log(abs(x[0])); },
        courses.moves(base));
}

void OmenFinder::findPoles() {
  if (isa<DivOp>(op))
    addDivisor(op->getOperand(1));
  if (auto binary = dyn_cast<ComplexBinaryOp>(op))
    addCurve(Role::Divisor,
             op->getOperands().slice(binary.getFunction() == BinaryComplexFunction::Div ? 2 : 0, 2),
             getModulus);
  using enum UnaryComplexFunction;
  if (auto unary = dyn_cast<ComplexUnaryOp>(op);
      unary && llvm::is_contained({Abs, Sqrt, Log}, unary.getFunction()))
    addCurve(Role::Divisor, op->getOperands(), getModulus);
  if (!isa<PowOp, SqrtOp, LogOp, Log2Op, Log10Op, Log1pOp>(op))
    return;
  // A root or a logarithm is smooth unless a curve dips towards its pole.
  Value base = op->getOperand(0);
  Course course = courses.get(base);
  double power = isa<PowOp>(op) ? Viewed(op->getOperand(1)).getNumber().value_or(-1) : 0;
  if (isa<Log1pOp>(op) && course.isCurved && !course.isExponential)
    add(Role::Divisor, base, [](const Parts &x) { return keepAboveNoise(x[0] + 1, x[0]); });
  else if (!isa<Log1pOp>(op) && (power < 0 || (power < 1 && course.isCurved)))
    addDivisor(base);
}

void OmenFinder::findInnerBursts() {
  auto addProbe = [&](Role role, decltype(Omen::probe) probe) {
    add(role, op->getResult(0));
    found.back().probe = probe;
  };
  if (isa<OdeOp>(op))
    addProbe(Role::Travel, measureTravel);
  if (isa<RootOp, MinimizeOp>(op) && Variation(op).isSmoothInState())
    addProbe(Role::LogDeterminant, measureRegularity);
}

SmallVector<Omen> findOmens(Operation *op, const Courses &courses, Uses uses) {
  OmenFinder finder(op, courses);
  finder.findCycles(uses);
  finder.findTables(uses.areInInnerSolver);
  finder.findThresholds(uses.areMixed);
  finder.findEdges(uses.areInInnerSolver);
  finder.findPoles();
  finder.findInnerBursts();
  finder.findSingularMatrices();
  finder.findSwaps();
  finder.findCloseEigenvalues();
  return std::move(finder.found);
}

} // namespace tgraph
