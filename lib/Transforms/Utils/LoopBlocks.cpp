// A loop as two, one inside the other, so that work for a block of steps takes bounded memory.

#include "Loop.h"

using namespace tgraph;

bool tgraph::canRunInBlocks(const Loop &loop) {
  return !loop.until && llvm::all_of(loop.outputs, [](const Loop::Output &output) {
    return output.prefix || getStaticSize(getShape(output.row));
  });
}

/// What the outer loop starts with for an output: its prefix, and room for all rows if all are
/// kept.
static ScanOperands::Carry startOutput(ArrayBuilder &arrays, const Loop::Output &output,
                                       Value steps) {
  SmallVector<Value> extents = {arrays.index(0)};
  if (output.prefix)
    extents = arrays.dims(output.prefix);
  else
    for (int64_t extent : getShape(output.row))
      extents.push_back(arrays.index(extent));
  Value zero = arrays.number(0, output.row);
  if (output.window > 0)
    return {output.prefix ? output.prefix : arrays.alloc(zero, extents),
            getDynamicArrayType(extents.size(), zero.getType())};
  Value taken = std::exchange(extents[0], arrays.make<AddOp>(extents[0], steps));
  Value rows = arrays.alloc(zero, extents);
  return {output.prefix
              ? arrays.incSubtensor(Update::Set, rows, Subscript::slice({}, taken), output.prefix)
              : rows};
}

/// Such a carry passes from block to block in memory. As a scalar it would be alive during the
/// calls between blocks, and LLVM would then keep it on the stack at every step.
static bool isBoxed(Value carry) { return getRank(carry) == 0 && isFloat(carry); }
static Value box(ArrayBuilder &arrays, Value value, Value carry) {
  return isBoxed(carry) ? arrays.makeVector(getElementType(carry), value) : value;
}
static Value unbox(ArrayBuilder &arrays, Value value, Value carry) {
  return isBoxed(carry) ? arrays.row(value, 0) : value;
}

ScanOp tgraph::runInBlocks(Loop &loop, Value length) {
  OpBuilder builder(loop.op);
  ArrayBuilder arrays(builder, loop.op.getLoc());
  Value steps = checkSteps(arrays, loop.steps, loop.steps);
  for (Loop::Sequence &sequence : loop.sequences) {
    Value rows = arrays.dim(sequence.tensor, 0);
    steps = arrays.check(steps, arrays.make<LeOp>(loop.steps, rows), "ValueError",
                         "a sequence of length {0} is too short for {1} steps", {rows, loop.steps});
  }
  // At least one block, so that a loop of no steps still gives what it gave.
  Value one = arrays.index(1);
  Value last = arrays.make<MaximumOp>(arrays.make<SubOp>(steps, one), arrays.index(0));
  ScanOperands blocks{arrays.make<AddOp>(arrays.make<FloorDivOp>(last, length), one)};
  for (const Loop::Carry &carry : loop.carries) {
    Value start = box(arrays, carry.init, carry.argument);
    // A resizable carry is never in registers.
    Type boxType = isBoxed(carry.argument) ? start.getType() : Type();
    blocks.carries.push_back(
        {start, carry.isResizable && !boxType ? carry.argument.getType() : boxType});
  }
  for (const Loop::Output &output : loop.outputs)
    blocks.carries.push_back(startOutput(arrays, output, steps));
  ScanOp outer = arrays.scan(blocks);
  for (auto [old, result] : llvm::zip(loop.op.getResults(), outer.getResults()))
    old.replaceAllUsesWith(arrays.shapeCast(unbox(arrays, result, old), old.getType()));

  builder.setInsertionPointToEnd(outer.getBody());
  Value first = arrays.make<MulOp>(outer.getStepIndex(), length);
  loop.steps = arrays.make<MinimumOp>(arrays.make<SubOp>(steps, first), length);
  auto takeBlock = [&](Value start) {
    return Subscript::slice(start, arrays.make<AddOp>(start, loop.steps));
  };
  for (Loop::Sequence &sequence : loop.sequences)
    sequence.tensor = arrays.subtensor(sequence.tensor, takeBlock(first));
  for (auto [carry, argument] : llvm::zip(loop.carries, outer.getCarryArgs()))
    carry.init = unbox(arrays, argument, carry.argument);
  ValueRange soFar = outer.getCarryArgs().drop_front(loop.carries.size());
  SmallVector<Subscript> targets;
  for (auto [output, rows] : llvm::zip(loop.outputs, soFar)) {
    targets.push_back(
        takeBlock(output.prefix ? arrays.make<AddOp>(first, arrays.dim(output.prefix, 0)) : first));
    // An empty prefix still gives the rows their shape.
    output.prefix =
        output.window > 0 ? rows : arrays.subtensor(rows, Subscript::slice({}, arrays.index(0)));
  }
  loop.op->moveBefore(outer.getBody(), outer.getBody()->end());
  loop.commit();

  builder.setInsertionPointToEnd(outer.getBody());
  SmallVector<Value> next;
  for (const Loop::Carry &carry : loop.carries)
    next.push_back(box(arrays, carry.result, carry.argument));
  for (auto [output, rows, target] : llvm::zip(loop.outputs, soFar, targets))
    next.push_back(output.window > 0
                       ? output.result
                       : arrays.incSubtensor(Update::Set, rows, target, output.result));
  arrays.next(next, {});

  builder.setInsertionPointToStart(loop.op.getBody());
  Value index = loop.op.getStepIndex();
  auto overall = AddOp::create(builder, arrays.location, index.getType(), ValueRange{first, index});
  index.replaceAllUsesExcept(overall, overall);
  return loop.op;
}
