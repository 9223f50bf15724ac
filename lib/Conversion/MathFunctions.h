// How the maths functions of the element table appear in upstream IR.

#ifndef TGRAPH_LIB_CONVERSION_MATHFUNCTIONS_H
#define TGRAPH_LIB_CONVERSION_MATHFUNCTIONS_H

#include "mlir/IR/Operation.h"

namespace tgraph {

/// Starts the symbol of each special function, which takes and gives f64.
constexpr llvm::StringLiteral kRuntimePrefix = "tgraph_";
constexpr llvm::StringLiteral kIntegerPower = "tgraph_integer_power";

/// The upstream op for a function such as "exp", or empty if the runtime has to be called.
llvm::StringRef getMathOpName(llvm::StringRef function);
/// The function that `op` computes, if it is such an op or such a call. Otherwise empty.
llvm::StringRef getMathFunction(mlir::Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_MATHFUNCTIONS_H
