#include "ComplexFunctions.h"
#include "Transforms/Utils/Phase.h"
#include "Transforms/Utils/RunningTotals.h"

namespace tgraph {
#define GEN_PASS_DEF_EXPANDPASS
#include "tgraph/Transforms/Passes.h.inc"

/// A device runs a loop over slices with a thread for each element of those.
static void addRulesForDevice(Rules &rules) {
  addCanonicalRules(rules);
  addExpansionRules(rules);
  addComplexExpansionRules(rules);
}

static void addRulesForHost(Rules &rules) {
  rules.add("totals-by-rows", cumulateByRows, "the last of several axes of a large array");
  addRulesForDevice(rules);
}

void populateExpandPatterns(RewritePatternSet &patterns) { populate(patterns, addRulesForHost); }

namespace {
struct ExpandPass
    : RulePass<impl::ExpandPassBase<ExpandPass>, addRulesForHost, LogSumExpOp, SoftmaxOp,
               LogSoftmaxOp, LogAddExpOp, CumulateOp, ComplexUnaryOp, ComplexBinaryOp> {
  using RulePass::RulePass;

  void transform() override { applyRules(forDevice ? addRulesForDevice : addRulesForHost); }
};
} // namespace
} // namespace tgraph
