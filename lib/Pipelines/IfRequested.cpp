#include "IfRequested.h"

#include "tgraph/Transforms/Passes.h"

using namespace tgraph;

namespace {
struct IfRequested : PassWrapper<IfRequested, OperationPass<func::FuncOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(IfRequested)

  explicit IfRequested(OpPassManager passes) : passes(std::move(passes)) {}

  StringRef getArgument() const override { return "tgraph-if-requested"; }
  void getDependentDialects(DialectRegistry &registry) const override {
    passes.getDependentDialects(registry);
  }
  void runOnOperation() override {
    auto stopAtRequest = [](Operation *op) { return WalkResult(failure(op->hasTrait<Request>())); };
    if (getOperation().walk(stopAtRequest).wasInterrupted() &&
        failed(runPipeline(passes, getOperation())))
      signalPassFailure();
  }

  OpPassManager passes;
};
} // namespace

void tgraph::addIfRequested(OpPassManager &manager, OpPassManager passes) {
  manager.addNestedPass<func::FuncOp>(std::make_unique<IfRequested>(std::move(passes)));
}
