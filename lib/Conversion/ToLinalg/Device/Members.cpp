// A scan in which each thread runs the whole loop of one member.

#include "Analysis/Device/Code.h"
#include "Lowerings.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace tgraph;

namespace {
class MemberScan {
public:
  MemberScan(FunctionLowering &emit, ScanOp op)
      : emit(emit), op(op), steps(emit.max(emit.read(op.getSteps()), 0)),
        hasNoSteps(emit.equal(steps, 0)) {}
  void run();

private:
  struct Output {
    Allocation memory;
    /// The row that the first step writes. It is negative if that row is dropped.
    Index firstRow;
  };

  /// The body would check these at its first step.
  void requireShape(ArrayRef<Index> actual);
  void checkShapes();
  void checkAccess(const Shape &tape, StepAccess access);
  Buffer locateOnTape(Operation &access, IRMapping &scalars, ArrayRef<Index> position);
  Output startOutput(Value output, Value prefix, int64_t window);
  void emitMember(ArrayRef<Index> position);
  void emitOp(Operation &inner, IRMapping &scalars, ArrayRef<Index> position);

  FunctionLowering &emit;
  ScanOp op;
  Index steps, hasNoSteps;
  Shape shape;
  SmallVector<Allocation, 1> carries;
  SmallVector<Output, 1> outputs;
  /// For each version of a tape, which carry it is.
  DenseMap<Value, size_t> tapes;
};
} // namespace

void MemberScan::requireShape(ArrayRef<Index> actual) {
  for (auto [axis, own, expected] : llvm::enumerate(actual, shape))
    if (own.isKnown())
      emit.requireExtent(emit.select(hasNoSteps, expected, own), expected, axis);
}

void MemberScan::checkAccess(const Shape &tape, StepAccess access) {
  Index extent = tape[access.axis];
  emit.require(emit.either(hasNoSteps, emit.lessEqual(steps, emit.sub(extent, access.offset))),
               {"IndexError", kIndexOutOfBounds, emit.max(extent, access.offset), extent});
}

void MemberScan::checkShapes() {
  for (auto [position, init, carry] : llvm::enumerate(op.getInits(), op.getCarryArgs())) {
    Shape own = emit.shapeOf(init);
    if (std::optional<unsigned> axis = findTapeAxis(op, carry)) {
      tapes[carry] = position;
      own.erase(own.begin() + *axis);
    }
    if (position == 0)
      shape = own;
    requireShape(own);
  }
  for (Value tensor : findCapturedTensors(op))
    requireShape(emit.shapeOf(tensor));
  for (Value stack : llvm::concat<Value>(op.getSequences(), op.getPrefixes()))
    if (getRank(stack) > 1)
      requireShape(ArrayRef(emit.get(stack).shape).drop_front());
  for (Operation &inner : op.getBody()->without_terminator()) {
    if (std::optional<StepAccess> access = matchStepAccess(op, &inner)) {
      size_t carry = tapes.at(inner.getOperand(0));
      checkAccess(emit.shapeOf(op.getInits()[carry]), *access);
      if (isa<IncSubtensorOp>(inner))
        tapes[inner.getResult(0)] = carry;
    }
    for (Value result : inner.getResults())
      if (getRank(result) > 0 && !tapes.contains(result))
        requireShape(llvm::map_to_vector(getShape(result),
                                         [](int64_t n) { return n == kDynamic ? Index() : n; }));
  }
}

MemberScan::Output MemberScan::startOutput(Value output, Value prefix, int64_t window) {
  Shape own = prefix ? emit.shapeOf(prefix) : Shape{0};
  if (!prefix)
    for (auto [declared, extent] : llvm::zip(getShape(output).drop_front(), shape))
      own.push_back(declared == kDynamic ? emit.select(hasNoSteps, 0, extent) : declared);
  requireShape(ArrayRef(own).drop_front());
  Index prefixRows = own[0];
  Index rows = emit.add(prefixRows, steps);
  own[0] = window ? emit.min(rows, window) : rows;
  Index dropped = window ? emit.sub(rows, own[0]) : 0;
  Output started{emit.allocate(getElementType(output), own), emit.sub(prefixRows, dropped)};
  if (prefix) {
    Buffer kept = emit.get(prefix);
    kept = emit.advance(kept, emit.mul(dropped, kept.strides[0]));
    Buffer head = started.memory.buffer;
    head.shape[0] = kept.shape[0] = emit.max(started.firstRow, 0);
    emit.copy(kept, head);
  }
  return started;
}

