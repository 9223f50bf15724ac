#ifndef TGRAPH_LIB_PIPELINES_IFREQUESTED_H
#define TGRAPH_LIB_PIPELINES_IFREQUESTED_H

#include "mlir/Pass/PassManager.h"

namespace tgraph {

/// Adds a pass that runs `passes` on each function that asks for a derivative or a batch.
void addIfRequested(mlir::OpPassManager &manager, mlir::OpPassManager passes);

} // namespace tgraph

#endif // TGRAPH_LIB_PIPELINES_IFREQUESTED_H
