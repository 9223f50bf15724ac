#include "Analysis/Upstream.h"
#include "tgraph/Dialect/Functions.h"
#include "tgraph/Transforms/Passes.h"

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

static LogicalResult checkOwnOp(Operation *op, func::FuncOp function) {
  if (isHostFunction(function))
    return op->emitError() << "'" << op->getName()
                           << "' cannot be lowered in a function of the host's";
  if (op->hasTrait<Request>() || isa<StopGradientOp, NoDerivativeOp, CustomDerivativeOp>(op))
    return op->emitError() << "'" << op->getName()
                           << "' cannot be lowered: it needs the phase 'differentiate'";
  if (op->hasTrait<Solver>() || isa<RecoverOp>(op))
    return op->emitError() << "'" << op->getName()
                           << "' cannot be lowered: it needs the phase 'solvers'";
  if (isa<ConvolveOp>(op))
    return op->emitError() << "'" << op->getName() << "' has no implementation: include "
                           << "the tag 'convolution', or the phase 'conv-direct'";
  if (isa<ViewOp, GuardOp, LookupOp, AccumulateOp, PackedOp, FunctionAddressOp>(op))
    return op->emitError() << "'" << op->getName() << "' cannot be lowered by tgraph";
  auto isHandle = llvm::IsaPred<RngType, ListType, ObjectType>;
  if (keepsSignature(function) && (isa<ForeignOp, OnceOp, TilesOp, UploadOp, DownloadOp>(op) ||
                                   llvm::any_of(op->getOperandTypes(), isHandle) ||
                                   llvm::any_of(op->getResultTypes(), isHandle)))
    return op->emitError() << "'" << op->getName()
                           << "' needs tgraph's runtime, and so an entry point, but @"
                           << function.getName() << " must keep its signature";
  auto constant = dyn_cast<ConstantOp>(op);
  return constant ? checkResource(constant) : success();
}

static LogicalResult checkForeignOp(Operation *op, func::FuncOp function, SymbolTable &symbols) {
  if (isHostFunction(function))
    return success();
  if (auto call = dyn_cast<func::CallOp>(op))
    if (auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
        callee && !isHostFunction(callee) && !keepsSignature(callee))
      return op->emitError("cannot be lowered: calls need the phase 'inline'");
  if (llvm::any_of(op->getRegions(), [](Region &region) {
        return !region.empty() && !(region.hasOneBlock() && region.front().mightHaveTerminator());
      }))
    return op->emitError(
        "cannot be lowered: in a function of tgraph's, a region is one block with a terminator");
  if (keepsSignature(function) || hasLowering(op) || isAdoptable(op) ||
      op->hasTrait<OpTrait::IsTerminator>() || isLinalgOnTensors(op->getParentOp()))
    return success();
  return op->emitError() << "'" << op->getName() << "' cannot be lowered by tgraph";
}

static LogicalResult checkSignature(func::FuncOp function) {
  if (!function.getBody().hasOneBlock())
    return function.emitError("cannot be lowered: a function needs a body of one block");
  for (Type type :
       llvm::concat<const Type>(function.getArgumentTypes(), function.getResultTypes())) {
    if (!keepsSignature(function) && !isEntryType(type))
      return function.emitError() << "cannot be lowered: tgraph has no values of type " << type;
    if (keepsSignature(function) && isa<RngType, ListType, ObjectType>(type))
      return function.emitError() << "cannot keep its signature: only an entry point passes "
                                  << type;
  }
  return success();
}

static WalkResult refuseOwnOp(Operation *op) {
  if (!isa_and_present<TGraphDialect>(op->getDialect()))
    return WalkResult::advance();
  return op->emitError()
         << "'" << op->getName()
         << "' cannot be lowered outside the functions of the module that the pass runs on";
}

LogicalResult checkLegality(ModuleOp module) {
  SymbolTable symbols(module);
  for (Operation &member : *module.getBody()) {
    auto function = dyn_cast<func::FuncOp>(member);
    if (!function) {
      if (member.walk(refuseOwnOp).wasInterrupted())
        return failure();
      continue;
    }
    if (!isHostFunction(function) && failed(checkSignature(function)))
      return failure();
    auto check = [&](Operation *op) -> WalkResult {
      return isa_and_present<TGraphDialect>(op->getDialect())
                 ? checkOwnOp(op, function)
                 : checkForeignOp(op, function, symbols);
    };
    if (function.getBody().walk<WalkOrder::PreOrder>(check).wasInterrupted())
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

namespace {
struct LegalityPass : impl::LegalityPassBase<LegalityPass> {
  void runOnOperation() override {
    if (failed(checkLegality(getOperation())) || failed(checkValidity(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace
} // namespace tgraph
