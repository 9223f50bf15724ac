// Work that is no part of a recurrence runs faster on whole arrays than a step at a time.

#include "../Canonicalize/Families.h"
#include "../Support/Algebra.h"
#include "../Support/Extents.h"
#include "Loop.h"
#include "Steps.h"

using namespace tgraph;

/// A longer row already fills vectors inside the loop.
static constexpr int64_t kMaxRowElements = 16;

static bool isShortRow(Value value) {
  return getStaticSize(getShape(value)).value_or(INT64_MAX) <= kMaxRowElements;
}

/// Whether `op` takes longer than a store and a load of its result.
static bool isCostly(Operation *op) {
  return isa<ElementOp>(op) && !op->hasTrait<Predicate>() &&
         !isa<AddOp, SubOp, MulOp, NegOp, AbsOp, SelectOp, CastOp, AndOp, OrOp, XorOp, NotOp,
              MaximumOp, MinimumOp>(op);
}

/// For a carry that only adds up a term, that term.
static Value getAccumulatedTerm(const Loop::Carry &carry) {
  auto sum = carry.next.getDefiningOp<AddOp>();
  if (!sum || sum.getNumOperands() != 2 || !sum->hasOneUse() || !carry.argument.hasOneUse() ||
      !llvm::is_contained(sum.getInputs(), carry.argument))
    return {};
  return sum.getOperand(sum.getOperand(0) == carry.argument ? 1 : 0);
}

namespace {
/// Builds, before the loop, values that stack what an op of the body gives at every step. The
/// builder works eagerly, and what turns out not to be wanted is dead code.
class Stacker {
public:
  explicit Stacker(Loop &loop)
      : builder(loop.op), arrays(builder, loop.op.getLoc()), scan(loop.op) {
    steps = checkSteps(arrays, loop.steps, loop.steps);
    for (auto [tensor, row] : loop.sequences)
      stacks[row] = arrays.specifyShape(arrays.subtensor(tensor, Subscript::slice({}, steps)), 0,
                                        steps, "ValueError");
  }

  /// Returns whether it could.
  bool stack(Operation *op) {
    auto isReady = [&](Value operand) {
      return isShortRow(operand) && (stacks.contains(operand) || isDefinedOutside(operand, scan));
    };
    if (!isa<ElementOp, DimShuffleOp, BroadcastOp, ReduceOp>(op) || !isShortRow(op->getResult(0)) ||
        !llvm::all_of(op->getOperands(), isReady) || !isSureToSucceed(op) ||
        llvm::none_of(op->getOperands(), [&](Value operand) { return stacks.contains(operand); }))
      return false;
    arrays.location = op->getLoc();
    Value stacked = build(op);
    stacks[op->getResult(0)] = stacked;
    return true;
  }

  OpBuilder builder;
  ArrayBuilder arrays;
  DenseMap<Value, Value> stacks;

private:
  Value build(Operation *op) {
    auto shift = [](ArrayRef<int64_t> axes) {
      return llvm::map_to_vector(
          axes, [](int64_t axis) { return axis == DimShuffleOp::kNewAxis ? axis : axis + 1; });
    };
    Value input = stacks.lookup(op->getOperand(0));
    if (auto reduce = dyn_cast<ReduceOp>(op))
      return arrays.reduce(reduce.getCombiner(), input, shift(reduce.getAxes()));
    if (auto broadcast = dyn_cast<BroadcastOp>(op))
      return arrays.broadcast(input, shift(broadcast.getAxes()), broadcast.getExtents());
    if (auto shuffle = dyn_cast<DimShuffleOp>(op)) {
      SmallVector<int64_t> order = {0};
      order.append(shift(shuffle.getOrder()));
      return arrays.dimshuffle(input, order);
    }
    ArrayRef<int64_t> shape = getShape(op->getResult(0));
    return rebuild(arrays, op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                     return align(operand, shape);
                   }));
  }

  /// An operand of an element op whose rows have this shape.
  Value align(Value operand, ArrayRef<int64_t> shape) {
    Value stacked = stacks.lookup(operand);
    if (!stacked)
      return getRank(operand) == 0 ? operand
                                   : arrays.broadcast(arrays.expandDims(operand, 0), 0, steps);
    if (getRank(operand) == shape.size())
      return stacked;
    auto axes = llvm::to_vector(llvm::seq<int64_t>(1, std::ssize(shape) + 1));
    return arrays.broadcast(arrays.expandDims(stacked, axes), axes,
                            llvm::map_to_vector(shape, [&](int64_t n) { return arrays.index(n); }));
  }

  ScanOp scan;
  Value steps;
};
} // namespace

