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

/// Starts the name of a global that lists places in the user's program, each ending in NUL. They
/// are apart from the code so that it can serve the same graph from other lines.
constexpr llvm::StringLiteral kPlacesPrefix = "tgraph_places_";

/// The global that holds the text of a module's GPU kernels.
constexpr llvm::StringLiteral kPtxName = "tgraph_ptx";

/// `file:line`, or nothing.
std::string describePlace(mlir::Location location);

/// Marks a global of indices whose largest the code relies on. It relies on nothing else in a
/// resource, so it can serve other data.
constexpr llvm::StringLiteral kLargestIndexAttr = "tgraph.largest_index";

/// The largest of these i64, or -1 if one is negative.
int64_t findLargestIndex(llvm::ArrayRef<char> bytes);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "tgraph/Conversion/Passes.h.inc"

} // namespace tgraph

#endif // TGRAPH_CONVERSION_PASSES_H
