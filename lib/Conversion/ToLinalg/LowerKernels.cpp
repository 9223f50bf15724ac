// Ops that are one loop nest.

#include "Device/Lowerings.h"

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

/// Whether a loop over these inputs can take its vectors from columns without gathering them.
static bool runsDownColumns(ArrayRef<Index> shape, ArrayRef<Buffer> inputs) {
  return hasShortRows(shape) && llvm::all_of(inputs, [](const Buffer &input) {
           return input.strides[0].is(0) || input.strides[0].is(1);
         });
}

/// Loops take any strides. Other ops may need a copy in C order.
static bool isReadOnlyByLoops(Value value) {
  return llvm::all_of(value.getUsers(), llvm::IsaPred<ElementOp, ElemwiseOp, ReduceOp>);
}

/// The first slot of the tile's result that `value` is, if the tiles' results are stacked.
static std::optional<int64_t> findStackedSlot(Value value) {
  auto tiles = dyn_cast<TilesOp>(value.getParentBlock()->getParentOp());
  if (!tiles || getRank(value) == 0)
    return std::nullopt;
  int64_t slot = 0;
  for (auto [position, yielded] : llvm::enumerate(value.getParentBlock()->back().getOperands())) {
    if (yielded == value && tiles.getJoin(position) == runtime::TileJoin::Stack)
      return slot;
    slot += 1 + getRank(yielded);
  }
  return std::nullopt;
}

Allocation FunctionLowering::allocateFor(OpResult result, const Shape &shape, ValueRange operands,
                                         bool byColumns) {
  Type element = getElementType(result);
  if (std::optional<int64_t> slot = findStackedSlot(result)) {
    Value offer = offsetPointer(builder, location, entry->getArgument(2), builder.getI64Type(),
                                materialize(*slot));
    Value data = callRuntime("tgraph_allocate_stacked", getPointerType(),
                             {offer, materialize(getByteCount(element, shape))});
    return {denseBuffer(data, element, shape), {Storage::Kind::Caller, data}};
  }
  if (byColumns && shape.size() == 2 && isReadOnlyByLoops(result)) {
    Allocation columns = allocate(element, shape);
    columns.buffer.strides = {1, shape[0]};
    return columns;
  }
  if (OpOperand *overwritten = getOverwritten(result);
      overwritten && getElementType(overwritten->get()) == element &&
      llvm::is_contained(operands, overwritten->get()))
    if (std::optional<Allocation> reused = moveOut(overwritten->get(), Placement::Anywhere))
      return *reused;
  // From the stack, a result would have to be copied.
  bool isReturned =
      !shape.empty() && llvm::any_of(result.getUsers(), llvm::IsaPred<func::ReturnOp>);
  return allocate(element, shape, isReturned ? Placement::Arena : Placement::Anywhere);
}

void FunctionLowering::lowerKernel(ValueRange operands, ArrayRef<OpResult> written,
                                   ArrayRef<ReductionAttr> reductions, LoopEmitter emitLoops) {
  SmallVector<Shape> shapes(results);
  Shape shape = shapeOf(*llvm::find_if(operands, Lifetimes::hasStorage));
  auto inputs = llvm::map_to_vector(operands, [&](Value operand) {
    return getRank(operand) > 0 ? get(operand) : Buffer::splat(getScalar(operand), shape);
  });

  bool byColumns = runsDownColumns(shape, inputs);
  DeviceTotals totals(*this, written, reductions);
  SmallVector<std::pair<Value, Allocation>> allocations;
  SmallVector<NestOutput> outputs;
  for (auto [result, reduction] : llvm::zip(written, reductions)) {
    if (std::optional<NestOutput> total = totals.find(result, shape)) {
      outputs.push_back(*total);
      continue;
    }
    const Shape &own = shapes[result.getResultNumber()];
    allocations.emplace_back(result, reduction ? allocateFor(result, own, {}, /*byColumns=*/false)
                                               : allocateFor(result, own, operands, byColumns));
    Buffer target = allocations.back().second.buffer;
    outputs.push_back(reduction ? startReduction(*this, target, reduction.getCombiner(),
                                                 reduction.getAxes(), shape)
                                : NestOutput{target});
  }
  emitLoops(inputs, outputs);
  totals.bind();
  for (const auto &[result, allocation] : allocations)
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
