#include "Device/Lowerings.h"
#include "Dialect/Utils/Remarks.h"
#include "Trace.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace tgraph;

/// A loop whose body gives its stop condition last.
static ValueRange emitWhile(Emitter &emit, Index steps, ValueRange state, Emitter::LoopBody body) {
  OpBuilder &builder = emit.builder;
  SmallVector<Value> inits = {emit.materialize(0)};
  llvm::append_range(inits, state);
  auto types = llvm::to_vector(ValueRange(inits).getTypes());
  inits.push_back(emit.arrays().truth(false));

  auto test = [&](OpBuilder &, Location location, ValueRange values) {
    ArrayBuilder arrays = emit.arrays();
    Value goesOn = arrays.make<AndOp>(arrays.make<LtOp>(values.front(), emit.materialize(steps)),
                                      arrays.make<NotOp>(values.back()));
    scf::ConditionOp::create(builder, location, goesOn, values.drop_back());
  };
  auto step = [&](OpBuilder &, Location location, ValueRange values) {
    SmallVector<Value> next = body(values.front(), values.drop_front());
    next.insert(next.begin(), emit.materialize(emit.add(values.front(), 1)));
    scf::YieldOp::create(builder, location, next);
  };
  return scf::WhileOp::create(builder, emit.location, types, inits, test, step)
      .getResults()
      .drop_front();
}

/// LLVM's time grows with the square of the values that a loop keeps alive.
static constexpr size_t kMaxStateInRegisters = 64;

/// The same loop as `emitLoop(state, body)`, with its state in memory between steps.
static SmallVector<Value>
loopThroughMemory(Emitter &emit, ValueRange state, Emitter::LoopBody body,
                  function_ref<ValueRange(ValueRange, Emitter::LoopBody)> emitLoop) {
  Storage memory = emit.allocateSlots(static_cast<int64_t>(state.size()));
  auto read = [&] {
    Emitter::Slots slots(emit, memory.base);
    return llvm::map_to_vector(state.getTypes(), [&](Type type) { return slots.read(type); });
  };
  auto write = [&](ValueRange values) {
    Emitter::Slots slots(emit, memory.base);
    for (Value value : values)
      slots.write(value);
  };
  write(state);
  emitLoop({}, [&](Value step, ValueRange) {
    SmallVector<Value> next = body(step, read());
    write(ValueRange(next).take_front(state.size()));
    return SmallVector<Value>(llvm::drop_begin(next, state.size()));
  });
  SmallVector<Value> last = read();
  emit.release(memory);
  return last;
}

/// Lets the host end the call, so seldom that it costs nothing beside the steps between.
static void emitPoll(Emitter &emit, ScanOp op, Index steps, Value step) {
  bool isLight = llvm::all_of(op.getBody()->getOperations(), [](Operation &inner) {
    auto isSmall = [](Type type) {
      return getStaticSize(getShape(type)).value_or(INT64_MAX) <= 256;
    };
    return !isa<ScanOp, IfElseOp>(inner) && llvm::all_of(inner.getResultTypes(), isSmall) &&
           (isa<SubtensorOp>(inner) || llvm::all_of(inner.getOperandTypes(), isSmall));
  });
  int64_t mask = isLight ? 4095 : 7;
  // A block of a longer loop leaves that to the loop around it.
  auto capped = op.getSteps().getDefiningOp<MinimumOp>();
  if (emit.lessEqual(steps, mask).is(1) ||
      (capped && matchInteger(capped.getRhs()).value_or(INT64_MAX) <= mask + 1))
    return;
  ArrayBuilder arrays = emit.arrays();
  Value isDue = arrays.make<EqOp>(arrays.make<AndOp>(step, arrays.index(mask)), arrays.index(mask));
  scf::IfOp::create(emit.builder, emit.location, isDue, [&](OpBuilder &builder, Location location) {
    emit.callRuntime("tgraph_poll", builder.getI32Type(), {});
    scf::YieldOp::create(builder, location);
  });
}

/// Whether all steps of a loop that only combines arrays are alike, because those are empty. A
/// running sum along an empty array may have any number of steps.
static Index isIdle(FunctionLowering &emit, ScanOp op, ArrayRef<Trace> traces) {
  if (op.getNext().getUntil() ||
      !llvm::all_of(op.getBody()->without_terminator(), llvm::IsaPred<ElementOp, ElemwiseOp>) ||
      llvm::is_contained(op.getResizable(), true))
    return 0;
  Index areEmpty = 1;
  for (Value init : op.getInits())
    areEmpty = emit.both(areEmpty, emit.isEmpty(emit.shapeOf(init)));
  for (const Trace &trace : traces)
    areEmpty = emit.both(areEmpty, trace.needsNoSteps());
  return areEmpty;
}

