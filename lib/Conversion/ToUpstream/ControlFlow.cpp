#include "../ErrorExits.h"
#include "tgraph/Conversion/Passes.h"

#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOCONTROLFLOW
#include "tgraph/Conversion/Passes.h.inc"

/// Nothing can branch out of a region, so the ops around a guard become blocks. All others stay.
static LogicalResult flattenAroundGuards(func::FuncOp function) {
  DenseSet<Operation *> around;
  function.walk([&](GuardOp guard) {
    for (Operation *op = guard->getParentOp(); op != function && around.insert(op).second;)
      op = op->getParentOp();
  });
  if (around.empty())
    return success();
  RewritePatternSet patterns(function.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.markUnknownOpDynamicallyLegal([&](Operation *op) { return !around.contains(op); });
  return applyPartialConversion(function, target, std::move(patterns));
}

static LogicalResult convertFunctionAddress(FunctionAddressOp op, SymbolTable &symbols) {
  auto callee = symbols.lookup<func::FuncOp>(op.getFunction());
  if (!callee)
    return op.emitOpError("names no function");
  IRRewriter rewriter(op);
  Value function =
      func::ConstantOp::create(rewriter, op.getLoc(), callee.getFunctionType(), op.getFunction());
  rewriter.replaceOpWithNewOp<UnrealizedConversionCastOp>(op, op.getType(), function);
  return success();
}

namespace {
struct ConvertToControlFlow : impl::ConvertToControlFlowBase<ConvertToControlFlow> {
  void runOnOperation() override {
    SymbolTable symbols(getOperation());
    auto convertAddress = [&](FunctionAddressOp op) {
      return WalkResult(convertFunctionAddress(op, symbols));
    };
    for (auto function : getOperation().getOps<func::FuncOp>()) {
      function->removeDiscardableAttr(TGraphDialect::kKeepSignatureAttr);
      if (function.walk(convertAddress).wasInterrupted() || failed(flattenAroundGuards(function)) ||
          failed(expandGuards(function, symbols))) {
        signalPassFailure();
        return;
      }
    }
  }
};
} // namespace
} // namespace tgraph
