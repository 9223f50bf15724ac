#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_SMALLSOLVERS_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_SMALLSOLVERS_H

#include "Emitter.h"

namespace tgraph {

/// Emits a Cholesky factorisation or a triangular solve as scalar ops, if `routine` is one and its
/// matrices are small and static. They round and fail as the runtime's do. The last of `matrices`
/// is overwritten.
bool emitSmallSolver(Emitter &emit, const RoutineFacts &routine, ArrayRef<Buffer> matrices);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_SMALLSOLVERS_H
