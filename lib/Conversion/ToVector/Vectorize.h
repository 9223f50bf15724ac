#ifndef TGRAPH_LIB_CONVERSION_TOVECTOR_VECTORIZE_H
#define TGRAPH_LIB_CONVERSION_TOVECTOR_VECTORIZE_H

#include "ArithmeticEmitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tgraph {

/// Emits scf loops and vector code before a nest that `convert-tgraph-to-linalg` made. Reports any
/// other nest.
LogicalResult vectorize(linalg::GenericOp nest, ArithmeticEmitter &emit);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOVECTOR_VECTORIZE_H
