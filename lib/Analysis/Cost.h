// The cost model. Every phase that weighs one form against another asks this.

#ifndef TGRAPH_LIB_ANALYSIS_COST_H
#define TGRAPH_LIB_ANALYSIS_COST_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

//===----------------------------------------------------------------------===//
// Run time, roughly in nanoseconds
//===----------------------------------------------------------------------===//

/// For each element of a vector loop: plain arithmetic, or a load or a store that the cache serves.
constexpr double kArithmeticCost = 0.1;
/// The same for reading an element from main memory.
constexpr double kMemoryCost = 1;
/// The same for each element of the matrix in a product with a vector.
constexpr double kProductCost = 0.4;
/// What it takes to wake a thread.
constexpr double kTaskCost = 30000;

/// What an unknown extent counts as.
constexpr double kGuessedLength = 1000;

/// For each element, of any op on arrays or of an op in a fused body.
double estimateElementCost(Operation *op);

/// For the whole op. A dynamic extent counts as `dynamicLength`.
double estimateCost(Operation *op, double dynamicLength);

//===----------------------------------------------------------------------===//
// Compile time, in scalar ops
//===----------------------------------------------------------------------===//

constexpr size_t kLoopSize = 30;
constexpr size_t kCopyLoopSize = 12;
/// An op on tensors, in a loop that it shares.
constexpr size_t kTensorOpSize = 4;

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_COST_H
