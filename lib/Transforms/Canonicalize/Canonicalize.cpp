#include "Masks.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_CANONICALIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

void populateCanonicalizePatterns(RewritePatternSet &patterns) {
  populate(patterns, addRulesThatKeepMasks);
}

namespace {
struct CanonicalizePass
    : RulePass<impl::CanonicalizePassBase<CanonicalizePass>, addCanonicalRules> {
  void transform() override {
    applyRules(addRulesThatKeepMasks);
    if (!contains<SelectOp>(getOperation()))
      return;
    auto stopAtFoldable = [](SelectOp op) {
      return WalkResult(failure(op.getCondition().getDefiningOp<ConstantOp>() != nullptr));
    };
    if (count("apply-mask-last", applyMasksLast(getOperation())) ||
        getOperation().walk(stopAtFoldable).wasInterrupted())
      applyRules();
  }
};
} // namespace
} // namespace tgraph
