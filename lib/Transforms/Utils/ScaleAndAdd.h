// The routines "gemm" and "convolve" compute `alpha * product(a, b) + beta * c`.

#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_SCALEANDADD_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_SCALEANDADD_H

#include "tgraph/Dialect/Rules.h"

namespace tgraph {

/// A call to `routine` that gives just the product, with the shape and checks of `op`.
Value callProduct(ArrayBuilder &arrays, StringRef routine, Operation *op, Value lhs, Value rhs);

/// Moves a scalar factor into alpha, and a term into c and beta.
void addScaleAndAddRules(Rules &rules);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_SCALEANDADD_H
