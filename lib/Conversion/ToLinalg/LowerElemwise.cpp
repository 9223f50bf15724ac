#include "Device/Lowerings.h"

#include "mlir/IR/IRMapping.h"

using namespace tgraph;

/// Shorter runs of one index would leave most lanes of a vector empty.
static constexpr size_t kMinMeanRun = 6;

static bool isAccess(Operation &op) { return isa<SubtensorOp, IncSubtensorOp>(op); }
static Value getTable(Operation &access) { return access.getOperand(0); }
static Value getIndex(Operation &access) { return access.getOperands().back(); }

namespace {
class ElemwiseLowering {
public:
  ElemwiseLowering(FunctionLowering &emit, ElemwiseOp op) : emit(emit), op(op) {}
  void run();

private:
  Value getOperand(Value argument) {
    return op.getOperand(cast<BlockArgument>(argument).getArgNumber());
  }
  /// If all accesses share a constant index that has long runs: where each starts, and the end.
  SmallVector<int64_t> findRuns();
  /// `emitAccess` gives the result of a read, and hears the term of an increment.
  SmallVector<Value>
  emitBody(ValueRange elements,
           function_ref<Value(Operation &access, Value index, Value term)> emitAccess);
  void emitOneLoop(ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs);
  /// Within a run, a read of a table is a scalar and an increment is a reduction.
  void emitLoopPerRun(ArrayRef<int64_t> runs, ArrayRef<Buffer> inputs,
                      ArrayRef<NestOutput> outputs);
  /// The loop writes the terms of each increment, which are then added in a fixed order.
  void emitOnDevice(ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs);
  Value wrap(Operation &access, Value index);

  FunctionLowering &emit;
  ElemwiseOp op;
  SmallVector<Operation *> accesses;
  /// The accesses whose index may be negative.
  DenseSet<Operation *> wrapping;
  DenseMap<Value, Buffer> tables;
  SmallVector<Value> elementArguments;
  /// The results that are not tables.
  SmallVector<OpResult> written;
};
} // namespace

SmallVector<int64_t> ElemwiseLowering::findRuns() {
  auto indices = llvm::map_to_vector(
      accesses, [&](Operation *access) { return getOperand(getIndex(*access)); });
  if (indices.empty() || !llvm::all_equal(indices) || !wrapping.empty() || getRank(indices[0]) != 1)
    return {};
  Numbers positions = readNumbers(indices[0]).value_or(Numbers());
  SmallVector<int64_t> runs;
  for (int64_t row : llvm::seq(std::ssize(positions) + 1))
    if (row == 0 || row == std::ssize(positions) || positions[row] != positions[row - 1])
      runs.push_back(row);
  return runs.size() * kMinMeanRun <= positions.size() ? runs : SmallVector<int64_t>();
}

SmallVector<Value>
ElemwiseLowering::emitBody(ValueRange elements,
                           function_ref<Value(Operation &, Value, Value)> emitAccess) {
  IRMapping mapping;
  mapping.map(elementArguments, elements);
  for (Operation &inner : op.getBody()->without_terminator()) {
    auto write = dyn_cast<IncSubtensorOp>(inner);
    if (isAccess(inner))
      mapping.map(inner.getResult(0),
                  emitAccess(inner, mapping.lookup(getIndex(inner)),
                             write ? mapping.lookup(write.getValue()) : Value()));
    else
      emit.builder.clone(inner, mapping);
  }
  return llvm::map_to_vector(written, [&](OpResult result) {
    return mapping.lookup(op.getBody()->back().getOperand(result.getResultNumber()));
  });
}

Value ElemwiseLowering::wrap(Operation &access, Value index) {
  return wrapping.contains(&access)
             ? emit.materialize(countFromStart(emit, index, tables[getTable(access)].shape[0]))
             : index;
}

void ElemwiseLowering::emitOnDevice(ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs) {
  struct Increment {
    Buffer table;
    DeviceScatter scatter;
    Allocation terms;
  };
  SmallVector<Increment, 1> increments;
  SmallVector<NestOutput> all(outputs);
  for (Operation *access : llvm::make_filter_range(accesses, llvm::IsaPred<IncSubtensorOp>)) {
    const Buffer &table = tables[getTable(*access)];
    Buffer indices = getIndicesToSort(emit, getOperand(getIndex(*access)));
    increments.push_back({table, DeviceScatter(emit, indices, table.shape[0]),
                          emit.allocate(table.element, indices.shape)});
    all.push_back({increments.back().terms.buffer});
  }
  emit.emitNest(inputs, all, [&](ValueRange elements) {
    SmallVector<Value> terms;
    SmallVector<Value> values = emitBody(elements, [&](Operation &access, Value index, Value term) {
      return term ? terms.emplace_back(term)
                  : emit.load(emit.getRow(tables[getTable(access)], wrap(access, index)));
    });
    values.append(terms);
    return values;
  });
  for (Increment &increment : increments) {
    increment.scatter.apply(increment.table, increment.terms.buffer, 1, Update::Add);
    emit.release(increment.terms.storage);
  }
}

