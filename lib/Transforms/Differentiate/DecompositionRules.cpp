// Matrix factorisations. Each has only a forward rule, which reverse mode transposes.

#include "Rules.h"

namespace tgraph {

/// `x @ inverse(upper)`.
static Formula divideByUpper(Formula x, Formula upper) {
  return transposed(solveTriangle(transposed(upper), transposed(x), /*isLower=*/true));
}

static Value getShorterSide(Formula x) {
  return x.arrays->make<MinimumOp>(getLength(x, 1), getLength(x));
}

/// Murray, "Differentiation of the Cholesky decomposition" (2016).
static void pushThroughCholesky(CholeskyOp op, ForwardSweep &sweep) {
  Formula factor(sweep.arrays, op.getFactor());
  Formula change = mirror(getTangent(sweep, op.getMatrix()), /*isLower=*/true);
  Formula inner =
      divideByUpper(solveTriangle(factor, change, /*isLower=*/true), transposed(factor));
  Formula halves = apply<SelectOp>(isOnDiagonal(factor), factor.with(0.5), 1);
  sweep.setTangent(factor, matmul(factor, tril(inner * halves)));
}

/// The transpose of that, written out so that both solves share one test of the factor.
static void pullThroughCholesky(CholeskyOp op, ReverseSweep &sweep) {
  Formula factor(sweep.arrays, op.getFactor());
  Formula halves = apply<SelectOp>(isOnDiagonal(factor), factor.with(0.5), 1);
  Formula inner = tril(matmul(transposed(factor), getCotangent(sweep, op))) * halves;
  auto solve = [&](Formula x) { return solveTriangle(transposed(factor), x, /*isLower=*/false); };
  Formula change = solve(transposed(solve(inner)));
  sweep.addCotangent(op.getMatrix(), tril(transposed(change)) + tril(change, -1));
}

/// Both factors are padded to squares, with ones on their diagonals.
static void pushThroughLu(LuOp op, ForwardSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Formula packed(arrays, op.getFactors());
  Value rows = getLength(packed, 1);
  Value columns = getLength(packed);
  Formula lower = tril(fit(packed, {rows, rows}), -1);
  Formula upper = triu(fit(packed, {columns, columns}));
  Formula isPadding = apply<LeOp>(packed.with(rows), packed.with(arrays.iota(columns)));
  upper =
      apply<SelectOp>(apply<AndOp>(isOnDiagonal(upper), withBatchOf(isPadding, upper)), 1, upper);

  Value order = arrays.apply<ApplyPivotsOp>(op.getPivots(), rows);
  Formula change = takeAlong(getTangent(sweep, op.getMatrix()), order, getRank(packed) - 2);
  Formula inner = divideByUpper(
      solveTriangle(lower, change, /*isLower=*/true, /*hasUnitDiagonal=*/true), upper);
  sweep.setTangent(packed,
                   tril(inner, -1) + matmul(lower, tril(inner, -1)) + matmul(triu(inner), upper));
}

/// A full factor, raising unless it has only `count` columns. Any others are not unique.
static Value requireUnique(ArrayBuilder &arrays, Value basis, Value count) {
  return arrays.check(
      basis, arrays.make<EqOp>(getLength({arrays, basis}), count), "ValueError",
      "the full factors of a matrix that is not square have no derivative: ask for reduced ones");
}

static void pushThroughQr(QrOp op, ForwardSweep &sweep) {
  Formula change = getTangent(sweep, op.getMatrix());
  if (op.getPivoting())
    change = transposed(takeAlong(transposed(change), op.getOrder(), getRank(change) - 2));
  Value count = getShorterSide(change);
  QrOp reduced = sweep.arrays.apply<QrOp>(op.getMatrix(), /*full=*/false, op.getPivoting());
  bool hasFullBasis = op.getFull() && sweep.isActive(op.getQ());
  Formula q =
      change.with(hasFullBasis ? requireUnique(sweep.arrays, op.getQ(), count) : reduced.getQ());
  Formula r = change.with(reduced.getR());
  Formula scaled = divideByUpper(fit(change, count), fit(r, count));
  Formula inner = matmul(transposed(q), scaled);
  Formula turn = tril(inner, -1) - transposed(tril(inner, -1));
  sweep.setTangent(op.getQ(), matmul(q, turn - inner) + scaled);
  Formula ofR = triu(matmul(transposed(q), change) - matmul(turn, r));
  sweep.setTangent(op.getR(),
                   op.getFull() ? fit(ofR, {getLength(change, 1), getLength(change)}) : ofR);
}

/// 1 / (values[column] - values[row]), and 0 on the diagonal.
static Formula invertGaps(Formula values, Formula like) {
  return dropWhere(isOnDiagonal(like), 1 / (asRows(values, like) - asColumns(values, like)));
}

/// Townsend, "Differentiating the singular value decomposition" (2016).
static void pushThroughSvd(SvdOp op, ForwardSweep &sweep) {
  Formula change = getTangent(sweep, op.getMatrix());
  Value count = getShorterSide(change);
  // The signs of the vectors must be the op's own, if those have any use.
  bool hasVectors = !op.getU().use_empty() || !op.getVt().use_empty();
  SvdOp source = hasVectors ? op : sweep.arrays.apply<SvdOp>(op.getMatrix(), /*full=*/false);
  auto getBasis = [&](Value basis, bool isTransposed) {
    Formula whole = change.with(source.getFull() && sweep.isActive(basis)
                                    ? requireUnique(sweep.arrays, basis, count)
                                    : basis);
    whole = isTransposed ? transposed(whole) : whole;
    return source.getFull() ? fit(whole, count) : whole;
  };
  Formula u = getBasis(source.getU(), false);
  Formula v = getBasis(source.getVt(), true);
  Formula values = change.with(source.getValues());
  Formula mapped = matmul(change, v);
  sweep.setTangent(op.getValues(), sumAlong(chain(u, mapped), getRank(u) - 2));

  Formula inner = matmul(transposed(u), mapped);
  Formula gaps = invertGaps(values * values, inner);
  // `image` is the change applied to the other basis, and `own` its part within this one.
  auto turn = [&](Formula basis, Formula image, Formula own) {
    Formula scaled = chain(own, asRows(values, own));
    Formula isTall = apply<LtOp>(basis.with(count), basis.with(getLength(basis, 1)));
    return matmul(basis, chain(gaps, scaled + transposed(scaled))) +
           keepWhere(isTall, chain(image - matmul(basis, own), asRows(1 / values, basis)));
  };
  sweep.setTangent(op.getU(), turn(u, mapped, inner));
  sweep.setTangent(op.getVt(),
                   transposed(turn(v, matmul(transposed(change), u), transposed(inner))));
}

/// For `a @ v = w * b @ v`, where `ofA` and `ofB` are the tangents of the symmetric matrices.
static void pushThroughEigenproblem(Operation *op, ForwardSweep &sweep, Formula ofA, Formula ofB) {
  Formula values(sweep.arrays, op->getResult(0));
  Formula vectors(sweep.arrays, op->getResult(1));
  Formula weighted = matmul(ofB, vectors);
  Formula residual = matmul(ofA, vectors) - chain(weighted, asRows(values, vectors));
  int64_t down = getRank(vectors) - 2;
  sweep.setTangent(values, sumAlong(chain(vectors, residual), down));
  Formula turn = chain(invertGaps(values, vectors), matmul(transposed(vectors), residual));
  Formula growth = asRows(sumAlong(chain(vectors, weighted), down), vectors);
  sweep.setTangent(vectors, matmul(vectors, turn) - 0.5 * chain(vectors, growth));
}

static void pushThroughEigh(EighOp op, ForwardSweep &sweep) {
  pushThroughEigenproblem(op, sweep, mirror(getTangent(sweep, op.getMatrix()), op.getLower()),
                          {sweep.arrays, {}});
}

static void pushThroughGeneralisedEigh(GeneralisedEighOp op, ForwardSweep &sweep) {
  pushThroughEigenproblem(op, sweep, mirror(getTangent(sweep, op.getA()), op.getLower()),
                          mirror(getTangent(sweep, op.getB()), op.getLower()));
}

void attachDecompositionRules(MLIRContext *context) {
  attach<CholeskyOp, pushThroughCholesky, pullThroughCholesky>(context);
  attach<LuOp, pushThroughLu>(context);
  attach<QrOp, pushThroughQr>(context);
  attach<SvdOp, pushThroughSvd>(context);
  attach<EighOp, pushThroughEigh>(context);
  attach<GeneralisedEighOp, pushThroughGeneralisedEigh>(context);
}

} // namespace tgraph
