#ifndef TGRAPH_LIB_TRANSFORMS_PRECOMPUTE_PATTERNS_H
#define TGRAPH_LIB_TRANSFORMS_PRECOMPUTE_PATTERNS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// An op's operands, and then the values from outside that its regions use.
SmallVector<Value> getInputs(Operation *op);

/// Moves the work on the positions of sparse matrices into a `tgraph.once while_same`. Returns how
/// many values that keeps.
size_t rememberPatterns(Block &block);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_PRECOMPUTE_PATTERNS_H
