#include "Tape.h"

#include "Analysis/Cost.h"
#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"
#include "Spectrum.h"

using namespace tgraph;

static bool hasOneShape(Value value, ScanOp scan) {
  return llvm::all_of(llvm::seq(getRank(value)), [&](unsigned axis) {
    Index extent = traceExtent(value, axis);
    Value source = extent.getTensor() ? extent.getTensor() : extent.getScalar();
    return extent.getConstant() || (source && isDefinedOutside(source, scan));
  });
}

static bool isWorthKeeping(Operation *op, ScanOp scan) {
  if (isa<ElementOp>(op))
    return estimateElementCost(op) > kMemoryCost;
  // A part of a carry may spare keeping all of it. Parts of a small one are better read again.
  if (isa<SubtensorOp, GatherOp>(op)) {
    constexpr int64_t kSmallCarry = 16;
    Value whole = op->getOperand(0);
    bool isVarying =
        !isDefinedOutside(whole, scan) && !llvm::is_contained(scan.getSequenceArgs(), whole);
    return isVarying && getRank(op->getResult(0)) < getRank(whole) + isa<GatherOp>(op) &&
           getStaticSize(getShape(whole)).value_or(INT64_MAX) > kSmallCarry;
  }
  // An outer product is larger than its factors.
  if (auto dot = dyn_cast<DotOp>(op))
    return getShape(dot.getLhs()).back() != 1;
  return isa<CoreOp, ConvolveOp, LogSumExpOp, SoftmaxOp, LogSoftmaxOp, RandomOp, ForeignOp,
             CumulateOp, ScanOp>(op);
}

SmallVector<Value> tgraph::findCostlyValues(ScanOp scan) {
  // A further derivative needs a decomposition and all that reads it in one block.
  auto stopAtSpectrum = [](Operation *op) { return WalkResult(failure(hasSpectrum(op))); };
  if (countDerivatives(scan) > 1 && scan->walk(stopAtSpectrum).wasInterrupted())
    return {};
  // Going backwards, the states are sequences. Work on short rows of those then leaves the loop,
  // and is quicker on all steps at once than it would be to keep.
  DenseSet<Value> rows(llvm::from_range, scan.getBody()->getArguments().drop_front());
  rows.insert_range(scan.getNext().getCarries());
  SmallVector<Value> values;
  for (Operation &op : scan.getBody()->without_terminator()) {
    if (canWorkOnAllSteps(&op, scan, [&](Value value) { return rows.contains(value); })) {
      rows.insert(op.getResult(0));
    } else if (isWorthKeeping(&op, scan)) {
      for (Value result : op.getResults())
        if (isArrayType(result.getType()) && hasOneShape(result, scan) &&
            rows.insert(result).second)
          values.push_back(result);
    }
  }
  return values;
}

static Loop copyBefore(ScanOp scan) { return Loop(cast<ScanOp>(OpBuilder(scan).clone(*scan))); }

/// Adds a carry of i64 that starts at 0, and gives its position.
static size_t addTally(Loop &loop, function_ref<Value(ArrayBuilder &, Value)> update) {
  OpBuilder builder(loop.op);
  ArrayBuilder arrays(builder, loop.op.getLoc());
  Loop::Carry &tally = loop.addCarry(arrays.index(0));
  builder.setInsertionPoint(loop.op.getNext());
  tally.next = update(arrays, tally.argument);
  return loop.carries.size() - 1;
}

static size_t addCounter(Loop &loop) {
  return addTally(loop, [](ArrayBuilder &arrays, Value count) {
    return arrays.make<AddOp>(count, arrays.index(1));
  });
}

Value tgraph::countSteps(ScanOp scan) {
  Loop loop = copyBefore(scan);
  size_t counter = addCounter(loop);
  loop.commit();
  return loop.carries[counter].result;
}

/// The largest extents that a carry has at the start of any step, from one more run of the loop.
static SmallVector<Value> findLargestExtents(ScanOp scan, size_t position) {
  Loop loop = copyBefore(scan);
  Value carry = loop.carries[position].argument;
  for (unsigned axis : llvm::seq(getRank(carry)))
    addTally(loop, [&](ArrayBuilder &arrays, Value largest) {
      return arrays.make<MaximumOp>(largest, arrays.dim(carry, axis));
    });
  unsigned rank = getRank(carry);
  loop.commit();
  return loop.op.getFinalCarries().take_back(rank);
}

