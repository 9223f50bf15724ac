#include "../Support/RulePass.h"
#include "Families.h"
#include "Vectors.h"

namespace tgraph {
#define GEN_PASS_DEF_CANONICALIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

void addCanonicalRules(Rules &rules) {
  addUselessRules(rules);
  addLayoutRules(rules);
  addConstantFoldingRules(rules);
  addVectorRules(rules);
  addLogicRules(rules);
  addMaskRules(rules);
  addArithmeticRules(rules);
  addReadRules(rules);
  addWriteRules(rules);
}

namespace {
struct CanonicalizePass
    : RulePass<impl::CanonicalizePassBase<CanonicalizePass>, addCanonicalRules> {};
} // namespace
} // namespace tgraph
