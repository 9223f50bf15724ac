#include "../Support/RulePass.h"
#include "Families.h"
#include "Vectors.h"

namespace tgraph {
#define GEN_PASS_DEF_CANONICALIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

static void addRulesThatKeepMasks(Rules &rules) {
  addUselessRules(rules);
  addLayoutRules(rules);
  addConstantFoldingRules(rules);
  addVectorRules(rules);
  addLogicRules(rules);
  addArithmeticRules(rules);
  addReadRules(rules);
  addWriteRules(rules);
}

void addCanonicalRules(Rules &rules) {
  addRulesThatKeepMasks(rules);
  rules.add("fold-mask", foldMask);
}

namespace {
struct CanonicalizePass
    : RulePass<impl::CanonicalizePassBase<CanonicalizePass>, addCanonicalRules> {
  void transform() override {
    applyRules(addRulesThatKeepMasks);
    if (!contains<SelectOp>(getOperation()))
      return;
    count("apply-mask-last", applyMasksLast(getOperation()));
    applyRules();
  }
};
} // namespace
} // namespace tgraph
