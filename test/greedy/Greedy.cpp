// tgraph-greedy PHASE: applies the phase's patterns to the standard input with MLIR's greedy
// driver, as an embedder would. It lists each attempt on the standard error.

#include "tgraph/Pipelines/Pipeline.h"
#include "tgraph/Transforms/Patterns.h"

#include "mlir/IR/Dominance.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Transforms/CSE.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace tgraph;

namespace {
struct Attempts : RewriterBase::Listener {
  void notifyPatternEnd(const Pattern &pattern, LogicalResult status) override {
    llvm::errs() << (succeeded(status) ? "fired " : "tried ") << pattern.getDebugName() << '\n';
  }
};
} // namespace

/// What `--canonicalize` collects.
static void populateOwnPatterns(RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  context->getLoadedDialect("tgraph")->getCanonicalizationPatterns(patterns);
  for (RegisteredOperationName op : context->getRegisteredOperations())
    if (op.getDialectNamespace() == "tgraph")
      op.getCanonicalizationPatterns(patterns, context);
}

static auto findPatterns(StringRef phase) {
  return llvm::StringSwitch<void (*)(RewritePatternSet &)>(phase)
      .Case("greedy", populateOwnPatterns)
      .Case("useless", populateUselessPatterns)
      .Case("canonicalize", populateCanonicalizePatterns)
      .Case("stabilize", populateStabilizePatterns)
      .Case("expand", populateExpandPatterns)
      .Case("lift-random", populateLiftRandomPatterns)
      .Case("structure", populateStructurePatterns)
      .Case("routines", populateRoutinesPatterns)
      .Case("scan", populateScanPatterns)
      .Case("hoist-guards", populateHoistGuardsPatterns)
      .Case("narrow-products", populateNarrowProductsPatterns)
      .Case("blas", populateBlasPatterns)
      .Case("conv-unrolled", populateConvUnrolledPatterns)
      .Case("conv-direct", populateConvDirectPatterns)
      .Case("specialize", populateSpecializePatterns)
      .Case("uncanonicalize", populateUncanonicalizePatterns)
      .Case("scalarize", populateScalarizePatterns)
      .Case("post-fusion", populatePostFusionPatterns)
      .Default(nullptr);
}

int main(int argc, char **argv) {
  auto populate = findPatterns(argc == 2 ? argv[1] : "");
  if (!populate)
    return 0;
  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  context.getOrLoadDialect("tgraph");
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>("-", &context);
  if (!module)
    return 1;

  RewritePatternSet set(&context);
  populate(set);
  FrozenRewritePatternSet patterns(std::move(set));
  Attempts attempts;
  IRRewriter rewriter(&context);
  // The greedy driver does not merge equal ops, and rules know equal values by their identity.
  for (bool changed = true; changed;) {
    DominanceInfo dominance;
    eliminateCommonSubExpressions(rewriter, dominance, *module);
    if (failed(applyPatternsGreedily(
            *module, patterns,
            GreedyRewriteConfig().setListener(&attempts).setUseTopDownTraversal(), &changed))) {
      llvm::errs() << "the patterns do not converge\n";
      return 1;
    }
  }
  module->print(llvm::outs());
  return failed(verify(*module));
}
