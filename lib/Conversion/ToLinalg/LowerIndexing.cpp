#include "Device/Lowerings.h"
#include "tgraph/Conversion/Passes.h"

#include "llvm/Support/Endian.h"

using namespace tgraph;

Buffer FunctionLowering::slice(Buffer buffer, ArrayRef<Subscript> subscripts) {
  Index offset = 0;
  for (unsigned axis : llvm::reverse(llvm::seq<unsigned>(subscripts.size()))) {
    Progression positions = resolveSubscript(*this, subscripts[axis], buffer.shape[axis]);
    offset = add(offset, mul(positions.first, buffer.strides[axis]));
    buffer.shape[axis] = positions.count;
    buffer.strides[axis] = mul(buffer.strides[axis], positions.step);
    if (subscripts[axis].index)
      buffer.eraseAxis(axis);
  }
  return advance(buffer, offset);
}

void FunctionLowering::lower(SubtensorOp op, const Shape &) {
  Buffer view = slice(get(op.getInput()), op.getSubscripts());
  if (getRank(op.getType()) > 0 && lifetimes.getRoot(op) == op)
    bind(op, clone(view));
  else
    bind(op, view);
}

void FunctionLowering::lower(IncSubtensorOp op, const Shape &) {
  Allocation result = takeFor(op->getResult(0), op.getInputMutable());
  copy(get(op.getValue()), slice(result.buffer, op.getSubscripts()), op.getUpdate());
  bind(op, result);
}

int64_t tgraph::findLargestIndex(ArrayRef<char> bytes) {
  uint64_t largest = 0;
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(int64_t))
    largest = std::max(
        largest, llvm::support::endian::read<uint64_t>(&bytes[offset], llvm::endianness::native));
  return largest > INT64_MAX ? -1 : static_cast<int64_t>(largest);
}

std::optional<int64_t> FunctionLowering::getLargestPosition(Value indices) {
  // A tile sees only some of its operand, but the runtime runs them all.
  if (auto argument = dyn_cast<BlockArgument>(indices))
    if (auto tiles = dyn_cast<TilesOp>(argument.getOwner()->getParentOp()))
      indices = tiles.getInputs()[argument.getArgNumber()];
  if (auto upload = indices.getDefiningOp<UploadOp>())
    indices = upload.getInput();
  auto constant = indices.getDefiningOp<ConstantOp>();
  if (!constant || getStaticSize(getShape(indices)) == 0)
    return std::nullopt;
  auto dense = dyn_cast<DenseElementsAttr>(constant.getValue());
  int64_t largest = findLargestIndex(
      dense ? dense.getRawData() : cast<DenseResourceElementsAttr>(constant.getValue()).getData());
  if (largest < 0)
    return std::nullopt;
  if (!dense)
    source.globals.lookup(constant.getValue())
        ->setDiscardableAttr(kLargestIndexAttr, builder.getI64IntegerAttr(largest));
  return largest;
}

void FunctionLowering::checkEachIndex(const Buffer &dense, Index extent) {
  callRuntime("tgraph_check_indices", builder.getI32Type(),
              {dense.data, materialize(sizeOf(dense.shape)), materialize(extent)});
}

bool FunctionLowering::checkIndices(Value indices, Index extent) {
  if (std::optional<int64_t> largest = getLargestPosition(indices)) {
    require(less(*largest, extent), {"IndexError", kIndexOutOfBounds, *largest, extent});
    return false;
  }
  auto check = [&](const Buffer &dense) { checkEachIndex(dense, extent); };
  if (isOnDevice)
    downloadIfOutOfRange(*this, indices, extent, check);
  else
    check(getDense(indices));
  return true;
}

void FunctionLowering::forEachIndexed(const Buffer &table, ValueRange indices, const Buffer &rows,
                                      bool inAnyOrder,
                                      function_ref<void(const Buffer &, const Buffer &)> visit) {
  // Such indices need neither wrapping nor checking.
  SmallVector<bool> areInRange;
  for (auto [index, extent] : llvm::zip(indices, table.shape))
    areInRange.push_back(extent.getConstant() &&
                         getLargestPosition(index).value_or(INT64_MAX) < extent.getConstant());

  // Each loop peels the first axis off `rows` and off every index array.
  auto descend = [&](auto &self, ArrayRef<Buffer> arrays) -> void {
    if (arrays[0].getRank() == 0) {
      Buffer entry = table;
      for (auto [index, isInRange] : llvm::zip(arrays, areInRange))
        entry = getRow(entry,
                       isInRange ? load(index) : resolveIndex(*this, load(index), entry.shape[0]));
      visit(entry, arrays.back());
      return;
    }
    auto step = [&](Value position, ValueRange) {
      self(self, llvm::map_to_vector(arrays,
                                     [&](const Buffer &array) { return getRow(array, position); }));
      return SmallVector<Value>();
    };
    Index count = select(isEmpty(ArrayRef(arrays[0].shape).drop_front()), 0, arrays[0].shape[0]);
    if (!inAnyOrder || arrays[0].getRank() > 1 || arrays.back().getRank() > 1) {
      emitFor(0, count, 1, {}, step);
      return;
    }
    // Indices are often sorted, and then each addition would wait for the store before it.
    constexpr int64_t kStreams = 8;
    Index spacing = floorDiv(add(count, kStreams - 1), kStreams);
    emitFor(0, spacing, 1, {}, [&](Value first, ValueRange) {
      emitFor(first, count, max(spacing, 1), {}, step);
      return SmallVector<Value>();
    });
  };
  auto arrays = llvm::map_to_vector(indices, [&](Value index) { return get(index); });
  arrays.push_back(rows);
  descend(descend, arrays);
}

void FunctionLowering::lower(GatherOp op, const Shape &shape) {
  if (isOnDevice) {
    lowerOnDevice(*this, op, shape);
    return;
  }
  Allocation result = allocate(getElementType(op.getType()), shape);
  forEachIndexed(get(op.getInput()), op.getIndices(), result.buffer, /*inAnyOrder=*/false,
                 [&](const Buffer &entry, const Buffer &row) { copy(entry, row); });
  bind(op, result);
}

void FunctionLowering::lower(ScatterOp op, const Shape &shape) {
  if (isOnDevice) {
    lowerOnDevice(*this, op, shape);
    return;
  }
  Allocation result = takeFor(op->getResult(0), op.getInputMutable());
  Buffer values = get(op.getValue());
  if (values.getRank() == 0) {
    Shape written = shapeOf(op.getIndices()[0]);
    llvm::append_range(written, llvm::drop_begin(shape, op.getIndices().size()));
    values = Buffer::splat(values.splatValue, written);
  }
  // The caller's memory must not change unless every index is good.
  if (result.storage.kind == Storage::Kind::Caller)
    forEachIndexed(result.buffer, op.getIndices(), values, /*inAnyOrder=*/false,
                   [](const Buffer &, const Buffer &) {});
  forEachIndexed(result.buffer, op.getIndices(), values, op.getUpdate() == Update::Add,
                 [&](const Buffer &entry, const Buffer &row) { copy(row, entry, op.getUpdate()); });
  bind(op, result);
}
