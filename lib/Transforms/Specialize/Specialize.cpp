#include "Families.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_SPECIALIZEPASS
#include "tgraph/Transforms/Passes.h.inc"

/// A parameter that is a fill is checked once, and takes no memory.
static LogicalResult shareUniformParameters(RandomOp op, PatternRewriter &rewriter) {
  bool changed = false;
  for (OpOperand &parameter : op.getParametersMutable()) {
    auto fill = parameter.get().getDefiningOp<AllocOp>();
    if (!fill || op.getCoreRank(parameter) > 0 || !llvm::equal(fill.getExtents(), op.getSize()))
      continue;
    rewriter.modifyOpInPlace(op, [&] { parameter.set(fill.getFill()); });
    changed = true;
  }
  return changed ? success()
                 : rewriter.notifyMatchFailure(op, "no parameter is a fill of the draws' size");
}

static void addSpecializeRules(Rules &rules) {
  addCanonicalRules(rules);
  addPowerRules(rules);
  addDivisionRules(rules);
  addAccumulationRules(rules);
  rules.add("share-uniform-parameters", shareUniformParameters);
}

void populateSpecializePatterns(RewritePatternSet &patterns) {
  populate(patterns, addSpecializeRules);
}

namespace {
struct SpecializePass : RulePass<impl::SpecializePassBase<SpecializePass>, addSpecializeRules> {};
} // namespace
} // namespace tgraph
