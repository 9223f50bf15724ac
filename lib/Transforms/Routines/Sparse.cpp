// The ops on one sparse matrix share their plan and their factor by being merged. A plan depends on
// positions alone, so later phases take it out of loops, and out of calls.

#include "Choice.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tgraph {

namespace {
struct PlannedMatrix {
  /// For an op whose first operands are the values, the rows and the columns.
  PlannedMatrix(ArrayBuilder &arrays, Operation *op, Value order)
      : arrays(arrays), values(arrays.cast(op->getOperand(0), arrays.builder.getF64Type())) {
    Value rows = op->getOperand(1);
    Value columns = op->getOperand(2);
    Results ordered = call(arrays, "order_pattern", {rows, columns, order});
    plan = call(arrays, "plan_factor", {rows, columns, ordered[0], ordered[1]})[0];
    factorSize = ordered[2];
  }

  Value factorise() const { return call(arrays, "planned_factor", {plan, values, factorSize})[0]; }

  ArrayBuilder &arrays;
  Value values, plan, factorSize;
};
} // namespace

static Value getExtentFromEnd(ArrayBuilder &arrays, Value array, unsigned fromEnd) {
  return arrays.dim(array, getRank(array) - 1 - fromEnd);
}

/// The counts of a `tgraph.repeat_positions`, which may be a routine by now. Or null.
static Value findRepeats(Value positions) {
  auto op = positions.getDefiningOp<CoreOp>();
  bool repeats = op && op.getSignature().name == RepeatPositionsOp::getStaticSignature().name;
  return repeats ? op->getOperand(0) : Value();
}

/// A matrix that was made from SciPy's three arrays is read from those, which are half as large.
static Results multiplyCompressed(ArrayBuilder &arrays, SparseDotOp op) {
  for (bool byRows : {true, false}) {
    Value counts = findRepeats(byRows ? op.getRows() : op.getColumns());
    auto widened = (byRows ? op.getColumns() : op.getRows()).getDefiningOp<CastOp>();
    auto isNarrow = [](Value x) { return getElementType(x).isSignlessInteger(32); };
    if (counts && widened && isNarrow(counts) && isNarrow(widened->getOperand(0)))
      return call(arrays, "compressed_dot",
                  {op.getValues(), counts, widened->getOperand(0), op.getDense(), op.getHeight(),
                   arrays.truth(byRows), arrays.truth(op.getAbsorbing())});
  }
  return {};
}

static Results correlateByPlan(ArrayBuilder &arrays, SparseCorrelateOp op) {
  if (getRank(op.getValues()) + getRank(op.getRows()) + getRank(op.getColumns()) > 3)
    return {};
  Value noise = op.getNoise();
  PlannedMatrix matrix(arrays, op, getExtentFromEnd(arrays, noise, 0));
  Value factor = matrix.factorise();
  Value failed = arrays.make<IsNanOp>(call(arrays, "planned_logdet", {matrix.plan, factor})[0]);
  Value columns = arrays.transpose(arrays.cast(noise, arrays.builder.getF64Type()));
  columns = arrays.check(columns, arrays.make<NotOp>(failed), "LinAlgError",
                         "the precision matrix is not positive definite");
  Value draws =
      call(arrays, "planned_solve", {matrix.plan, factor, columns, arrays.truth(true)})[0];
  return {arrays.cast(arrays.transpose(draws), getElementType(noise))};
}

Results chooseSparseRoutines(ArrayBuilder &arrays, CoreOp op) {
  auto callProduct = [&](auto product) {
    std::string name = (product.getAbsorbing() ? "absorbing_" : "") + op.getSignature().name.str();
    return call(arrays, name, op->getOperands());
  };
  return llvm::TypeSwitch<Operation *, Results>(op)
      .Case([&](SparseDotOp dot) {
        Results results = multiplyCompressed(arrays, dot);
        return results.empty() ? callProduct(dot) : results;
      })
      .Case<SampledDotOp, SparseProductOp>(callProduct)
      .Case([&](SparseCorrelateOp draws) { return correlateByPlan(arrays, draws); })
      .Case([&](SparseSolveOp solve) {
        PlannedMatrix matrix(arrays, op, getExtentFromEnd(arrays, solve.getRhs(), 1));
        return call(arrays, "planned_solve",
                    {matrix.plan, matrix.factorise(), solve.getRhs(), arrays.truth(false)});
      })
      .Case([&](SparseLogDetOp determinant) {
        PlannedMatrix matrix(arrays, op, determinant.getOrder());
        return call(arrays, "planned_logdet", {matrix.plan, matrix.factorise()});
      })
      .Case([&](SparseInverseOp inverse) {
        PlannedMatrix matrix(arrays, op, inverse.getOrder());
        return call(arrays, "planned_inverse",
                    {matrix.plan, matrix.factorise(), inverse.getChanges()});
      })
      .Case([&](SparseDescentOp descent) {
        PlannedMatrix matrix(arrays, op, getExtentFromEnd(arrays, descent.getSlope(), 0));
        return call(arrays, "planned_descent",
                    {matrix.plan, matrix.values, descent.getRows(), descent.getColumns(),
                     descent.getSlope()});
      })
      .Default(Results());
}

} // namespace tgraph
