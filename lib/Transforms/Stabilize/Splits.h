// Functions that grow or fall as an exponential does, written as `exp(log) * rest`.

#ifndef TGRAPH_LIB_TRANSFORMS_STABILIZE_SPLITS_H
#define TGRAPH_LIB_TRANSFORMS_STABILIZE_SPLITS_H

#include "Dialect/Utils/Algebra.h"

namespace tgraph {

/// Null stands for a log of 0, and for a rest of 1.
struct Split {
  Value log = {};
  Value rest = {};
};

/// cosh, sinh, i0, i1, or a multiple of `1 + tanh(x)`, `1 - tanh(x)` or `1 - tanh(x) * tanh(x)`.
bool isGrowingFunction(Operation *op);
Split splitGrowingFunction(ArrayBuilder &arrays, Operation *op);
/// The logarithm of the last three of those, when it is written with `log1p`. Otherwise null.
Value takeLogarithmOfTanh(ArrayBuilder &arrays, Log1pOp op);

/// The terms of `op` if it is a `cumsum`, and otherwise null.
Value getRunningTerms(Operation *op);
/// Those running sums, from the split of their terms. The rest is null if theirs is.
Split splitRunningSums(ArrayBuilder &arrays, CumulateOp op, Split terms);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_STABILIZE_SPLITS_H