static Subscripts getCorner(ValueRange extents) {
  return llvm::map_to_vector<3>(extents, [](Value extent) { return Subscript::slice({}, extent); });
}

static Value appendTo(ArrayBuilder &arrays, Value list, Value item) {
  Value end = arrays.index(INT64_MAX);
  return arrays.create<ListSpliceOp>(list.getType(), list, end, end,
                                     arrays.create<ListMakeOp>(list.getType(), item));
}

Tape::Tape(ScanOp scan) {
  OpBuilder outside(scan.getContext());
  outside.setInsertionPointAfter(scan);
  IRMapping copies;
  Loop loop(cast<ScanOp>(outside.clone(*scan, copies)));
  outside.setInsertionPoint(loop.op);
  OpBuilder inside(loop.op.getNext());
  ArrayBuilder before(outside, scan.getLoc());
  ArrayBuilder arrays(inside, scan.getLoc());
  size_t ownCarries = loop.carries.size();
  size_t ownOutputs = loop.outputs.size();

  // Each sequence is an output, less its first row or its last if it has the start too.
  enum class Rows : uint8_t { All, Before, After };
  SmallVector<std::pair<size_t, Rows>> plan;
  auto keep = [&](Value row, Value prefix = {}) -> unsigned {
    plan.emplace_back(loop.outputs.size(), prefix ? Rows::Before : Rows::All);
    loop.outputs.push_back({row, prefix});
    return plan.size() - 1;
  };
  SmallVector<std::pair<size_t, size_t>> lists;
  for (size_t position : llvm::seq(ownCarries)) {
    Loop::Carry own = loop.carries[position];
    Carry &kept = carries.emplace_back();
    if (!isArrayType(own.argument.getType())) {
      Type type = ListType::get(scan.getContext(), own.argument.getType());
      lists.emplace_back(position, loop.carries.size());
      Loop::Carry &list = loop.addCarry(before.create<ListMakeOp>(type, ValueRange()));
      list.next = appendTo(arrays, list.argument, own.argument);
    } else if (own.isResizable && !getStaticSize(getShape(own.argument))) {
      SmallVector<Value> extents = arrays.dims(own.argument);
      Value room = arrays.alloc(arrays.number(0, own.argument), findLargestExtents(scan, position));
      kept = {{},
              keep(arrays.incSubtensor(Update::Set, room, getCorner(extents), own.argument)),
              getRank(room)};
      llvm::for_each(extents, [&](Value extent) { keep(extent); });
    } else {
      kept.sequence = keep(own.next, before.expandDims(own.init, 0));
      if (Value next = scan.getNext().getCarries()[position];
          next.getDefiningOp() && !isDefinedOutside(next, scan)) {
        values.emplace_back(next, plan.size());
        plan.emplace_back(loop.outputs.size() - 1, Rows::After);
      }
    }
  }
  for (Value value : findCostlyValues(scan))
    values.emplace_back(value, keep(copies.lookup(value)));
  size_t counter = loop.until ? addCounter(loop) : 0;
  loop.commit();

  for (auto [old, result] : llvm::zip(scan.getFinalCarries(), loop.op.getFinalCarries()))
    old.replaceAllUsesWith(result);
  for (auto [old, result] :
       llvm::zip(scan.getOutputs(), loop.op.getOutputs().take_front(ownOutputs)))
    old.replaceAllUsesWith(result);
  count = loop.until ? loop.carries[counter].result : loop.steps;
  for (auto [position, list] : lists)
    carries[position].list = loop.carries[list].result;
  outside.setInsertionPointAfter(loop.op);
  for (auto [output, rows] : plan)
    sequences.push_back(
        before.subtensor(loop.outputs[output].result,
                         Subscript::slice(rows == Rows::After ? before.index(1) : Value(),
                                          rows == Rows::Before ? count : Value())));
}

SmallVector<Value> Tape::readCarries(ArrayBuilder &arrays, Value step, ValueRange rows) const {
  return llvm::map_to_vector(carries, [&](const Carry &carry) -> Value {
    if (carry.list)
      return arrays.create<ListGetOp>(cast<ListType>(carry.list.getType()).getItemType(),
                                      carry.list, step);
    return arrays.subtensor(rows[carry.sequence],
                            getCorner(rows.slice(carry.sequence + 1, carry.paddedAxes)));
  });
}
