// Matrix factorisations. Each has only a forward rule, which reverse mode transposes.

#include "MatrixRules.h"
#include "Spectrum.h"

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
  if (Formula whole = pullThroughNormal(op, sweep))
    return sweep.addCotangent(op.getMatrix(), whole);
  Formula factor(sweep.arrays, op.getFactor());
  Formula halves = apply<SelectOp>(isOnDiagonal(factor), factor.with(0.5), 1);
  Formula inner = tril(matmul(transposed(factor), getCotangent(sweep, op))) * halves;
  auto solve = [&](Formula x) { return solveTriangle(transposed(factor), x, /*isLower=*/false); };
  Formula change = solve(transposed(solve(inner)));
  sweep.addCotangent(op.getMatrix(), tril(transposed(change)) + tril(change, -1));
}

/// `x @ inverse(upper)`, for the factor of a matrix with this many rows. From the first pivot that
/// is lost to rounding, the columns are NaN. Nothing lies below a pivot in the last row, so no
/// factor depends on a division by that, and it counts as 1.
static Formula divideByPivots(Formula x, Formula upper, Value rows) {
  ArrayBuilder &arrays = *x.arrays;
  int64_t down = getRank(upper) - 2;
  Formula pivots = getDiagonal(upper);
  Formula places = withBatchOf(x.with(arrays.iota(getLength(upper))), pivots);
  Formula isLast = apply<LeOp>(x.with(rows) - 1, places);
  Formula noise = std::pow(getEpsilon(x), 0.8) *
                  x.with(arrays.reduce(Combiner::Maximum, apply<AbsOp>(upper), down));
  Formula isLost = apply<AndOp>(apply<LeOp>(apply<AbsOp>(pivots), noise), apply<NotOp>(isLast));
  Value firstLost = arrays.reduce(Combiner::Minimum,
                                  apply<SelectOp>(isLost, places, x.with(getLength(upper))), down);
  Formula isKnown = apply<LtOp>(places, spreadAlong(x.with(firstLost), down, places));
  Formula isReplaced =
      apply<AndOp>(isOnDiagonal(upper), asRows(apply<OrOp>(isLast, isLost), upper));
  return chain(divideByUpper(x, apply<SelectOp>(isReplaced, 1, upper)),
               asRows(apply<SelectOp>(isKnown, x.with(1.0), NAN), x));
}

/// Both factors are padded to squares.
static void pushThroughLu(LuOp op, ForwardSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  Formula packed(arrays, op.getFactors());
  Value rows = getLength(packed, 1);
  Value columns = getLength(packed);
  Formula lower = tril(fit(packed, {rows, rows}), -1);
  Formula upper = triu(fit(packed, {columns, columns}));

  Value order = arrays.apply<ApplyPivotsOp>(op.getPivots(), rows);
  Formula change = takeAlong(getTangent(sweep, op.getMatrix()), order, getRank(packed) - 2);
  Formula solved = solveTriangle(lower, change, /*isLower=*/true, /*hasUnitDiagonal=*/true);
  Formula below = tril(divideByPivots(solved, upper, rows), -1);
  sweep.setTangent(packed, below + matmul(lower, below) + triu(solved - matmul(below, upper)));
}

Formula requireUnique(Formula basis, Value count) {
  ArrayBuilder &arrays = *basis.arrays;
  return basis.with(arrays.check(
      basis, arrays.make<EqOp>(getLength(basis), count), "ValueError",
      "the full factors of a matrix that is not square have no derivative: ask for reduced ones"));
}

static void pushThroughQr(QrOp op, ForwardSweep &sweep) {
  Formula change = getTangent(sweep, op.getMatrix());
  if (op.getPivoting())
    change = transposed(takeAlong(transposed(change), op.getOrder(), getRank(change) - 2));
  Value count = getShorterSide(change);
  QrOp reduced = sweep.arrays.apply<QrOp>(op.getMatrix(), /*full=*/false, op.getPivoting());
  bool hasFullBasis = op.getFull() && sweep.isActive(op.getQ());
  Formula q =
      hasFullBasis ? requireUnique(change.with(op.getQ()), count) : change.with(reduced.getQ());
  Formula r = change.with(reduced.getR());
  Formula scaled = divideByPivots(fit(change, count), fit(r, count), getLength(change, 1));
  Formula inner = matmul(transposed(q), scaled);
  Formula turn = tril(inner, -1) - transposed(tril(inner, -1));
  sweep.setTangent(op.getQ(), matmul(q, turn - inner) + scaled);
  Formula ofR = triu(matmul(transposed(q), change) - matmul(turn, r));
  sweep.setTangent(op.getR(),
                   op.getFull() ? fit(ofR, {getLength(change, 1), getLength(change)}) : ofR);
}

/// `markClosePairs` adds the turns of the pairs that this leaves out.
static void pushThroughSpectrum(Operation *op, ForwardSweep &sweep) {
  Spectrum spectrum(sweep.arrays, op, sweep.isActive);
  Spectrum::Change change = spectrum.getChange(llvm::map_to_vector(
      op->getOperands(), [&](Value matrix) { return sweep.getTangent(matrix); }));
  sweep.setTangent(spectrum.getValuesResult(), change.ofValues);
  SmallVector<Formula> angles;
  for (auto [turn, amounts] : llvm::zip(spectrum.turns, change.amounts))
    angles.push_back(chain(spectrum.invertFarGaps(turn), amounts));
  for (auto [side, turned] : llvm::enumerate(spectrum.turnBases(angles)))
    sweep.setTangent(spectrum.getBasisResult(side),
                     spectrum.asResult(side, turned + change.stretch));
}

void attachDecompositionRules(MLIRContext *context) {
  attach<CholeskyOp, pushThroughCholesky, pullThroughCholesky>(context);
  attach<LuOp, pushThroughLu>(context);
  attach<QrOp, pushThroughQr>(context);
  attach<SvdOp, pushThroughSpectrum>(context);
  attach<EighOp, pushThroughSpectrum>(context);
  attach<GeneralisedEighOp, pushThroughSpectrum>(context);
}

} // namespace tgraph
