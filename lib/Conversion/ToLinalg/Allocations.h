#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_ALLOCATIONS_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_ALLOCATIONS_H

#include "Analysis/Lifetimes.h"

namespace tgraph {

/// The operand that the buffer plan lets `result` overwrite, or null.
OpOperand *getPlannedOperand(OpResult result, const Lifetimes &lifetimes);

/// The last op of a function's body that may ask for an array, and so fail for lack of memory. It
/// may be the terminator, which copies what it cannot give away. Null if there is none.
Operation *findLastAllocation(Block &body, const Lifetimes &lifetimes);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_ALLOCATIONS_H
