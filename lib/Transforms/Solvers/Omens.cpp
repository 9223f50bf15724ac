#include "Omens.h"

#include "Dialect/Utils/Views.h"

namespace tgraph {

using Role = Omen::Role;

static Formula subtract(Formula a, Formula b) { return a - b; }
static Formula divide(Formula a, Formula b) { return b ? a / b : a; }
static Formula countPeriods(Formula a, Formula b) { return apply<FloorDivOp>(a, b); }
static Formula logOfPower(Formula base, Formula power) { return power * log(abs(base)); }

/// Of the time from each jump to each reading. What a jump sets off may be over at any pace.
static Formula logOfAges(Formula times, Formula jumps) {
  Formula ages = greater(getAges(times, jumps), 0);
  return 0.25 * log(ages + 1e-12 * asRows(abs(jumps), ages) + kTiny);
}

Formula Omen::sample(const Copies &copies, size_t point) const {
  auto get = [&](Value value) { return toReal(fixed(copies.get(point, value))); };
  return clamp(build(get(first), second ? get(second) : copies.get(point, second)), -1 / kTiny,
               1 / kTiny);
}

static bool isRounding(Operation *op) {
  return isa<FloorOp, CeilOp, TruncOp, RoundEvenOp, RoundAwayOp, FloorDivOp>(op);
}

static bool isPeriodic(Operation *op) {
  return isa<SinOp, CosOp, TanOp, ModOp>(op) || isRounding(op);
}

bool hasWaves(Operation *op) {
  return op->walk([](Operation *inner) { return WalkResult(failure(isPeriodic(inner))); })
      .wasInterrupted();
}

static bool givesPosition(Operation *op) {
  return isa<SearchSortedOp>(op) ||
         (isa<CastOp>(op) && isFloat(op->getOperand(0)) && !isFloat(op->getResult(0)) &&
          !getElementType(op->getResult(0)).isInteger(1));
}

/// Whether `op` levels off or soars, away from where its last operand is 0.
static bool hasEdge(Operation *op) {
  auto element = dyn_cast<ElementOp>(op);
  if (!element || isa<DivOp, PowOp>(op) || isPeriodic(op))
    return isa<LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op);
  const ElementFacts &facts = element.getFacts();
  return facts.slope != ElementFacts::Slope::None &&
         (facts.settling != ElementFacts::Settling::Never ||
          facts.growth == ElementFacts::Growth::Exponential);
}

Omens::Omens(const Variation &variation, const Breaks &breaks)
    : variation(variation), breaks(breaks) {
  Block &body = variation.getBody();
  for (Value argument : body.getArguments())
    courses[argument] = {argument};
  spreadFacts(
      body, [&](Operation *op) { follow(op); },
      [&](Value from, BlockArgument to) { return pass(from, to); });
  DenseSet<Value> watched;
  find(body, watched);
}

bool Omens::areIn(Operation *op) const {
  return llvm::any_of(getInnerBlocks(op), [&](Block *inner) { return areIn(*inner); });
}

Course Course::join(const Course &other) const {
  return {other.root,
          isCurved || other.isCurved,
          isExponential || other.isExponential,
          repeats || other.repeats,
          isIterate || other.isIterate,
          isChoppy || other.isChoppy};
}

bool Omens::pass(Value from, BlockArgument to) {
  Course given = courses.lookup(from);
  if (!given.root)
    return false;
  // A track through a range is as straight as the ends of that.
  if (Operation *owner = to.getOwner()->getParentOp(); hasRange(owner) && to.getArgNumber() == 0) {
    given = {};
    for (Value operand : owner->getOperands())
      given = given.join(courses.lookup(operand));
  }
  given.root = to;
  given.isIterate |= given.isCurved && from.getParentBlock() == to.getOwner();
  Course &own = courses[to];
  Course earlier = std::exchange(own, own.join(given));
  return own != earlier;
}

