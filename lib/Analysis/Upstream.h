// What tgraph can make of the ops of other dialects.

#ifndef TGRAPH_LIB_ANALYSIS_UPSTREAM_H
#define TGRAPH_LIB_ANALYSIS_UPSTREAM_H

#include "tgraph/Dialect/Functions.h"

namespace tgraph {

/// Whether `op` is one of `arith` or `math` on scalars or tensors that lowering can keep as it is.
bool isUpstreamElementOp(Operation *op);

/// Whether `op` is one of `linalg` on tensors, with a body of such ops, that can run on memrefs.
bool isLinalgOnTensors(Operation *op);

/// Whether `op` is a call that passes only numbers, which an entry point can make.
bool isScalarCall(Operation *op);

/// Whether the phase `adopt` replaces `op`, which is not tgraph's.
bool isAdoptable(Operation *op);

/// Whether lowering has code for `op`, which is not tgraph's. Any other op passes through, which
/// only a function that keeps its signature allows.
bool hasLowering(Operation *op);

/// Whether the function has any op or type of tgraph's, or an op that is lowered as those are.
bool hasOwnOps(func::FuncOp function);

/// Whether an entry point can take or give such a value.
inline bool isEntryType(Type type) {
  return isValueType(type) && (!isa<ListType>(type) || holdsArrays(type));
}

inline bool hasEntryTypes(func::FuncOp function) {
  return llvm::all_of(function.getArgumentTypes(), isEntryType) &&
         llvm::all_of(function.getResultTypes(), isEntryType);
}

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_UPSTREAM_H
