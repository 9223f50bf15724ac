#ifndef TGRAPH_CONVERSION_PASSES_H
#define TGRAPH_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tgraph {

/// What lowering puts before a function's name, to keep it apart from the C library's.
constexpr llvm::StringLiteral kEntryPrefix = "tgraph_entry_";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tgraph/Conversion/Passes.h.inc"

} // namespace tgraph

#endif // TGRAPH_CONVERSION_PASSES_H
