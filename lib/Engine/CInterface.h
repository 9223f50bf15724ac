#ifndef TGRAPH_LIB_ENGINE_CINTERFACE_H
#define TGRAPH_LIB_ENGINE_CINTERFACE_H

#include "tgraph/Conversion/Target.h"

#include "mlir/IR/BuiltinOps.h"

namespace tgraph {

/// The C side of a shared library.
struct CInterface {
  /// Reports a name or a function that C cannot express.
  static llvm::FailureOr<CInterface> of(mlir::ModuleOp module, llvm::StringRef prefix,
                                        const Target &target);

  std::string header;
  /// Defines what the header declares, and must follow it.
  std::string source;
  std::vector<std::string> exports;
};

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_CINTERFACE_H