void ElemwiseLowering::emitOneLoop(ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs) {
  DenseMap<Value, Value> extents;
  for (Operation *access : accesses)
    extents[getTable(*access)] = emit.materialize(tables[getTable(*access)].shape[0]);
  emit.emitNest(inputs, outputs, [&](ValueRange elements) {
    return emitBody(elements, [&](Operation &access, Value index, Value term) -> Value {
      const Buffer &table = tables[getTable(access)];
      index = wrap(access, index);
      if (!term)
        return emit.lookUp(table, index, extents.at(getTable(access)));
      emit.accumulate(table, index, extents.at(getTable(access)), term);
      return {};
    });
  });
}

void ElemwiseLowering::emitLoopPerRun(ArrayRef<int64_t> runs, ArrayRef<Buffer> inputs,
                                      ArrayRef<NestOutput> outputs) {
  Buffer starts = emit.denseBuffer(emit.getAddress(emit.builder.getI64TensorAttr(runs)),
                                   emit.builder.getI64Type(), Index(std::ssize(runs)));
  emit.emitFor(0, std::ssize(runs) - 1, 1, {}, [&](Value run, ValueRange) {
    Value start = emit.load(emit.getRow(starts, run));
    Index length = emit.sub(emit.load(emit.getRow(starts, emit.add(run, 1))), start);
    auto cut = [&](const Buffer &whole) {
      Buffer part = emit.advance(whole, emit.mul(start, whole.strides[0]));
      part.shape[0] = length;
      return part;
    };
    auto ownOutputs = llvm::map_to_vector(outputs, [&](const NestOutput &output) {
      return NestOutput{cut(output.buffer), output.combiner};
    });

    Value index = emit.load(emit.getRow(emit.get(getOperand(getIndex(*accesses[0]))), start));
    DenseMap<Operation *, Value> entries;
    for (Operation *access : accesses) {
      Buffer entry = emit.getRow(tables[getTable(*access)], index);
      if (isa<SubtensorOp>(access)) {
        entries[access] = emit.load(entry);
        continue;
      }
      entry.insertAxis(0, length);
      ownOutputs.push_back({entry, Combiner::Add});
    }
    emit.emitNest(llvm::map_to_vector(inputs, cut), ownOutputs, [&](ValueRange elements) {
      SmallVector<Value> terms;
      SmallVector<Value> values = emitBody(elements, [&](Operation &access, Value, Value term) {
        return term ? terms.emplace_back(term) : entries.lookup(&access);
      });
      values.append(terms);
      return values;
    });
    return SmallVector<Value>();
  });
}

void ElemwiseLowering::run() {
  for (Operation &access : llvm::make_filter_range(*op.getBody(), isAccess)) {
    accesses.push_back(&access);
    if (emit.checkIndices(getOperand(getIndex(access)),
                          emit.extent(getOperand(getTable(access)), 0)))
      wrapping.insert(&access);
  }

  SmallVector<std::pair<Value, Allocation>> updated;
  SmallVector<ReductionAttr> reductions;
  for (OpResult result : op.getResults()) {
    if (OpOperand *table = op.getUpdatedTable(result.getResultNumber())) {
      updated.emplace_back(result, emit.takeFor(result, *table));
      tables[op.getBody()->getArgument(table->getOperandNumber())] = updated.back().second.buffer;
    } else {
      written.push_back(result);
      reductions.push_back(op.getReduction(result.getResultNumber()));
    }
  }
  for (auto [input, argument] : llvm::zip(op.getInputs(), op.getBody()->getArguments())) {
    if (getRank(argument) == 0)
      elementArguments.push_back(argument);
    else if (!tables.contains(argument))
      tables[argument] = emit.getDense(input);
  }

  emit.lowerKernel(op.getMappedInputs(), written, reductions,
                   [&](ArrayRef<Buffer> inputs, ArrayRef<NestOutput> outputs) {
                     if (emit.isOnDevice)
                       emitOnDevice(inputs, outputs);
                     else if (SmallVector<int64_t> runs = findRuns(); runs.empty())
                       emitOneLoop(inputs, outputs);
                     else
                       emitLoopPerRun(runs, inputs, outputs);
                   });
  for (const auto &[result, allocation] : updated)
    emit.bind(result, allocation);
}

void FunctionLowering::lower(ElemwiseOp op) { ElemwiseLowering(*this, op).run(); }
