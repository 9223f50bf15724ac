#include "Rewriting/Upstream.h"
#include "tgraph/Transforms/Passes.h"

namespace tgraph {
#define GEN_PASS_DEF_ADOPTPASS
#include "tgraph/Transforms/Passes.h.inc"

namespace {
struct AdoptPass : impl::AdoptPassBase<AdoptPass>, RewriteCounts {
  void runOnOperation() override { adoptUpstreamOps(getOperation(), *this); }
};
} // namespace
} // namespace tgraph
