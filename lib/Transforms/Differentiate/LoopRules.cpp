// Forward, a loop carries the tangents beside the values. In reverse, a second loop goes through
// the steps backwards, and does each step's cheap work again before it differentiates it.

#include "Dialect/Utils/Extents.h"
#include "Rules.h"
#include "Tape.h"

namespace tgraph {

/// The positions of the arrays among `values` that want a derivative.
static SmallVector<unsigned> findActive(ValueRange values, function_ref<bool(Value)> isActive) {
  return llvm::filter_to_vector(llvm::seq<unsigned>(values.size()), [&](unsigned position) {
    return isArrayType(values[position].getType()) && isActive(values[position]);
  });
}

static void pushThroughLoop(ScanOp op, ForwardSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  SmallVector<unsigned> sequences = findActive(op.getSequenceArgs(), sweep.isActive);
  SmallVector<unsigned> carries = findActive(op.getCarryArgs(), sweep.isActive);
  SmallVector<unsigned> outputs = findActive(op.getOutputs(), sweep.isActive);

  // Until the body has been swept, each new value that it gives is a copy of an old one.
  Loop loop(op);
  arrays.builder.setInsertionPoint(op);
  for (unsigned position : sequences)
    loop.addSequence(sweep.getTangentOrZeros(loop.sequences[position].tensor));
  for (unsigned position : carries) {
    Loop::Carry own = loop.carries[position];
    loop.addCarry(sweep.getTangentOrZeros(own.init),
                  own.isResizable ? own.argument.getType() : Type())
        .next = own.next;
  }
  for (unsigned position : outputs) {
    Loop::Output own = loop.outputs[position];
    loop.outputs.push_back(
        {own.row, own.prefix ? sweep.getTangentOrZeros(own.prefix) : Value(), own.window});
  }
  loop.commit();

  auto pairUp = [&](ValueRange values, ArrayRef<unsigned> active) {
    // A new value may have the address of an erased one.
    for (Value value : values)
      sweep.setTangent(value, {});
    for (auto [position, tangent] : llvm::zip(active, values.take_back(active.size())))
      sweep.setTangent(values[position], tangent);
  };
  pairUp(loop.op.getStepIndex(), {});
  pairUp(loop.op.getSequenceArgs(), sequences);
  pairUp(loop.op.getCarryArgs(), carries);
  pairUp(loop.op.getFinalCarries(), carries);
  pairUp(loop.op.getOutputs(), outputs);
  sweep.run(*loop.op.getBody());

  NextOp next = loop.op.getNext();
  arrays.builder.setInsertionPoint(next);
  for (const auto &[operands, count] : {std::pair(next.getCarriesMutable(), carries.size()),
                                        std::pair(next.getRowsMutable(), outputs.size())})
    for (OpOperand &operand : MutableArrayRef<OpOperand>(operands).take_back(count))
      operand.set(sweep.getTangentOrZeros(operand.get()));
  arrays.builder.setInsertionPointAfter(loop.op);
}

namespace {
class ReverseLoop {
public:
  ReverseLoop(ScanOp op, ReverseSweep &sweep)
      : sweep(sweep), arrays(sweep.arrays), forward(op), captures(getCaptures(op)) {
    auto isActive = [&](Value value) { return sweep.isActive(value); };
    sequences = findActive(op.getSequenceArgs(), isActive);
    carries = findActive(op.getCarryArgs(), isActive);
    llvm::erase_if(captures, [&](Value v) { return !isActive(v) || !isArrayType(v.getType()); });
    for (const Loop::Output &output : forward.outputs) {
      weights.push_back(sweep.getCotangent(output.result));
      reaches.push_back(weights.back() && output.window == 0 ? sweep.getReach(output.result)
                                                             : Value());
    }
    for (unsigned position : carries)
      lastWeights.push_back(sweep.takeOrZeros(forward.carries[position].result));
    // Last, so that it takes over every use of the results.
    tape = Tape(op);
  }

