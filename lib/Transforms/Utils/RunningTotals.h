// `tgraph.cumulate`, written as loops.

#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_RUNNINGTOTALS_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_RUNNINGTOTALS_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// A loop that takes a whole slice at each step along the op's axis.
Value cumulateBySlices(CumulateOp op, ArrayBuilder &arrays);

/// Along the last axis, each of those steps would read a cache line for every element. This nest of
/// loops finishes one row before the next. Null for another axis, or an array that stays in cache.
Value cumulateByRows(CumulateOp op, ArrayBuilder &arrays);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_RUNNINGTOTALS_H
