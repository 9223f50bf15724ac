#include "../ErrorExits.h"
#include "Splats.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Conversion/Target.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/MemRefToLLVM/MemRefToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Transforms.h"
#include "llvm/ADT/StringExtras.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOLLVM
#include "tgraph/Conversion/Passes.h.inc"

/// Only a nest that upstream's loops took, or an embedder's op, leaves memrefs.
static bool hasMemRefOps(ModuleOp module) {
  auto stop = [](Operation *op) {
    return WalkResult(failure(isa_and_present<memref::MemRefDialect>(op->getDialect())));
  };
  return module.walk(stop).wasInterrupted();
}

/// Upstream's own message would not say what to do.
static LogicalResult refuseTensors(func::FuncOp function) {
  auto isTensor = llvm::IsaPred<TensorType>;
  auto stopAtTensor = [&](Operation *op) {
    return WalkResult(failure(llvm::any_of(op->getResultTypes(), isTensor)));
  };
  if (llvm::none_of(function.getArgumentTypes(), isTensor) &&
      llvm::none_of(function.getResultTypes(), isTensor) &&
      !function.walk(stopAtTensor).wasInterrupted())
    return success();
  return emitError(function.getLoc())
         << "@" << function.getName() << " is the host's or keeps its signature, so the host must "
         << "bufferize its tensors: stop after 'in-place', and go on with "
            "--convert-tgraph-to-linalg";
}

static LogicalResult applyUpstreamConversions(ModuleOp module) {
  for (auto function : module.getOps<func::FuncOp>())
    if (failed(refuseTensors(function)))
      return failure();
  MLIRContext *context = module.getContext();
  LLVMTypeConverter types(context);
  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  cf::populateAssertToLLVMConversionPattern(types, patterns);
  ub::populateUBToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns);
  populateMathToLLVMConversionPatterns(types, patterns);
  populateVectorToLLVMConversionPatterns(types, patterns);

  bool hasMemRefs = hasMemRefOps(module);
  arith::populateCeilFloorDivExpandOpsPatterns(patterns);
  if (hasMemRefs) {
    populateAffineToStdConversionPatterns(patterns);
    memref::populateExpandStridedMetadataPatterns(patterns);
    populateFinalizeMemRefToLLVMConversionPatterns(types, patterns);
  }

  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp, FunctionAddressOp, GuardOp>();
  ConversionConfig config;
  // Keeping what a rollback needs costs several times the conversion itself.
  config.allowPatternRollback = hasMemRefs;
  if (failed(applyFullConversion(module, target, std::move(patterns), config)))
    return failure();
  if (hasMemRefs) {
    SmallVector<UnrealizedConversionCastOp> casts;
    module.walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
    reconcileUnrealizedCasts(casts);
  }
  return success();
}

namespace {
struct ConvertToLLVM : impl::ConvertToLLVMBase<ConvertToLLVM> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = Target::lookup(cpu, module.getLoc());
    if (failed(target) || failed(applyUpstreamConversions(module))) {
      signalPassFailure();
      return;
    }
    auto features = LLVM::TargetFeaturesAttr::get(&getContext(), llvm::join(target->features, ","));
    SymbolTable symbols(module);
    for (auto function : module.getOps<LLVM::LLVMFuncOp>()) {
      if (function.isExternal())
        continue;
      function.walk([](FunctionAddressOp op) {
        IRRewriter(op).replaceOpWithNewOp<LLVM::AddressOfOp>(op, op.getType(),
                                                             op.getFunctionAttr());
      });
      if (failed(expandGuards(function, symbols)))
        signalPassFailure();
      rebuildOddSplats(function);
      function->removeDiscardableAttr(TGraphDialect::kKeepSignatureAttr);
      function.setTargetCpu(target->cpu);
      if (target->tunedCpu != target->cpu)
        function.setTuneCpu(target->tunedCpu);
      function.setTargetFeaturesAttr(features);
    }
  }
};
} // namespace
} // namespace tgraph
