#include "Pulses.h"

#include "Bisection.h"
#include "Crests.h"

namespace tgraph {

using Role = Omen::Role;

namespace {
/// Two thresholds of one element may be the ends of a window.
class Windows {
public:
  /// Whether an element has crossed the thresholds so far at different places. Without their
  /// extents, two arrays are known to match only if they have one `root`.
  Formula add(Value root, const Samples &u) {
    Formula share = u.getShare();
    Parts own = {choose(u.crosses(), share, 1), choose(u.crosses(), share, 0)};
    auto [entry, isNew] = ranges.try_emplace(
        {getStaticSize(getShape(share)) ? Value() : root, share.value.getType()}, own);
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

static Formula getMeanShare(const Samples &u) {
  return sumAll(keepWhere(u.crosses(), u.getShare())) / sumAll(toReal(u.crosses()));
}

struct Pulses::Findings {
  Variables getVariables() {
    return {mayHide,      mayHideTrain, crossing,    hasJump,    isMoving,
            omensCrossed, hasSwap,      crossesJump, mayRestart, hasBisection};
  }

  Formula crossesElsewhere(const Samples &u) const {
    return u.crosses() & abs(u.getShare() - crossing) > 1e-9;
  }

  /// Whether a threshold is crossed at another place than those before it. Unlike `Windows`, this
  /// finds a window whose ends lie in different elements, blocks or steps of a loop.
  Formula addCrossing(const Samples &u) {
    crossing = choose(crossing >= 0, crossing, getMeanShare(u));
    return crossesElsewhere(u);
  }

  /// To keep apart all those of a large array would take a step for each. They are parted only if
  /// they lie close together, so that the solver's points could all miss them.
  Formula addCrowd(const Samples &u) {
    Formula offsets = keepWhere(u.crosses(), abs(u.getShare() - getMeanShare(u)));
    Formula isParted = countElements(u.first) <= kFewElements | allOf(offsets < 0.4);
    crossing = choose(crossing >= 0 | ~isParted, crossing, getMeanShare(u));
    return crossesElsewhere(u);
  }

  Formula mayHide, mayHideTrain;
  /// The share of the way at which the first threshold is crossed, or NaN.
  Formula crossing;
  /// A count may start an omen afresh, as with the time since a dose. Then the ends say little.
  Formula hasJump, isMoving;
  /// A gap that bounces once may have closed twice, if a kink went into it.
  Formula omensCrossed, hasSwap;
  /// An omen that follows a jump need not go on as it began, nor end as it came.
  Formula crossesJump, mayRestart;
  /// Its jumps are too many to follow, but they may not be too small to matter.
  Formula hasBisection;
};

/// What holds in a block, for the ops around it.
struct Pulses::Setting {
  const Stretch &stretch;
  Formula isFarOut;
  /// In a bisection, and in any of its steps but the last.
  Formula isBisecting, isPassing;
  const Bisection *bisection = nullptr;
};

Pulses::Verdict Pulses::judge(const Parts &parameters, const Stretch &stretch) const {
  ArrayBuilder &arrays = *stretch.isOpen.arrays;
  auto shares = llvm::to_vector(Samples::kShares);
  if (omens.haveDeterminants)
    shares.push_back(2 * Samples::kHair);
  Copies copies(arrays, variation, parameters, shares, stretch.getArguments);
  copies.isIterate = [&](Value carry) {
    return isFloat(carry) && omens.courses.get(carry).isIterate;
  };
  if (omens.mayBeNoise)
    copies.addTwins();
  Formula no = makeFlag(arrays, false);
  Findings found{no, no, makeReal(arrays, NAN), no, no, makeReal(arrays, 0), no, no, no, no};
  inspect(variation.getBody(), copies, {stretch, no, no, no}, found);
  return {found.mayHide | (found.hasSwap & found.omensCrossed > 1) |
              (found.crossesJump & found.mayRestart),
          found.mayHideTrain | (found.hasJump & found.isMoving),
          found.omensCrossed > 0 | found.hasJump | found.hasBisection,
          omens.haveGaps ? no : omens.hasVanished(variation.getBody(), copies, {0, 3})};
}

void Pulses::visitTrains(const Parts &parameters, function_ref<Parts(Formula)> getArguments,
                         const Variables &variables, function_ref<void(Formula)> visit) const {
  auto runAt = [&](Formula share) {
    return Copies(*share.arrays, variation, parameters, 0.0,
                  [&](double) { return getArguments(share); });
  };
  tgraph::visitTrains(omens, variation.getBody(), runAt, variables, visit);
}

/// Whether an inner solver's waves could be of any pace, so far into an infinite range.
static Formula isAmongWaves(Operation *op, const Copies &copies) {
  auto stopAtWave = [](Operation *inner) { return WalkResult(success(!getPhase(inner))); };
  if (!hasRange(op) || !op->walk(stopAtWave).wasInterrupted())
    return makeFlag(copies.getArrays(), false);
  InnerRange range = copies.getRange(0, op);
  return ~range.isFinite() &
         abs(copies.get(0, op->getRegion(0).getArgument(0)) - range.getOrigin()) > 1;
}

void Pulses::inspectLoop(ScanOp loop, Copies &copies, const Setting &setting,
                         Findings &findings) const {
  Setting inner = setting;
  std::optional<Bisection> bisection;
  Formula step = makeCount(copies.getArrays(), 0);
  Variables variables = findings.getVariables();
  if (omens.courses.get(loop.getCarryArgs()).isChoppy) {
    bisection = Bisection::survey(omens, loop, copies);
    inner.bisection = &*bisection;
    inner.isBisecting = setting.isBisecting | bisection->isFound;
    variables.add(step);
  }
  Formula isCutShort = copies.enterLoop(loop, variables, [&](Block &body) {
    if (bisection) {
      step = step + 1;
      inner.isPassing = setting.isPassing | (bisection->isFound & step < bisection->steps);
    }
    inspect(body, copies, inner, findings);
  });
  findings.hasBisection = findings.hasBisection | inner.isBisecting;
  findings.mayHide = findings.mayHide | (isCutShort & ~inner.isBisecting);
}

void Pulses::inspectInside(Operation *op, Copies &copies, const Setting &setting,
                           Findings &findings) const {
  if (auto loop = dyn_cast<ScanOp>(op)) {
    inspectLoop(loop, copies, setting, findings);
    return;
  }
  if (auto fork = dyn_cast<IfElseOp>(op)) {
    Formula parts = copies.partWays(fork);
    bool isChoppy = omens.courses.get(fork.getCondition()).isChoppy;
    findings.mayHide = findings.mayHide | (isChoppy ? parts & ~setting.isBisecting : parts);
  }
  enterAlongCrests(omens, op, copies, findings.getVariables(), [&](Block &block) {
    Setting inner = setting;
    inner.isFarOut = setting.isFarOut | isAmongWaves(op, copies);
    inspect(block, copies, inner, findings);
  });
}

void Pulses::inspect(Block &block, Copies &copies, const Setting &setting,
                     Findings &findings) const {
  if (!omens.areIn(block))
    return;
  for (Operation &op : block)
    if (omens.areIn(&op))
      inspectInside(&op, copies, setting, findings);

  Formula isOpen = setting.stretch.isOpen;
  Formula hasVanished = omens.hasVanished(block, copies, {0, 3});
  Windows windows;
  for (const Omen &omen : omens.get(block)) {
    Samples u = Samples::take(omens, omen, copies, findings.mayHide);
    if (omen.isChoppy() && setting.bisection)
      u = u.without(setting.isPassing | setting.bisection->isNoise(omen, u));
    const Course &course = omen.course;
    Formula reach = u.getLeast() + (omen.role == Role::Exponent ? kEdgeWidth : 0);
    if (course.repeats && omen.hasCrest())
      findings.isMoving =
          findings.isMoving |
          (~setting.isFarOut & anyOf(u.getSteepest() > 0 & u.goesBeyond(0.01 * reach)));
    if (course.followsJump && omen.hasCrest() && omen.role != Role::LogDeterminant)
      findings.mayRestart =
          findings.mayRestart | anyOf(~u.crosses() & u.getSteepest() > Samples::kHair * reach);
    auto include = [&](Formula hides) {
      if (course.repeats || omen.isCyclic())
        findings.mayHideTrain = findings.mayHideTrain | (anyOf(hides) & ~setting.isFarOut);
      else
        findings.mayHide = findings.mayHide | anyOf(hides);
    };
    auto includeTurn = [&] {
      if (course.mayTurn())
        include(course.isCurved ? u.mayTurnBeyond(reach) : u.turnsBeyond(reach));
    };
    auto includeCrossings = [&](const Samples &v) {
      include(isOpen & v.crosses());
      findings.omensCrossed = findings.omensCrossed + toReal(anyOf(v.crosses()));
      include(omen.isOfManyElements() && !omens.areInSeveralBlocks() && !omens.courses.mayBeRagged()
                  ? findings.addCrowd(v) | windows.add(course.root, v)
                  : findings.addCrossing(v));
    };
    switch (omen.role) {
    case Role::Exponent:
      include(omen.isPlainEdge() ? u.hidesEdge() & ~hasVanished : u.hidesEdge());
      includeTurn();
      break;
    case Role::Threshold:
      includeCrossings(u);
      includeTurn();
      if (omen.isTest)
        findings.crossesJump = findings.crossesJump | anyOf(u.crosses());
      break;
    case Role::Divisor:
      // Otherwise it could go on growing for ever, and the solver's points crowd at the start.
      include(setting.stretch.isInBoundedRange & u.getLeast() > 0 & abs(u.last) > 8 * abs(u.first));
      if (course.isCurved)
        includeTurn();
      break;
    case Role::Margin:
      include(course.isCurved && !course.followsJump ? u.mayTurnBeyond(reach)
                                                     : u.turnsBeyond(reach));
      break;
    case Role::Gap: {
      Formula swaps = u.bouncesOnce();
      auto [below, above] = getNeighbours(swaps);
      include(u.mayClose() & ~swaps);
      include(below & above);
      findings.hasSwap = findings.hasSwap | anyOf(swaps);
      u.last = choose(swaps, -u.last, u.last);
      includeCrossings(u);
      break;
    }
    case Role::Clearance:
      include(u.mayClose());
      break;
    case Role::LogDeterminant:
      include(u.mayDip());
      break;
    case Role::Phase:
      include(abs(u.last - u.first) > 1);
      break;
    case Role::Count:
      include(isOpen & abs(u.last - u.first) > 0);
      findings.hasJump = findings.hasJump | anyOf(abs(u.last - u.first) > 0);
      break;
    case Role::Travel:
      include(u.leaps());
      break;
    }
  }
}

} // namespace tgraph
