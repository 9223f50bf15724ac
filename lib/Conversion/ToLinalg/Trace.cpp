#include "Trace.h"

#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace tgraph;

/// Keeps short traces from moving at nearly every step.
static constexpr int64_t kSpareRows = 16;

Trace::Trace(FunctionLowering &emit, Value output, Value prefix, int64_t window, Index steps,
             bool mayStopEarly)
    : emit(emit), output(output), window(window), steps(steps), mayStopEarly(mayStopEarly),
      forwarding{prefix ? emit.shapeOf(prefix) : getStaticShape(output)},
      prefixRows(prefix ? forwarding.shape[0] : 0),
      moves(mayStopEarly || window ||
            !llvm::all_of(llvm::drop_begin(forwarding.shape), std::mem_fn(&Index::isKnown))) {
  llvm::SaveAndRestore side(emit.isOnDevice, liesOnDevice(output));
  forwarding.shape[0] = {};
  Shape shape =
      llvm::map_to_vector<2>(forwarding.shape, [](Index n) { return n.isKnown() ? n : 0; });
  shape[0] = moves ? prefixRows : emit.add(prefixRows, steps);
  start = emit.allocate(getElementType(output), shape,
                        moves ? Emitter::Placement::Arena : Emitter::Placement::Anywhere);
  if (prefix) {
    Buffer head = start.buffer;
    head.shape[0] = prefixRows;
    emit.copy(emit.get(prefix), head);
  }
}

void Trace::pack(const Rows &rows, SmallVectorImpl<Value> &state) {
  if (!moves)
    return;
  state.push_back(emit.materialize(rows.count));
  forwarding.pack(emit, rows.buffer, state);
}

Trace::Rows Trace::unpack(ValueRange &state) {
  Index count = popFront(state);
  return {forwarding.unpack(emit, start.buffer.element, state), count};
}

Trace::Rows Trace::moveLast(const Rows &rows, Index kept, Index capacity) {
  return {emit.moveRows(rows.buffer, emit.sub(rows.count, kept), rows.count, capacity), kept};
}

Trace::Rows Trace::makeRoom(const Rows &rows, Value step) {
  auto yield = [&](const Rows &yielded) {
    SmallVector<Value> state;
    pack(yielded, state);
    scf::YieldOp::create(emit.builder, emit.location, state);
  };
  auto move = [&](OpBuilder &, Location) {
    Index kept = window ? emit.min(rows.count, window - 1) : rows.count;
    Index ahead = emit.sub(steps, step);
    if (mayStopEarly || window)
      ahead = emit.min(ahead, window ? window + 1 : emit.add(step, kSpareRows));
    yield(moveLast(rows, kept, emit.add(kept, ahead)));
  };
  Index isFull = emit.equal(rows.count, rows.buffer.shape[0]);
  ValueRange state = scf::IfOp::create(emit.builder, emit.location, isFull.getScalar(), move,
                                       [&](OpBuilder &, Location) { yield(rows); })
                         .getResults();
  return unpack(state);
}

void Trace::append(Value row, Value step, ValueRange &state, SmallVectorImpl<Value> &next) {
  llvm::SaveAndRestore side(emit.isOnDevice, liesOnDevice(output));
  Rows rows = moves ? unpack(state) : Rows{start.buffer, emit.add(prefixRows, step)};
  for (unsigned axis : llvm::seq(getRank(row))) {
    Index &length = rows.buffer.shape[axis + 1];
    if (!forwarding.shape[axis + 1].isKnown())
      length = emit.select(emit.equal(step, 0), emit.extent(row, axis), length);
    emit.unify(length, row, axis);
  }
  if (moves)
    rows = makeRoom(rows, step);
  emit.copy(emit.get(row), emit.getRow(rows.buffer, rows.count));
  pack({rows.buffer, emit.add(rows.count, 1)}, next);
}

void Trace::finish(ValueRange &state) {
  llvm::SaveAndRestore side(emit.isOnDevice, liesOnDevice(output));
  if (!moves) {
    emit.bind(output, start);
    return;
  }
  Rows rows = unpack(state);
  if (window) {
    Index kept = emit.min(rows.count, window);
    rows = moveLast(rows, kept, kept);
  }
  rows.buffer.shape[0] = rows.count;
  emit.bind(output, Allocation{rows.buffer, {emit.getHeapKind(), rows.buffer.base}});
}