void Omens::follow(Operation *op) {
  Course all;
  size_t changing = 0;
  for (Value input : getAllInputs(op)) {
    if (Course own = courses.lookup(input); own.root) {
      all = all.join(own);
      ++changing;
    }
  }
  if (!changing || isa<DimOp, ShapeOp>(op))
    return;
  bool isLinear = isa<AddOp, SubOp, NegOp, JoinOp, MakeVectorOp>(op) || movesElements(op) ||
                  isFloatCast(op) || (isa<MulOp, DotOp>(op) && changing == 1) ||
                  (isa<DivOp>(op) && !courses.contains(op->getOperand(1)));
  bool keepsRoot = isLinear && changing == 1 && isa<ElementOp>(op);
  for (Value result : op->getResults())
    courses[result] = all.join({keepsRoot ? all.root : result, !isLinear, hasEdge(op),
                                isPeriodic(op) || givesPosition(op), /*isIterate=*/false,
                                all.isIterate && isStep(op)});
  // Only whole numbers and truths decide a shape.
  auto isMovingCount = [&](Value value) { return courses.contains(value) && !isFloat(value); };
  mayBeRagged |= !isa<ElementOp>(op) && llvm::any_of(getAllInputs(op), isMovingCount) &&
                 llvm::any_of(op->getResults(), [](Value result) {
                   return isArrayType(result.getType()) && !getStaticSize(getShape(result));
                 });
}

bool Omens::isOpaque(Operation *op) const {
  // The solution of an equation may burst at any time.
  if (auto ode = dyn_cast<OdeOp>(op))
    return courses.contains(ode.getTimes()) || courses.contains(ode.getOrigin());
  return isa<ForeignOp>(op) || (isa<ScanOp>(op) && getInnerBlocks(op).empty());
}

/// A wave makes a pulse only by way of another omen, which a whole period could hide. So this goes
/// backwards, with the values that omens are made from as `watched`.
void Omens::find(Block &block, DenseSet<Value> &watched) {
  List found;
  bool hasInner = false;
  for (Operation &op : llvm::reverse(block.without_terminator())) {
    auto isWatched = [&](Value value) { return watched.contains(value); };
    bool feedsOmen = isa<EqOp, NeOp>(op) || llvm::any_of(op.getResults(), isWatched);
    for (Block *inner : getInnerBlocks(&op)) {
      if (feedsOmen)
        watched.insert_range(inner->back().getOperands());
      find(*inner, watched);
      hasInner |= areIn(*inner);
      mayBeNoise |= areIn(*inner) && op.hasTrait<Solver>();
      for (auto [operand, argument] : llvm::zip(op.getOperands(), inner->getArguments()))
        if (isWatched(argument))
          watched.insert(operand);
      feedsOmen |= op.hasTrait<Solver>() && llvm::any_of(inner->getArguments(), isWatched);
    }
    if (feedsOmen)
      watched.insert_range(getAllInputs(&op));
    if (op.getNumResults() == 0 || !courses.contains(op.getResult(0)) || breaks.foresees(&op))
      continue;
    haveGaps |= isOpaque(&op);
    List own;
    find(&op, feedsOmen, own);
    for (const Omen &omen : own) {
      Course course = getCourse(omen);
      bool isLost = course.isChoppy && omen.role != Role::Exponent;
      haveGaps |= isLost || (omen.isKnot && op.getParentWithTrait<Solver>() != variation.op);
      if (isLost)
        continue;
      mayBeNoise |= course.isIterate;
      watched.insert_range(std::array{omen.first, omen.second});
      found.push_back(omen);
    }
  }
  // Those of arrays are compared with those of scalars, so they come after.
  std::ranges::stable_partition(found, [](const Omen &omen) {
    return getRank(omen.first) == 0 && (!omen.second || getRank(omen.second) == 0);
  });
  if (hasInner || !found.empty())
    omens[&block] = std::move(found);
}

