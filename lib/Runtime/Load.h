#ifndef TGRAPH_RUNTIME_LOAD_H
#define TGRAPH_RUNTIME_LOAD_H

#include <cstdint>

namespace tgraph::runtime {

/// By the calling thread's affinity.
int64_t countAllowedCores();

/// How many of the cores that this process may use have lately been kept busy by other processes.
/// Threads that share those would wait for each other a time slice at a time.
int64_t countBusyCores();

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_LOAD_H
