#include "Rewriting/Branches/Branches.h"
#include "Rewriting/RulePass.h"
#include "Rewriting/Upstream.h"

#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Verifier.h"

namespace tgraph {
#define GEN_PASS_DEF_LEGALITYPASS
#include "tgraph/Transforms/Passes.h.inc"

static LogicalResult checkResource(ConstantOp op) {
  auto resource = dyn_cast<DenseResourceElementsAttr>(op.getValue());
  if (!resource)
    return success();
  AsmResourceBlob *blob = resource.getRawHandle().getBlob();
  if (!blob)
    return op.emitError() << "resource '" << resource.getRawHandle().getKey() << "' has no data";
  size_t width = getByteWidth(resource.getElementType());
  size_t bytes = blob->getData().size();
  if (bytes % width != 0 || std::cmp_not_equal(bytes / width, resource.size()))
    return op.emitError() << "resource '" << resource.getRawHandle().getKey() << "' has " << bytes
                          << " bytes, which is not the size of " << op.getType();
  return success();
}

static bool isLowerable(Operation *op) {
  if (isa_and_present<TGraphDialect>(op->getDialect()))
    return !isa<ViewOp, GuardOp, LookupOp, AccumulateOp, PackedOp, FunctionAddressOp>(op);
  if (isa<func::ReturnOp>(op) || isUpstreamElementOp(op))
    return true;
  // The phases have moved and merged ops as their values allowed.
  return isa<LowerableOp>(op) && isMemoryEffectFree(op) && op->getNumRegions() == 0 &&
         llvm::all_of(op->getOperandTypes(), isArrayType) &&
         llvm::all_of(op->getResultTypes(), isArrayType);
}

static LogicalResult checkFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitError("cannot be lowered: a function needs a body of one block");
  for (Type type : llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes()))
    if (!isValueType(type) || (isa<ListType>(type) && !holdsArrays(type)))
      return function.emitError() << "cannot be lowered: tgraph has no values of type " << type;

  return failure(
      function.getBody()
          .walk([](Operation *op) -> WalkResult {
            if (isa<func::CallOp>(op))
              return op->emitError("cannot be lowered: calls need the phase 'inline'");
            if (op->hasTrait<Request>() ||
                isa<StopGradientOp, NoDerivativeOp, CustomDerivativeOp>(op))
              return op->emitError() << "'" << op->getName()
                                     << "' cannot be lowered: it needs the phase 'differentiate'";
            if (isa<ConvolveOp>(op))
              return op->emitError() << "'" << op->getName() << "' has no implementation: include "
                                     << "the tag 'convolution', or the phase 'conv-direct'";
            if (!isLowerable(op))
              return op->emitError() << "'" << op->getName() << "' cannot be lowered by tgraph";
            auto constant = dyn_cast<ConstantOp>(op);
            return constant ? checkResource(constant) : success();
          })
          .wasInterrupted());
}

LogicalResult checkLegality(ModuleOp module) {
  for (Operation &op : *module.getBody()) {
    auto function = dyn_cast<func::FuncOp>(op);
    if (!function)
      return op.emitError() << "'" << op.getName()
                            << "' cannot be lowered: a module holds only functions";
    if (failed(checkFunction(function)))
      return failure();
  }
  return success();
}

/// The driver has verified what its rules made, but not the order of ops, nor other passes' work.
static LogicalResult checkValidity(ModuleOp module) {
  if (succeeded(verify(module)))
    return success();
  return emitError(module.getLoc(), "internal error: a pass left invalid IR; verifying after each "
                                    "pass shows which");
}

static Value dropShapeHint(ShapeHintOp op, ArrayBuilder &arrays) {
  return arrays.shapeCast(op.getInput(), op.getType());
}

static WalkResult stopAtWholeOp(Operation *op) {
  return failure(isa<ShapeHintOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp>(op) ||
                 (isa<CoreOp>(op) && !isa<RoutineOp>(op)));
}

namespace {
struct LegalityPass : impl::LegalityPassBase<LegalityPass>, RewriteCounts {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<TGraphDialect>();
    registerMathLibrary(registry);
  }

  void runOnOperation() override {
    adoptUpstreamOps(getOperation(), *this);
    if (failed(checkLegality(getOperation())) || failed(checkValidity(getOperation()))) {
      signalPassFailure();
      return;
    }
    Rules rules(&getContext());
    rules.add("drop-shape-hint", dropShapeHint);
    addExpansionRules(rules);
    addRoutineRules(rules);
    FrozenRewritePatternSet patterns = rules.freeze();
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      placeLazyOps(function);
      if (function.walk(stopAtWholeOp).wasInterrupted())
        simplify(function, patterns, *this);
    }
    if (madeInvalidIR)
      signalPassFailure();
  }
};
} // namespace
} // namespace tgraph
