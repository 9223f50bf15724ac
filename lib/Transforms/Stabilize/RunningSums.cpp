// A running sum of exponentials is kept as a multiple of its largest term so far. Any shift would
// give the same sums, so derivatives take it for a constant, and ties in it are no kinks.

#include "Splits.h"
#include "Transforms/Utils/Shifts.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace tgraph {

Value getRunningTerms(Operation *op) {
  auto sums = dyn_cast<CumulateOp>(op);
  return sums && sums.getCombiner() == Combiner::Add ? sums.getInput() : Value();
}

/// A loop over sequences of one shape. `step` takes the carry and their rows, and gives the
/// outputs' rows, of which the first is the next carry.
static ResultRange scanTogether(ArrayBuilder &arrays, ArrayRef<Value> sequences, double start,
                                unsigned outputs,
                                function_ref<SmallVector<Value>(Value, ValueRange)> step) {
  SmallVector<Value> extents = arrays.dims(sequences[0]);
  Value init = arrays.alloc(arrays.number(start, sequences[0]), ValueRange(extents).drop_front());
  Value noRows = arrays.subtensor(sequences[0], Subscript::slice({}, arrays.index(0)));
  ScanOperands operands{extents[0], llvm::to_vector(sequences), {{init}}};
  operands.outputs.assign(outputs, {init.getType(), noRows});
  ScanOp loop = arrays.scan(operands);
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPointToEnd(loop.getBody());
  SmallVector<Value> rows = step(loop.getCarryArgs()[0], loop.getSequenceArgs());
  arrays.next(rows[0], rows);
  refineTypes(arrays.builder, loop);
  return loop.getOutputs();
}

Split splitRunningSums(ArrayBuilder &arrays, CumulateOp op, Split terms) {
  SmallVector<int64_t> order =
      getFrontOrder(static_cast<int64_t>(op.getAxis()), getRank(op.getInput()));
  auto moveFirst = [&](Value part) {
    return arrays.dimshuffle(arrays.fillLike(part, op.getInput()), order);
  };
  auto moveBack = [&](Value part) {
    return arrays.dimshuffle(part, invertPermutationVector(order));
  };
  Value logs = moveFirst(terms.log);
  Value weights = terms.rest ? moveFirst(terms.rest) : Value();
  Value sizes =
      weights ? arrays.make<AddOp>(logs, arrays.make<LogOp>(arrays.make<AbsOp>(weights))) : logs;
  sizes = arrays.create<StopGradientOp>(sizes.getType(), sizes);
  ResultRange largest =
      scanTogether(arrays, sizes, -INFINITY, 2, [&](Value before, ValueRange rows) {
        return SmallVector<Value>{arrays.make<MaximumOp>(before, rows[0]), before};
      });

  // A term of 0 sets no shift, so what it multiplies may overflow. But its slope still counts.
  Value shifts = unlessInfinite(arrays, largest[0]);
  Value decays = arrays.make<ExpOp>(arrays.make<SubOp>(unlessInfinite(arrays, largest[1]), shifts));
  Value shifted = arrays.make<ExpOp>(arrays.make<SubOp>(logs, shifts));
  if (weights)
    shifted = arrays.make<AbsorbingMulOp>(weights, shifted);
  Value sums = scanTogether(arrays, {decays, shifted}, 0, 1, [&](Value sum, ValueRange rows) {
    return SmallVector<Value>{
        arrays.make<AddOp>(arrays.make<AbsorbingMulOp>(sum, rows[0]), rows[1])};
  })[0];
  return weights ? Split{moveBack(shifts), moveBack(sums)}
                 : Split{moveBack(arrays.make<AddOp>(shifts, arrays.make<LogOp>(sums)))};
}

} // namespace tgraph
