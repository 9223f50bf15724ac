#ifndef TGRAPH_TRANSFORMS_COST_H
#define TGRAPH_TRANSFORMS_COST_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// An op that costs this much takes longer than reading its result from memory.
constexpr double kCostlyElement = 1;

/// Roughly the nanoseconds that an element op or a table access takes for each element of a vector
/// loop.
double estimateElementCost(Operation *op);

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_COST_H
