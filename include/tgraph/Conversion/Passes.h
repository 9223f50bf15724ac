#ifndef TGRAPH_CONVERSION_PASSES_H
#define TGRAPH_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace tgraph {

/// What lowering puts before a function's name, to keep it apart from the C library's.
constexpr llvm::StringLiteral kEntryPrefix = "tgraph_entry_";

/// Starts the name of a function that is too long, and runs too seldom, to be worth optimising.
constexpr llvm::StringLiteral kColdPrefix = "tgraph_cold_";

/// Starts the name of a global that whoever loads the code must define as a `runtime::Once`.
constexpr llvm::StringLiteral kOncePrefix = "tgraph_once_";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tgraph/Conversion/Passes.h.inc"

} // namespace tgraph

#endif // TGRAPH_CONVERSION_PASSES_H
