// Ops on sparse matrices. Each derivative is again such an op, on the same positions.

#include "Rules.h"

namespace tgraph {

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// The forward rule of an op whose operands at `First` and `Second` are its factors.
template <typename Op, unsigned First, unsigned Second>
static void pushThroughFactors(Op op, ForwardSweep &sweep) {
  auto vary = [&](unsigned position) {
    return getTangent(sweep, op.getOperand(position)).map([&](Value tangent) -> Value {
      auto copy = cast<Op>(sweep.arrays.builder.clone(*op));
      copy.setOperand(position, tangent);
      copy.setAbsorbing(true);
      return copy;
    });
  };
  sweep.setTangent(op, vary(First) + vary(Second));
}

/// The sparse matrix with these entries, times `dense`.
static Formula multiplySparse(Value values, Value rows, Value columns, Formula dense,
                              Value height) {
  return dense.with(dense.arrays->apply<SparseDotOp>(values, rows, columns, dense.value, height,
                                                     /*absorbing=*/true));
}

static Formula sampleProduct(Value rows, Value columns, Formula lhs, Value rhs) {
  return lhs.with(
      lhs.arrays->apply<SampledDotOp>(rows, columns, lhs.value, rhs, /*absorbing=*/true));
}

static void pullThroughSparseDot(SparseDotOp op, ReverseSweep &sweep) {
  Formula cotangent = getCotangent(sweep, op);
  Formula dense = cotangent.with(op.getDense());
  if (sweep.isActive(op.getValues()))
    sweep.addCotangent(op.getValues(),
                       sampleProduct(op.getRows(), op.getColumns(), cotangent, dense));
  if (sweep.isActive(dense))
    sweep.addCotangent(dense, multiplySparse(op.getValues(), op.getColumns(), op.getRows(),
                                             cotangent, getLength(dense, 1)));
}

static void pullThroughSampledDot(SampledDotOp op, ReverseSweep &sweep) {
  Formula cotangent = getCotangent(sweep, op);
  Formula lhs = cotangent.with(op.getLhs());
  Formula rhs = cotangent.with(op.getRhs());
  if (sweep.isActive(lhs))
    sweep.addCotangent(
        lhs, multiplySparse(cotangent, op.getRows(), op.getColumns(), rhs, getLength(lhs, 1)));
  if (sweep.isActive(rhs))
    sweep.addCotangent(
        rhs, multiplySparse(cotangent, op.getColumns(), op.getRows(), lhs, getLength(rhs, 1)));
}

static void pullThroughSparseProduct(SparseProductOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Value cotangent = sweep.getCotangent(op);
  if (sweep.isActive(op.getLhs()))
    sweep.addCotangent(op.getLhs(), arrays.apply<SparseProductOp>(
                                        cotangent, op.getRows(), op.getColumns(), op.getRhs(),
                                        op.getRhsColumns(), op.getRhsRows(), op.getLhsRows(),
                                        op.getLhsColumns(), /*absorbing=*/true));
  if (sweep.isActive(op.getRhs()))
    sweep.addCotangent(op.getRhs(), arrays.apply<SparseProductOp>(
                                        op.getLhs(), op.getLhsColumns(), op.getLhsRows(), cotangent,
                                        op.getRows(), op.getColumns(), op.getRhsRows(),
                                        op.getRhsColumns(), /*absorbing=*/true));
}

//===----------------------------------------------------------------------===//
// Factors
//===----------------------------------------------------------------------===//

static Formula solveSparse(SparseSolveOp op, Formula rhs) {
  return rhs.with(
      rhs.arrays->apply<SparseSolveOp>(op.getValues(), op.getRows(), op.getColumns(), rhs.value));
}

static void pushThroughSparseSolve(SparseSolveOp op, ForwardSweep &sweep) {
  Formula x(sweep.arrays, op);
  Formula rhs = withBatchOf(getTangent(sweep, op.getRhs()), x);
  if (Value change = sweep.getTangent(op.getValues()))
    rhs = rhs - 0.5 * (multiplySparse(change, op.getRows(), op.getColumns(), x, getLength(x, 1)) +
                       multiplySparse(change, op.getColumns(), op.getRows(), x, getLength(x, 1)));
  sweep.setTangent(op, solveSparse(op, rhs));
}

static void pullThroughSparseSolve(SparseSolveOp op, ReverseSweep &sweep) {
  Formula ofRhs = solveSparse(op, getCotangent(sweep, op));
  sweep.addCotangent(op.getRhs(), ofRhs);
  if (sweep.isActive(op.getValues()))
    sweep.addCotangent(op.getValues(),
                       -0.5 * (sampleProduct(op.getRows(), op.getColumns(), ofRhs, op) +
                               sampleProduct(op.getColumns(), op.getRows(), ofRhs, op)));
}

/// The entries of the inverse, differentiated along each of `changes`.
template <typename Op>
static Formula invertSparse(ArrayBuilder &arrays, Op op, ArrayRef<Value> changes) {
  Formula values(arrays, op.getValues());
  auto rows = llvm::map_to_vector(changes, [&](Value change) {
    Value whole = withBatchOf(values.with(change), op.getResult());
    return arrays.expandDims(whole, getRank(whole) - 1);
  });
  Value stack = rows.empty() ? arrays.alloc(values.with(0.0), {arrays.index(0), getLength(values)})
                             : arrays.join(rows, getRank(rows[0]) - 2);
  return values.with(arrays.apply<SparseInverseOp>(values.value, op.getRows(), op.getColumns(),
                                                   stack, op.getOrder()));
}

static void pushThroughSparseLogDet(SparseLogDetOp op, ForwardSweep &sweep) {
  Formula terms = chain(invertSparse(sweep.arrays, op, {}), getTangent(sweep, op.getValues()));
  sweep.setTangent(op, sumAlong(terms, getRank(terms) - 1));
}

/// The rows of an array that is like the op's changes. Nothing, and an error, if their count is not
/// known.
static std::optional<SmallVector<Value>> splitChanges(SparseInverseOp op, Sweep &sweep,
                                                      Value stack) {
  int64_t count = getShape(op.getChanges()).end()[-2];
  if (count == kDynamic) {
    sweep.refuse(op, "the count of its changes is not static");
    return std::nullopt;
  }
  Subscripts row(getRank(stack) - 1);
  return llvm::map_to_vector(llvm::seq(count), [&](int64_t k) {
    row.back() = Subscript::at(sweep.arrays.index(k));
    return sweep.arrays.subtensor(stack, row);
  });
}

/// The op with `change` in place of one of its own, or after them all.
static Formula invertWith(SparseInverseOp op, ArrayBuilder &arrays, SmallVector<Value> changes,
                          size_t position, Value change) {
  changes.resize(std::max(changes.size(), position + 1));
  changes[position] = change;
  return invertSparse(arrays, op, changes);
}

static void pushThroughSparseInverse(SparseInverseOp op, ForwardSweep &sweep) {
  std::optional<SmallVector<Value>> changes = splitChanges(op, sweep, op.getChanges());
  if (!changes)
    return;
  Formula total(sweep.arrays, {});
  if (Value change = sweep.getTangent(op.getValues()))
    total = invertWith(op, sweep.arrays, *changes, changes->size(), change);
  if (Value stack = sweep.getTangent(op.getChanges())) {
    SmallVector<Value> tangents = splitChanges(op, sweep, stack).value_or(SmallVector<Value>());
    for (auto [position, tangent] : llvm::enumerate(tangents))
      total = total + invertWith(op, sweep.arrays, *changes, position, tangent);
  }
  sweep.setTangent(op, total);
}

/// A derivative of the log determinant is symmetric in its directions, so each map above is its own
/// transpose.
static void pullThroughSparseInverse(SparseInverseOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  std::optional<SmallVector<Value>> changes = splitChanges(op, sweep, op.getChanges());
  if (!changes)
    return;
  Value cotangent = sweep.getCotangent(op);
  if (sweep.isActive(op.getValues()))
    sweep.addCotangent(op.getValues(),
                       invertWith(op, arrays, *changes, changes->size(), cotangent));
  if (!sweep.isActive(op.getChanges()) || changes->empty())
    return;
  int64_t axis = getRank(cotangent) - 1;
  auto rows = llvm::map_to_vector(llvm::seq(changes->size()), [&](size_t position) {
    return arrays.expandDims(invertWith(op, arrays, *changes, position, cotangent), axis);
  });
  sweep.addCotangent(op.getChanges(), arrays.join(rows, axis));
}

void attachSparseRules(MLIRContext *context) {
  attach<SparseDotOp, pushThroughFactors<SparseDotOp, 0, 3>, pullThroughSparseDot>(context);
  attach<SampledDotOp, pushThroughFactors<SampledDotOp, 2, 3>, pullThroughSampledDot>(context);
  attach<SparseProductOp, pushThroughFactors<SparseProductOp, 0, 3>, pullThroughSparseProduct>(
      context);
  attach<SparseSolveOp, pushThroughSparseSolve, pullThroughSparseSolve>(context);
  attach<SparseLogDetOp, pushThroughSparseLogDet>(context);
  attach<SparseInverseOp, pushThroughSparseInverse, pullThroughSparseInverse>(context);
}

} // namespace tgraph
