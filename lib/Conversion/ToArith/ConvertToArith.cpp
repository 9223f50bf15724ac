#include "ArithmeticEmitter.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Dialect/Constants.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

namespace tgraph {
#define GEN_PASS_DEF_CONVERTTOARITH
#include "tgraph/Conversion/Passes.h.inc"

static Value emitElementOp(Operation *op, ArithmeticEmitter &emit) {
  Type type = op->getResultTypes()[0];
  if (isa<ConstantOp>(op))
    return emit.constant(type, readNumbers(op->getResult(0)).value_or(Numbers(1))[0]).value;
  auto operands = llvm::map_to_vector<3>(op->getOperands(), [&](Value operand) {
    Type own = operand.getType();
    return emit.wrap(changeSignedness(emit.builder, emit.location, operand, getSignlessType(own)),
                     own);
  });
  if (isa<math::ExpM1Op>(op))
    return emit.call("expm1", operands).value;
  OperationName name = isa<math::Log1pOp>(op)
                           ? OperationName(Log1pOp::getOperationName(), op->getContext())
                           : op->getName();
  return applyElementOp(name, operands, type).value;
}

/// Every op that cared about signedness is gone, so the casts around them can go too.
static void dropSignedness(Operation *module) {
  auto getSignless = [](Type type) -> Type {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped ? Type(shaped.clone(getSignlessType(shaped.getElementType())))
                  : getSignlessType(type);
  };
  auto makeSignless = [&](Value value) { value.setType(getSignless(value.getType())); };
  module->walk([&](Block *block) {
    llvm::for_each(block->getArguments(), makeSignless);
    for (Operation &op : *block)
      llvm::for_each(op.getResults(), makeSignless);
  });
  module->walk([&](func::FuncOp function) {
    function.setType(FunctionType::get(
        module->getContext(), llvm::map_to_vector(function.getArgumentTypes(), getSignless),
        llvm::map_to_vector(function.getResultTypes(), getSignless)));
  });
  module->walk([](UnrealizedConversionCastOp cast) {
    if (cast.getOperandTypes() != cast.getResultTypes())
      return;
    cast.replaceAllUsesWith(cast.getOperands());
    cast.erase();
  });
}

void convertElementOps(Operation *module, bool keepsLog1pAndExpm1) {
  OpBuilder builder(module->getContext());
  SymbolTable symbols(module);
  ArithmeticEmitter emit(builder, symbols, keepsLog1pAndExpm1);
  bool hasUnsigned = false;
  module->walk([&](Operation *op) {
    auto isUnsigned = [](Type type) { return getElementTypeOrSelf(type).isUnsignedInteger(); };
    hasUnsigned |= llvm::any_of(op->getResultTypes(), isUnsigned) ||
                   llvm::any_of(op->getOperandTypes(), isUnsigned);
    // Upstream's own log1p and expm1 need the same care as tgraph's.
    if (!isa<ElementOp, ConstantOp, math::Log1pOp, math::ExpM1Op>(op) ||
        !isElementType(op->getResultTypes()[0]))
      return;
    builder.setInsertionPoint(op);
    emit.location = op->getLoc();
    Value old = op->getResult(0);
    old.replaceAllUsesWith(
        changeSignedness(builder, emit.location, emitElementOp(op, emit), old.getType()));
    op->erase();
  });
  if (hasUnsigned)
    dropSignedness(module);
}

static void unpack(PackedOp op) {
  OpBuilder builder(op);
  for (auto [input, result] : llvm::zip(op.getInputs(), op.getResults())) {
    OperationState state(op.getLoc(), ("tgraph." + op.getFunction()).str(), input, input.getType());
    result.replaceAllUsesWith(builder.create(state)->getResult(0));
  }
  op.erase();
}

namespace {
struct ConvertToArith : impl::ConvertToArithBase<ConvertToArith> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk(unpack);
    convertElementOps(getOperation(), keepLog1pAndExpm1);
  }
};
} // namespace
} // namespace tgraph
