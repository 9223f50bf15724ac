#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REQUESTS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REQUESTS_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

// Each of these builds, before the op, the values that replace its results. The op's body has no
// other request in it, and may be taken apart.

FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, JvpOp op);
FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, VjpOp op);
FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, BatchOp op);
/// In terms of those three.
FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, JacobianOp op);
FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, MatrixEntriesOp op);

/// Makes a `tgraph.batch` of each loop with no state that is inside a `tgraph.matrix_entries`. Its
/// reverse would have a state, which makes a dense block. Returns how many.
size_t batchStatelessLoops(Operation *root);

/// If all that is read of a Jacobian is a few rows, columns and products with vectors, makes a
/// request for each of those instead. Returns how many.
size_t answerReaders(JacobianOp op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REQUESTS_H
