#include "FunctionLowering.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Transforms/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOLINALG
#include "tgraph/Conversion/Passes.h.inc"

static WalkResult refuseWholeOp(Operation *op) {
  if (!isa<TGraphDialect>(op->getDialect()) || isa<LowerableOp>(op) ||
      op->hasTrait<OpTrait::IsTerminator>())
    return WalkResult::advance();
  return op->emitError() << "'" << op->getName()
                         << "' needs --tgraph-legality before it is lowered";
}

namespace {
struct ConvertToLinalg : impl::ConvertToLinalgBase<ConvertToLinalg> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, linalg::LinalgDialect, LLVM::LLVMDialect,
                    math::MathDialect, memref::MemRefDialect, scf::SCFDialect, TGraphDialect>();
    registerLowerings(registry);
  }

  void runOnOperation() override {
    if (failed(checkLegality(getOperation())) ||
        getOperation().walk(refuseWholeOp).wasInterrupted()) {
      signalPassFailure();
      return;
    }

    if (!llvm::all_of(getOperation().getOps<func::FuncOp>(),
                      [](func::FuncOp function) { return succeeded(verifySides(function)); })) {
      signalPassFailure();
      return;
    }

    // Taken out first, so that their names cannot collide with anything that lowering declares.
    SmallVector<OwningOpRef<func::FuncOp>> sources;
    for (auto function : llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>())) {
      function->remove();
      sources.emplace_back(function);
    }
    SymbolTable symbols(getOperation());
    for (OwningOpRef<func::FuncOp> &function : sources) {
      SourceFunction source(*function);
      lowerToFunction(source, function->front(), kEntryPrefix + source.name, symbols);
      if (source.hasFailed)
        signalPassFailure();
    }
  }
};
} // namespace
} // namespace tgraph
