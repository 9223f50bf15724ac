// Solves, inverses and the matrix exponential. The formulas are in Giles, "An
// extended collection of matrix derivative results" (2008).

#include "MatrixRules.h"

namespace tgraph {

/// `image`, which is linear in `change`, with no NaN where `change` is all zeros along some axes.
/// It tests for NaN too, because elsewhere a further derivative must still get through.
static Formula keepZeros(Formula image, Formula change, ArrayRef<int64_t> axes) {
  Formula isZero = apply<EqOp>(withBatchOf(change, image), 0);
  isZero = isZero.with(isZero.arrays->reduce(Combiner::And, isZero, axes));
  return dropWhere(apply<AndOp>(apply<IsNanOp>(image), spreadAlong(isZero, axes, image)), image);
}

//===----------------------------------------------------------------------===//
// Solves
//===----------------------------------------------------------------------===//

/// In a matrix that would give NaN, ones replace the entries at fault, and the NaN is put back
/// wherever the result is not zero. All the solves with one matrix share that test.
Formula solveTriangle(Formula matrix, Formula rhs, bool isLower, bool hasUnitDiagonal) {
  if (!rhs)
    return rhs;
  ArrayBuilder &arrays = *rhs.arrays;
  Value source = getTransposed(matrix);
  Formula own = source ? matrix.with(source) : matrix;
  // A Cholesky factor is regular, or else all NaN.
  if (own.value.getDefiningOp<CholeskyOp>() && isLower == !source && !hasUnitDiagonal &&
      countDerivatives(own.value.getDefiningOp()) <= 1) {
    Formula x = rhs.with(arrays.apply<TriangularSolveOp>(matrix.value, rhs.value, isLower, false));
    return keepZeros(x, rhs, getRank(x) - 2);
  }
  Formula onDiagonal = isOnDiagonal(own);
  Formula read = isLower == !source ? tril(own) : triu(own);
  if (hasUnitDiagonal)
    read = apply<SelectOp>(onDiagonal, 1, read);
  Formula isFine = apply<AndOp>(apply<LtOp>(apply<AbsOp>(read), INFINITY),
                                apply<OrOp>(apply<NeOp>(read, 0), apply<NotOp>(onDiagonal)));
  Formula isRegular = own.with(arrays.reduce(Combiner::And, isFine, getMatrixAxes(own)));
  Formula safe = apply<SelectOp>(isFine, own, 1);
  Formula x = rhs.with(arrays.apply<TriangularSolveOp>((source ? transposed(safe) : safe).value,
                                                       rhs.value, isLower, hasUnitDiagonal));
  return chain(x, spreadAlong(apply<SelectOp>(isRegular, own.with(1.0), NAN), getMatrixAxes(x), x));
}

static Formula solveLike(SolveOp op, Formula rhs, bool isTransposed) {
  Formula matrix = rhs.with(op.getMatrix());
  if (isTransposed && op.getKind() != SolveKind::PositiveDefinite)
    matrix = transposed(matrix);
  Formula x = rhs.with(rhs.arrays->apply<SolveOp>(matrix.value, rhs.value, op.getKind()));
  return keepZeros(x, rhs, getRank(x) - 2);
}

static Formula solveLike(TriangularSolveOp op, Formula rhs, bool isTransposed) {
  Formula matrix = rhs.with(op.getMatrix());
  return solveTriangle(isTransposed ? transposed(matrix) : matrix, rhs,
                       op.getLower() != isTransposed, op.getUnitDiagonal());
}

/// The matrix that the op takes `x` for, or the transpose of that map.
static Formula readLike(SolveOp op, Formula x, bool isTransposed) {
  if (op.getKind() == SolveKind::PositiveDefinite)
    return isTransposed ? tril(x) + tril(transposed(x), -1) : mirror(x, /*isLower=*/true);
  return op.getKind() == SolveKind::Tridiagonal ? tril(triu(x, -1), 1) : x;
}

static Formula readLike(TriangularSolveOp op, Formula x, bool) {
  return op.getLower() ? tril(x, -op.getUnitDiagonal()) : triu(x, op.getUnitDiagonal());
}

template <typename Op>
static void pushThroughSolve(Op op, ForwardSweep &sweep) {
  Formula x(sweep.arrays, op.getResult());
  Formula rhs = withBatchOf(getTangent(sweep, op.getRhs()), x) -
                matmul(readLike(op, getTangent(sweep, op.getMatrix()), false), x);
  sweep.setTangent(x, solveLike(op, rhs, false));
}

template <typename Op>
static void pullThroughSolve(Op op, ReverseSweep &sweep) {
  Formula cotangent = getCotangent(sweep, op);
  Formula ofRhs = solveLike(op, cotangent, true);
  sweep.addCotangent(op.getRhs(), ofRhs);
  if (sweep.isActive(op.getMatrix()))
    sweep.addCotangent(op.getMatrix(),
                       -readLike(op, matmul(ofRhs, transposed(ofRhs.with(op.getResult()))), true));
}

//===----------------------------------------------------------------------===//
// Inverses
//===----------------------------------------------------------------------===//

static void pushThroughInverse(InverseOp op, ForwardSweep &sweep) {
  Formula inverse(sweep.arrays, op.getResult());
  sweep.setTangent(op, -matmul(matmul(inverse, getTangent(sweep, op.getMatrix())), inverse));
}

/// For a rank that does not change (Golub and Pereyra, 1973).
static void pushThroughPseudoInverse(PseudoInverseOp op, ForwardSweep &sweep) {
  Formula p(sweep.arrays, op.getResult());
  Formula a = p.with(op.getMatrix());
  Formula change = getTangent(sweep, a);
  Formula left = matmul(p, matmul(transposed(p), transposed(change)));
  Formula right = matmul(matmul(transposed(change), transposed(p)), p);
  sweep.setTangent(op, left - matmul(matmul(left, a), p) + right - matmul(p, matmul(a, right)) -
                           matmul(matmul(p, change), p));
}

//===----------------------------------------------------------------------===//
// The exponential
//===----------------------------------------------------------------------===//

/// A corner of the exponential of [[a, change], [0, a]] (Higham, "Functions of Matrices", 10.6).
static Formula differentiateExponential(Formula a, Formula change) {
  ArrayBuilder &arrays = *a.arrays;
  SmallVector<int64_t> axes = getMatrixAxes(a);
  // A large change would cost accuracy, by calling for more squarings.
  Value largest = arrays.reduce(Combiner::Maximum, apply<AbsOp>(change), axes);
  Formula size = a.with(arrays.create<StopGradientOp>(largest.getType(), largest));
  Formula scale = spreadAlong(apply<MaximumOp>(size, 1), axes, a);
  Value zeros = arrays.fillLike(arrays.number(0, a), a);
  Value top = arrays.join({a.value, (change / scale).value}, axes[1]);
  Value whole = arrays.join({top, arrays.join({zeros, a.value}, axes[1])}, axes[0]);
  Subscripts corner(axes[0]);
  corner.append({Subscript::slice({}, getLength(a)), Subscript::slice(getLength(a), {})});
  Formula image = a.with(arrays.subtensor(arrays.apply<ExpmOp>(whole), corner)) * scale;
  return keepZeros(image, change, axes);
}

static void pushThroughExponential(ExpmOp op, ForwardSweep &sweep) {
  Formula a(sweep.arrays, op.getMatrix());
  sweep.setTangent(op, differentiateExponential(a, getTangent(sweep, a)));
}

static void pullThroughExponential(ExpmOp op, ReverseSweep &sweep) {
  Formula a(sweep.arrays, op.getMatrix());
  sweep.addCotangent(a, differentiateExponential(transposed(a), getCotangent(sweep, op)));
}

void attachSolverRules(MLIRContext *context) {
  attach<SolveOp, pushThroughSolve<SolveOp>, pullThroughSolve<SolveOp>>(context);
  attach<TriangularSolveOp, pushThroughSolve<TriangularSolveOp>,
         pullThroughSolve<TriangularSolveOp>>(context);
  attach<InverseOp, pushThroughInverse>(context);
  attach<PseudoInverseOp, pushThroughPseudoInverse>(context);
  attach<ExpmOp, pushThroughExponential, pullThroughExponential>(context);
}

} // namespace tgraph
