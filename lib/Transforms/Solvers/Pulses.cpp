#include "Pulses.h"

#include "Dialect/Utils/Views.h"

namespace tgraph {

static Formula subtract(Formula a, Formula b) { return a - b; }
static Formula divide(Formula a, Formula b) { return b ? a / b : a; }
static Formula countPeriods(Formula a, Formula b) { return apply<FloorDivOp>(a, b); }
static Formula logOfPower(Formula base, Formula power) { return power * log(abs(base)); }

static bool isRounding(Operation *op) {
  return isa<FloorOp, CeilOp, TruncOp, RoundEvenOp, RoundAwayOp, FloorDivOp>(op);
}

static bool isPeriodic(Operation *op) {
  return isa<SinOp, CosOp, TanOp, ModOp>(op) || isRounding(op);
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

Pulses::Pulses(const Variation &variation, const Breaks &breaks)
    : variation(variation), breaks(breaks) {
  Block &body = variation.getBody();
  for (Value argument : body.getArguments())
    courses[argument] = {argument};
  spreadFacts(
      body, [&](Operation *op) { follow(op); },
      [&](Value from, BlockArgument to) { return pass(from, to); });
  DenseSet<Value> watched;
  findOmens(body, watched);
}

Pulses::Course Pulses::Course::join(const Course &other) const {
  return {other.root, isCurved || other.isCurved, isExponential || other.isExponential,
          repeats || other.repeats, isIterate || other.isIterate};
}

bool Pulses::pass(Value from, BlockArgument to) {
  Course given = courses.lookup(from);
  if (!given.root)
    return false;
  given.root = to;
  given.isIterate |= given.isCurved && from.getParentBlock() == to.getOwner();
  Course &own = courses[to];
  Course earlier = std::exchange(own, own.join(given));
  return own != earlier;
}

void Pulses::follow(Operation *op) {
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
                                isPeriodic(op) || givesPosition(op)});
}

bool Pulses::mayForetell(Operation *op) const {
  Course course = op->getNumResults() > 0 ? courses.lookup(op->getResult(0)) : Course();
  return course.root && !course.isIterate && !breaks.foresees(op);
}

/// A wave makes a pulse only by way of another omen, which a whole period could hide. So this goes
/// backwards, with the values that omens are made from as `watched`.
void Pulses::findOmens(Block &block, DenseSet<Value> &watched) {
  Omens found;
  bool hasInner = false;
  for (Operation &op : llvm::reverse(block.without_terminator())) {
    auto isWatched = [&](Value value) { return watched.contains(value); };
    bool feedsOmen = isa<EqOp, NeOp>(op) || llvm::any_of(op.getResults(), isWatched);
    for (Block *inner : getInnerBlocks(&op)) {
      if (feedsOmen)
        watched.insert_range(inner->back().getOperands());
      findOmens(*inner, watched);
      hasInner |= omens.contains(inner);
      for (auto [operand, argument] : llvm::zip(op.getOperands(), inner->getArguments()))
        if (isWatched(argument))
          watched.insert(operand);
    }
    if (feedsOmen)
      watched.insert_range(getAllInputs(&op));
    if (!mayForetell(&op))
      continue;
    size_t earlier = found.size();
    findOmens(&op, found);
    if (feedsOmen && isPeriodic(&op))
      found.push_back({Role::Phase, op.getOperand(0),
                       op.getNumOperands() > 1 ? op.getOperand(1) : Value(), divide});
    for (const Omen &omen : llvm::drop_begin(found, earlier))
      watched.insert_range(std::array{omen.first, omen.second});
  }
  if (hasInner || !found.empty())
    omens[&block] = std::move(found);
}

