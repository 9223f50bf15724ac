#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_ROUTINESPASS
#include "tgraph/Transforms/Passes.h.inc"

static void addRoutinePassRules(Rules &rules) {
  addCanonicalRules(rules);
  addRoutineRules(rules);
}

void populateRoutinesPatterns(RewritePatternSet &patterns) {
  populate(patterns, addRoutinePassRules);
}

namespace {
struct RoutinesPass : RulePass<impl::RoutinesPassBase<RoutinesPass>, addRoutinePassRules, CoreOp> {
};
} // namespace
} // namespace tgraph
