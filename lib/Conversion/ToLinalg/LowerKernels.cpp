// Ops that are one loop nest.

#include "FunctionLowering.h"

#include "mlir/IR/IRMapping.h"

using namespace tgraph;

/// Fills `target` with the combiner's identity, and repeats it along the reduced axes of `shape`.
static NestOutput startReduction(Emitter &emit, Buffer target, Combiner combiner,
                                 ArrayRef<int64_t> axes, ArrayRef<Index> shape) {
  Value identity = emit.arrays().constant(target.element, getIdentity(combiner, target.element));
  emit.copy(Buffer::splat(identity), target);
  for (int64_t axis : axes)
    target.insertAxis(axis, shape[axis]);
  return {target, combiner};
}

void FunctionLowering::lowerKernel(Operation *op, ArrayRef<ReductionAttr> reductions,
                                   NestBody body) {
  SmallVector<Shape> shapes(results);
  Shape shape = shapeOf(*llvm::find_if(op->getOperands(), Lifetimes::hasStorage));
  auto inputs = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return getRank(operand) > 0 ? get(operand) : Buffer::splat(getScalar(operand), shape);
  });

  SmallVector<Allocation> allocations;
  SmallVector<NestOutput> outputs;
  for (auto [result, reduction, resultShape] : llvm::zip(op->getResults(), reductions, shapes)) {
    Type element = getElementType(result);
    OpOperand *overwritten = reduction ? nullptr : getOverwritten(result);
    std::optional<Allocation> reused;
    if (overwritten && getElementType(overwritten->get()) == element)
      reused = moveOut(overwritten->get(), Placement::Anywhere);
    Buffer target =
        allocations.emplace_back(reused ? *reused : allocate(element, resultShape)).buffer;
    outputs.push_back(reduction ? startReduction(*this, target, reduction.getCombiner(),
                                                 reduction.getAxes(), shape)
                                : NestOutput{target});
  }
  emitNest(inputs, outputs, body);
  for (auto [result, allocation] : llvm::zip(op->getResults(), allocations))
    bind(result, allocation);
}

void FunctionLowering::lower(ElementOp op, const Shape &shape) {
  Value result = op->getResult(0);
  auto apply = [&](ValueRange operands) {
    return SmallVector<Value>{
        arrays().element(op->getName().getStringRef(), operands, getElementType(result))};
  };
  if (!shape.empty()) {
    lowerKernel(op, ReductionAttr(), apply);
    return;
  }
  Value scalar =
      apply(llvm::map_to_vector(op->getOperands(), [&](Value v) { return getScalar(v); }))[0];
  scalars[result] = scalar;
}

void FunctionLowering::lower(ReduceOp op, const Shape &) {
  lowerKernel(op, op.getReduction(),
              [](ValueRange elements) { return SmallVector<Value>(elements); });
}

void FunctionLowering::lower(ElemwiseOp op) {
  auto reductions = llvm::map_to_vector(llvm::seq(op.getNumResults()),
                                        [&](unsigned result) { return op.getReduction(result); });
  lowerKernel(op, reductions, [&](ValueRange elements) {
    IRMapping mapping;
    mapping.map(op.getBody()->getArguments(), elements);
    for (Operation &inner : op.getBody()->without_terminator())
      builder.clone(inner, mapping);
    return llvm::map_to_vector(op.getBody()->back().getOperands(),
                               [&](Value value) { return mapping.lookup(value); });
  });
}

void FunctionLowering::lower(DotOp op, const Shape &shape) {
  // The loops are the batch, the row, the summed axis and the column.
  Buffer lhs = get(op.getLhs());
  Buffer rhs = get(op.getRhs());
  unsigned summed = lhs.getRank() - 1;
  lhs.insertAxis(summed + 1, shape.back());
  rhs.insertAxis(summed - 1, shape[summed - 1]);

  Allocation result = allocate(lhs.element, shape);
  emitNest({lhs, rhs}, startReduction(*this, result.buffer, Combiner::Add, summed, lhs.shape),
           [&](ValueRange factors) { return SmallVector<Value>{arrays().make<MulOp>(factors)}; });
  bind(op, result);
}
