// Linear algebra on a Kronecker product or a block-diagonal matrix is done on its parts.

#include "Composite.h"
#include "Structure.h"

#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Replace.h"

namespace tgraph {

static constexpr StringLiteral kComposite =
    "a Kronecker product or a block-diagonal matrix, of at least 256 elements";

static std::optional<Composite> matchSquare(ArrayBuilder &arrays, Value matrix) {
  std::optional<Composite> composite = Composite::match(arrays, matrix);
  if (composite)
    composite->makeSquare(arrays);
  return composite;
}

/// For a routine that reads one triangle of a positive definite matrix.
static std::optional<Composite> matchDefinite(ArrayBuilder &arrays, Value whole) {
  std::optional<Composite> matrix = Composite::match(arrays, whole);
  // That triangle holds all of a second factor, whose own triangles would share the derivative out
  // in another way.
  if (!matrix || (matrix->isKronecker && variesFreely(matrix->parts[1])))
    return std::nullopt;
  matrix->makeSquare(arrays);
  if (!matrix->isKronecker)
    return matrix;
  // The Kronecker product of two negative definite matrices is positive definite too.
  Value first = matrix->parts[0];
  Value trace = arrays.reduce(Combiner::Add, arrays.diagonal(first, 0, 0, 1), 0);
  Value sign = arrays.make<SelectOp>(arrays.make<LtOp>(trace, arrays.number(0, first)),
                                     arrays.number(-1, first), arrays.number(1, first));
  for (Value &part : matrix->parts)
    part = arrays.make<MulOp>(part, sign);
  return matrix;
}

static Value multiplyByParts(DotOp op, ArrayBuilder &arrays) {
  auto multiply = [&](Value a, Value b) { return arrays.dot(a, b, op.getAbsorbing()); };
  if (std::optional<Composite> lhs = Composite::match(arrays, op.getLhs()))
    return lhs->apply(arrays, op.getRhs(), multiply);
  std::optional<Composite> rhs = Composite::match(arrays, op.getRhs());
  if (!rhs)
    return {};
  for (Value &part : rhs->parts)
    part = arrays.transpose(part);
  return arrays.transpose(rhs->apply(arrays, arrays.transpose(op.getLhs()), multiply));
}

static Value solveByParts(SolveOp op, ArrayBuilder &arrays) {
  if (op.getKind() == SolveKind::Tridiagonal || getRank(op.getRhs()) != 2)
    return {};
  auto match = op.getKind() == SolveKind::PositiveDefinite ? matchDefinite : matchSquare;
  std::optional<Composite> matrix = match(arrays, op.getMatrix());
  if (!matrix)
    return {};
  return matrix->apply(arrays, op.getRhs(), [&](Value part, Value columns) -> Value {
    return arrays.apply<SolveOp>(part, columns, op.getKind());
  });
}

static Value solveTriangleByParts(TriangularSolveOp op, ArrayBuilder &arrays) {
  std::optional<Composite> matrix = Composite::match(arrays, op.getMatrix());
  auto isOnItsSide = [&](Value part) {
    return has(getStructure(part), op.getLower() ? Structure::Lower : Structure::Upper) &&
           traceExtent(part, 0).isSameAs(traceExtent(part, 1));
  };
  if (!matrix || op.getUnitDiagonal() || getRank(op.getRhs()) != 2 ||
      !llvm::all_of(matrix->parts, isOnItsSide))
    return {};
  return matrix->apply(arrays, op.getRhs(), [&](Value part, Value columns) -> Value {
    return arrays.apply<TriangularSolveOp>(part, columns, op.getLower(), /*unitDiagonal=*/false);
  });
}

template <typename Op>
static Value transformParts(Op op, ArrayBuilder &arrays) {
  auto match = std::is_same_v<Op, CholeskyOp> ? matchDefinite : matchSquare;
  std::optional<Composite> matrix = match(arrays, op.getMatrix());
  if (!matrix)
    return {};
  for (Value &part : matrix->parts)
    part = arrays.apply<Op>(part);
  return matrix->build(arrays);
}

static LogicalResult findDeterminantByParts(SLogDetOp op, PatternRewriter &rewriter) {
  return replaceIfBuilt(
      rewriter, op, kComposite, [&](ArrayBuilder &arrays) -> SmallVector<Value, 2> {
        std::optional<Composite> matrix = matchSquare(arrays, op.getMatrix());
        if (!matrix)
          return {};
        SmallVector<Value> signs;
        SmallVector<Value> logs;
        for (auto [position, part] : llvm::enumerate(matrix->parts)) {
          auto own = arrays.apply<SLogDetOp>(part);
          Value times =
              matrix->isKronecker ? arrays.dim(matrix->parts[1 - position], 0) : arrays.index(1);
          times = arrays.cast(times, getElementType(part));
          signs.push_back(arrays.make<PowOp>(own.getSign(), times));
          logs.push_back(arrays.make<AbsorbingMulOp>(own.getLog(), times));
        }
        return {arrays.make<MulOp>(signs), arrays.make<AddOp>(logs)};
      });
}

static Value splitCompositeDeterminant(DetOp op, ArrayBuilder &arrays) {
  // Until it is differentiated it stays whole, and so keeps its derivative at a singular matrix.
  bool isDifferentiated = op->getParentWithTrait<Request>();
  return !isDifferentiated && Composite::match(arrays, op.getMatrix())
             ? splitDeterminant(op, arrays)
             : Value();
}

void addCompositeRules(Rules &rules) {
  rules.add("multiply-by-parts", multiplyByParts, kComposite);
  rules.add("solve-by-parts", solveByParts, kComposite);
  rules.add("solve-by-parts", solveTriangleByParts, "such a matrix, whose parts are triangular");
  rules.add("invert-by-parts", transformParts<InverseOp>, kComposite);
  rules.add("factor-by-parts", transformParts<CholeskyOp>, kComposite);
  rules.add("determinant-by-parts", findDeterminantByParts);
  rules.add("determinant-by-parts", splitCompositeDeterminant, kComposite);
}

} // namespace tgraph
