#ifndef TGRAPH_LIB_DIALECT_UTILS_MATRICES_H
#define TGRAPH_LIB_DIALECT_UTILS_MATRICES_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// `x` if `value` is `x` with its last two axes swapped, and otherwise null.
Value getTransposed(Value value);

/// Bools of the shape of `like`, which hold where the column is at most `offset` past the row.
Value makeLowerMask(ArrayBuilder &arrays, Value like, int64_t offset = 0);
/// As `numpy.triu`.
Value keepUpperTriangle(ArrayBuilder &arrays, Value matrices);

/// Marks an op that none of the derivatives around it will pass through.
constexpr StringLiteral kOutermostAttr = "tgraph.outermost";
/// The requests for derivatives that will be taken of `op`, from the innermost.
SmallVector<Operation *> findDerivativesAround(Operation *op);
inline size_t countDerivatives(Operation *op) { return findDerivativesAround(op).size(); }

/// The determinant as `sign * exp(log)`.
Value splitDeterminant(DetOp op, ArrayBuilder &arrays);

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_MATRICES_H
