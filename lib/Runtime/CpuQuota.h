#ifndef TGRAPH_LIB_RUNTIME_CPUQUOTA_H
#define TGRAPH_LIB_RUNTIME_CPUQUOTA_H

#include <cstdint>
#include <optional>
#include <string>

namespace tgraph::runtime {

/// How many threads the process's control groups can keep busy, if any has a quota. It reads `proc`
/// and `sys` under `root`.
std::optional<int64_t> findCpuQuota(const std::string &root = "");

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_CPUQUOTA_H
