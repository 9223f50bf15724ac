#ifndef TGRAPH_LIB_ENGINE_CODEGEN_H
#define TGRAPH_LIB_ENGINE_CODEGEN_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace tgraph {

using ObjectFiles = std::vector<std::string>;

/// Compiles a module in the LLVM dialect to object files for this machine, and may take its
/// functions. If there are many, it uses all cores, on threads that end before it returns.
llvm::Expected<ObjectFiles> emitObjects(mlir::ModuleOp module);

struct DataSymbol {
  std::string name, bytes;
  bool isConstant;
};

/// An object file that defines these symbols.
llvm::Expected<std::string> emitData(llvm::ArrayRef<DataSymbol> symbols);

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_CODEGEN_H
