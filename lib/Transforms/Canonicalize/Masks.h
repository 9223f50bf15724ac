#ifndef TGRAPH_LIB_TRANSFORMS_CANONICALIZE_MASKS_H
#define TGRAPH_LIB_TRANSFORMS_CANONICALIZE_MASKS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Moves each mask past the products that use it. Returns how many products that were.
size_t applyMasksLast(Operation *root);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_CANONICALIZE_MASKS_H
