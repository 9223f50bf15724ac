#ifndef TGRAPH_LIB_IMPORT_TEXTSCREEN_H
#define TGRAPH_LIB_IMPORT_TEXTSCREEN_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace tgraph {

/// Reports text that is too deeply nested to parse or print, or that has a newer version.
llvm::LogicalResult screenText(llvm::MemoryBufferRef source, mlir::MLIRContext &context);

} // namespace tgraph

#endif // TGRAPH_LIB_IMPORT_TEXTSCREEN_H
