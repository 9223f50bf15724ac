// LLVM passes a vector from block to block as scalars, unless its length is a power of 2.

#ifndef TGRAPH_LIB_CONVERSION_TOLLVM_SPLATS_H
#define TGRAPH_LIB_CONVERSION_TOLLVM_SPLATS_H

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace tgraph {

/// Builds a splat of any other length anew in each block that reads it, and so a test of one.
void rebuildOddSplats(mlir::LLVM::LLVMFuncOp function);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLLVM_SPLATS_H
