// Linear algebra that is cheaper than it is written. A solve, an inverse and a determinant all
// start from `lu_factor`, so those of one matrix share it by being merged.

#include "Structure.h"

#include "../Support/Algebra.h"
#include "../Support/Extents.h"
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
  Value root = buildTriangularRoot(arrays, matrix, RootUse::Other);
  if (!root && has(structure, Structure::PositiveDefinite))
    root = arrays.routine("cholesky", matrix)[0];
  if (!root)
    return {};
  bool isLower = has(getStructure(root), Structure::Lower);
  Value half = arrays.routine(isLower ? "solve_lower" : "solve_upper", {root, b})[0];
  return arrays.routine(isLower ? "solve_upper" : "solve_lower", {arrays.transpose(root), half})[0];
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
  Value root = matrix ? buildTriangularRoot(arrays, matrix, RootUse::Other) : Value();
  if (!matrix || (!root && getStructure(matrix) == Structure::None))
    return {};
  SmallVector<Value> batch = arrays.dims(matrix);
  Value order = batch.pop_back_val();
  batch.pop_back();
  auto axes = llvm::to_vector(llvm::seq(std::ssize(batch)));
  Value identity = arrays.broadcast(
      arrays.expandDims(arrays.eye(order, order, arrays.index(0), getElementType(matrix)), axes),
      axes, batch);
  Value isNonzero =
      arrays.make<NeOp>(getDiagonal(arrays, root ? root : matrix), arrays.number(0, matrix));
  axes.push_back(std::ssize(axes));
  return arrays.check(solveStructured(arrays, matrix, identity),
                      arrays.reduce(Combiner::And, isNonzero, axes), "LinAlgError",
                      "Singular matrix");
}

/// The determinant of a triangular matrix, or of one that has a triangular root, is in a diagonal.
static LogicalResult structuredDeterminant(RoutineOp op, PatternRewriter &rewriter) {
  Value matrix = op.getCallee() == "lu_slogdet" ? getFactored(op) : Value();
  ArrayBuilder arrays(rewriter, op.getLoc());
  Operation *previous = op->getPrevNode();
  Value root = matrix ? buildTriangularRoot(arrays, matrix, RootUse::Other) : Value();
  if (!matrix || (!root && getStructure(matrix) == Structure::None)) {
    while (op->getPrevNode() != previous)
      rewriter.eraseOp(op->getPrevNode());
    return rewriter.notifyMatchFailure(op, "not the determinant of a structured matrix");
  }
  bool isFactored = !root && !isTriangular(getStructure(matrix));
  if (isFactored)
    root = arrays.routine("cholesky", matrix)[0];
  Value diagonal = getDiagonal(arrays, root ? root : matrix);
  int64_t last = getRank(diagonal) - 1;
  if (isFactored) {
    // PyTensor's tag allows a semidefinite matrix, which has no factor if it is singular.
    Value rowSums = arrays.reduce(Combiner::Add, matrix, last + 1);
    diagonal = arrays.make<SelectOp>(
        arrays.make<IsNanOp>(diagonal),
        arrays.make<SelectOp>(arrays.make<IsNanOp>(rowSums), rowSums, arrays.number(0, matrix)),
        diagonal);
  }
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
  Value root = buildTriangularRoot(arrays, matrix, RootUse::Factor);
  if (!root && !isDiagonal(getStructure(matrix)))
    return {};
  root = root ? root : arrays.make<SqrtOp>(matrix);
  Value diagonal = getDiagonal(arrays, root);
  // A zero or NaN on the diagonal makes the whole matrix NaN, as the factorisation would.
  int64_t last = getRank(diagonal) - 1;
  Value exists = arrays.reduce(
      Combiner::And, arrays.make<LtOp>(arrays.number(0, root), arrays.make<AbsOp>(diagonal)), last);
  if (last > 0)
    exists = arrays.broadcast(arrays.expandDims(exists, last), last, arrays.dim(diagonal, last));
  // Not a select of the matrix, which would no longer show its zeros.
  Value signs =
      arrays.make<SelectOp>(exists, arrays.make<SignOp>(diagonal), arrays.number(NAN, root));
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

/// A product with a diagonal matrix scales rows or columns.
static Value dotWithDiagonal(DotOp op, ArrayBuilder &arrays) {
  for (unsigned side : {0, 1}) {
    Value matrix = op.getOperand(side);
    unsigned last = getRank(matrix) - 1;
    if (llvm::is_contained(getShape(matrix).take_back(2), 1) || !isDiagonal(getStructure(matrix)))
      continue;
    Value other = op.getOperand(1 - side);
    if (traceExtent(matrix, last).isSameAs(traceExtent(matrix, last - 1)))
      return arrays.make<MulOp>(other,
                                spreadAlong(arrays, getDiagonal(arrays, matrix), other, 1 - side));
    // What lies past the end of the diagonal is zero, in the operand or in the product.
    unsigned axis = last - 1 + side;
    Value diagonal = arrays.diagonal(matrix, 0, last - 1, last);
    Value length = arrays.dim(diagonal, last - 1);
    Subscripts head(last + 1);
    head[axis] = Subscript::slice({}, length);
    Value kept = arrays.subtensor(keepChecks(arrays, op, other), head);
    SmallVector<Value> extents = arrays.dims(other);
    extents[axis] = arrays.make<SubOp>(arrays.dim(matrix, axis), length);
    return arrays.join({arrays.make<MulOp>(kept, spreadAlong(arrays, diagonal, kept, 1 - side)),
                        arrays.alloc(arrays.number(0, other), extents)},
                       axis);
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
struct StructurePass : RulePass<impl::StructurePassBase<StructurePass>, addStructureRules> {
  void transform() override {
    if (contains<RoutineOp, DotOp>(getOperation())) {
      recordStructures(getOperation());
      applyRules();
    }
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
