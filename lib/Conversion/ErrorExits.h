#ifndef TGRAPH_LIB_CONVERSION_ERROREXITS_H
#define TGRAPH_LIB_CONVERSION_ERROREXITS_H

#include "Memory.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace tgraph {

/// Turns each `tgraph.guard` into an unlikely branch to one block that records the failure and
/// returns 1. The arena owns all memory, so there is nothing to clean up on the way. `function` is
/// of the func or the LLVM dialect.
LogicalResult expandGuards(FunctionOpInterface function, SymbolTable &symbols);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_ERROREXITS_H
