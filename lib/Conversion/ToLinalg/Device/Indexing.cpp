// Gathers and scatters on the device. Indices are checked first, so no kernel can go astray.

#include "Lowerings.h"
#include "tgraph/Runtime/Context.h"
#include "tgraph/Runtime/Cuda.h"

using namespace tgraph;

static void searchForBadIndex(Emitter &emit, const Buffer &indices, Index extent,
                              function_ref<void(const Buffer &)> complain) {
  Index lowest = emit.sub(0, extent);
  Allocation isAnyBad = findAny(emit, indices, 0, [&](Value index) {
    return emit.either(emit.less(index, lowest), emit.lessEqual(extent, index));
  });
  emitIf(emit, fetchScalar(emit, isAnyBad.buffer), [&] {
    Allocation dense = emit.clone(indices);
    Allocation copy = download(emit, dense.buffer);
    complain(copy.buffer);
    emit.release(copy.storage);
    emit.release(dense.storage);
  });
  emit.release(isAnyBad.storage);
}

/// The array from before the call that holds these indices, which may be narrower. The runtime
/// remembers what it has found out about such an array.
static std::optional<Buffer> findLasting(FunctionLowering &emit, Value indices) {
  auto upload = getUnwidened(indices).getDefiningOp<UploadOp>();
  if (!upload || !outlivesCall(upload.getInput()) || emit.get(upload).splatValue)
    return std::nullopt;
  return emit.get(upload);
}

/// Calls a function of the runtime on an `IndexArray`, an extent and slots for its answer.
static void askAboutIndices(Emitter &emit, StringRef function, const Buffer &dense, Index extent,
                            const Storage &answer) {
  Storage described = emit.allocateSlots(sizeof(runtime::cuda::IndexArray) / sizeof(runtime::Slot));
  Emitter::Slots slots(emit, described.base);
  slots.write(dense.data);
  for (Index number : {emit.sizeOf(dense.shape), Index(getByteWidth(dense.element)),
                       Index(dense.element.isUnsignedInteger())})
    slots.write(emit.materialize(number));
  emit.callRuntime(function, emit.builder.getI32Type(),
                   {described.base, emit.materialize(extent), answer.base});
  emit.release(described);
}

Buffer tgraph::getIndicesToSort(FunctionLowering &emit, Value indices) {
  std::optional<Buffer> lasting = findLasting(emit, indices);
  return lasting ? *lasting : emit.getDense(indices);
}

void tgraph::downloadIfOutOfRange(FunctionLowering &emit, Value indices, Index extent,
                                  function_ref<void(const Buffer &)> complain) {
  Buffer buffer = emit.get(indices);
  Index areInRange = 0;
  if (std::optional<Buffer> lasting = findLasting(emit, indices)) {
    Storage answer = emit.allocateSlots(1);
    askAboutIndices(emit, "tgraph_cuda_vouch_for_indices", *lasting, extent, answer);
    areInRange = Emitter::Slots(emit, answer.base).read(buffer.element);
    emit.release(answer);
  }
  emitIf(emit, emit.equal(areInRange, 0),
         [&] { searchForBadIndex(emit, buffer, extent, complain); });
}

/// Checks the index arrays of the leading axes. The result reads them at a position.
static auto checkSubscripts(FunctionLowering &emit, ValueRange indices, Shape extents) {
  SmallVector<bool> mayBeNegative;
  for (auto [index, extent] : llvm::zip(indices, extents))
    mayBeNegative.push_back(emit.checkIndices(index, extent));
  return [&emit, indices, extents, mayBeNegative](ArrayRef<Index> position) {
    Shape subscripts;
    for (auto [index, extent, wraps] : llvm::zip(indices, extents, mayBeNegative)) {
      Index read = emit.load(getEntry(emit, emit.get(index), position));
      subscripts.push_back(wraps ? countFromStart(emit, read, extent) : read);
    }
    return subscripts;
  };
}

void tgraph::lowerOnDevice(FunctionLowering &emit, GatherOp op, const Shape &shape) {
  Buffer table = emit.get(op.getInput());
  auto readSubscripts = checkSubscripts(emit, op.getIndices(), table.shape);
  Allocation result = emit.allocate(table.element, shape);
  unsigned indexRank = getRank(op.getIndices()[0]);
  forEachPosition(emit, shape, [&](ArrayRef<Index> position) {
    Shape source = readSubscripts(position.take_front(indexRank));
    llvm::append_range(source, position.drop_front(indexRank));
    emit.store(emit.load(getEntry(emit, table, source)), getEntry(emit, result.buffer, position));
  });
  emit.bind(op, result);
}

