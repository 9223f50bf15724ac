#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_USELESSPASS
#include "tgraph/Transforms/Passes.h.inc"

void populateUselessPatterns(RewritePatternSet &patterns) { populate(patterns, addUselessRules); }

namespace {
struct UselessPass : RulePass<impl::UselessPassBase<UselessPass>, addUselessRules> {};
} // namespace
} // namespace tgraph
