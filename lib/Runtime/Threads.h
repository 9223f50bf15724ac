#ifndef TGRAPH_LIB_RUNTIME_THREADS_H
#define TGRAPH_LIB_RUNTIME_THREADS_H

#include "tgraph/Runtime/Context.h"

#include <functional>

namespace tgraph::runtime {

/// Runs `work` on this thread with `own`, and on up to `helpers` other threads with contexts of
/// theirs. A helper may come late or never, so each run must take tasks until none is left.
void runOnThreads(int64_t helpers, Context &own, const std::function<void(Context &)> &work);

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_THREADS_H
