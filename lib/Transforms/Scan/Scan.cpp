#include "Dialect/Utils/Remarks.h"
#include "Steps.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_SCANPASS
#include "tgraph/Transforms/Passes.h.inc"

void populateScanPatterns(RewritePatternSet &patterns) {
  populate(patterns, addRulesThatKeepMasks);
}

namespace {
struct ScanPass : RulePass<impl::ScanPassBase<ScanPass>, addCanonicalRules> {
  using RulePass::RulePass;

  void transform() override {
    placeLazyOps(getOperation());
    if (!contains<ScanOp>(getOperation()))
      return;
    applyRules();
    // The steps drop, merge and move work, which an effect would make visible.
    auto stopAtEffect = [](ScanOp scan) { return WalkResult(success(isMemoryEffectFree(scan))); };
    if (getOperation().walk(stopAtEffect).wasInterrupted())
      return;
    shrink();
    if (onEachLoop("leave-log-space", leaveLogSpace)) {
      applyRules();
      shrink();
    }
    if (onlyShrink)
      return;
    bool changed = onEachLoop("push-out-sequence-work", pushOutSequenceWork);
    changed |= onEachLoop("push-out-accumulated-dot", pushOutAccumulatedDots);
    if (changed) {
      onFunction("drop-dead-state", dropDeadState);
      applyRules();
    }
    // Late, because a merged loop runs as long as the longest need of its parts.
    if (onFunction("merge-sibling-loops", mergeSiblingLoops)) {
      applyRules();
      shrink();
    }
    // Last, because the branch hides a loop's results from their readers.
    if (onEachLoop("hoist-guarded-invariant", hoistGuardedInvariants))
      applyRules();
  }

  /// One change can reveal another, as dropping a prefix does for a window, but chains are short.
  void shrink() {
    constexpr int kMaxRounds = 6;
    for (int round = 0; round < kMaxRounds; ++round) {
      bool changed = onFunction("merge-congruent-values", mergeCongruentValues);
      changed |= onEachLoop("forward-uniform-sequence", forwardUniformSequences);
      changed |= onEachLoop("broadcast-invariant-output", broadcastInvariantOutputs);
      changed |= onFunction("drop-dead-state", dropDeadState);
      changed |= onEachLoop("shorten-steps", shortenSteps);
      changed |= onEachLoop("shorten-trace", shortenTraces);
      changed |= onEachLoop("hoist-invariant", hoistInvariants);
      if (!changed)
        return;
      applyRules();
    }
    getOperation().walk([](ScanOp scan) {
      remarkLimit(scan, "loops were still shrinking after " + Twine(kMaxRounds) +
                            " rounds, and may keep needless state");
    });
  }

  bool onFunction(StringRef name, size_t (*step)(Operation *)) {
    return !madeInvalidIR && count(name, step(getOperation()));
  }

  /// Inner loops come first.
  bool onEachLoop(StringRef name, size_t (*step)(ScanOp)) {
    size_t changes = 0;
    if (!madeInvalidIR)
      getOperation().walk([&](ScanOp scan) { changes += step(scan); });
    return count(name, changes);
  }
};
} // namespace
} // namespace tgraph
