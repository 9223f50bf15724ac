// A module may belong to a host compiler. The phase `partition` marks what is whose.

#ifndef TGRAPH_DIALECT_FUNCTIONS_H
#define TGRAPH_DIALECT_FUNCTIONS_H

#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace tgraph {

/// Marks the op that starts a part of a profile, with the strings of `runtime::Stopwatch::Part`.
constexpr llvm::StringLiteral kPartAttr = "tgraph.part";

/// Whether phases and lowering leave the function as it is.
inline bool isHostFunction(func::FuncOp function) {
  return function.isExternal() || function->hasAttr(TGraphDialect::kHostAttr);
}

/// Whether lowering keeps the function's name and type, for the host's own functions to call.
inline bool keepsSignature(func::FuncOp function) {
  return function->hasAttr(TGraphDialect::kKeepSignatureAttr);
}

} // namespace tgraph

#endif // TGRAPH_DIALECT_FUNCTIONS_H
