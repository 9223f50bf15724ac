#include "Dialect/Utils/Replace.h"
#include "Structure.h"

using namespace tgraph;

/// The matrix whose LU factors are the first two operands of `op`, or null.
static Value getFactored(RoutineOp op) {
  auto factor = op.getOperand(0).getDefiningOp<RoutineOp>();
  return factor && factor.getCallee() == "lu_factor" &&
                 llvm::equal(op.getInputs().take_front(2), factor.getResults())
             ? factor.getOperand(0)
             : Value();
}

static Operation *buildWholeOp(ArrayBuilder &arrays, RoutineOp op) {
  StringRef name = op.getCallee();
  if (name == "cholesky")
    return arrays.apply<CholeskyOp>(op.getOperand(0));
  if (name == "solve_lower" || name == "solve_upper")
    return arrays.apply<TriangularSolveOp>(op.getOperand(0), op.getOperand(1),
                                           name == "solve_lower", /*unitDiagonal=*/false);
  Value matrix = getFactored(op);
  if (matrix && name == "lu_solve")
    return arrays.apply<SolveOp>(matrix, op.getOperand(2), SolveKind::General);
  if (matrix && name == "lu_inverse")
    return arrays.apply<InverseOp>(matrix);
  return matrix && name == "lu_slogdet" ? arrays.apply<SLogDetOp>(matrix) : nullptr;
}

LogicalResult tgraph::raiseRoutine(RoutineOp op, PatternRewriter &rewriter) {
  return replaceIfBuilt(rewriter, op, "a Cholesky factor, a solve, an inverse or a determinant",
                        [&](ArrayBuilder &arrays) {
                          Operation *whole = buildWholeOp(arrays, op);
                          return whole ? SmallVector<Value, 2>(whole->getResults())
                                       : SmallVector<Value, 2>();
                        });
}
