#include "../ToArith/ArithmeticEmitter.h"
#include "../ToUpstream/MemRefs.h"
#include "Analysis/Device/Sides.h"
#include "Tables.h"
#include "Vectorize.h"
#include "tgraph/Conversion/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOVECTOR
#include "tgraph/Conversion/Passes.h.inc"

static SmallVector<Value> emitPacked(PackedOp op, VectorEmitter &emit) {
  llvm::SaveAndRestore width(emit.width, op.getNumOperands());
  Value lanes = emit.create<vector::BroadcastOp>(emit.getValueType(emit.builder.getF64Type()),
                                                 op.getOperand(0));
  for (int64_t lane : llvm::seq(1U, emit.width))
    lanes = emit.create<vector::InsertOp>(op.getOperand(lane), lanes, lane);
  lanes = emit.call(op.getFunction(), lanes);
  return llvm::map_to_vector(llvm::seq<int64_t>(emit.width), [&](int64_t lane) {
    return emit.create<vector::ExtractOp>(lanes, lane);
  });
}

static void lowerScalarOp(Operation *op, VectorEmitter &emit) {
  emit.builder.setInsertionPoint(op);
  emit.location = op->getLoc();
  if (auto sum = dyn_cast<AccumulateOp>(op))
    emitScalarAccumulate(emit, sum, sum.getIndex(), sum.getValue());
  else if (auto lookup = dyn_cast<LookupOp>(op))
    lookup.replaceAllUsesWith(emitLookup(emit, lookup, lookup.getIndex()));
  else if (auto packed = dyn_cast<PackedOp>(op))
    packed.replaceAllUsesWith(emitPacked(packed, emit));
  else
    op->getResult(0).replaceAllUsesWith(emit.widen(op, op->getOperands()));
  op->erase();
}

static void lowerInside(Operation *root, VectorEmitter &emit);

static void lowerNest(linalg::LinalgOp nest, VectorEmitter &emit) {
  IRRewriter rewriter(nest);
  if (FailureOr<linalg::GenericOp> generic = linalg::generalizeNamedOp(rewriter, nest);
      succeeded(generic))
    nest = *generic;
  if (auto generic = dyn_cast<linalg::GenericOp>(*nest);
      generic && succeeded(vectorize(generic, emit))) {
    nest->erase();
    return;
  }
  lowerInside(nest, emit);
  rewriter.setInsertionPoint(nest);
  if (succeeded(linalg::linalgOpToLoops(rewriter, nest)))
    nest->erase();
}

static void lowerInside(Operation *root, VectorEmitter &emit) {
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto nest = dyn_cast<linalg::LinalgOp>(op); nest && op != root) {
      if (nest.hasPureBufferSemantics())
        lowerNest(nest, emit);
      return WalkResult::skip();
    }
    if (!isa<LookupOp, AccumulateOp, PackedOp>(op) && !VectorEmitter::improves(op))
      return WalkResult::advance();
    lowerScalarOp(op, emit);
    return WalkResult::skip();
  });
}

static WalkResult refuseDeviceLoop(Operation *op) {
  if (op->getNumRegions() == 0 || !runsOnDevice(op))
    return WalkResult::advance();
  return op->emitError("this loop is placed on the device, so it needs the option device=cuda");
}

namespace {
struct ConvertToVector : impl::ConvertToVectorBase<ConvertToVector> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = Target::lookup(cpu, module.getLoc());
    if (failed(target) || module.walk(refuseDeviceLoop).wasInterrupted()) {
      signalPassFailure();
      return;
    }
    convertElementOps(module, /*keepsLog1pAndExpm1=*/true);
    OpBuilder builder(&getContext());
    SymbolTable symbols(module);
    VectorEmitter emit(builder, symbols, *target);
    lowerInside(module, emit);
    module.walk(convertView);
  }
};
} // namespace
} // namespace tgraph