void Pulses::findOmens(Operation *op, Omens &found) const {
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
      found.push_back({Role::Threshold, left, right, subtract});
  if (hasEdge(op))
    for (Value operand : op->getOperands())
      if (courses.contains(operand))
        found.push_back({Role::Exponent, operand, {}, subtract});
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

/// Only a sum can come near 0 and yet stay off it. One of exponentials has their omens.
void Pulses::findDivisors(Value divisor, Omens &found) const {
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

Pulses::Course Pulses::getCourse(const Omen &omen) const {
  Course a = courses.lookup(omen.first);
  Course b = courses.lookup(omen.second);
  return {.root = a.root ? a.root : b.root,
          .isCurved = a.isCurved || b.isCurved || (a.root && omen.build == logOfPower),
          .repeats = a.repeats || b.repeats};
}

namespace {
/// An omen at the two ends of a stretch, and a hair inside each.
struct Samples {
  static constexpr double kHair = 0x1p-20;
  static constexpr std::array kShares{0.0, kHair, 1 - kHair, 1.0};

  Formula crosses() const { return abs(apply<SignOp>(last) - apply<SignOp>(first)) > 0; }
  /// Where a line would cross.
  Formula getShare() const { return first / (first - last); }
  /// How near it is known to come to 0.
  Formula getLeast() const { return dropWhere(crosses(), lesser(abs(first), abs(last))); }

  /// Whether it may turn round in between, and go further than `reach` on the way. If it is level
  /// at an end, it may have turned, unless it has come to rest at 0.
  Formula turnsBeyond(Formula reach) const {
    Formula agreement =
        apply<SignOp>(getChange(first, second)) * apply<SignOp>(getChange(third, last));
    return (agreement < 0 | (isEqual(agreement, 0) & reach > 0)) & goesBeyond(reach);
  }

  /// Whether it changes by more than `reach`, or would at an end's slope.
  Formula goesBeyond(Formula reach) const {
    return getSteepest() > kHair * reach | abs(last - first) > reach;
  }

  /// The greater change over a hair. That of a staircase is 0.
  Formula getSteepest() const {
    return greater(abs(getChange(first, second)), abs(getChange(third, last)));
  }

  static Formula getChange(Formula from, Formula to) {
    return keepWhere(abs(to - from) > 1e-13 * abs(from), to - from);
  }

  Formula first, second, third, last;
};

/// Two thresholds of one value may be the ends of a window.
class Windows {
public:
  /// Whether `root` has crossed the thresholds so far at different places.
  Formula add(Value root, const Samples &u) {
    Formula share = u.getShare();
    Parts own = {choose(u.crosses(), share, 1), choose(u.crosses(), share, 0)};
    auto [entry, isNew] = ranges.try_emplace({root, u.first.value.getType()}, own);
    if (isNew)
      return makeFlag(*share.arrays, false);
    Parts &range = entry->second;
    range = {lesser(range[0], own[0]), greater(range[1], own[1])};
    return range[1] - range[0] > 1e-9;
  }

private:
  /// The earliest share of the way, and the latest.
  DenseMap<std::pair<Value, Type>, Parts> ranges;
};
} // namespace

constexpr double kEdgeWidth = 4;

static Formula hidesEdge(const Samples &u, bool isCurved) {
  // An exponential has overflowed or vanished by here.
  constexpr double kFar = 1000;
  Formula least = u.getLeast();
  Formula change = abs(clamp(u.last, -kFar, kFar) - clamp(u.first, -kFar, kFar));
  Formula isLong = change > 3 * least + kEdgeWidth;
  return isCurved ? isLong | u.turnsBeyond(least + kEdgeWidth) : isLong;
}

struct Pulses::Findings {
  /// Whether a threshold is crossed at another place than those before it. This stands in for
  /// `Windows` where the ends of one may lie in different blocks, or in different steps of a loop.
  Formula addCrossing(const Samples &u) {
    Formula mean = sumAll(keepWhere(u.crosses(), u.getShare())) / sumAll(toReal(u.crosses()));
    crossing = choose(crossing >= 0, crossing, mean);
    return u.crosses() & abs(u.getShare() - crossing) > 1e-9;
  }

  Formula mayHide;
  /// The share of the way at which the first threshold is crossed, or NaN.
  Formula crossing;
  /// A jump may start an omen afresh, as with the time since a dose. Then the ends say little.
  Formula hasJump, isMoving;
};

Formula Pulses::mayHide(const Parts &parameters, const Stretch &stretch) const {
  Copies copies(variation, parameters, llvm::map_to_vector(Samples::kShares, stretch.getArguments));
  ArrayBuilder &arrays = *stretch.isOpen.arrays;
  Formula no = makeFlag(arrays, false);
  Findings findings{no, makeReal(arrays, NAN), no, no};
  inspect(variation.getBody(), copies, stretch, findings);
  return findings.mayHide | (findings.hasJump & findings.isMoving & stretch.isInBoundedRange);
}

void Pulses::inspect(Block &block, Copies &copies, const Stretch &stretch,
                     Findings &findings) const {
  if (!omens.contains(&block))
    return;
  Formula &any = findings.mayHide;
  for (Operation &op : block) {
    if (llvm::none_of(getInnerBlocks(&op), [&](Block *inner) { return omens.contains(inner); }))
      continue;
    if (auto fork = dyn_cast<IfElseOp>(op))
      any = any | copies.partWays(fork);
    copies.enter(&op, {any, findings.crossing, findings.hasJump, findings.isMoving},
                 [&](Block &inner) { inspect(inner, copies, stretch, findings); });
  }

  Windows windows;
  for (const Omen &omen : omens.at(&block)) {
    auto sample = [&](size_t place) {
      auto get = [&](Value value) {
        return value ? toReal(fixed(copies.get(place, value))) : any.with(value);
      };
      return clamp(omen.build(get(omen.first), get(omen.second)), -1 / kTiny, 1 / kTiny);
    };
    Samples u{sample(0), sample(1), sample(2), sample(3)};
    Course course = getCourse(omen);
    bool isCyclic = omen.role == Role::Phase || omen.role == Role::Count;
    bool repeats = course.repeats || isCyclic;
    Formula reach = u.getLeast() + (omen.role == Role::Exponent ? kEdgeWidth : 0);
    if (course.repeats && !isCyclic)
      findings.isMoving =
          findings.isMoving | anyOf(u.getSteepest() > 0 & u.goesBeyond(0.01 * reach));
    auto include = [&](Formula hides) {
      any = any | (repeats ? anyOf(hides) & stretch.isInBoundedRange : anyOf(hides));
    };
    switch (omen.role) {
    case Role::Exponent:
      include(hidesEdge(u, course.isCurved));
      break;
    case Role::Threshold:
      include(stretch.isOpen & u.crosses());
      if (course.isCurved)
        include(u.turnsBeyond(u.getLeast()));
      if (omens.size() > 1)
        include(findings.addCrossing(u));
      else if (getRank(u.first) == getRank(course.root))
        include(windows.add(course.root, u));
      break;
    case Role::Divisor:
      // Otherwise it could go on growing for ever, and the solver's points crowd at the start.
      include(stretch.isInBoundedRange & u.getLeast() > 0 & abs(u.last) > 8 * abs(u.first));
      if (course.isCurved)
        include(u.turnsBeyond(u.getLeast()));
      break;
    case Role::Phase:
      include(abs(u.last - u.first) > 1);
      break;
    case Role::Count:
      include(stretch.isOpen & abs(u.last - u.first) > 0);
      findings.hasJump = findings.hasJump | anyOf(abs(u.last - u.first) > 0);
      break;
    }
  }
}

} // namespace tgraph