size_t tgraph::pushOutSequenceWork(ScanOp scan) {
  Loop loop(scan);
  // A loop that may stop early might do little of this work.
  if (loop.until || loop.sequences.empty())
    return 0;
  Stacker stacker(loop);
  ArrayBuilder &arrays = stacker.arrays;
  llvm::SetVector<Value> costly;
  for (Operation &op : scan.getBody()->without_terminator())
    if (stacker.stack(&op) && (isCostly(&op) || llvm::any_of(op.getOperands(), [&](Value v) {
                                 return costly.contains(v);
                               })))
      costly.insert(op.getResult(0));

  size_t pushed = 0;
  for (Loop::Output &output : loop.outputs) {
    Value rows = stacker.stacks.lookup(output.row);
    if (!rows || output.window > 0 || !getStaticSize(getShape(output.row)))
      continue;
    output.result.replaceAllUsesWith(output.prefix ? arrays.join({output.prefix, rows}, 0) : rows);
    ++pushed;
  }
  for (Loop::Carry &carry : loop.carries) {
    Value term = getAccumulatedTerm(carry);
    if (Value terms = stacker.stacks.lookup(term);
        terms && !carry.isResizable && getStaticSize(getShape(term))) {
      carry.result.replaceAllUsesWith(
          arrays.make<AddOp>(carry.init, arrays.reduce(Combiner::Add, terms, 0)));
      ++pushed;
    }
  }
  // Every costly value becomes a sequence. Those that only fed other such values are then dead.
  DenseMap<Value, Value> rows;
  for (Value value : costly)
    value.replaceAllUsesWith(rows[value] = loop.addSequence(stacker.stacks.lookup(value)));
  for (Loop::Carry &carry : loop.carries)
    carry.next = rows.lookup_or(carry.next, carry.next);
  for (Loop::Output &output : loop.outputs)
    output.row = rows.lookup_or(output.row, output.row);
  if (!costly.empty())
    loop.commit();
  return pushed + costly.size();
}

size_t tgraph::pushOutAccumulatedDots(ScanOp scan) {
  // Each step adds its vectors to memory, which must stay small beside the matrix that it saves on.
  constexpr int64_t kMinElements = 1024;
  Loop loop(scan);
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  SmallVector<size_t> accumulators;
  for (auto [position, carry] : llvm::enumerate(loop.carries)) {
    Value term = getAccumulatedTerm(carry);
    auto dot = term ? term.getDefiningOp<DotOp>() : DotOp();
    if (!dot || !dot->hasOneUse() || carry.isResizable || getRank(term) != 2 ||
        getShape(dot.getLhs())[1] != 1 ||
        getStaticSize(getShape(term)).value_or(kMinElements) < kMinElements)
      continue;
    for (auto [axis, factor] : llvm::enumerate(dot.getOperands())) {
      builder.setInsertionPoint(scan);
      Value noRows =
          arrays.alloc(arrays.number(0, term), {arrays.index(0), arrays.dim(carry.init, axis)});
      builder.setInsertionPoint(scan.getNext());
      loop.outputs.push_back({arrays.dimshuffle(factor, static_cast<int64_t>(axis)), noRows});
    }
    accumulators.push_back(position);
  }
  if (accumulators.empty())
    return 0;

  loop.commit();
  builder.setInsertionPointAfter(loop.op);
  const Loop::Output *factors = &loop.outputs[loop.outputs.size() - 2 * accumulators.size()];
  for (size_t position : accumulators) {
    Loop::Carry &carry = loop.carries[position];
    Value product = arrays.dot(arrays.dimshuffle(factors[0].result, {1, 0}), factors[1].result);
    carry.result.replaceAllUsesWith(arrays.make<AddOp>(carry.init, product));
    factors += 2;
  }
  return accumulators.size();
}
