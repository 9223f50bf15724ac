#include "Dialect/Utils/Replace.h"
#include "Structure.h"

using namespace tgraph;

/// The matrix whose LU factors are the first two operands of `op`, or null.
static Value getFactored(RoutineOp op) {
  auto factor = op.getOperand(0).getDefiningOp<RoutineOp>();
  return factor && factor.is(RoutineKind::LuFactor) &&
                 llvm::equal(op.getInputs().take_front(2), factor.getResults())
             ? factor.getOperand(0)
             : Value();
}

static Operation *buildWholeOp(ArrayBuilder &arrays, RoutineOp op) {
  const RoutineFacts &facts = op.getFacts();
  if (op.is(RoutineKind::Cholesky))
    return arrays.apply<CholeskyOp>(op.getOperand(0));
  if (op.is(RoutineKind::TriangularSolve) && !facts.hasUnitDiagonal)
    return arrays.apply<TriangularSolveOp>(op.getOperand(0), op.getOperand(1), facts.isLower,
                                           /*unitDiagonal=*/false);
  Value matrix = getFactored(op);
  if (matrix && op.is(RoutineKind::LuSolve) && !facts.isTransposed)
    return arrays.apply<SolveOp>(matrix, op.getOperand(2), SolveKind::General);
  if (matrix && op.is(RoutineKind::LuInverse))
    return arrays.apply<InverseOp>(matrix);
  return matrix && op.is(RoutineKind::LuLogDeterminant) ? arrays.apply<SLogDetOp>(matrix) : nullptr;
}

LogicalResult tgraph::raiseRoutine(RoutineOp op, PatternRewriter &rewriter) {
  return replaceIfBuilt(rewriter, op, "a Cholesky factor, a solve, an inverse or a determinant",
                        [&](ArrayBuilder &arrays) {
                          Operation *whole = buildWholeOp(arrays, op);
                          return whole ? SmallVector<Value, 2>(whole->getResults())
                                       : SmallVector<Value, 2>();
                        });
}
