#include "Findings.h"

#include "Travel.h"

namespace tgraph {

using Role = Omen::Role;

/// Crossings whose shares of the way differ by less are at one place.
static constexpr double kOnePlace = 1e-9;

Formula Windows::add(Value root, const Samples &u) {
  Formula share = u.getShare();
  Parts own = {choose(u.crosses(), share, 1), choose(u.crosses(), share, 0)};
  Key key{getStaticSize(getShape(share)) ? Value() : root, share.value.getType()};
  Formula differ = makeFlag(*share.arrays, false);
  for (auto &[other, range] : ranges) {
    if (other == key) {
      range = {lesser(range[0], own[0]), greater(range[1], own[1])};
      differ = differ | anyOf(range[1] - range[0] > kOnePlace);
      continue;
    }
    // Any element of the one may meet any of the other.
    Formula earliest = reduceAll(Combiner::Minimum, range[0]);
    Formula latest = reduceAll(Combiner::Maximum, range[1]);
    differ = differ | (earliest <= latest &
                       anyOf(u.crosses() & greater(latest - share, share - earliest) > kOnePlace));
  }
  ranges.try_emplace(key, own);
  return differ;
}

Variables Findings::getVariables() {
  return {mayHide,    partWays, hasBisection, mayHideTrain, crossing,    isInTrain,
          hasCounted, isMoving, omensCrossed, hasSwap,      crossesJump, mayRestart};
}

void Findings::include(const Omen &omen, Formula hides, const Scene &scene) {
  if (omen.course.repeats || omen.isCyclic())
    mayHideTrain = mayHideTrain | (anyOf(hides) & ~scene.isFarOut);
  else
    mayHide = mayHide | anyOf(hides);
}

/// Crossings at two places may be the ends of a window, even in different elements, blocks or steps
/// of a loop.
void Findings::addCrossings(const Omen &omen, const Samples &u, Scene &scene) {
  Formula crosses = u.crosses();
  include(omen, scene.stretch.isOpen & crosses, scene);
  omensCrossed = omensCrossed + toReal(anyOf(crosses));
  if (omen.course.repeats)
    isInTrain = isInTrain | anyOf(crosses);
  Formula mean = sumAll(keepWhere(crosses, u.getShare())) / sumAll(toReal(crosses));
  if (omen.staysApart && scene.isWhole)
    include(omen, scene.windows.add(omen.course.root, u), scene);
  else
    crossing = choose(crossing >= 0, crossing, mean);
  include(omen, crosses & abs(u.getShare() - crossing) > kOnePlace, scene);
}

/// Two neighbours may change places once, as a threshold may be crossed.
void Findings::addGaps(const Omen &omen, Samples u, Scene &scene) {
  Formula swaps = u.bouncesOnce();
  auto [below, above] = getNeighbours(swaps);
  include(omen, u.mayClose() & ~swaps, scene);
  include(omen, below & above, scene);
  hasSwap = hasSwap | anyOf(swaps);
  u.last = choose(swaps, -u.last, u.last);
  addCrossings(omen, u, scene);
}

void Findings::add(const Omen &omen, const Samples &u, Scene &scene) {
  const Course &course = omen.course;
  Formula reach = u.getLeast() + (omen.role == Role::Exponent ? kEdgeWidth : 0);
  if (course.repeats && omen.hasCrest())
    isMoving =
        isMoving | (~scene.isFarOut & anyOf(u.getSteepest() > 0 & u.goesBeyond(0.01 * reach)));
  if (course.followsJump && omen.hasCrest() && omen.role != Role::LogDeterminant)
    mayRestart = mayRestart | anyOf(~u.crosses() & u.getSteepest() > Samples::kHair * reach);
  auto doubt = [&](Formula hides) { include(omen, hides, scene); };
  auto doubtTurn = [&](bool mayBeLevel) {
    if (course.mayTurn())
      doubt(mayBeLevel ? u.mayTurnBeyond(reach) : u.turnsBeyond(reach));
  };
  switch (omen.role) {
  case Role::Exponent:
    doubt(omen.isPlainEdge() ? u.hidesEdge() & ~scene.hasVanished : u.hidesEdge());
    doubtTurn(course.isCurved);
    break;
  case Role::Threshold:
    addCrossings(omen, u, scene);
    doubtTurn(course.isCurved);
    if (omen.isTest)
      crossesJump = crossesJump | anyOf(u.crosses());
    break;
  case Role::Divisor:
    // Otherwise it could go on growing for ever, and the solver's points crowd at the start.
    doubt(scene.stretch.isInBoundedRange & u.getLeast() > 0 & abs(u.last) > 8 * abs(u.first));
    if (course.isCurved)
      doubt(u.mayTurnBeyond(reach));
    break;
  case Role::Margin:
    doubtTurn(course.isCurved && !course.followsJump);
    break;
  case Role::Gap:
    addGaps(omen, u, scene);
    break;
  case Role::Clearance:
    doubt(u.mayClose());
    break;
  case Role::Power:
    doubt(u.mayPeak());
    // On the way to a dip that is level at both ends, some lower degree is seen to turn.
    if (course.doublings == kDeepProduct)
      doubt(u.turnsBeyond(0.01 * greater(abs(u.first), abs(u.last))));
    break;
  case Role::LogDeterminant:
    doubt(u.mayDip());
    break;
  case Role::Phase:
    doubt(abs(u.last - u.first) > 1);
    break;
  case Role::Count:
    doubt(scene.stretch.isOpen & abs(u.last - u.first) > 0);
    hasCounted = hasCounted | anyOf(abs(u.last - u.first) > 0);
    break;
  case Role::Travel:
    doubt(mayHideBurst(u));
    break;
  }
}

Pulses::Verdict Findings::conclude(Formula hasVanished) const {
  Formula isBroken = partWays | (hasSwap & omensCrossed > 1) | (crossesJump & mayRestart);
  Formula repeats = isInTrain | hasCounted;
  return {mayHide | (isBroken & ~repeats),
          mayHideTrain | (isBroken & repeats) | (hasCounted & isMoving),
          omensCrossed > 0 | hasCounted | hasBisection, hasVanished};
}

} // namespace tgraph
