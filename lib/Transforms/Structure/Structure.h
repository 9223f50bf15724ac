#ifndef TGRAPH_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H
#define TGRAPH_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H

#include "Dialect/Utils/Matrices.h"
#include "tgraph/Transforms/Rules.h"

namespace tgraph {

/// What the few ops before `matrices` show of their last two axes.
Structure getStructure(Value matrices);

/// Adds a `tgraph.assume` wherever more is known than those few ops show, however far back the
/// reason lies.
void recordStructures(Operation *root);

/// Whether a derivative is taken in the entries of `matrices` themselves.
bool variesFreely(Value matrices);

/// Whether each matrix of the result is one of the first operand's.
bool keepsMatrices(Operation *op);
/// Whether the elements of each matrix are sure to be equal.
bool isUniformInMatrices(Value value);

/// A Cholesky factor must be lower, and may be NaN if the matrix was scaled by a negative number.
enum class RootUse : uint8_t { Factor, Other };
/// A square triangular `root` for which `matrix` is `root @ root.T`, or null.
Value buildTriangularRoot(ArrayBuilder &arrays, Value matrix, RootUse use);

/// Gives a routine back the op that it computes, as IR from before those ops needs.
LogicalResult raiseRoutine(RoutineOp op, PatternRewriter &rewriter);

/// Whether these are the positions (0, 0), (1, 1) and so on.
bool areOnDiagonal(ValueRange indices);
bool writesTopLeftCorner(IncSubtensorOp op);

void addDiagonalRules(Rules &rules);
void addChainRules(Rules &rules);
void addCompositeRules(Rules &rules);

inline bool has(Structure known, Structure wanted) { return bitEnumContainsAll(known, wanted); }
inline bool isTriangular(Structure known) {
  return bitEnumContainsAny(known, Structure::Lower | Structure::Upper);
}
inline bool isDiagonal(Structure known) { return has(known, Structure::Lower | Structure::Upper); }

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H