  void build();

private:
  Value backwards(Value rows) {
    return arrays.subtensor(rows, Subscript::slice({}, {}, arrays.index(-1)));
  }
  Value takeFirst(Value rows, Value count) {
    return arrays.subtensor(rows, Subscript::slice({}, count));
  }
  ScanOperands listOperands();
  void buildStep(ScanOp reverse);
  Value readWindow(Value weights, Value stepsAfter);
  void pullToPrefix(const Loop::Output &output, Value weights);

  ReverseSweep &sweep;
  ArrayBuilder &arrays;
  Loop forward;
  Tape tape;
  /// Those that are active.
  SmallVector<unsigned> sequences, carries;
  SmallVector<Value> captures;
  /// The cotangent of each output, which may be null, and of each final carry that is active.
  SmallVector<Value> weights, lastWeights;
  /// Where each output is reached, if a pole may ask.
  SmallVector<Value> reaches;
};
} // namespace

/// The sequences are the tape, the loop's own, and the cotangents of its whole outputs. The carries
/// are the cotangents of its own, and then the sums for what it captures.
ScanOperands ReverseLoop::listOperands() {
  ScanOperands operands{tape.count};
  for (Value rows : tape.sequences)
    operands.sequences.push_back(backwards(rows));
  for (const Loop::Sequence &sequence : forward.sequences)
    operands.sequences.push_back(backwards(takeFirst(sequence.tensor, tape.count)));
  for (auto [output, rows] : llvm::zip(forward.outputs, weights))
    if (rows && output.window == 0)
      operands.sequences.push_back(backwards(rows));

  for (auto [position, last] : llvm::zip(carries, lastWeights)) {
    const Loop::Carry &carry = forward.carries[position];
    operands.carries.push_back({last, carry.isResizable ? carry.argument.getType() : Type()});
  }
  for (Value capture : captures)
    operands.carries.push_back({sweep.takeOrZeros(capture)});
  for (unsigned position : sequences) {
    auto [tensor, row] = forward.sequences[position];
    Value noRows = takeFirst(sweep.makeZeros(tensor), arrays.index(0));
    operands.outputs.push_back({row.getType(), noRows});
  }
  return operands;
}

/// The row of a window's cotangent that has this many after it, or zeros if it was not kept.
Value ReverseLoop::readWindow(Value weights, Value stepsAfter) {
  Value position =
      arrays.make<SubOp>(arrays.make<SubOp>(arrays.dim(weights, 0), arrays.index(1)), stepsAfter);
  Value row =
      arrays.subtensor(weights, Subscript::at(arrays.make<MaximumOp>(position, arrays.index(0))));
  return keepWhere({arrays, arrays.make<LeOp>(arrays.index(0), position)}, {arrays, row});
}

void ReverseLoop::buildStep(ScanOp reverse) {
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPointToEnd(reverse.getBody());
  ValueRange rows = reverse.getSequenceArgs();
  ValueRange taped = rows.take_front(tape.sequences.size());
  ValueRange ownRows = rows.slice(taped.size(), forward.sequences.size());
  Value step =
      arrays.make<SubOp>(arrays.make<SubOp>(tape.count, arrays.index(1)), reverse.getStepIndex());
  SmallVector<Value> state = tape.readCarries(arrays, step, taped);
  IRMapping copies;
  copies.map(forward.op.getStepIndex(), step);
  copies.map(forward.op.getSequenceArgs(), ownRows);
  copies.map(forward.op.getCarryArgs(), state);
  SmallVector<Value> given = copyBlock(arrays, *forward.op.getBody(), copies);

  SmallVector<Value> ends;
  SmallVector<Value> reached(carries.size());
  SmallVector<Value> seeds(reverse.getCarryArgs().take_front(carries.size()));
  for (unsigned position : carries)
    ends.push_back(given[position]);
  rows = rows.drop_front(taped.size() + ownRows.size());
  for (auto [position, output, whole] : llvm::enumerate(forward.outputs, weights)) {
    if (!whole)
      continue;
    ends.push_back(given[state.size() + position]);
    seeds.push_back(output.window > 0 ? readWindow(whole, reverse.getStepIndex()) : rows.front());
    rows = rows.drop_front(output.window == 0);
    Value reach = reaches[position];
    if (reach && getRank(reach) > 0) {
      Value prefix = output.prefix ? arrays.dim(output.prefix, 0) : arrays.index(0);
      reach = arrays.subtensor(reach, Subscript::at(arrays.make<AddOp>(step, prefix)));
    }
    reached.push_back(reach);
  }

  DenseSet<Value> starts;
  for (Value argument : forward.op.getBody()->getArguments())
    if (sweep.isActive(argument))
      starts.insert(copies.lookup(argument));
  ReverseSweep inner(sweep, ends,
                     [&](Value value) { return starts.contains(value) || sweep.isActive(value); });
  for (auto [capture, sum] : llvm::zip(captures, reverse.getCarryArgs().take_back(captures.size())))
    inner.resume(capture, sum);
  for (auto [end, seed, reach] : llvm::zip(ends, seeds, reached))
    inner.seed(end, seed, reach);
  inner.run();

  auto next = llvm::map_to_vector(
      carries, [&](unsigned position) { return inner.takeOrZeros(state[position]); });
  for (Value capture : captures)
    next.push_back(inner.take(capture));
  arrays.next(next, llvm::map_to_vector(sequences, [&](unsigned position) {
                return inner.takeOrZeros(ownRows[position]);
              }));

  // A shape is no reason to keep a value.
  for (auto [value, sequence] : tape.values)
    copies.lookup(value).replaceUsesWithIf(
        taped[sequence], [](OpOperand &use) { return !isa<DimOp>(use.getOwner()); });
}

/// The rows of the cotangent that no step gave belong to the end of the prefix.
void ReverseLoop::pullToPrefix(const Loop::Output &output, Value weights) {
  Value length = arrays.dim(output.prefix, 0);
  if (output.window == 0) {
    sweep.addCotangent(output.prefix, takeFirst(weights, length));
    return;
  }
  Value kept = arrays.make<MaximumOp>(arrays.make<SubOp>(arrays.dim(weights, 0), tape.count),
                                      arrays.index(0));
  Subscript end = Subscript::slice(arrays.make<SubOp>(length, kept), {});
  sweep.addCotangent(output.prefix, arrays.incSubtensor(Update::Set, sweep.makeZeros(output.prefix),
                                                        end, takeFirst(weights, kept)));
}

void ReverseLoop::build() {
  ScanOp reverse = arrays.scan(listOperands());
  buildStep(reverse);
  refineTypes(arrays.builder, reverse);

  ValueRange sums = reverse.getFinalCarries().take_back(captures.size());
  for (auto [capture, sum] : llvm::zip(captures, sums))
    sweep.resume(capture, sum);
  for (auto [position, first] : llvm::zip(carries, reverse.getFinalCarries()))
    sweep.addCotangent(forward.carries[position].init, first);
  for (auto [position, rows] : llvm::zip(sequences, reverse.getOutputs())) {
    Value tensor = forward.sequences[position].tensor;
    if (isExtentOf(tape.count, tensor, 0))
      sweep.addCotangent(tensor, backwards(rows));
    else
      sweep.addInPlace(
          tensor, [&arrays = arrays, part = backwards(rows), count = tape.count](Value total) {
            return arrays.incSubtensor(Update::Add, total, Subscript::slice({}, count), part);
          });
  }
  for (auto [output, whole] : llvm::zip(forward.outputs, weights))
    if (whole && output.prefix)
      pullToPrefix(output, whole);
}

static void pullThroughLoop(ScanOp op, ReverseSweep &sweep) { ReverseLoop(op, sweep).build(); }

void attachLoopRules(MLIRContext *context) {
  attach<ScanOp, pushThroughLoop, pullThroughLoop>(context);
}

} // namespace tgraph