Buffer MemberScan::locateOnTape(Operation &access, IRMapping &scalars, ArrayRef<Index> position) {
  auto [axis, offset] = *matchStepAccess(op, &access);
  Shape whole(position);
  whole.insert(whole.begin() + axis, emit.add(scalars.lookup(op.getStepIndex()), offset));
  return getEntry(emit, carries[tapes.at(access.getOperand(0))].buffer, whole);
}

void MemberScan::emitOp(Operation &inner, IRMapping &scalars, ArrayRef<Index> position) {
  if (auto update = dyn_cast<IncSubtensorOp>(inner)) {
    Buffer entry = locateOnTape(inner, scalars, position);
    Value value = scalars.lookup(update.getValue());
    emit.store(update.getUpdate() == Update::Set
                   ? value
                   : emit.arrays().make<AddOp>(emit.load(entry), value),
               entry);
    return;
  }
  if (isa<SubtensorOp>(inner)) {
    scalars.map(inner.getResult(0), emit.load(locateOnTape(inner, scalars, position)));
    return;
  }
  auto operands = llvm::map_to_vector(inner.getOperands(),
                                      [&](Value operand) { return scalars.lookup(operand); });
  Value result = inner.getResult(0);
  if (auto fused = dyn_cast<ElemwiseOp>(inner)) {
    scalars.map(fused.getBody()->getArguments(), operands);
    for (Operation &scalar : fused.getBody()->without_terminator())
      emit.builder.clone(scalar, scalars);
    for (auto [own, yielded] : llvm::zip(inner.getResults(), fused.getBody()->back().getOperands()))
      scalars.map(own, scalars.lookup(yielded));
  } else if (auto dim = dyn_cast<DimOp>(inner)) {
    scalars.map(result, emit.materialize(shape[dim.getAxis()]));
  } else if (isa<ShapeCastOp>(inner)) {
    scalars.map(result, operands[0]);
  } else {
    emit.builder.clone(inner, scalars)->getResult(0).setType(getElementType(result));
  }
}

void MemberScan::emitMember(ArrayRef<Index> position) {
  auto loadOwn = [&](const Buffer &buffer) {
    return emit.load(getEntry(emit, buffer, position.take_front(buffer.getRank())));
  };
  IRMapping scalars;
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op.getRegion(), captured);
  for (Value value : captured)
    scalars.map(value, loadOwn(emit.get(value)));
  auto held = llvm::filter_to_vector(llvm::seq(carries.size()), [&](size_t carry) {
    return !tapes.contains(op.getCarryArgs()[carry]);
  });
  auto starts =
      llvm::map_to_vector(held, [&](size_t carry) { return loadOwn(carries[carry].buffer); });

  ValueRange last = emit.emitFor(0, steps, 1, starts, [&](Value step, ValueRange state) {
    scalars.map(op.getStepIndex(), step);
    for (auto [carry, value] : llvm::zip(held, state))
      scalars.map(op.getCarryArgs()[carry], value);
    for (auto [row, sequence] : llvm::zip(op.getSequenceArgs(), op.getSequences()))
      scalars.map(row, loadOwn(emit.getRow(emit.get(sequence), step)));
    for (Operation &inner : op.getBody()->without_terminator())
      emitOp(inner, scalars, position);
    for (auto [output, row, window] : llvm::zip(outputs, op.getNext().getRows(), op.getWindows())) {
      Index target = emit.add(output.firstRow, step);
      emitIf(emit, window ? emit.lessEqual(0, target) : 1, [&] {
        emit.store(scalars.lookup(row),
                   getEntry(emit, emit.getRow(output.memory.buffer, target), position));
      });
    }
    return SmallVector<Value>(llvm::map_range(
        held, [&](size_t carry) { return scalars.lookup(op.getNext().getCarries()[carry]); }));
  });
  for (auto [carry, value] : llvm::zip(held, last))
    emit.store(value, getEntry(emit, carries[carry].buffer, position));
}

void MemberScan::run() {
  checkShapes();
  for (auto [output, prefix, window] :
       llvm::zip(op.getOutputs(), op.getOutputPrefixes(), op.getWindows()))
    outputs.push_back(startOutput(output, prefix, window));
  for (auto [init, result] : llvm::zip(op.getInitsMutable(), op.getFinalCarries()))
    carries.push_back(emit.takeFor(result, init));
  emitKernel(emit, emit.select(hasNoSteps, 0, emit.sizeOf(shape)),
             [&](Value thread) { emitMember(unravel(emit, thread, shape)); });
  for (auto [result, carry] : llvm::zip(op.getFinalCarries(), carries))
    emit.bind(result, carry);
  for (auto [result, output] : llvm::zip(op.getOutputs(), outputs))
    emit.bind(result, output.memory);
}

void tgraph::lowerOnDevice(FunctionLowering &emit, ScanOp op) { MemberScan(emit, op).run(); }
