#include "RunningTotals.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace tgraph;

/// A loop over the first axis, whose output has the shape of `rows`. `step` gives a row from one of
/// those and the row before, which is at first `start`. If that is null, so is the row before.
static Value mapRows(ArrayBuilder &arrays, Value rows, Value start,
                     function_ref<Value(Value before, Value row)> step) {
  ScanOperands operands{arrays.dim(rows, 0), {rows}};
  if (start)
    operands.carries.push_back({start});
  // An empty prefix gives the result its shape when there are no rows.
  operands.outputs.push_back(
      {getRowType(rows.getType()), arrays.subtensor(rows, Subscript::slice({}, arrays.index(0)))});
  ScanOp loop = arrays.scan(operands);
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPointToEnd(loop.getBody());
  Value next = step(start ? loop.getCarryArgs()[0] : Value(), loop.getSequenceArgs()[0]);
  arrays.next(start ? ValueRange(next) : ValueRange(), next);
  refineTypes(arrays.builder, loop);
  return loop.getOutputs()[0];
}

static Value cumulateFirstAxis(ArrayBuilder &arrays, Combiner combiner, Value rows) {
  Type type = getElementType(rows);
  Value start = arrays.alloc(arrays.constant(type, getIdentity(combiner, type)),
                             ValueRange(arrays.dims(rows)).drop_front());
  return mapRows(arrays, rows, start, [&](Value total, Value row) {
    return arrays.element(getCombinerOpName(combiner), {total, row});
  });
}

static Value cumulateLastAxis(ArrayBuilder &arrays, Combiner combiner, Value array) {
  if (getRank(array) == 1)
    return cumulateFirstAxis(arrays, combiner, array);
  return mapRows(arrays, array, {},
                 [&](Value, Value row) { return cumulateLastAxis(arrays, combiner, row); });
}

Value tgraph::cumulateBySlices(CumulateOp op, ArrayBuilder &arrays) {
  SmallVector<int64_t> order =
      getFrontOrder(static_cast<int64_t>(op.getAxis()), getRank(op.getInput()));
  return arrays.dimshuffle(
      cumulateFirstAxis(arrays, op.getCombiner(), arrays.dimshuffle(op.getInput(), order)),
      invertPermutationVector(order));
}

Value tgraph::cumulateByRows(CumulateOp op, ArrayBuilder &arrays) {
  constexpr int64_t kMinElements = 1 << 16;
  ArrayRef<int64_t> shape = getShape(op.getInput());
  if (op.getAxis() == 0 || op.getAxis() + 1 != shape.size() ||
      getStaticSize(shape).value_or(kMinElements) < kMinElements)
    return {};
  // An array with no columns may have any number of rows.
  Value input = op.getInput();
  if (llvm::all_of(shape.drop_front(), [](int64_t extent) { return extent > 0; }))
    return cumulateLastAxis(arrays, op.getCombiner(), input);
  SmallVector<Value> extents = arrays.dims(input);
  Value hasColumns =
      arrays.make<MinimumOp>(arrays.make<MulOp>(ValueRange(extents).drop_front()), arrays.index(1));
  Value rows =
      arrays.subtensor(input, Subscript::slice({}, arrays.make<MulOp>(extents[0], hasColumns)));
  return arrays.reshape(cumulateLastAxis(arrays, op.getCombiner(), rows), extents);
}
