#ifndef TGRAPH_LIB_REWRITING_UPSTREAM_H
#define TGRAPH_LIB_REWRITING_UPSTREAM_H

#include "tgraph/Transforms/Rules.h"

namespace tgraph {

/// Whether `op` is one of `arith` or `math` on scalars or tensors that lowering can keep as it is.
bool isUpstreamElementOp(Operation *op);

/// Replaces `arith.constant`, `ub.poison` and the loops and branches of `scf` by tgraph's own.
void adoptUpstreamOps(Operation *root, RewriteCounts &counts);

} // namespace tgraph

#endif // TGRAPH_LIB_REWRITING_UPSTREAM_H
