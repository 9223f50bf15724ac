#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_EXPANSIONS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_EXPANSIONS_H

#include "Variation.h"

namespace tgraph {

// Each of these builds the values that replace an op's results.

Values expandSolver(ArrayBuilder &arrays, OdeOp op, const Variation &variation);
Values expandSolver(ArrayBuilder &arrays, IntegrateOp op, const Variation &variation);
Values expandSolver(ArrayBuilder &arrays, RootOp op, const Variation &variation);
Values expandSolver(ArrayBuilder &arrays, MinimizeOp op, const Variation &variation);
Values expandSolver(ArrayBuilder &arrays, LaplaceOp op, const Variation &variation);

/// The ledgers of an equation at each reading, stacked as `mayHideBurst` takes them.
Formula measureTravel(ArrayBuilder &arrays, Operation *equation);
/// The logarithm of the determinant that a root or a minimum divides by as it moves.
Formula measureRegularity(ArrayBuilder &arrays, Operation *search);

/// If `op` is a solver that raises where it fails, it then gives NaN instead.
void makeQuiet(Operation *op);
/// The same for all in its first region.
void makeInnerSolversQuiet(Operation *op);
/// Replaces the op, and makes the solvers behind it quiet.
void expandRecovery(RecoverOp op);

/// The name of the exception that a solver raises.
constexpr StringLiteral kSolverError = "SolverError";

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_EXPANSIONS_H
