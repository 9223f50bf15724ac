#ifndef TGRAPH_LIB_CONVERSION_TOGPU_THREADS_H
#define TGRAPH_LIB_CONVERSION_TOGPU_THREADS_H

#include "../ToLinalg/Emitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tgraph {

/// Replaces a nest by `scf.parallel` loops over threads. Reports one that lowering did not make.
LogicalResult shareAmongThreads(Emitter &emit, linalg::GenericOp op);

/// The block of the lowered function around `op`, whose first argument is the context. Reports it
/// if there is none.
Block *findLoweredEntry(Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOGPU_THREADS_H
