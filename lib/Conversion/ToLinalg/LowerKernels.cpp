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

void FunctionLowering::lowerKernel(ValueRange operands, ArrayRef<OpResult> written,
                                   ArrayRef<ReductionAttr> reductions, NestBody body) {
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
    if (overwritten && getElementType(overwritten->get()) == element && llvm::is_contained(operands, overwritten->get()))
      reused = moveOut(overwritten->get(), Placement::Anywhere);
    Buffer target =
        allocations.emplace_back(reused ? *reused : allocate(element, shapes[result.getResultNumber()])).buffer;
    outputs.push_back(reduction ? startReduction(*this, target, reduction.getCombiner(),
                                                 reduction.getAxes(), shape)
                                : NestOutput{target});
  }
  emitNest(inputs, outputs, body);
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
    lowerKernel(op->getOperands(), op->getResult(0), ReductionAttr(), apply);
    return;
  }
  Value scalar =
      apply(llvm::map_to_vector(op->getOperands(), [&](Value v) { return getScalar(v); }))[0];
  scalars[result] = scalar;
}

void FunctionLowering::lower(ReduceOp op, const Shape &) {
  lowerKernel(op.getInput(), op->getResult(0), op.getReduction(),
              [](ValueRange elements) { return SmallVector<Value>(elements); });
}

void FunctionLowering::lower(ElemwiseOp op) {
  auto getOperand = [&](Value argument) { return op.getOperand(cast<BlockArgument>(argument).getArgNumber()); };
  auto getIndex = [](Operation &access) { return access.getOperands().back(); };
  DenseSet<Operation *> wrapping;
  for (Operation &inner : *op.getBody())
    if (isa<SubtensorOp, IncSubtensorOp>(inner) &&
        checkIndices(getOperand(getIndex(inner)), extent(getOperand(inner.getOperand(0)), 0)))
      wrapping.insert(&inner);

  DenseMap<Value, Buffer> tables;
  SmallVector<std::pair<Value, Allocation>> updated;
  SmallVector<OpResult> written;
  SmallVector<ReductionAttr> reductions;
  for (OpResult result : op.getResults()) {
    if (OpOperand *table = op.getUpdatedTable(result.getResultNumber())) {
      updated.emplace_back(result, takeFor(result, *table));
      tables[op.getBody()->getArgument(table->getOperandNumber())] = updated.back().second.buffer;
    } else {
      written.push_back(result);
      reductions.push_back(op.getReduction(result.getResultNumber()));
    }
  }
  SmallVector<Value> elementArguments;
  for (auto [input, argument] : llvm::zip(op.getInputs(), op.getBody()->getArguments())) {
    if (getRank(argument) == 0)
      elementArguments.push_back(argument);
    else if (!tables.contains(argument))
      tables[argument] = getDense(input);
  }

  lowerKernel(op.getMappedInputs(), written, reductions, [&](ValueRange elements) {
    IRMapping mapping;
    mapping.map(elementArguments, elements);
    for (Operation &inner : op.getBody()->without_terminator()) {
      if (!isa<SubtensorOp, IncSubtensorOp>(inner)) {
        builder.clone(inner, mapping);
        continue;
      }
      const Buffer &table = tables[inner.getOperand(0)];
      Index index = mapping.lookup(getIndex(inner));
      Value position = materialize(wrapping.contains(&inner) ? add(index, select(less(index, 0), table.shape[0], 0)) : index);
      if (auto write = dyn_cast<IncSubtensorOp>(inner))
        AccumulateOp::create(builder, location, table.data, position, mapping.lookup(write.getValue()));
      else
        mapping.map(inner.getResult(0), LookupOp::create(builder, location, table.element, table.data, position));
    }
    return llvm::map_to_vector(written, [&](OpResult result) {
      return mapping.lookup(op.getBody()->back().getOperand(result.getResultNumber()));
    });
  });
  for (const auto &[result, allocation] : updated)
    bind(result, allocation);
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
