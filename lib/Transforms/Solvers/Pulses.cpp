#include "Pulses.h"

#include "Crests.h"

namespace tgraph {

using Role = Omen::Role;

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

  /// Whether it is a logarithm that may dip in between. That bends it by at least 4, but so does
  /// the noise of a covariance with little jitter.
  Formula mayDip() const {
    Formula noise = abs(further - second - (second - first));
    return last - third - (second - first) > 100 * noise + 2 * kHair;
  }

  Formula first, second, third, last;
  /// Only a determinant has this, two hairs from the first.
  Formula further;
};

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

static Formula hidesEdge(const Samples &u) {
  // An exponential has overflowed or vanished by here.
  constexpr double kFar = 1000;
  Formula change = abs(clamp(u.last, -kFar, kFar) - clamp(u.first, -kFar, kFar));
  return change > 3 * u.getLeast() + kEdgeWidth;
}

struct Pulses::Findings {
  Variables getVariables() {
    return {mayHide, mayHideTrain, crossing, hasJump, isMoving, crossesThreshold};
  }

  Formula crossesElsewhere(const Samples &u) const {
    return u.crosses() & abs(u.getShare() - crossing) > 1e-9;
  }

  /// Whether a threshold is crossed at another place than those before it. Unlike `Windows`, this
  /// finds a window whose ends lie in different elements, blocks or steps of a loop.
  Formula addCrossing(const Samples &u) {
    Formula mean = sumAll(keepWhere(u.crosses(), u.getShare())) / sumAll(toReal(u.crosses()));
    crossing = choose(crossing >= 0, crossing, mean);
    return crossesElsewhere(u);
  }

  Formula mayHide, mayHideTrain;
  /// The share of the way at which the first threshold is crossed, or NaN.
  Formula crossing;
  /// A jump may start an omen afresh, as with the time since a dose. Then the ends say little.
  Formula hasJump, isMoving;
  Formula crossesThreshold;
};

Pulses::Verdict Pulses::judge(const Parts &parameters, const Stretch &stretch) const {
  ArrayBuilder &arrays = *stretch.isOpen.arrays;
  auto shares = llvm::to_vector(Samples::kShares);
  if (omens.haveDeterminants)
    shares.push_back(2 * Samples::kHair);
  Copies copies(arrays, variation, parameters, shares, stretch.getArguments);
  if (omens.mayBeNoise)
    copies.addTwins(
        [&](Value carry) { return isFloat(carry) && omens.courses.get(carry).isIterate; });
  Formula no = makeFlag(arrays, false);
  Findings findings{no, no, makeReal(arrays, NAN), no, no, no};
  inspect(variation.getBody(), copies, stretch, no, findings);
  return {findings.mayHide, findings.mayHideTrain | (findings.hasJump & findings.isMoving),
          findings.crossesThreshold | findings.hasJump,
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

/// The elements that all have. `differ` is set if any has more.
static void cutToOneLength(Parts &samples, Formula &differ) {
  ArrayBuilder &arrays = *differ.arrays;
  Formula least = countElements(samples[0]);
  for (Formula sample : samples) {
    differ = differ | ~isEqual(countElements(sample), least);
    least = lesser(least, countElements(sample));
  }
  for (Formula &sample : samples)
    sample = sliceRows(joinParts({sample}), arrays.index(0), least);
}

static Samples takeSamples(const Omens &omens, const Omen &omen, const Copies &copies,
                           Formula &mayHide) {
  Parts all;
  auto points = llvm::to_vector(llvm::seq(Samples::kShares.size()));
  bool hasTwins = omens.mayBeNoise && omen.role != Role::LogDeterminant && !omen.isCyclic();
  if (hasTwins)
    points.append({copies.getTwin(/*isLast=*/false), copies.getTwin(/*isLast=*/true)});
  else if (omen.role == Role::LogDeterminant)
    points.push_back(points.size());
  for (size_t point : points)
    all.push_back(omen.sample(copies, point));
  if (omens.courses.mayBeRagged() && !getStaticSize(getShape(all[0])))
    cutToOneLength(all, mayHide);
  if (hasTwins) {
    // At both ends, it is nearer to 0 than to its twin.
    Formula isNoise = abs(all[0]) < abs(all[4] - all[0]) & abs(all[3]) < abs(all[5] - all[3]);
    all = mapParts([&](Formula sample) { return dropWhere(isNoise, sample); }, all);
  }
  return {all[0], all[1], all[2], all[3], all.back()};
}

void Pulses::inspect(Block &block, Copies &copies, const Stretch &stretch, Formula isFarOut,
                     Findings &findings) const {
  if (!omens.areIn(block))
    return;
  Formula &any = findings.mayHide;
  for (Operation &op : block) {
    if (!omens.areIn(&op))
      continue;
    if (auto fork = dyn_cast<IfElseOp>(op);
        fork && !omens.courses.get(fork.getCondition()).isChoppy)
      any = any | copies.partWays(fork);
    enterAlongCrests(omens, &op, copies, findings.getVariables(), [&](Block &inner) {
      inspect(inner, copies, stretch, isFarOut | isAmongWaves(&op, copies), findings);
    });
  }

  Formula hasVanished = omens.hasVanished(block, copies, {0, 3});
  Windows windows;
  for (const Omen &omen : omens.get(block)) {
    Samples u = takeSamples(omens, omen, copies, any);
    const Course &course = omen.course;
    bool repeats = course.repeats || omen.isCyclic();
    Formula reach = u.getLeast() + (omen.role == Role::Exponent ? kEdgeWidth : 0);
    if (course.repeats && !omen.isCyclic())
      findings.isMoving =
          findings.isMoving | (~isFarOut & anyOf(u.getSteepest() > 0 & u.goesBeyond(0.01 * reach)));
    auto include = [&](Formula hides) {
      if (repeats)
        findings.mayHideTrain = findings.mayHideTrain | (anyOf(hides) & ~isFarOut);
      else
        any = any | anyOf(hides);
    };
    switch (omen.role) {
    case Role::Exponent:
      include(omen.isPlainEdge() ? hidesEdge(u) & ~hasVanished
                                 : hidesEdge(u) | u.turnsBeyond(reach));
      break;
    case Role::Threshold:
      include(stretch.isOpen & u.crosses());
      findings.crossesThreshold = findings.crossesThreshold | anyOf(u.crosses());
      if (course.isCurved)
        include(u.turnsBeyond(u.getLeast()));
      // To keep apart all those of a large state would take a step for each.
      include(omen.isOfManyElements() && !omens.areInSeveralBlocks() && !omens.courses.mayBeRagged()
                  ? findings.crossesElsewhere(u) | windows.add(course.root, u)
                  : findings.addCrossing(u));
      break;
    case Role::Divisor:
      // Otherwise it could go on growing for ever, and the solver's points crowd at the start.
      include(stretch.isInBoundedRange & u.getLeast() > 0 & abs(u.last) > 8 * abs(u.first));
      if (course.isCurved)
        include(u.turnsBeyond(u.getLeast()));
      break;
    case Role::LogDeterminant:
      include(u.mayDip());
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
