#include "Families.h"
#include "Rewriting/Watchdog.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_STABILIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

static void addStabilizeRules(Rules &rules) {
  addCanonicalRules(rules);
  addIdentityRules(rules);
  addLogarithmRules(rules);
  addTailRules(rules);
  addSoftmaxRules(rules);
  addFactorRules(rules);
  addDistributionRules(rules);
}

void populateStabilizePatterns(RewritePatternSet &patterns) {
  populate(patterns, addStabilizeRules);
}

namespace {
struct StabilizePass : RulePass<impl::StabilizePassBase<StabilizePass>, addStabilizeRules> {
  void transform() override {
    // The rules for exponentials then serve a determinant that is out of range.
    bool hasDeterminant = contains<DetOp>(getOperation());
    if (hasDeterminant)
      applyRules(addSplittingRules);
    // Before the rules take ratios apart. For two terms they have forms that are cheaper.
    count("divide-into-shares", divideIntoShares(getOperation(), /*sparesPairs=*/true));
    runToFixedPoint();
    // Last, because the other rules know an exponential by its exponent.
    if (!madeInvalidIR && count("merge-exponentials", mergeExponentials(getOperation())))
      runToFixedPoint();
    if (hasDeterminant)
      applyRules(addJoiningRules);
  }

  /// A round is needed for each step that waits on another's result, and there are few of those.
  void runToFixedPoint() {
    constexpr int kMaxRounds = 64;
    func::FuncOp function = getOperation();
    for (int round = 0; round < kMaxRounds; ++round) {
      applyRules();
      if (madeInvalidIR)
        return;
      bool changed = count("long-chain", simplifyLongChains(function));
      changed |= count("divide-into-shares", divideIntoShares(function, /*sparesPairs=*/false));
      changed |= count("take-logarithm", takeLogarithms(function));
      if (!changed)
        return;
    }
    applyRules();
    madeInvalidIR |=
        failed(reportCycle(function, "the steps of stabilize undo each other, and were stopped"));
  }
};
} // namespace
} // namespace tgraph
