#ifndef TGRAPH_LIB_CONVERSION_TOLLVM_ERROREXITS_H
#define TGRAPH_LIB_CONVERSION_TOLLVM_ERROREXITS_H

#include "../Memory.h"

namespace tgraph {

/// Turns each `tgraph.guard` into an unlikely branch to one block that records the failure and
/// returns 1. The arena owns all memory, so there is nothing to clean up on the way.
void expandGuards(LLVM::LLVMFuncOp function, SymbolTable &symbols);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLLVM_ERROREXITS_H
