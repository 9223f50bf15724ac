#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_MERGEPASS
#include "tgraph/Transforms/Passes.h.inc"

namespace {
struct MergePass : RulePass<impl::MergePassBase<MergePass>, addNoRules> {};
} // namespace
} // namespace tgraph
