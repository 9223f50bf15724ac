#include "ErrorExits.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Conversion/Target.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/FuncToLLVM/ConvertFuncToLLVM.h"
#include "mlir/Conversion/LLVMCommon/ConversionTarget.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/UBToLLVM/UBToLLVM.h"
#include "mlir/Conversion/VectorToLLVM/ConvertVectorToLLVM.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "llvm/ADT/StringExtras.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOLLVM
#include "tgraph/Conversion/Passes.h.inc"

static LogicalResult applyUpstreamConversions(ModuleOp module) {
  MLIRContext *context = module.getContext();
  LLVMTypeConverter types(context);
  RewritePatternSet patterns(context);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  ub::populateUBToLLVMConversionPatterns(types, patterns);
  populateFuncToLLVMConversionPatterns(types, patterns);
  populateMathToLLVMConversionPatterns(types, patterns);
  populateVectorToLLVMConversionPatterns(types, patterns);

  LLVMConversionTarget target(*context);
  target.addLegalOp<ModuleOp, FunctionAddressOp, GuardOp>();
  ConversionConfig config;
  // Keeping what a rollback needs costs several times the conversion itself.
  config.allowPatternRollback = false;
  return applyFullConversion(module, target, std::move(patterns), config);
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
      expandGuards(function, symbols);
      function.setTargetCpu(target->cpu);
      function.setTargetFeaturesAttr(features);
    }
  }
};
} // namespace
} // namespace tgraph
