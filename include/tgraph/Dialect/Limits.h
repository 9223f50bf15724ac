// Passes recurse on nesting, and MLIR's parser, printer and destructors do too. These limits keep
// them well inside a stack of 8 MB.

#ifndef TGRAPH_DIALECT_LIMITS_H
#define TGRAPH_DIALECT_LIMITS_H

#include "mlir/IR/BuiltinOps.h"

namespace tgraph {

/// Regions inside one another, not counting a function's body.
constexpr unsigned kMaxNesting = 500;
/// As in NumPy.
constexpr unsigned kMaxRank = 64;
/// In a module whose calls are inlined.
constexpr size_t kMaxOps = 10'000'000;

/// Reports the first thing past a limit. It does not recurse, and the module need not be valid.
llvm::LogicalResult checkLimits(mlir::ModuleOp module);

} // namespace tgraph

#endif // TGRAPH_DIALECT_LIMITS_H
