// Reading tgraph IR, as text or bytecode, from anywhere.

#ifndef TGRAPH_IMPORT_SOURCE_H
#define TGRAPH_IMPORT_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/OwningOpRef.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

namespace tgraph {

/// Makes a file safe for MLIR's parser, which recurses without limit: drops a byte-order mark, and
/// refuses another encoding, a newer format and whatever is nested too deeply. Reports a problem as
/// a diagnostic and returns null.
std::unique_ptr<llvm::MemoryBuffer> screenSource(std::unique_ptr<llvm::MemoryBuffer> source,
                                                 mlir::MLIRContext &context);

/// Screens, parses and verifies a module. `sources` takes a text file, for diagnostics to quote.
mlir::OwningOpRef<mlir::ModuleOp> parseModule(std::unique_ptr<llvm::MemoryBuffer> source,
                                              llvm::SourceMgr &sources, mlir::MLIRContext &context);

} // namespace tgraph

#endif // TGRAPH_IMPORT_SOURCE_H
