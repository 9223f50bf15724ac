// Finding ops that can be merged into one without making a cycle, and reordering the block after.

#ifndef TGRAPH_LIB_TRANSFORMS_SUPPORT_SCHEDULE_H
#define TGRAPH_LIB_TRANSFORMS_SUPPORT_SCHEDULE_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Calls `visit` for each use that `op`, or an op inside it, makes of a result from `op`'s block.
void forEachProducer(Operation *op, function_ref<void(Operation *producer)> visit);

/// Puts each op after those it uses, and otherwise keeps the order. Linear, unlike upstream's
/// `sortTopologically`, which rescans the block until nothing moves.
void restoreOrder(Block &block);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SUPPORT_SCHEDULE_H
