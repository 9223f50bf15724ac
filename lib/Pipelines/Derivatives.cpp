// A derivative is only as good as the function that it is taken of. So a function that asks for one
// is first brought to its simplest form, and the phases before this one run again on the result.

#include "Derivatives.h"

#include "tgraph/Transforms/Passes.h"

using namespace tgraph;

namespace {
/// Runs passes on a function only if it has a request.
struct AroundRequests : PassWrapper<AroundRequests, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(AroundRequests)

  StringRef getArgument() const override { return "tgraph-around-requests"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    passes.getDependentDialects(registry);
  }
  void runOnOperation() override {
    auto stopAtRequest = [](Operation *op) { return WalkResult(failure(op->hasTrait<Request>())); };
    if (getOperation().walk(stopAtRequest).wasInterrupted() &&
        failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  OpPassManager passes{func::FuncOp::getOperationName()};
};
} // namespace

void tgraph::addDifferentiation(OpPassManager &manager, const PipelineOptions &options) {
  std::vector<Phase> phases =
      llvm::cantFail(PhaseRegistry::global().resolve({options.include, options.exclude}));
  auto around = std::make_unique<AroundRequests>();
  auto addIfChosen = [&](StringRef name, std::unique_ptr<Pass> pass) {
    if (std::ranges::find(phases, name, &Phase::name) != phases.end())
      around->passes.addPass(std::move(pass));
  };
  addIfChosen("structure", createStructurePass());
  addIfChosen("scan", createScanPass({/*onlyShrink=*/true}));
  // A derivative would scatter the repeats that a large function has.
  RerollPassOptions rerolling;
  rerolling.onlyDerivatives = true;
  addIfChosen("reroll", createRerollPass(rerolling));
  around->passes.addPass(createDifferentiatePass());
  addIfChosen("canonicalize", createCanonicalizePass());
  addIfChosen("stabilize", createStabilizePass());
  manager.addNestedPass<func::FuncOp>(std::move(around));
  // For markers that have no request around them.
  manager.addNestedPass<func::FuncOp>(createDifferentiatePass());
}
