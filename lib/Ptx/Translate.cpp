#include "Steps.h"

#include "mlir/Conversion/ArithToLLVM/ArithToLLVM.h"
#include "mlir/Conversion/ControlFlowToLLVM/ControlFlowToLLVM.h"
#include "mlir/Conversion/GPUToNVVM/GPUToNVVMPass.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Conversion/MathToLLVM/MathToLLVM.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Linker/Linker.h"

using namespace mlir;

asm(".pushsection .rodata\n"
    ".balign 8\n"
    "kMathsStart: .incbin \"" TGRAPH_MATHS "\"\n"
    "kMathsEnd:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char kMathsStart[], kMathsEnd[];

/// These are instructions. libdevice's `sqrtf` does not round correctly.
static LogicalResult convertExactMaths(Operation *kernels, const LLVMTypeConverter &types) {
  RewritePatternSet patterns(kernels->getContext());
  populateMathToLLVMConversionPatterns(types, patterns);
  ConversionTarget target(*kernels->getContext());
  target.addLegalDialect<LLVM::LLVMDialect>();
  target.addDynamicallyLegalDialect<math::MathDialect>([](Operation *op) {
    return !isa<math::AbsFOp, math::CeilOp, math::CopySignOp, math::FloorOp, math::RoundEvenOp,
                math::SqrtOp, math::TruncOp>(op);
  });
  return applyPartialConversion(kernels, target, std::move(patterns));
}

static LogicalResult convertToNvvm(Operation *kernels) {
  MLIRContext *context = kernels->getContext();
  LLVMTypeConverter types(context);
  configureGpuToNVVMTypeConverter(types);
  if (failed(convertExactMaths(kernels, types)))
    return failure();
  RewritePatternSet patterns(context);
  populateSCFToControlFlowConversionPatterns(patterns);
  arith::populateArithToLLVMConversionPatterns(types, patterns);
  cf::populateControlFlowToLLVMConversionPatterns(types, patterns);
  populateGpuToNVVMConversionPatterns(types, patterns, /*benefit=*/2);
  ConversionTarget target(*context);
  configureGpuToNVVMConversionLegality(target);
  target.addLegalOp<LLVM::CopySignOp, LLVM::FAbsOp, LLVM::FCeilOp, LLVM::FFloorOp,
                    LLVM::RoundEvenOp, LLVM::SqrtOp, LLVM::FTruncOp>();
  target.addIllegalDialect<arith::ArithDialect, cf::ControlFlowDialect, math::MathDialect,
                           scf::SCFDialect>();
  if (failed(applyPartialConversion(kernels, target, std::move(patterns))))
    return failure();
  SmallVector<UnrealizedConversionCastOp> casts;
  kernels->walk([&](UnrealizedConversionCastOp cast) { casts.push_back(cast); });
  reconcileUnrealizedCasts(casts);
  return success();
}

llvm::Error tgraph::ptx::link(llvm::Module &module, llvm::MemoryBufferRef bitcode) {
  auto library = llvm::getLazyBitcodeModule(bitcode, module.getContext());
  if (!library)
    return library.takeError();
  (*library)->setTargetTriple(module.getTargetTriple());
  (*library)->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded))
    return llvm::createStringError("cannot link " + bitcode.getBufferIdentifier());
  for (llvm::Function &function : module)
    for (StringRef name : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(name);
  return llvm::Error::success();
}

llvm::Expected<std::unique_ptr<llvm::Module>> tgraph::ptx::translate(StringRef kernels,
                                                                     llvm::LLVMContext &context) {
  DialectRegistry registry;
  registry
      .insert<arith::ArithDialect, cf::ControlFlowDialect, math::MathDialect, scf::SCFDialect>();
  registerGPUDialectTranslation(registry);
  registerLLVMDialectTranslation(registry);
  registerNVVMDialectTranslation(registry);
  MLIRContext own(registry, MLIRContext::Threading::DISABLED);
  own.loadAllAvailableDialects();
  std::string problem;
  ScopedDiagnosticHandler handler(&own,
                                  [&](Diagnostic &diagnostic) { problem += diagnostic.str(); });

  OwningOpRef<Operation *> parsed = parseSourceString(kernels, &own);
  std::unique_ptr<llvm::Module> module;
  if (parsed && succeeded(convertToNvvm(*parsed))) {
    // Places in the text would become debugging information.
    parsed->walk([&](Operation *op) { op->setLoc(UnknownLoc::get(&own)); });
    // By LLVM's default an i64 is aligned to four bytes, and would be moved in halves.
    parsed->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(), StringAttr::get(&own, "e-i64:64"));
    module = translateModuleToLLVMIR(*parsed, context, "tgraph");
  }
  if (!module)
    return llvm::createStringError("cannot translate the GPU kernels: " + problem);
  if (llvm::Error error = link(*module, {StringRef(kMathsStart, kMathsEnd - kMathsStart), "maths"}))
    return error;
  return module;
}
