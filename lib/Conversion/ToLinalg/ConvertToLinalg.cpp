#include "Analysis/Upstream.h"
#include "FunctionLowering.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Rewriting/Driver.h"
#include "tgraph/Transforms/Passes.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOLINALG
#include "tgraph/Conversion/Passes.h.inc"

using Sources = SmallVector<OwningOpRef<func::FuncOp>>;

static WalkResult refuseWholeOp(Operation *op) {
  bool isOwn = isa_and_present<TGraphDialect>(op->getDialect());
  if (!isOwn || isa<LowerableOp>(op) || op->hasTrait<OpTrait::IsTerminator>())
    return WalkResult::advance();
  return op->emitError() << "'" << op->getName()
                         << "' needs --tgraph-legalize before it is lowered";
}

/// A function with no op of tgraph's stays. If it is plain arithmetic that nothing calls, the
/// phases may have left no more of a graph than that, so a copy of it is returned to become an
/// entry point.
static Sources leaveToHost(ModuleOp module) {
  SymbolTableCollection tables;
  SymbolUserMap users(tables, module);
  Sources copies;
  for (auto function : module.getOps<func::FuncOp>()) {
    if (isHostFunction(function) || hasOwnOps(function))
      continue;
    if (function.isPublic() && !keepsSignature(function) && users.useEmpty(function) &&
        hasEntryTypes(function) && function.getBody().hasOneBlock() &&
        isa<func::ReturnOp>(function.front().back()) &&
        llvm::all_of(llvm::make_pointer_range(function.front().without_terminator()),
                     isUpstreamElementOp))
      copies.emplace_back(function.clone());
    function->setDiscardableAttr(TGraphDialect::kHostAttr, UnitAttr::get(module.getContext()));
  }
  return copies;
}

namespace {
struct ConvertToLinalg : impl::ConvertToLinalgBase<ConvertToLinalg>, RewriteCounts {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    registry
        .insert<arith::ArithDialect, bufferization::BufferizationDialect, cf::ControlFlowDialect,
                linalg::LinalgDialect, LLVM::LLVMDialect, math::MathDialect, memref::MemRefDialect,
                scf::SCFDialect, tensor::TensorDialect, TGraphDialect>();
    registerLowerings(registry);
    registerMathLibrary(registry);
  }

  void runOnOperation() override {
    Sources sources;
    if (!inPipeline) {
      sources = leaveToHost(getOperation());
      partition(getOperation(), /*standsAlone=*/false);
      for (func::FuncOp function : findOwnFunctions())
        legalize(function, *this);
    }
    if (madeInvalidIR || failed(checkLegality(getOperation())) ||
        !llvm::all_of(findOwnFunctions(), [](func::FuncOp function) {
          return !function.walk(refuseWholeOp).wasInterrupted() && succeeded(verifySides(function));
        })) {
      signalPassFailure();
      return;
    }
    lowerAll(std::move(sources));
  }

  SmallVector<func::FuncOp> findOwnFunctions() {
    return llvm::filter_to_vector(getOperation().getOps<func::FuncOp>(),
                                  std::not_fn(isHostFunction));
  }

  void lowerAll(Sources sources) {
    // Taken out first, so that their names cannot collide with anything that lowering declares.
    for (func::FuncOp function : findOwnFunctions()) {
      if (keepsSignature(function))
        OpBuilder(function).cloneWithoutRegions(function);
      function->remove();
      sources.emplace_back(function);
    }
    for (auto function : getOperation().getOps<func::FuncOp>())
      function->removeDiscardableAttr(TGraphDialect::kHostAttr);
    SymbolTable symbols(getOperation());
    for (OwningOpRef<func::FuncOp> &function : sources) {
      SourceFunction source(*function, inPipeline);
      if (keepsSignature(*function))
        lowerKeepingSignature(source, *function, symbols.lookup<func::FuncOp>(source.name),
                              symbols);
      else
        lowerToFunction(source, function->front(), kEntryPrefix + source.name, symbols);
      if (source.hasFailed)
        signalPassFailure();
    }
  }
};
} // namespace
} // namespace tgraph
