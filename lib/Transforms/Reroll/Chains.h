#ifndef TGRAPH_LIB_TRANSFORMS_REROLL_CHAINS_H
#define TGRAPH_LIB_TRANSFORMS_REROLL_CHAINS_H

#include "Columns.h"
#include "tgraph/Runtime/Routines.h"

namespace tgraph {

/// What the routine `fold_chains` gives, from ops that have derivatives. Each step has an operand,
/// and each chain stops before the step at its end.
Value foldChainsInLoops(ArrayBuilder &arrays, Columns &columns, ArrayRef<Value> operands,
                        ArrayRef<runtime::ChainStep> steps, ArrayRef<int64_t> ends);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_REROLL_CHAINS_H
