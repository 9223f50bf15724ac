#ifndef TGRAPH_LIB_DIALECT_UTILS_AXES_H
#define TGRAPH_LIB_DIALECT_UTILS_AXES_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// As `BatchableOp::traceAxis`, for any op.
std::optional<AxisSources> traceAxis(Operation *op, int64_t axis);

/// The axis of the result that runs along this one of the operand. Nothing if positions mix there.
std::optional<int64_t> followAxis(OpOperand &operand, int64_t axis);

/// The operand that states the length of this axis of the result, or null. It must change with any
/// selection of positions.
OpOperand *findLengthOperand(Operation *op, int64_t axis);

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_AXES_H