void Omens::find(Operation *op, bool feedsOmen, List &found) const {
  if (feedsOmen && isPeriodic(op))
    found.push_back({Role::Phase, op->getOperand(0),
                     op->getNumOperands() > 1 ? op->getOperand(1) : Value(), divide});
  if (auto ode = dyn_cast<OdeOp>(op); ode && !ode.getJumps().empty())
    if (courses.contains(ode.getTimes()) || courses.contains(ode.getJumps()[0]))
      found.push_back({Role::Phase, ode.getTimes(), ode.getJumps()[0], logOfAges});
  if (givesPosition(op))
    found.push_back({Role::Phase, op->getResult(0), {}, subtract});
  if (givesPosition(op) || isRounding(op))
    found.push_back({Role::Count, op->getResult(0), {}, subtract});
  if (isa<ModOp>(op))
    found.push_back({Role::Count, op->getOperand(0), op->getOperand(1), countPeriods});
  if (!isFloat(op->getResult(0)) && !isa<LtOp, LeOp>(op))
    return;
  for (auto [left, right] : getMeetings(op))
    if (isFloat(left) && (courses.contains(left) || courses.contains(right)))
      found.push_back({Role::Threshold, left, right, subtract, isa<SearchSortedOp>(op)});
  if (hasEdge(op))
    for (Value operand : op->getOperands())
      if (courses.contains(operand))
        findExponents(operand, found);
  if (isa<DivOp>(op))
    findDivisors(op->getOperand(1), found);
  if (isa<PowOp>(op)) {
    // No lower power of a wave is much narrower than the wave.
    constexpr double kMildPower = 8;
    Value base = op->getOperand(0);
    Value power = op->getOperand(1);
    double known = Viewed(power).getNumber().value_or(-INFINITY);
    if (courses.contains(power) || (courses.lookup(base).isCurved && std::abs(known) > kMildPower))
      found.push_back({Role::Exponent, base, power, logOfPower});
    if (known < 0)
      findDivisors(base, found);
  }
}

/// A wave among its terms would drown the others, which say where the train is high.
void Omens::findExponents(Value exponent, List &found) const {
  found.push_back({Role::Exponent, exponent, {}, subtract});
  SetVector<Value> terms;
  terms.insert(exponent);
  for (size_t next = 0; next < terms.size(); ++next) {
    Course course = courses.lookup(terms[next]);
    Operation *op = terms[next].getDefiningOp();
    if (course.repeats && isa_and_present<AddOp, SubOp, NegOp>(op))
      terms.insert_range(op->getOperands());
    else if (next > 0 && course.isCurved && !course.repeats)
      found.push_back({Role::Exponent, terms[next], {}, subtract});
  }
}

/// Only a sum can come near 0 and yet stay off it. One of exponentials has their omens.
void Omens::findDivisors(Value divisor, List &found) const {
  SetVector<Value> factors;
  factors.insert(divisor);
  for (size_t next = 0; next < factors.size(); ++next) {
    Course course = courses.lookup(factors[next]);
    Operation *op = factors[next].getDefiningOp();
    if (!course.root)
      continue;
    // An inner block's argument may be any sum.
    bool isSum = op ? isa<AddOp, SubOp, ReduceOp>(op)
                    : !llvm::is_contained(variation.getBody().getArguments(), factors[next]);
    if (op && (isa<MulOp, DivOp, PowOp, SqrtOp, NegOp>(op) || arrangesAxes(op)))
      factors.insert_range(op->getOperands());
    else if (isSum && !course.isExponential)
      found.push_back({Role::Divisor, factors[next], {}, subtract});
  }
}

Formula Omens::hasVanished(Block &block, const Copies &copies, ArrayRef<size_t> points) const {
  Formula any = makeFlag(copies.getArrays(), false);
  if (!hasRange(block.getParentOp()))
    return any;
  SetVector<Value> factors;
  factors.insert(block.back().getOperand(0));
  for (size_t next = 0; next < factors.size(); ++next) {
    Value factor = factors[next];
    Operation *op = factor.getDefiningOp();
    // A parameter that is 0 still has a derivative.
    bool isConstant = !courses.contains(factor) && !variation.varies(factor);
    if (getRank(factor) == 0 && (isConstant || isa_and_present<ExpOp>(op))) {
      Formula all = makeFlag(copies.getArrays(), true);
      for (size_t point : points) {
        all = all & isEqual(copies.get(point, factor), 0);
        if (!isConstant)
          all = all & isFiniteNumber(copies.get(point, op->getOperand(0)));
      }
      any = any | all;
    } else if (isa_and_present<MulOp, NegOp, DivOp>(op)) {
      factors.insert_range(op->getOperands().take_front(isa<DivOp>(op) ? 1 : 2));
    }
  }
  return any;
}

Course Omens::getCourse(const Omen &omen) const {
  Course a = courses.lookup(omen.first);
  Course b = courses.lookup(omen.second);
  return {.root = a.root ? a.root : b.root,
          .isCurved = a.isCurved || b.isCurved || (a.root && omen.build == logOfPower),
          .repeats = a.repeats || b.repeats,
          .isIterate = a.isIterate || b.isIterate,
          .isChoppy = a.isChoppy || b.isChoppy};
}

} // namespace tgraph
