#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REQUESTS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REQUESTS_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

// Each of these builds, before the op, the values that replace its results. The op's body has no
// other request in it, and may be taken apart.

FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, JvpOp op);
FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, VjpOp op);
FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, BatchOp op);
/// In terms of the other three.
FailureOr<SmallVector<Value>> expandRequest(ArrayBuilder &arrays, JacobianOp op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REQUESTS_H
