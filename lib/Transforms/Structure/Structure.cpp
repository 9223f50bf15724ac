// Linear algebra that is cheaper than it is written. A solve, an inverse and a determinant all
// start from `lu_factor`, so those of one matrix share it by being merged.

#include "Structure.h"

#include "../Support/Algebra.h"
#include "../Support/RulePass.h"

namespace tgraph {
#define GEN_PASS_DEF_STRUCTUREPASS
#include "tgraph/Transforms/Passes.h.inc"

/// The matrix whose LU factors are the first two operands of `op`, or null.
static Value getFactored(RoutineOp op) {
  RoutineOp factor = op ? matchRoutine(op.getOperand(0), "lu_factor") : RoutineOp();
  return factor && op.getCallee().starts_with("lu_") &&
                 llvm::equal(op.getInputs().take_front(2), factor.getResults())
             ? factor.getOperand(0)
             : Value();
}

static Value solveGeneral(ArrayBuilder &arrays, Value matrix, Value b) {
  ResultRange factors = arrays.routine("lu_factor", matrix);
  return arrays.routine("lu_solve", {factors[0], factors[1], b})[0];
}

/// The diagonal of a matrix that must be square.
static Value getDiagonal(ArrayBuilder &arrays, Value matrix) {
  unsigned last = getRank(matrix) - 1;
  Value square = arrays.specifyShape(matrix, last, arrays.dim(matrix, last - 1), "ValueError");
  return arrays.diagonal(square, 0, last - 1, last);
}

/// Lines up `diagonal` with this axis of the matrices in `like`, counted from the last.
static Value spreadAlong(ArrayBuilder &arrays, Value diagonal, Value like, int64_t axisFromEnd) {
  int64_t rank = getRank(like);
  auto axes = llvm::to_vector(llvm::seq(rank - 1 - getRank(diagonal)));
  axes.push_back(rank - 2 + axisFromEnd);
  auto extents = llvm::map_to_vector(axes, [&](int64_t axis) { return arrays.dim(like, axis); });
  return arrays.broadcast(arrays.expandDims(diagonal, axes), axes, extents);
}

/// `inverse(matrix) @ b` without an LU factorisation, or null.
static Value solveStructured(ArrayBuilder &arrays, Value matrix, Value b) {
  Structure structure = getStructure(matrix);
  if (isDiagonal(structure))
    return arrays.make<DivOp>(b, spreadAlong(arrays, getDiagonal(arrays, matrix), b, 1));
  if (isTriangular(structure))
    return arrays.routine(has(structure, Structure::Lower) ? "solve_lower" : "solve_upper",
                          {matrix, b})[0];
  if (!has(structure, Structure::PositiveDefinite))
    return {};
  Value factor = arrays.routine("cholesky", matrix)[0];
  return arrays.routine(
      "solve_upper", {arrays.transpose(factor), arrays.routine("solve_lower", {factor, b})[0]})[0];
}

static Value structuredSolve(RoutineOp op, ArrayBuilder &arrays) {
  StringRef name = op.getCallee();
  if (name == "solve_lower" || name == "solve_upper")
    return isDiagonal(getStructure(op.getOperand(0)))
               ? solveStructured(arrays, op.getOperand(0), op.getOperand(1))
               : Value();
  Value matrix = name == "lu_solve" ? getFactored(op) : Value();
  return matrix ? solveStructured(arrays, matrix, op.getOperand(2)) : Value();
}

static Value structuredInverse(RoutineOp op, ArrayBuilder &arrays) {
  Value matrix = op.getCallee() == "lu_inverse" ? getFactored(op) : Value();
  if (!matrix || getStructure(matrix) == Structure::None)
    return {};
  SmallVector<Value> batch = arrays.dims(matrix);
  Value order = batch.pop_back_val();
  batch.pop_back();
  auto axes = llvm::to_vector(llvm::seq(std::ssize(batch)));
  Value identity = arrays.broadcast(
      arrays.expandDims(arrays.eye(order, order, arrays.index(0), getElementType(matrix)), axes),
      axes, batch);
  Value isNonzero = arrays.make<NeOp>(getDiagonal(arrays, matrix), arrays.number(0, matrix));
  axes.push_back(std::ssize(axes));
  return arrays.check(solveStructured(arrays, matrix, identity),
                      arrays.reduce(Combiner::And, isNonzero, axes), "LinAlgError",
                      "Singular matrix");
}

/// `factor` if `matrix` is `factor @ factor.T` for a triangular one, and otherwise null.
static Value getTriangularRoot(Value matrix) {
  Value assumed = getOperandOf<AssumeOp>(matrix);
  auto product = (assumed ? assumed : matrix).getDefiningOp<DotOp>();
  bool isSquare = product && (getTransposed(product.getRhs()) == product.getLhs() ||
                              getTransposed(product.getLhs()) == product.getRhs());
  if (!isSquare || !isTriangular(getStructure(product.getLhs())))
    return {};
  Value factor = product.getLhs();
  unsigned last = getRank(factor) - 1;
  // A wide or tall factor says nothing by its diagonal.
  bool isSureToBeSquare = traceExtent(factor, last).isSameAs(traceExtent(factor, last - 1)) ||
                          matchRoutine(factor, "cholesky");
  return isSureToBeSquare ? factor : Value();
}

/// The determinant of a triangular matrix, or of one that has a triangular root, is in a diagonal.
static LogicalResult structuredDeterminant(RoutineOp op, PatternRewriter &rewriter) {
  Value matrix = op.getCallee() == "lu_slogdet" ? getFactored(op) : Value();
  Value root = matrix ? getTriangularRoot(matrix) : Value();
  if (!matrix || (!root && getStructure(matrix) == Structure::None))
    return rewriter.notifyMatchFailure(op, "not the determinant of a structured matrix");
  ArrayBuilder arrays(rewriter, op.getLoc());
  if (!root && !isTriangular(getStructure(matrix)))
    root = arrays.routine("cholesky", matrix)[0];
  Value diagonal = getDiagonal(arrays, root ? root : matrix);
  int64_t last = getRank(diagonal) - 1;
  Value sign = arrays.reduce(Combiner::Mul, arrays.make<SignOp>(diagonal), last);
  Value log = arrays.reduce(Combiner::Add, arrays.make<LogOp>(arrays.make<AbsOp>(diagonal)), last);
  rewriter.replaceOp(
      op, {root ? arrays.make<AbsOp>(sign) : sign, root ? arrays.make<AddOp>(log, log) : log});
  return success();
}

/// cholesky(L @ L.T) -> L with a positive diagonal, and cholesky(D) -> sqrt(D).
static Value structuredCholesky(RoutineOp op, ArrayBuilder &arrays) {
  if (op.getCallee() != "cholesky")
    return {};
  Value matrix = op.getOperand(0);
  if (isDiagonal(getStructure(matrix))) {
    Value diagonal = getDiagonal(arrays, matrix);
    Value isPositive =
        arrays.reduce(Combiner::And, arrays.make<LtOp>(arrays.number(0, matrix), diagonal),
                      getRank(diagonal) - 1);
    // Not a select of the matrix, which would no longer show its zeros.
    Value orNan =
        arrays.make<SelectOp>(isPositive, arrays.number(1, matrix), arrays.number(NAN, matrix));
    return getRank(orNan) == 0 ? arrays.make<MulOp>(arrays.make<SqrtOp>(matrix), orNan) : Value();
  }
  Value root = getTriangularRoot(matrix);
  if (!root || !has(getStructure(root), Structure::Lower))
    return {};
  Value diagonal = getDiagonal(arrays, root);
  // A zero on the diagonal gives NaN, as the factorisation would.
  Value signs = arrays.make<DivOp>(diagonal, arrays.make<AbsOp>(diagonal));
  return arrays.make<MulOp>(root, spreadAlong(arrays, signs, root, 0));
}

/// A gradient solves with the transpose, which needs no factorisation of its own.
static Value solveWithTranspose(RoutineOp op, ArrayBuilder &arrays) {
  Value matrix = op.getCallee() == "lu_solve" ? getFactored(op) : Value();
  Value original = matrix ? getTransposed(matrix) : Value();
  if (!original)
    return {};
  ResultRange factors = arrays.routine("lu_factor", original);
  return arrays.routine("lu_solve_transposed", {factors[0], factors[1], op.getOperand(2)})[0];
}

/// Many solves of one vector each with the same matrix are one solve of a matrix.
static Value solveColumnsTogether(RoutineOp op, ArrayBuilder &arrays) {
  Value b = op.getInputs().back();
  if (!op.getCallee().contains("solve") || op.getCallee().starts_with("tridiagonal") ||
      getRank(b) < 3 || getShape(b).back() != 1 ||
      llvm::any_of(llvm::zip(op.getInputs().drop_back(), op.getRoutine().operands), [](auto pair) {
        return getRank(std::get<0>(pair)) > std::get<1>(pair).getCoreRank();
      }))
    return {};
  SmallVector<Value> extents = arrays.dims(b);
  SmallVector<Value> operands = op.getInputs();
  operands.back() = arrays.transpose(
      arrays.reshape(b, {arrays.make<MulOp>(ValueRange(extents).drop_back(2)), extents.end()[-2]}));
  return arrays.reshape(arrays.transpose(arrays.routine(op.getCallee(), operands)[0]), extents);
}

/// The matrix that `value` is the inverse of, if nothing else needs that inverse.
static Value getInverted(ArrayBuilder &arrays, Value value) {
  Value transposed = getTransposed(value);
  Value inverse = transposed ? transposed : value;
  Value matrix = getFactored(matchRoutine(inverse, "lu_inverse"));
  if (!matrix || !value.hasOneUse() || !inverse.hasOneUse())
    return {};
  return transposed ? arrays.transpose(matrix) : matrix;
}

/// inverse(a) @ b -> solve(a, b).
static Value inverseTimes(DotOp op, ArrayBuilder &arrays) {
  if (Value matrix = getInverted(arrays, op.getLhs()))
    return solveGeneral(arrays, matrix, op.getRhs());
  Value matrix = getInverted(arrays, op.getRhs());
  return matrix ? arrays.transpose(
                      solveGeneral(arrays, arrays.transpose(matrix), arrays.transpose(op.getLhs())))
                : Value();
}

/// A product with a square diagonal matrix scales rows or columns.
static Value dotWithDiagonal(DotOp op, ArrayBuilder &arrays) {
  for (unsigned side : {0, 1}) {
    Value matrix = op.getOperand(side);
    unsigned last = getRank(matrix) - 1;
    if (getShape(matrix)[last] != 1 && isDiagonal(getStructure(matrix)) &&
        traceExtent(matrix, last).isSameAs(traceExtent(matrix, last - 1))) {
      Value other = op.getOperand(1 - side);
      return arrays.make<MulOp>(other,
                                spreadAlong(arrays, getDiagonal(arrays, matrix), other, 1 - side));
    }
  }
  return {};
}

static void addStructureRules(Rules &rules) {
  addCanonicalRules(rules);
  rules.add("structured-solve", structuredSolve);
  rules.add("structured-inverse", structuredInverse);
  rules.add("structured-determinant", structuredDeterminant);
  rules.add("structured-cholesky", structuredCholesky);
  rules.add("solve-with-transpose", solveWithTranspose);
  rules.add("solve-columns-together", solveColumnsTogether);
  rules.add("inverse-times", inverseTimes);
  rules.add("dot-with-diagonal", dotWithDiagonal);
}

namespace {
struct StructurePass
    : RulePass<impl::StructurePassBase<StructurePass>, addStructureRules, RoutineOp, DotOp> {
  void runOnOperation() override {
    RulePass::runOnOperation();
    // Their work is done, and they would stand between ops that could fuse.
    getOperation().walk([](AssumeOp op) {
      OpBuilder builder(op);
      op.replaceAllUsesWith(
          ArrayBuilder(builder, op.getLoc()).shapeCast(op.getInput(), op.getType()));
      op.erase();
    });
  }
};
} // namespace
} // namespace tgraph
