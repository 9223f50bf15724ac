#ifndef TGRAPH_DIALECT_INTEGERRANGE_H
#define TGRAPH_DIALECT_INTEGERRANGE_H

#include "mlir/IR/Value.h"
#include "llvm/IR/ConstantRange.h"

namespace tgraph {

/// No memory holds a longer axis, and no loop lives to take more steps.
constexpr int64_t kLargestSize = int64_t{1} << 48;

/// The values that a signed integer can have, judging by the few ops before it. Arithmetic wraps.
llvm::ConstantRange getIntegerRange(mlir::Value integer);

} // namespace tgraph

#endif // TGRAPH_DIALECT_INTEGERRANGE_H
