#ifndef TGRAPH_LIB_ENGINE_CODEGEN_H
#define TGRAPH_LIB_ENGINE_CODEGEN_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/MemoryBuffer.h"

namespace tgraph {

/// Compiles a module in the LLVM dialect to an object file for this machine.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> emitObject(mlir::ModuleOp module);

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_CODEGEN_H
