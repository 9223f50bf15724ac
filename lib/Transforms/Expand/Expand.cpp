#include "Rewriting/RulePass.h"

namespace tgraph {
#define GEN_PASS_DEF_EXPANDPASS
#include "tgraph/Transforms/Passes.h.inc"

static void addExpandPassRules(Rules &rules) {
  addCanonicalRules(rules);
  addExpansionRules(rules);
}

void populateExpandPatterns(RewritePatternSet &patterns) { populate(patterns, addExpandPassRules); }

namespace {
struct ExpandPass : RulePass<impl::ExpandPassBase<ExpandPass>, addExpandPassRules, LogSumExpOp,
                             SoftmaxOp, LogSoftmaxOp, LogAddExpOp> {};
} // namespace
} // namespace tgraph
