#include "tgraph/Transforms/Passes.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SCCIterator.h"

namespace tgraph {
#define GEN_PASS_DEF_INLINEPASS
#include "tgraph/Transforms/Passes.h.inc"

static LogicalResult inlineCall(func::CallOp call, const SymbolTable &symbols) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (!callee || !callee.getBody().hasOneBlock())
    return call.emitError() << "cannot inline @" << call.getCallee()
                            << ": it needs a body of one block";
  IRMapping mapping;
  mapping.map(callee.getArguments(), call.getOperands());
  OpBuilder builder(call);
  for (Operation &op : callee.front().without_terminator())
    builder.clone(op, mapping);
  for (auto [result, returned] : llvm::zip(call.getResults(), callee.front().back().getOperands()))
    result.replaceAllUsesWith(mapping.lookup(returned));
  call.erase();
  return success();
}

namespace {
struct InlinePass : impl::InlinePassBase<InlinePass> {
  void runOnOperation() override {
    if (failed(inlineAllCalls())) {
      signalPassFailure();
      return;
    }
    for (auto function : llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>()))
      if (function.isPrivate())
        function.erase();
  }

  /// Callees come first, so each body is copied with its own calls already gone.
  LogicalResult inlineAllCalls() {
    SymbolTable symbols(getOperation());
    const CallGraph graph(getOperation());
    for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
      if (component->front()->isExternal())
        continue;
      Region *body = component->front()->getCallableRegion();
      if (component.hasCycle())
        return body->getParentOp()->emitError("recursive functions cannot be compiled; use a scan");
      if (body->walk([&](func::CallOp call) { return WalkResult(inlineCall(call, symbols)); })
              .wasInterrupted())
        return failure();
    }
    return success();
  }
};
} // namespace
} // namespace tgraph
