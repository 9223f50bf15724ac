#include "Transforms/Utils/Branches/Branches.h"
#include "tgraph/Dialect/Functions.h"
#include "tgraph/Dialect/Limits.h"
#include "tgraph/Transforms/Passes.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SCCIterator.h"

namespace tgraph {
#define GEN_PASS_DEF_INLINEPASS
#include "tgraph/Transforms/Passes.h.inc"

static LogicalResult inlineCall(func::CallOp call, const SymbolTable &symbols) {
  auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
  if (callee && isHostFunction(callee))
    return success();
  if (!callee || !callee.getBody().hasOneBlock())
    return call.emitError() << "cannot inline @" << call.getCallee()
                            << ": it needs a body of one block";
  if (Attribute mark = callee->getDiscardableAttr(kLazyAttr))
    call->getParentOfType<func::FuncOp>()->setDiscardableAttr(kLazyAttr, mark);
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

/// The bodies of tgraph's functions, callees first.
static FailureOr<SmallVector<Region *>> sortBodies(ModuleOp module) {
  SmallVector<Region *> bodies;
  const CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component) {
    auto own = llvm::find_if(*component, [](const CallGraphNode *node) {
      auto function = node->isExternal()
                          ? nullptr
                          : dyn_cast<func::FuncOp>(node->getCallableRegion()->getParentOp());
      return function && !isHostFunction(function);
    });
    if (own == component->end())
      continue;
    Region *body = bodies.emplace_back((*own)->getCallableRegion());
    if (component.hasCycle())
      return body->getParentOp()->emitError("recursive functions cannot be compiled; use a scan");
  }
  return bodies;
}

namespace {
struct Size {
  size_t ops = 0;
  size_t nesting = 0;
};
} // namespace

static Size measure(Region &region, function_ref<Size(func::CallOp)> measureCallee) {
  Size size;
  auto include = [&](Size part, size_t levels) {
    size = {size.ops + part.ops, std::max(size.nesting, part.nesting + levels)};
  };
  for (Operation &op : region.getOps()) {
    auto call = dyn_cast<func::CallOp>(op);
    include(call ? measureCallee(call) : Size{1, 0}, 0);
    for (Region &inner : op.getRegions())
      include(measure(inner, measureCallee), 1);
  }
  return size;
}

/// Sixty short functions can stand for more ops than any machine could hold.
static LogicalResult checkInlinedSize(ArrayRef<Region *> bodies, const SymbolTable &symbols) {
  DenseMap<Operation *, Size> sizes;
  size_t total = 0;
  for (Region *body : bodies) {
    Size size = measure(
        *body, [&](func::CallOp call) { return sizes.lookup(symbols.lookup(call.getCallee())); });
    sizes[body->getParentOp()] = size;
    total += size.ops;
    if (total > kMaxOps)
      return emitError(body->getLoc()) << "inlining would make more than " << kMaxOps << " ops";
    if (size.nesting > kMaxNesting)
      return emitError(body->getLoc())
             << "inlining would nest loops and branches more than " << kMaxNesting << " deep";
  }
  return success();
}

static LogicalResult inlineAllCalls(ModuleOp module) {
  if (failed(checkLimits(module)))
    return failure();
  if (!module.walk([](func::CallOp) { return WalkResult::interrupt(); }).wasInterrupted())
    return success();
  SymbolTable symbols(module);
  FailureOr<SmallVector<Region *>> bodies = sortBodies(module);
  if (failed(bodies) || failed(checkInlinedSize(*bodies, symbols)))
    return failure();
  return failure(llvm::any_of(*bodies, [&](Region *body) {
    return body->walk([&](func::CallOp call) { return WalkResult(inlineCall(call, symbols)); })
        .wasInterrupted();
  }));
}

namespace {
struct InlinePass : impl::InlinePassBase<InlinePass> {
  void runOnOperation() override {
    if (failed(inlineAllCalls(getOperation()))) {
      signalPassFailure();
      return;
    }
    for (auto function : llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>()))
      if (function.isPrivate() && !isHostFunction(function) && !keepsSignature(function))
        function.erase();
  }
};
} // namespace
} // namespace tgraph
