#include "Pulses.h"

#include "Bisection.h"
#include "Crests.h"
#include "Findings.h"

namespace tgraph {

/// What holds in a block, for the ops around it.
struct Pulses::Setting {
  const Stretch &stretch;
  Formula isFarOut;
  Formula isBisecting;
  const Bisection *bisection = nullptr;
};

Pulses::Verdict Pulses::judge(const Parts &parameters, const Stretch &stretch) const {
  ArrayBuilder &arrays = *stretch.isOpen.arrays;
  Copies copies(arrays, variation, parameters, Samples::listShares(omens), stretch.getArguments);
  copies.isIterate = [&](Value carry) {
    return isFloat(carry) && omens.courses.get(carry).isIterate;
  };
  if (omens.mayBeNoise)
    copies.addTwins();
  Formula no = makeFlag(arrays, false);
  Findings findings(arrays);
  inspect(variation.getBody(), copies, {stretch, no, no}, findings);
  return findings.conclude(
      omens.haveGaps ? no : omens.hasVanished(variation.getBody(), copies, Samples::kEnds));
}

void Pulses::visitTrains(const Parts &parameters, function_ref<Parts(Formula)> getArguments,
                         const Variables &variables, function_ref<void(Formula)> visit) const {
  auto runAt = [&](Formula share) {
    return Copies(*share.arrays, variation, parameters, 0.0,
                  [&](double) { return getArguments(share); });
  };
  // Stairs have no crest, and are highest at an end.
  if (omens.haveCounts)
    for (double end : {0, 1})
      visit(makeReal(*variables[0]->arrays, end));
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
  Variables variables = findings.getVariables();
  if (omens.courses.get(loop.getCarryArgs()).isChoppy) {
    inner.bisection = &bisection.emplace(omens, loop, copies, setting.bisection);
    inner.isBisecting = setting.isBisecting | bisection->isFound;
    variables.add(bisection->step);
  }
  Formula isCutShort = copies.enterLoop(loop, variables, [&](Block &body) {
    if (bisection)
      bisection->step = bisection->step + 1;
    inspect(body, copies, inner, findings);
  });
  findings.hasBisection = findings.hasBisection | inner.isBisecting;
  findings.partWays = findings.partWays | (isCutShort & ~inner.isBisecting);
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
    findings.partWays = findings.partWays | (isChoppy ? parts & ~setting.isBisecting : parts);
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

  Findings::Scene scene{setting.stretch, setting.isFarOut,
                        omens.hasVanished(block, copies, Samples::kEnds), omens.areWhole()};
  for (const Omen &omen : omens.get(block)) {
    Samples u = Samples::take(omens, omen, copies, findings.mayHide);
    if (omen.isChoppy() && setting.bisection)
      u = u.without(setting.bisection->isIdle(omen, u));
    findings.add(omen, u, scene);
  }
}

} // namespace tgraph
