// Determinants. The slope of one is its cofactors, which are polynomials and exist at any matrix.

#include "MatrixRules.h"

namespace tgraph {

static Formula makeIdentityLike(Formula matrix) {
  return matrix.with(matrix.arrays->cast(isOnDiagonal(matrix), getElementType(matrix)));
}

/// NaN for a singular matrix, where `tgraph.inverse` would raise.
static Formula getInverseTransposed(Formula matrix) {
  return transposed(matrix.with(matrix.arrays->apply<SolveOp>(
      matrix.value, makeIdentityLike(matrix).value, SolveKind::General)));
}

static Formula getDeterminantSign(Formula matrix) {
  Formula sign = matrix.with(matrix.arrays->apply<SLogDetOp>(matrix.value).getSign());
  return spreadAlong(sign, getMatrixAxes(matrix), matrix);
}

static void pushThroughLogDeterminant(SLogDetOp op, ForwardSweep &sweep) {
  Formula matrix(sweep.arrays, op.getMatrix());
  sweep.setTangent(op.getLog(),
                   sumAlong(chain(getTangent(sweep, matrix), getInverseTransposed(matrix)),
                            getMatrixAxes(matrix)));
}

/// The cofactors from the singular values, which needs no inverse (Stewart, 1998).
static Formula findCofactorsBySvd(Formula matrix) {
  ArrayBuilder &arrays = *matrix.arrays;
  auto svd = arrays.apply<SvdOp>(matrix.value, /*full=*/false);
  Formula u = matrix.with(svd.getU());
  Formula vt = matrix.with(svd.getVt());
  Formula factors = apply<SelectOp>(isOnDiagonal(u), 1, asColumns(u.with(svd.getValues()), u));
  Formula others = u.with(arrays.reduce(Combiner::Mul, factors, getRank(u) - 2));
  return getDeterminantSign(u) * getDeterminantSign(vt) * matmul(u * asRows(others, u), vt);
}

/// At (i, j), the product of all of `factors` but the i-th and the j-th.
static Formula multiplyAllButTwo(Formula factors, Formula like) {
  int64_t last = getRank(factors) - 1;
  auto addOthers = [&](Formula terms) {
    return spreadAlong(sumAlong(terms, last), getMatrixAxes(like), like) - asRows(terms, like) -
           dropWhere(isOnDiagonal(like), asColumns(terms, like));
  };
  auto countOthers = [&](Formula holds) { return addOthers(keepWhere(holds, factors.with(1.0))); };
  Formula isZero = apply<EqOp>(factors, 0);
  Formula size = apply<ExpOp>(addOthers(dropWhere(isZero, apply<LogOp>(apply<AbsOp>(factors)))));
  Formula isEven = apply<EqOp>(apply<ModOp>(countOthers(apply<LtOp>(factors, 0)), 2), 0);
  return keepWhere(apply<EqOp>(countOthers(isZero), 0), apply<SelectOp>(isEven, size, -size));
}

/// The cofactors and their slope, but no further derivative. Two fixed matrices of determinant
/// 1 or -1 make the matrix diagonal at this point, and there both are plain products. They come
/// from a pivoted QR of the sorted rows, which keeps the digits of a badly scaled matrix.
static Formula findCofactorsByQr(Formula matrix) {
  ArrayBuilder &arrays = *matrix.arrays;
  Formula point = fixed(matrix);
  int64_t down = getRank(point) - 2;
  Formula sizes = point.with(arrays.reduce(Combiner::Maximum, apply<AbsOp>(point), down + 1));
  Value rows = arrays.apply<ArgSortRowsOp>(arrays.expandDims(-sizes, down + 1));
  auto qr =
      arrays.apply<QrOp>(takeAlong(point, rows, down).value, /*full=*/false, /*pivoting=*/true);
  Formula r = point.with(qr.getR());
  Formula pivots = getDiagonal(r);
  Formula unit = r / asColumns(apply<SelectOp>(apply<EqOp>(pivots, 0), 1, pivots), r);
  Formula identity = makeIdentityLike(point);
  Formula columnOrder = takeAlong(identity, qr.getOrder(), down);
  Formula left = matmul(transposed(takeAlong(identity, rows, down)), point.with(qr.getQ()));
  Formula right = matmul(transposed(columnOrder),
                         point.with(arrays.apply<TriangularSolveOp>(
                             unit.value, identity.value, /*lower=*/false, /*unitDiagonal=*/true)));

  Formula step = matmul(matmul(transposed(left), matrix - point), right);
  Formula others = multiplyAllButTwo(pivots, point);
  Formula pairs = dropWhere(isOnDiagonal(point), others);
  Formula growth = sumAlong(chain(pairs, asColumns(getDiagonal(step), point)), down);
  Formula inner = apply<SelectOp>(isOnDiagonal(point), others + asRows(growth, point),
                                  -chain(pairs, transposed(step)));
  return getDeterminantSign(left) * getDeterminantSign(columnOrder) *
         matmul(matmul(left, inner), transposed(right));
}

/// Whether `det * inverse` would fail to give the cofactors, or to give their derivatives.
static Formula needsFactoring(Formula matrix, Formula det, size_t order) {
  auto getLargest = [](Formula x) {
    return x.with(x.arrays->reduce(Combiner::Maximum, apply<AbsOp>(x), getMatrixAxes(x)));
  };
  Formula size = getLargest(matrix);
  Formula condition = size * getLargest(getInverseTransposed(matrix));
  // Each derivative of the cofactors cancels terms that are larger by the condition number.
  double limit = order > 1 ? std::pow(getEpsilon(matrix), -0.25 / (order - 1)) : INFINITY;
  Formula isRegular = apply<AndOp>(apply<LtOp>(condition, limit), apply<NeOp>(det, 0));
  return apply<AndOp>(apply<NotOp>(isRegular), apply<LtOp>(size, INFINITY));
}

static void pushThroughDeterminant(DetOp op, ForwardSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Formula matrix(arrays, op.getMatrix());
  SmallVector<int64_t> axes = getMatrixAxes(matrix);
  size_t order = countDerivatives(op);
  auto findByInverse = [&](Formula regular) {
    return spreadAlong(regular.with(arrays.apply<DetOp>(regular.value)), axes, regular) *
           getInverseTransposed(regular);
  };
  Formula isHard = needsFactoring(matrix, matrix.with(op.getResult()), order);
  // Each way sees only its own matrices, so that neither adds NaN to a further derivative.
  auto findEitherWay = [&] {
    Formula which = spreadAlong(isHard, axes, matrix);
    Formula hard = apply<SelectOp>(which, matrix, makeIdentityLike(matrix));
    Formula factored = order > 2 ? findCofactorsBySvd(hard) : findCofactorsByQr(hard);
    if (getRank(matrix) == 2)
      return SmallVector<Value>{factored};
    Formula regular = apply<SelectOp>(which, makeIdentityLike(matrix), matrix);
    return SmallVector<Value>{apply<SelectOp>(which, factored, findByInverse(regular))};
  };
  Value isAnyHard =
      arrays.reduce(Combiner::Or, isHard, llvm::to_vector(llvm::seq<int64_t>(getRank(isHard))));
  Formula cofactors = matrix.with(arrays.ifElse(
      isAnyHard, findEitherWay, [&] { return SmallVector<Value>{findByInverse(matrix)}; })[0]);
  sweep.setTangent(op, sumAlong(chain(getTangent(sweep, matrix), cofactors), axes));
}

void attachDeterminantRules(MLIRContext *context) {
  attach<SLogDetOp, pushThroughLogDeterminant>(context);
  attach<DetOp, pushThroughDeterminant>(context);
}

} // namespace tgraph
