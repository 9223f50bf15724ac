// A running sum of exponentials is kept as a multiple of its largest term so far. Any shift would
// give the same sums, so derivatives take it for a constant, and ties in it are no kinks.

#include "Dialect/Utils/Extents.h"
#include "Rewriting/Shifts.h"
#include "Splits.h"

namespace tgraph {

Value getRunningTerms(Operation *op) {
  auto scan = dyn_cast<ScanOp>(op);
  if (!scan || scan.getSequences().size() != 1 || scan.getInits().size() != 1 ||
      scan.getOutputs().size() != 1 || scan.getWindows()[0] != 0 || scan.getNext().getUntil())
    return {};
  Value prefix = scan.getOutputPrefixes()[0];
  auto step = scan.getNext().getOperand(0).getDefiningOp<AddOp>();
  std::array<Value, 2> added = {scan.getCarryArgs()[0], scan.getSequenceArgs()[0]};
  bool isSum = step && isFloat(step) && scan.getNext().getOperand(1) == step &&
               std::ranges::is_permutation(SmallVector<Value>(step.getInputs()), added) &&
               getRank(added[0]) == getRank(added[1]);
  return isSum && isZeros(scan.getInits()[0]) && (!prefix || getShape(prefix)[0] == 0)
             ? scan.getSequences()[0]
             : Value();
}

/// A loop like `model` over other sequences. `step` takes the carry and their rows, and gives the
/// outputs' rows, of which the first is the next carry.
static ResultRange scanLike(ArrayBuilder &arrays, ScanOp model, ArrayRef<Value> sequences,
                            double start, unsigned outputs,
                            function_ref<SmallVector<Value>(Value, ValueRange)> step) {
  Value init = arrays.fillLike(arrays.number(start, sequences[0]), model.getInits()[0]);
  Value noRows = arrays.subtensor(sequences[0], Subscript::slice({}, arrays.index(0)));
  ScanOperands operands{model.getSteps(), llvm::to_vector(sequences), {{init}}};
  operands.outputs.assign(outputs, {init.getType(), noRows});
  ScanOp loop = arrays.scan(operands);
  OpBuilder::InsertionGuard guard(arrays.builder);
  arrays.builder.setInsertionPointToEnd(loop.getBody());
  SmallVector<Value> rows = step(loop.getCarryArgs()[0], loop.getSequenceArgs());
  arrays.next(rows[0], rows);
  refineTypes(arrays.builder, loop);
  return loop.getOutputs();
}

Split splitRunningSums(ArrayBuilder &arrays, ScanOp scan, Split terms) {
  Value steps = scan.getSteps();
  auto takeSteps = [&](Value part) {
    Value whole = arrays.fillLike(part, scan.getSequences()[0]);
    return isExtentOf(steps, whole, 0) ? whole
                                       : arrays.subtensor(whole, Subscript::slice({}, steps));
  };
  Value logs = takeSteps(terms.log);
  Value weights = terms.rest ? takeSteps(terms.rest) : Value();
  Value sizes =
      weights ? arrays.make<AddOp>(logs, arrays.make<LogOp>(arrays.make<AbsOp>(weights))) : logs;
  sizes = arrays.create<StopGradientOp>(sizes.getType(), sizes);
  ResultRange largest =
      scanLike(arrays, scan, sizes, -INFINITY, 2, [&](Value before, ValueRange rows) {
        return SmallVector<Value>{arrays.make<MaximumOp>(before, rows[0]), before};
      });

  // A term of 0 sets no shift, so what it multiplies may overflow. But its slope still counts.
  Value shifts = unlessInfinite(arrays, largest[0]);
  Value decays = arrays.make<ExpOp>(arrays.make<SubOp>(unlessInfinite(arrays, largest[1]), shifts));
  Value shifted = arrays.make<ExpOp>(arrays.make<SubOp>(logs, shifts));
  if (weights)
    shifted = arrays.make<AbsorbingMulOp>(weights, shifted);
  Value sums = scanLike(arrays, scan, {decays, shifted}, 0, 1, [&](Value sum, ValueRange rows) {
    return SmallVector<Value>{
        arrays.make<AddOp>(arrays.make<AbsorbingMulOp>(sum, rows[0]), rows[1])};
  })[0];
  return weights ? Split{shifts, sums}
                 : Split{arrays.make<AddOp>(shifts, arrays.make<LogOp>(sums))};
}

} // namespace tgraph
