#ifndef TGRAPH_LIB_CONVERSION_TOVECTOR_VECTORIZE_H
#define TGRAPH_LIB_CONVERSION_TOVECTOR_VECTORIZE_H

#include "VectorEmitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tgraph {

/// Emits scf loops and vector code before `nest`. Fails, and emits nothing, if it does not know
/// how.
LogicalResult vectorize(linalg::GenericOp nest, VectorEmitter &emit);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOVECTOR_VECTORIZE_H
