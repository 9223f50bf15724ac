#include "FunctionLowering.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Transforms/Passes.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOLINALG
#include "tgraph/Conversion/Passes.h.inc"

namespace {
struct ConvertToLinalg : impl::ConvertToLinalgBase<ConvertToLinalg> {
  void runOnOperation() override {
    if (failed(checkLegality(getOperation()))) {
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
    }
  }
};
} // namespace
} // namespace tgraph
