// Ops that are one loop nest.

#include "FunctionLowering.h"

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

void FunctionLowering::lowerKernel(ValueRange operands, ArrayRef<OpResult> written,
                                   ArrayRef<ReductionAttr> reductions, LoopEmitter emitLoops) {
  SmallVector<Shape> shapes(results);
  Shape shape = shapeOf(*llvm::find_if(operands, Lifetimes::hasStorage));
  auto inputs = llvm::map_to_vector(operands, [&](Value operand) {
    return getRank(operand) > 0 ? get(operand) : Buffer::splat(getScalar(operand), shape);
  });

  SmallVector<Allocation> allocations;
  SmallVector<NestOutput> outputs;
  for (auto [result, reduction] : llvm::zip(written, reductions)) {
    Type element = getElementType(result);
    OpOperand *overwritten = reduction ? nullptr : getOverwritten(result);
    std::optional<Allocation> reused;
    if (overwritten && getElementType(overwritten->get()) == element &&
        llvm::is_contained(operands, overwritten->get()))
      reused = moveOut(overwritten->get(), Placement::Anywhere);
    Buffer target =
        allocations
            .emplace_back(reused ? *reused : allocate(element, shapes[result.getResultNumber()]))
            .buffer;
    outputs.push_back(reduction ? startReduction(*this, target, reduction.getCombiner(),
                                                 reduction.getAxes(), shape)
                                : NestOutput{target});
  }
  emitLoops(inputs, outputs);
  for (auto [result, allocation] : llvm::zip(written, allocations))
    bind(result, allocation);
}

void FunctionLowering::lower(ElementOp op, const Shape &shape) {
  Value result = op->getResult(0);
  auto apply = [&](ValueRange operands) {
    return SmallVector<Value>{
        arrays().element(op->getName().getStringRef(), operands, getElementType(result))};
  };
  if (!shape.empty()) {
    lowerKernel(op->getOperands(), op->getResult(0), ReductionAttr(),
                [&](ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs) {
                  emitNest(inputs, outputs, apply);
                });
    return;
  }
  Value scalar =
      apply(llvm::map_to_vector(op->getOperands(), [&](Value v) { return getScalar(v); }))[0];
  scalars[result] = scalar;
}

void FunctionLowering::lower(ReduceOp op, const Shape &) {
  lowerKernel(op.getInput(), op->getResult(0), op.getReduction(),
              [&](ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs) {
                emitNest(inputs, outputs,
                         [](ValueRange elements) { return SmallVector<Value>(elements); });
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
