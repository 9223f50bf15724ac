// The rules of `eigh` and `svd` divide by the gaps between values, and leave out the pairs whose
// gaps are close to 0. What those add depends on the function that reads the decomposition.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_CLOSEPAIRS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_CLOSEPAIRS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Adds their part to a `tgraph.jvp` or `tgraph.vjp` that is about to be expanded, as a custom
/// derivative of each such function. Returns how many there are.
size_t markClosePairs(Operation *request);

/// Drops those markers. Each serves one request, and the next one out has a longer function.
void unmarkClosePairs(Operation *root);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_CLOSEPAIRS_H
