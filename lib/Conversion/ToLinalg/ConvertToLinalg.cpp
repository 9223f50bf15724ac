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
    OpBuilder builder(&getContext());
    Type pointer = builder.getType<LLVM::LLVMPointerType>();
    FunctionType type = builder.getFunctionType({pointer, pointer, pointer}, builder.getI32Type());

    // Taken out first, so that their names cannot collide with anything that lowering declares.
    SmallVector<OwningOpRef<func::FuncOp>> sources;
    for (auto function : llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>())) {
      function->remove();
      sources.emplace_back(function);
    }
    SymbolTable symbols(getOperation());
    for (OwningOpRef<func::FuncOp> &source : sources) {
      auto lowered =
          func::FuncOp::create(source->getLoc(), (kEntryPrefix + source->getName()).str(), type);
      symbols.insert(lowered);
      builder.setInsertionPointToEnd(lowered.addEntryBlock());
      FunctionLowering(builder, *source, &lowered.front(), symbols).run();
    }
  }
};
} // namespace
} // namespace tgraph
