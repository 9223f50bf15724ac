#include "Omen.h"

#include "Dialect/Utils/Views.h"

namespace tgraph {

using Role = Omen::Role;

bool Omen::isOfManyElements() const {
  constexpr int64_t kFew = 16;
  return getStaticSize(getShape(course.root)).value_or(INT64_MAX) > kFew &&
         llvm::all_of(inputs, [&](Value input) { return getRank(input) <= getRank(course.root); });
}

Formula Omen::sample(const Copies &copies, size_t point) const {
  Parts own = llvm::map_to_vector(
      inputs, [&](Value input) { return toReal(fixed(copies.get(point, input))); });
  return clamp(build(own), -1 / kTiny, 1 / kTiny);
}

static Formula takeFirst(const Parts &x) { return x[0]; }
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

static Formula getLogDeterminant(Formula matrix) {
  return matrix.with(matrix.arrays->apply<SLogDetOp>(matrix.value).getLog());
}

namespace {
class Finder {
public:
  Finder(Operation *op, const Courses &courses) : op(op), courses(courses) {}

  void findCycles(Uses uses);
  void findThresholds();
  void findEdges();
  void findPoles();
  void findSingularMatrices();

  SmallVector<Omen> found;

private:
  using Builder = decltype(Omen::build);

  /// `build` is a line in the inputs, unless it `bends`.
  void add(Role role, ValueRange inputs, Builder build = takeFirst, bool bends = false);
  void addCurve(Role role, ValueRange inputs, Builder build) {
    add(role, inputs, std::move(build), /*bends=*/true);
  }
  void addExponent(Value exponent);
  void addDivisor(Value divisor);

  Operation *op;
  const Courses &courses;
};
} // namespace

void Finder::add(Role role, ValueRange inputs, Builder build, bool bends) {
  Course course = courses.get(inputs);
  course.isCurved |= bends;
  if (course.root)
    found.push_back({role, inputs, std::move(build), course});
}

/// A wave among its terms would drown the others, which say where the train is high.
void Finder::addExponent(Value exponent) {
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
void Finder::addDivisor(Value divisor) {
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

void Finder::findCycles(Uses uses) {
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

void Finder::findThresholds() {
  // Its position tells as much as all the knots.
  if (isa<SearchSortedOp>(op))
    return;
  for (auto [left, right] : getMeetings(op)) {
    if (isFloat(left) && right)
      add(Role::Threshold, {left, right}, subtract);
    else if (isFloat(left))
      add(Role::Threshold, left);
  }
  if (!isa<ArgMaxOp, ReduceOp>(op) || !isFloat(op->getOperand(0)))
    return;
  Combiner combiner = Combiner::Maximum;
  SmallVector<int64_t> axes = {getRank(op->getOperand(0)) - 1};
  if (auto reduce = dyn_cast<ReduceOp>(op)) {
    combiner = reduce.getCombiner();
    axes.assign(reduce.getAxes().begin(), reduce.getAxes().end());
  }
  if (combiner == Combiner::Maximum || combiner == Combiner::Minimum)
    addCurve(Role::Threshold, op->getOperands(),
             [=](const Parts &x) { return getLeads(x[0], combiner, axes); });
}

void Finder::findEdges() {
  for (Value exponent : getExponents(op))
    addExponent(exponent);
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

void Finder::findPoles() {
  if (isa<DivOp>(op))
    addDivisor(op->getOperand(1));
  if (auto binary = dyn_cast<ComplexBinaryOp>(op))
    addCurve(Role::Divisor,
             op->getOperands().slice(binary.getFunction() == BinaryComplexFunction::Div ? 2 : 0, 2),
             getModulus);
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

void Finder::findSingularMatrices() {
  auto solve = dyn_cast<SolveOp>(op);
  auto triangular = dyn_cast<TriangularSolveOp>(op);
  if (isa<InverseOp, SLogDetOp>(op) || (solve && solve.getKind() == SolveKind::General))
    add(Role::LogDeterminant, op->getOperand(0),
        [](const Parts &x) { return getLogDeterminant(x[0]); });
  if (solve && solve.getKind() == SolveKind::PositiveDefinite)
    add(Role::LogDeterminant, op->getOperand(0),
        [](const Parts &x) { return getLogDeterminant(mirror(x[0], /*isLower=*/true)); });
  if (triangular && !triangular.getUnitDiagonal())
    add(Role::LogDeterminant, op->getOperand(0),
        [](const Parts &x) { return sumAlong(log(abs(getDiagonal(x[0]))), getRank(x[0]) - 2); });
}

SmallVector<Omen> findOmens(Operation *op, const Courses &courses, Uses uses) {
  Finder finder(op, courses);
  finder.findCycles(uses);
  finder.findThresholds();
  finder.findEdges();
  finder.findPoles();
  finder.findSingularMatrices();
  return std::move(finder.found);
}

bool isOpaque(Operation *op, const Courses &courses) {
  // The solution of an equation may burst at any time.
  if (auto ode = dyn_cast<OdeOp>(op))
    return courses.moves(ode.getTimes()) || courses.moves(ode.getOrigin());
  if (auto solve = dyn_cast<SolveOp>(op))
    return solve.getKind() == SolveKind::Tridiagonal && courses.moves(solve.getMatrix());
  if (isa<SparseSolveOp, SparseInverseOp, SparseLogDetOp>(op))
    return courses.moves(op->getOperand(0));
  return (isa<ScanOp>(op) && getInnerBlocks(op).empty()) ||
         isa<ForeignOp, RoutineOp, SortOp, ArgSortRowsOp, PseudoInverseOp, SylvesterOp,
             TridiagonalFactorOp, SvdOp, EighOp, GeneralisedEighOp, EigOp, SchurOp, QzOp>(op);
}

} // namespace tgraph
