#include "Tables.h"
#include "Vectorize.h"
#include "tgraph/Conversion/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/SaveAndRestore.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOVECTOR
#include "tgraph/Conversion/Passes.h.inc"

static Value emitElementOp(Operation *op, ArithmeticEmitter &emit) {
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return changeSignedness(emit.builder, op->getLoc(), operand,
                            getSignlessType(operand.getType()));
  });
  return changeSignedness(emit.builder, op->getLoc(), emit.emit(op, operands),
                          op->getResultTypes()[0]);
}

static SmallVector<Value> emitPacked(PackedOp op, ArithmeticEmitter &emit) {
  emit.location = op.getLoc();
  llvm::SaveAndRestore width(emit.width, op.getNumOperands());
  Type element = emit.builder.getF64Type();
  Value lanes = emit.create<vector::BroadcastOp>(emit.getValueType(element), op.getOperand(0));
  for (int64_t lane : llvm::seq(1U, emit.width))
    lanes = emit.create<vector::InsertOp>(op.getOperand(lane), lanes, lane);
  lanes = emit.call(op.getFunction(), emit.wrap(lanes, element)).value;
  return llvm::map_to_vector(llvm::seq<int64_t>(emit.width), [&](int64_t lane) {
    return emit.create<vector::ExtractOp>(lanes, lane);
  });
}

static void lowerScalarOp(Operation *op, ArithmeticEmitter &emit) {
  emit.builder.setInsertionPoint(op);
  if (auto sum = dyn_cast<AccumulateOp>(op))
    emitScalarAccumulate(emit, sum, sum.getIndex(), sum.getValue());
  else if (auto lookup = dyn_cast<LookupOp>(op))
    lookup.replaceAllUsesWith(emitLookup(emit, lookup, lookup.getIndex()));
  else if (auto packed = dyn_cast<PackedOp>(op))
    packed.replaceAllUsesWith(emitPacked(packed, emit));
  else
    op->getResult(0).replaceAllUsesWith(emitElementOp(op, emit));
  op->erase();
}

/// Every op that cared about signedness is gone, so the casts around them can go too.
static void dropSignedness(ModuleOp module) {
  module.walk([](Block *block) {
    for (Value argument : block->getArguments())
      argument.setType(getSignlessType(argument.getType()));
    for (Operation &op : llvm::make_early_inc_range(*block)) {
      for (Value result : op.getResults())
        result.setType(getSignlessType(result.getType()));
      if (isa<UnrealizedConversionCastOp>(op)) {
        op.replaceAllUsesWith(op.getOperands());
        op.erase();
      }
    }
  });
}

namespace {
struct ConvertToVector : impl::ConvertToVectorBase<ConvertToVector> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<Target> target = Target::lookup(cpu, module.getLoc());
    if (failed(target)) {
      signalPassFailure();
      return;
    }
    OpBuilder builder(&getContext());
    SymbolTable symbols(module);
    ArithmeticEmitter emit(builder, symbols, *target);

    SmallVector<Operation *> views;
    WalkResult walk = module.walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto nest = dyn_cast<linalg::GenericOp>(op)) {
        if (failed(vectorize(nest, emit)))
          return WalkResult::interrupt();
        nest.erase();
        return WalkResult::skip();
      }
      if (isa<ViewOp>(op))
        views.push_back(op);
      if (!isa<ElementOp, ConstantOp, LookupOp, AccumulateOp, PackedOp>(op) ||
          !llvm::all_of(op->getResultTypes(), isElementType))
        return WalkResult::advance();
      lowerScalarOp(op, emit);
      return WalkResult::skip();
    });
    if (walk.wasInterrupted()) {
      signalPassFailure();
      return;
    }
    for (Operation *view : views)
      if (view->use_empty())
        view->erase();
    dropSignedness(module);
  }
};
} // namespace
} // namespace tgraph
