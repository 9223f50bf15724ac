// The ops that are smooth only in pieces, and how to tell one piece from another.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_PIECES_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_PIECES_H

#include "Inside.h"

namespace tgraph {

/// The pairs of values at whose meeting `op` has a step or a kink. Null stands for 0.
SmallVector<std::pair<Value, Value>, 2> getMeetings(Operation *op);
/// The values at whose change of sign `op` may cross a branch cut, or go from one limit to another.
Values getBranchCuts(Operation *op);
/// The sign of a zero decides the side of a cut. This gives one a size, so that it compares.
Formula widenZero(Formula x);

/// Whether the result of `op` jumps as its operands move.
bool canJump(Operation *op);
/// Whether its slope does.
bool canKink(Operation *op);
bool isExtremum(Operation *op);
/// Whether `op` gives eigenvectors or singular vectors that are used.
bool givesVectors(Operation *op);

/// A row for each of `times`, of how long after each of `jumps` it comes.
Formula getAges(Formula times, Formula jumps);

/// Numbers that change where the first copy of `op` jumps or kinks, and at few other places.
Parts getPieces(Operation *op, const Copies &copies);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_PIECES_H
