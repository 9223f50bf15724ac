// Ops of other dialects.

#include "Analysis/Upstream.h"
#include "FunctionLowering.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace tgraph;

/// `op` on these scalars. An index is an i64 from here on.
static Value copyOntoScalars(ArrayBuilder arrays, Operation *op, ValueRange operands) {
  Type type = getElementType(op->getResult(0));
  type = type.isIndex() ? arrays.builder.getI64Type() : type;
  if (auto constant = dyn_cast<arith::ConstantOp>(op))
    return constant.getType().isIndex()
               ? arrays.index(cast<IntegerAttr>(constant.getValue()).getInt())
               : arrays.constant(constant.getValue());
  if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
    Value input = operands[0];
    if (input.getType() == type)
      return input;
    if (!type.isInteger(64))
      return arith::TruncIOp::create(arrays.builder, arrays.location, type, input);
    if (isa<arith::IndexCastOp>(op))
      return arith::ExtSIOp::create(arrays.builder, arrays.location, type, input);
    return arith::ExtUIOp::create(arrays.builder, arrays.location, type, input);
  }
  Operation *copy = arrays.builder.insert(op->clone());
  copy->setOperands(operands);
  copy->getResult(0).setType(type);
  return copy->getResult(0);
}

void FunctionLowering::lowerUpstream(Operation *op) {
  OpResult result = op->getResult(0);
  auto apply = [&](ValueRange operands) {
    return SmallVector<Value>{copyOntoScalars(arrays(), op, operands)};
  };
  if (getRank(result) == 0) {
    Value scalar =
        apply(llvm::map_to_vector(op->getOperands(), [&](Value v) { return getScalar(v); }))[0];
    scalars[result] = scalar;
    return;
  }
  Shape shape;
  for (Value operand : llvm::make_filter_range(op->getOperands(), Lifetimes::hasStorage))
    if (shape.empty())
      shape = shapeOf(operand);
    else
      unify(shape, operand);
  results = {shape};
  lowerKernel(op->getOperands(), result, ReductionAttr(),
              [&](ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs) {
                emitNest(inputs, outputs, apply);
              });
}

void FunctionLowering::lowerLinalg(linalg::LinalgOp op) {
  Shape loops(op.getNumLoops());
  auto forEachLoopAxis = [&](OpOperand &operand,
                             function_ref<void(Index & loop, unsigned axis)> visit) {
    for (auto [axis, position] : llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
      if (auto loop = dyn_cast<AffineDimExpr>(position))
        visit(loops[loop.getPosition()], axis);
  };
  for (OpOperand &operand : op->getOpOperands())
    forEachLoopAxis(operand, [&](Index &loop, unsigned axis) {
      loop = loop.isKnown() ? unify(loop, operand.get(), axis) : extent(operand.get(), axis);
    });

  SmallVector<Value> operands;
  SmallVector<Allocation> outputs;
  for (OpOperand &operand : op->getOpOperands()) {
    if (!isa<TensorType>(operand.get().getType())) {
      operands.push_back(giveToHost(operand.get()));
      continue;
    }
    Buffer buffer = get(operand.get());
    if (op.isDpsInit(&operand))
      buffer = outputs.emplace_back(take(operand.get(), /*mayMove=*/false)).buffer;
    else if (buffer.splatValue)
      buffer = getDense(operand.get());
    forEachLoopAxis(operand, [&](Index &loop, unsigned axis) { buffer.shape[axis] = loop; });
    operands.push_back(getView(buffer));
  }

  IRMapping captures;
  visitUsedValuesDefinedAbove(
      op->getRegions(), [&](OpOperand *use) { captures.map(use->get(), giveToHost(use->get())); });
  Operation *nest = cloneWithoutRegions(builder, op, TypeRange(), operands);
  nest->setAttrs(op->getAttrDictionary());
  op->getRegion(0).cloneInto(&nest->getRegion(0), captures);
  for (auto [result, output] : llvm::zip(op->getResults(), outputs))
    bind(result, output);
}

Value FunctionLowering::giveToHost(Value value) {
  Value scalar = getScalar(value);
  return value.getType().isIndex()
             ? arith::IndexCastOp::create(builder, location, value.getType(), scalar)
             : scalar;
}

void FunctionLowering::takeFromHost(Value value, Value own) {
  scalars[value] = own.getType().isIndex()
                       ? arith::IndexCastOp::create(builder, location, builder.getI64Type(), own)
                       : own;
}

void FunctionLowering::passThrough(Operation *op) {
  IRMapping mapping;
  auto give = [&](Value value) {
    if (!mapping.contains(value))
      mapping.map(value, giveToHost(value));
  };
  llvm::for_each(op->getOperands(), give);
  visitUsedValuesDefinedAbove(op->getRegions(), [&](OpOperand *use) { give(use->get()); });
  for (auto [result, own] : llvm::zip(op->getResults(), builder.clone(*op, mapping)->getResults()))
    takeFromHost(result, own);
}

void FunctionLowering::lowerForeign(Operation *op) {
  if (isUpstreamElementOp(op)) {
    lowerUpstream(op);
  } else if (isLinalgOnTensors(op)) {
    lowerLinalg(cast<linalg::LinalgOp>(op));
  } else if (auto assertion = dyn_cast<cf::AssertOp>(op); assertion && hasContext) {
    std::string message = escapeMessage(assertion.getMsg());
    require(read(assertion.getArg()), {"AssertionError", message});
  } else {
    passThrough(op);
  }
}