/// A small column in dense memory, which repeats along the same axes. Nothing for other arrays.
static std::optional<Allocation> packColumn(Emitter &emit, Buffer column) {
  auto isLong = [&](unsigned axis) {
    return !column.shape[axis].is(1) && !column.strides[axis].is(0);
  };
  auto axes = llvm::filter_to_vector(llvm::seq(column.getRank()), isLong);
  if (axes.size() != 1 || column.strides[axes[0]].getConstant().value_or(1) == 1 ||
      column.shape[axes[0]].getConstant() < 4)
    return std::nullopt;
  std::optional<Allocation> packed = emit.allocateOnStack(column.element, column.shape[axes[0]]);
  if (!packed)
    return std::nullopt;
  Buffer &dense = packed->buffer;
  emit.copy({column.element, dense.shape, {column.strides[axes[0]]}, column.data, column.base},
            dense);
  dense.shape = column.shape;
  dense.strides.assign(column.getRank(), 0);
  dense.strides[axes[0]] = 1;
  return packed;
}

void FunctionLowering::lower(ScanOp op) {
  if (isOnDevice) {
    lowerOnDevice(*this, op);
    return;
  }
  NextOp next = op.getNext();
  Value until = next.getUntil();
  Index steps = max(read(op.getSteps()), 0);

  SmallVector<Trace, 4> traces;
  SmallVector<Value> state;
  for (auto [output, prefix, window] :
       llvm::zip(op.getOutputs(), op.getOutputPrefixes(), op.getWindows()))
    traces.emplace_back(*this, output, prefix, window, steps, static_cast<bool>(until))
        .packStart(state);
  // One step still finds any mismatch of shapes.
  if (Index idle = isIdle(*this, op, traces); !idle.is(0))
    steps = select(idle, min(steps, 1), steps);

  SmallVector<Forwarding> forwardings;
  SmallVector<Storage::Kind> slotKinds;
  for (auto [init, result, isResizable] :
       llvm::zip(op.getInitsMutable(), op.getFinalCarries(), op.getResizable())) {
    llvm::SaveAndRestore side(isOnDevice, liesOnDevice(result));
    Allocation start{get(init.get()), {}};
    if (Lifetimes::hasStorage(result))
      start = takeFor(result, init, isResizable ? Placement::Arena : Placement::Anywhere);
    for (auto [axis, declared, actual] : llvm::enumerate(getShape(result), start.buffer.shape))
      actual = checkDeclared(actual, declared, axis);
    Forwarding &forwarding =
        forwardings.emplace_back(isResizable ? getStaticShape(result) : start.buffer.shape);
    forwarding.isOnDevice = isOnDevice;
    if (start.storage.kind > Storage::Kind::Handle)
      forwarding.slot = start.buffer;
    slotKinds.push_back(start.storage.kind);
    forwarding.pack(*this, start.buffer, state);
  }
  size_t carriedValues =
      llvm::sum_of(llvm::map_range(forwardings, std::mem_fn(&Forwarding::countValues)), size_t{0});

  // Each step would gather the columns again, as those of the parameters in a batch of equations.
  SmallVector<std::pair<Value, Buffer>> unpacked;
  SmallVector<Storage> packs;
  visitUsedValuesDefinedAbove(op->getRegion(0), [&](OpOperand *use) {
    Value value = use->get();
    if (!Lifetimes::hasStorage(value) || liesOnDevice(value))
      return;
    if (std::optional<Allocation> packed = packColumn(*this, get(value))) {
      unpacked.emplace_back(value, std::exchange(buffers[value], packed->buffer));
      packs.push_back(packed->storage);
    }
  });

  auto body = [&](Value step, ValueRange arrived) {
    if (hasContext)
      emitPoll(*this, op, steps, step);
    scalars[op.getStepIndex()] = step;
    for (auto [row, sequence] : llvm::zip(op.getSequenceArgs(), op.getSequences())) {
      llvm::SaveAndRestore side(isOnDevice, liesOnDevice(sequence));
      bind(row, getRow(get(sequence), step));
    }
    ValueRange carried = arrived.take_back(carriedValues);
    for (auto [forwarding, carry] : llvm::zip(forwardings, op.getCarryArgs()))
      forwarding.receive(*this, carry, carried, Storage::Kind::Carry);
    lowerBlock(*op.getBody());

    SmallVector<Value> leaving;
    for (auto [trace, row] : llvm::zip(traces, next.getRows()))
      trace.append(row, step, arrived, leaving);
    leaving.append(send(*this, forwardings, next.getCarries()));
    finishBlock(next, op.getCarryArgs());
    if (until)
      leaving.push_back(getScalar(until));
    return leaving;
  };
  auto emitLoop = [&](ValueRange start, LoopBody step) {
    return until ? emitWhile(*this, steps, start, step) : emitFor(0, steps, 1, start, step);
  };
  bool spills = hasContext && state.size() > kMaxStateInRegisters;
  if (spills)
    remarkLimit(op, "a loop with more than " + Twine(kMaxStateInRegisters) +
                        " numbers of state keeps them in memory");
  SmallVector<Value> last = spills ? loopThroughMemory(*this, state, body, emitLoop)
                                   : SmallVector<Value>(emitLoop(state, body));
  ValueRange final = last;
  for (const auto &[value, column] : unpacked)
    buffers[value] = column;
  temporaries.append(packs);

  location = op.getLoc();
  for (Trace &trace : traces)
    trace.finish(final);
  for (auto [forwarding, result, slotKind] :
       llvm::zip(forwardings, op.getFinalCarries(), slotKinds))
    forwarding.receive(*this, result, final, slotKind);
}
