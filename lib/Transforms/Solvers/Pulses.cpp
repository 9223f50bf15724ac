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
  for (Operation &op : body.without_terminator())
    follow(&op);

  // A wave makes a pulse only by way of another omen, which a whole period could hide.
  DenseSet<Value> watched;
  for (Operation &op : llvm::reverse(body.without_terminator())) {
    size_t earlier = omens.size();
    findOmens(&op);
    if (isa<EqOp, NeOp>(op) ||
        llvm::any_of(op.getResults(), [&](Value result) { return watched.contains(result); })) {
      watched.insert_range(getAllInputs(&op));
      if (isPeriodic(&op) && courses.contains(op.getResult(0)) && !breaks.foresees(&op))
        omens.push_back({Role::Phase, op.getOperand(0),
                         op.getNumOperands() > 1 ? op.getOperand(1) : Value(), divide});
    }
    for (const Omen &omen : llvm::drop_begin(omens, earlier))
      watched.insert_range(std::array{omen.first, omen.second});
  }
}

void Pulses::follow(Operation *op) {
  Course all;
  size_t changing = 0;
  for (Value input : getAllInputs(op)) {
    if (Course own = courses.lookup(input); own.root) {
      all = {own.root, all.isCurved || own.isCurved, all.isExponential || own.isExponential,
             all.repeats || own.repeats};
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
    courses[result] = {keepsRoot ? all.root : result, all.isCurved || !isLinear,
                       all.isExponential || hasEdge(op),
                       all.repeats || isPeriodic(op) || givesPosition(op)};
}

void Pulses::findOmens(Operation *op) {
  if (op->getNumResults() == 0 || !courses.contains(op->getResult(0)) || breaks.foresees(op))
    return;
  if (givesPosition(op))
    omens.push_back({Role::Phase, op->getResult(0), {}, subtract});
  if (givesPosition(op) || isRounding(op))
    omens.push_back({Role::Count, op->getResult(0), {}, subtract});
  if (isa<ModOp>(op))
    omens.push_back({Role::Count, op->getOperand(0), op->getOperand(1), countPeriods});
  if (!isFloat(op->getResult(0)) && !isa<LtOp, LeOp>(op))
    return;
  for (auto [left, right] : getMeetings(op))
    if (isFloat(left) && (courses.contains(left) || courses.contains(right)))
      omens.push_back({Role::Threshold, left, right, subtract});
  if (hasEdge(op))
    for (Value operand : op->getOperands())
      if (courses.contains(operand))
        omens.push_back({Role::Exponent, operand, {}, subtract});
  if (isa<DivOp>(op))
    findDivisors(op->getOperand(1));
  if (isa<PowOp>(op)) {
    // No lower power of a wave is much narrower than the wave.
    constexpr double kMildPower = 8;
    Value base = op->getOperand(0);
    Value power = op->getOperand(1);
    double known = Viewed(power).getNumber().value_or(-INFINITY);
    if (courses.contains(power) || (courses.lookup(base).isCurved && std::abs(known) > kMildPower))
      omens.push_back({Role::Exponent, base, power, logOfPower});
    if (known < 0)
      findDivisors(base);
  }
}

/// Only a sum can come near 0 and yet stay off it. One of exponentials has their omens.
void Pulses::findDivisors(Value divisor) {
  SetVector<Value> factors;
  factors.insert(divisor);
  for (size_t next = 0; next < factors.size(); ++next) {
    Course course = courses.lookup(factors[next]);
    Operation *op = factors[next].getDefiningOp();
    if (!course.root || !op)
      continue;
    if (isa<MulOp, DivOp, PowOp, SqrtOp, NegOp>(op) || arrangesAxes(op))
      factors.insert_range(op->getOperands());
    else if (isa<AddOp, SubOp, ReduceOp>(op) && !course.isExponential)
      omens.push_back({Role::Divisor, factors[next], {}, subtract});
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
  /// How near it is known to come to 0.
  Formula getLeast() const { return dropWhere(crosses(), lesser(abs(first), abs(last))); }

  /// Whether it may turn round in between, and go further than `reach` on the way. If it is level
  /// at an end, it may have turned, unless it has come to rest at 0.
  Formula turnsBeyond(Formula reach) const {
    auto getChange = [](Formula from, Formula to) {
      return keepWhere(abs(to - from) > 1e-13 * abs(from), to - from);
    };
    Formula early = getChange(first, second);
    Formula late = getChange(third, last);
    Formula agreement = apply<SignOp>(early) * apply<SignOp>(late);
    return (agreement < 0 | (isEqual(agreement, 0) & reach > 0)) &
           (greater(abs(early), abs(late)) > kHair * reach | abs(last - first) > reach);
  }

  Formula first, second, third, last;
};

/// Two thresholds of one value may be the ends of a window.
class Windows {
public:
  /// Whether `root` has crossed the thresholds so far at different places.
  Formula add(Value root, const Samples &u) {
    Formula share = u.first / (u.first - u.last);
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

static Formula hidesEdge(const Samples &u, bool isCurved) {
  constexpr double kWidth = 4;
  // An exponential has overflowed or vanished by here.
  constexpr double kFar = 1000;
  Formula least = u.getLeast();
  Formula change = abs(clamp(u.last, -kFar, kFar) - clamp(u.first, -kFar, kFar));
  Formula isLong = change > 3 * least + kWidth;
  return isCurved ? isLong | u.turnsBeyond(least + kWidth) : isLong;
}

Formula Pulses::mayHide(const Parts &parameters, const Stretch &stretch) const {
  std::array<IRMapping, Samples::kShares.size()> copies;
  for (auto [share, own] : llvm::zip(Samples::kShares, copies))
    variation.call(parameters, stretch.getArguments(share), &own);

  Formula any = makeFlag(*stretch.isOpen.arrays, false);
  Windows windows;
  for (const Omen &omen : omens) {
    auto sample = [&](size_t place) {
      auto get = [&](Value value) {
        return value ? toReal(fixed(any.with(copies[place].lookupOrDefault(value))))
                     : any.with(value);
      };
      return clamp(omen.build(get(omen.first), get(omen.second)), -1 / kTiny, 1 / kTiny);
    };
    Samples u{sample(0), sample(1), sample(2), sample(3)};
    Course course = getCourse(omen);
    bool repeats = course.repeats || omen.role == Role::Phase || omen.role == Role::Count;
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
      if (getRank(u.first) == getRank(course.root))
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
      break;
    }
  }
  return any;
}

} // namespace tgraph