void tgraph::lowerOnDevice(FunctionLowering &emit, ScatterOp op, const Shape &shape) {
  ValueRange indices = op.getIndices();
  ArrayRef<Index> indexed = ArrayRef(shape).take_front(indices.size());
  auto readSubscripts = checkSubscripts(emit, indices, shape);
  Allocation flat{findLasting(emit, indices[0]).value_or(emit.get(indices[0])),
                  {Storage::Kind::Caller, {}}};
  if (indices.size() > 1 || !flat.buffer.isDense()) {
    flat = emit.allocate(emit.builder.getI64Type(), flat.buffer.shape);
    forEachPosition(emit, flat.buffer.shape, [&](ArrayRef<Index> position) {
      Index row = 0;
      for (auto [subscript, extent] : llvm::zip(readSubscripts(position), indexed))
        row = emit.add(emit.mul(row, extent), subscript);
      emit.store(emit.materialize(row), getEntry(emit, flat.buffer, position));
    });
  }
  DeviceScatter scatter(emit, flat.buffer, emit.sizeOf(indexed));
  emit.release(flat.storage);

  Allocation result = emit.takeFor(op->getResult(0), op.getInputMutable());
  Buffer rows = emit.get(op.getValue());
  scatter.apply(result.buffer, rows.splatValue ? rows : emit.getDense(op.getValue()),
                emit.sizeOf(ArrayRef(shape).drop_front(indices.size())), op.getUpdate());
  emit.bind(op, result);
}

DeviceScatter::DeviceScatter(Emitter &emit, const Buffer &indices, Index extent) : emit(&emit) {
  Storage plan = emit.allocateSlots(sizeof(runtime::cuda::ScatterPlan) / sizeof(runtime::Slot));
  askAboutIndices(emit, "tgraph_cuda_plan_scatter", indices, extent, plan);
  Type i64 = emit.builder.getI64Type();
  Emitter::Slots slots(emit, plan.base);
  for (Buffer *array : {&order, &runStarts, &keyStarts, &keys})
    *array = emit.denseBuffer(slots.read(emit.getPointerType()), i64, Index(0));
  for (Index *count : {&runCount, &keyCount})
    *count = slots.read(i64);
  emit.release(plan);
}

/// The sum of `term(k)` for `k` from `starts[group]` up to the next start, which is further on.
static Value sumGroup(Emitter &emit, const Buffer &starts, Index group,
                      function_ref<Value(Index)> term) {
  Index first = emit.load(emit.getRow(starts, group));
  Index end = emit.load(emit.getRow(starts, emit.add(group, 1)));
  Value start = term(first);
  return emit.emitFor(emit.add(first, 1), end, 1, start, [&](Value k, ValueRange sum) {
    return SmallVector<Value>{emit.arrays().make<AddOp>(sum[0], term(k))};
  })[0];
}

void DeviceScatter::apply(const Buffer &table, const Buffer &rows, Index width, Update update) {
  auto read = [&](const Buffer &array, Index position) {
    return Index(emit->load(emit->getRow(array, position)));
  };
  auto locate = [&](const Buffer &dense, Index row, Index column) {
    return emit->advance(dense, emit->add(emit->mul(row, width), column));
  };
  auto readSorted = [&](Index rank, Index column) {
    return emit->load(locate(rows, read(order, rank), column));
  };
  if (update == Update::Set) {
    forEachPosition(*emit, {keyCount, width}, [&](ArrayRef<Index> at) {
      Index end = read(runStarts, read(keyStarts, emit->add(at[0], 1)));
      emit->store(readSorted(emit->sub(end, 1), at[1]), locate(table, read(keys, at[0]), at[1]));
    });
  } else {
    Allocation sums = emit->allocate(table.element, {runCount, width});
    forEachPosition(*emit, {runCount, width}, [&](ArrayRef<Index> at) {
      Value sum = sumGroup(*emit, runStarts, at[0], [&](Index k) { return readSorted(k, at[1]); });
      emit->store(sum, locate(sums.buffer, at[0], at[1]));
    });
    forEachPosition(*emit, {keyCount, width}, [&](ArrayRef<Index> at) {
      Value sum = sumGroup(*emit, keyStarts, at[0],
                           [&](Index run) { return emit->load(locate(sums.buffer, run, at[1])); });
      Buffer entry = locate(table, read(keys, at[0]), at[1]);
      emit->store(emit->arrays().make<AddOp>(emit->load(entry), sum), entry);
    });
    emit->release(sums.storage);
  }
  emit->release({Storage::Kind::Device, order.data});
}
