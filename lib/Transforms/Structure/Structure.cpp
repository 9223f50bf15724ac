// Linear algebra that is cheaper than it is written.

#include "Structure.h"

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Batch.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Replace.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_STRUCTUREPASS
#include "tgraph/Transforms/Passes.h.inc"

static constexpr StringLiteral kStructured =
    "a matrix that is known to be triangular, positive definite or L @ L.T";

static Value solveGeneral(ArrayBuilder &arrays, Value matrix, Value b) {
  return arrays.apply<SolveOp>(matrix, b, SolveKind::General);
}

static Value solveTriangular(ArrayBuilder &arrays, Value matrix, Value b, bool isLower) {
  return arrays.apply<TriangularSolveOp>(matrix, b, isLower, /*unitDiagonal=*/false);
}

/// `inverse(root @ root.T) @ b`.
static Value solveWithRoot(ArrayBuilder &arrays, Value root, Value b) {
  bool isLower = has(getStructure(root), Structure::Lower);
  Value half = solveTriangular(arrays, root, b, isLower);
  return solveTriangular(arrays, arrays.transpose(root), half, !isLower);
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

/// cholesky(L @ L.T) -> L with a positive diagonal, and cholesky(D) -> sqrt(D). Otherwise null.
static Value factorStructured(ArrayBuilder &arrays, Value matrix) {
  Value root = buildTriangularRoot(arrays, matrix, RootUse::Factor);
  if (!root && !isDiagonal(getStructure(matrix)))
    return {};
  if (!root) {
    // Not the roots of the zeros, whose slopes are infinite.
    Value roots = spreadAlong(arrays, arrays.make<SqrtOp>(getDiagonal(arrays, matrix)), matrix, 0);
    Value isOnDiagonal = arrays.make<AndOp>(makeLowerMask(arrays, matrix),
                                            arrays.make<NotOp>(makeLowerMask(arrays, matrix, -1)));
    root = arrays.make<SelectOp>(isOnDiagonal, roots, arrays.number(0, matrix));
    root = arrays.create<AssumeOp>(root.getType(), root, Structure::Lower | Structure::Upper);
  }
  Value diagonal = getDiagonal(arrays, root);
  // Its signs change only where there is no factor, so they are no kinks.
  if (countDerivatives(diagonal.getDefiningOp()) > 0)
    diagonal = arrays.create<StopGradientOp>(diagonal.getType(), diagonal);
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

/// `inverse(matrix) @ b` without an LU factorisation, or null.
static Value solveStructured(ArrayBuilder &arrays, Value matrix, Value b) {
  Structure structure = getStructure(matrix);
  if (isDiagonal(structure)) {
    if (getRank(b) < getRank(matrix))
      b = Batch(arrays, ValueRange(arrays.dims(matrix)).drop_back(2)).spread(b, b);
    return arrays.make<DivOp>(b, spreadAlong(arrays, getDiagonal(arrays, matrix), b, 1));
  }
  if (isTriangular(structure))
    return solveTriangular(arrays, matrix, b, has(structure, Structure::Lower));
  Value root = buildTriangularRoot(arrays, matrix, RootUse::Other);
  if (!root && has(structure, Structure::PositiveDefinite))
    root = arrays.apply<CholeskyOp>(matrix);
  return root ? solveWithRoot(arrays, root, b) : Value();
}

static Value structuredSolve(SolveOp op, ArrayBuilder &arrays) {
  Value matrix = op.getMatrix();
  if (op.getKind() == SolveKind::Tridiagonal)
    return arrays.refuse("a tridiagonal solve is cheap as it is");
  if (op.getKind() == SolveKind::General)
    return solveStructured(arrays, matrix, op.getRhs());
  Value root = factorStructured(arrays, matrix);
  return root ? solveWithRoot(arrays,
                              arrays.create<AssumeOp>(root.getType(), root, Structure::Lower),
                              op.getRhs())
              : Value();
}

static Value diagonalSolve(TriangularSolveOp op, ArrayBuilder &arrays) {
  return !op.getUnitDiagonal() && isDiagonal(getStructure(op.getMatrix()))
             ? solveStructured(arrays, op.getMatrix(), op.getRhs())
             : Value();
}

static Value structuredInverse(InverseOp op, ArrayBuilder &arrays) {
  Value matrix = op.getMatrix();
  Value root = buildTriangularRoot(arrays, matrix, RootUse::Other);
  if (!root && getStructure(matrix) == Structure::None)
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
static SmallVector<Value, 2> findSignAndLog(ArrayBuilder &arrays, Value matrix) {
  Value root = buildTriangularRoot(arrays, matrix, RootUse::Other);
  if (!root && getStructure(matrix) == Structure::None)
    return {};
  bool isFactored = !root && !isTriangular(getStructure(matrix));
  if (isFactored)
    root = arrays.apply<CholeskyOp>(matrix);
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
  return {root ? arrays.make<AbsOp>(sign) : sign, root ? arrays.make<AddOp>(log, log) : log};
}

static LogicalResult structuredLogDeterminant(SLogDetOp op, PatternRewriter &rewriter) {
  return replaceIfBuilt(rewriter, op, kStructured, [&](ArrayBuilder &arrays) {
    return findSignAndLog(arrays, op.getMatrix());
  });
}

/// Unlike a sum of logarithms, this has its derivatives at a singular matrix.
static Value multiplyDiagonal(ArrayBuilder &arrays, Value matrix) {
  Value root = buildTriangularRoot(arrays, matrix, RootUse::Other);
  if (!root && !isTriangular(getStructure(matrix)))
    return {};
  Value diagonal = getDiagonal(arrays, root ? root : matrix);
  // The sizes are held fixed and go through logarithms, so that no partial product leaves the
  // range.
  Value size = arrays.make<AbsOp>(diagonal);
  Value isRegular = arrays.make<AndOp>(arrays.make<LtOp>(arrays.number(0, size), size),
                                       arrays.make<LtOp>(size, arrays.number(INFINITY, size)));
  size = arrays.make<SelectOp>(isRegular, size, arrays.number(1, size));
  size = arrays.create<StopGradientOp>(size.getType(), size);
  int64_t last = getRank(diagonal) - 1;
  Value product = arrays.multiply(
      arrays.reduce(Combiner::Mul, arrays.make<DivOp>(diagonal, size), last),
      arrays.make<ExpOp>(arrays.reduce(Combiner::Add, arrays.make<LogOp>(size), last)),
      /*isAbsorbing=*/true);
  return root ? arrays.make<MulOp>(product, product) : product;
}

static Value structuredDeterminant(DetOp op, ArrayBuilder &arrays) {
  if (countDerivatives(op) > 0)
    return multiplyDiagonal(arrays, op.getMatrix());
  SmallVector<Value, 2> parts = findSignAndLog(arrays, op.getMatrix());
  return parts.empty() ? Value() : arrays.make<MulOp>(parts[0], arrays.make<ExpOp>(parts[1]));
}

static Value structuredCholesky(CholeskyOp op, ArrayBuilder &arrays) {
  return factorStructured(arrays, op.getMatrix());
}

/// Many solves of one vector each with the same matrix are one solve of a matrix.
static Value solveColumnsTogether(Operation *op, ArrayBuilder &arrays) {
  Value b = op->getOperand(1);
  if (getRank(op->getOperand(0)) > 2 || getRank(b) < 3 || getShape(b).back() != 1)
    return {};
  SmallVector<Value> extents = arrays.dims(b);
  Value columns = arrays.transpose(
      arrays.reshape(b, {arrays.make<MulOp>(ValueRange(extents).drop_back(2)), extents.end()[-2]}));
  Operation *solve = op->clone();
  solve->setOperand(1, columns);
  solve->getResult(0).setType(getDynamicArrayType(2, getElementType(b)));
  refineTypes(arrays.builder, arrays.builder.insert(solve));
  return arrays.reshape(arrays.transpose(solve->getResult(0)), extents);
}

/// The matrix that `value` is the inverse of, if nothing else needs that inverse.
static Value getInverted(ArrayBuilder &arrays, Value value) {
  Value transposed = getTransposed(value);
  Value inverse = transposed ? transposed : value;
  Value matrix = getOperandOf<InverseOp>(inverse);
  if (!matrix || !value.hasOneUse() || !inverse.hasOneUse())
    return {};
  return transposed ? arrays.transpose(matrix) : matrix;
}

/// inverse(a) @ b -> solve(a, b).
static Value inverseTimes(DotOp op, ArrayBuilder &arrays) {
  if (op.getAbsorbing())
    return arrays.refuse("a solve would not keep the zeros of an absorbing product");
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
      return arrays.multiply(other,
                             spreadAlong(arrays, getDiagonal(arrays, matrix), other, 1 - side),
                             op.getAbsorbing());
    // What lies past the end of the diagonal is zero, in the operand or in the product.
    unsigned axis = last - 1 + side;
    Value diagonal = arrays.diagonal(matrix, 0, last - 1, last);
    Value length = arrays.dim(diagonal, last - 1);
    Subscripts head(last + 1);
    head[axis] = Subscript::slice({}, length);
    Value kept = arrays.subtensor(keepChecks(arrays, op, other), head);
    SmallVector<Value> extents = arrays.dims(other);
    extents[axis] = arrays.make<SubOp>(arrays.dim(matrix, axis), length);
    return arrays.join(
        {arrays.multiply(kept, spreadAlong(arrays, diagonal, kept, 1 - side), op.getAbsorbing()),
         arrays.alloc(arrays.number(0, other), extents)},
        axis);
  }
  return {};
}

static void addStructureRules(Rules &rules) {
  addCanonicalRules(rules);
  rules.add("raise-routine", raiseRoutine);
  addCompositeRules(rules);
  addDiagonalRules(rules);
  addChainRules(rules);
  rules.add("structured-solve", structuredSolve, kStructured);
  rules.add("structured-solve", diagonalSolve, "a diagonal matrix");
  rules.add("structured-inverse", structuredInverse, kStructured);
  rules.add("structured-determinant", structuredDeterminant, kStructured);
  rules.add("structured-determinant", structuredLogDeterminant);
  rules.add("structured-cholesky", structuredCholesky, "a diagonal matrix, or L @ L.T");
  rules.addForEach<SolveOp, TriangularSolveOp>("solve-columns-together", solveColumnsTogether,
                                               "one matrix, and a batch of single columns");
  rules.add("inverse-times", inverseTimes, "a factor that is an inverse, which nothing else reads");
  rules.add("dot-with-diagonal", dotWithDiagonal, "a factor that is known to be diagonal");
}

void populateStructurePatterns(RewritePatternSet &patterns) {
  populate(patterns, addStructureRules);
}

namespace {
struct StructurePass : RulePass<impl::StructurePassBase<StructurePass>, addStructureRules> {
  void transform() override {
    // A derivative in a matrix takes in the matrices that lack its structure.
    getOperation().walk([](AssumeOp op) {
      if (variesFreely(op.getInput()))
        op.setStructure(Structure::None);
    });
    if (contains<CoreOp, DotOp, GatherOp>(getOperation())) {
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
