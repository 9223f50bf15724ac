#include "../Support/RulePass.h"
#include "Families.h"

namespace tgraph {
#define GEN_PASS_DEF_SPECIALIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

static void addSpecializeRules(Rules &rules) {
  addCanonicalRules(rules);
  addPowerRules(rules);
  addAccumulationRules(rules);
}

namespace {
struct SpecializePass : RulePass<impl::SpecializePassBase<SpecializePass>, addSpecializeRules> {};
} // namespace
} // namespace tgraph
