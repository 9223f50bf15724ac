#ifndef TGRAPH_LIB_TRANSFORMS_TILE_RUNNINGTOTALS_H
#define TGRAPH_LIB_TRANSFORMS_TILE_RUNNINGTOTALS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Makes each running total along the last axis of a large array finish one row before the next.
/// Gives how many it changed.
size_t runTotalsByRows(Operation *root);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_TILE_RUNNINGTOTALS_H
