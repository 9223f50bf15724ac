#include "CpuQuota.h"

#include <algorithm>
#include <fstream>

namespace tgraph::runtime {

/// "max" and -1 both mean that there is no quota.
static std::optional<int64_t> readQuota(const std::string &group, bool isVersion2) {
  int64_t quota = 0, period = 0;
  if (isVersion2) {
    std::ifstream(group + "/cpu.max") >> quota >> period;
  } else {
    std::ifstream(group + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(group + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0)
    return std::nullopt;
  // A thread more than the quota pays for would get them all throttled.
  return std::max<int64_t>(quota / period, 1);
}

std::optional<int64_t> findCpuQuota(const std::string &root) {
  std::optional<int64_t> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    bool isVersion2 = controllers.empty();
    if (!isVersion2 && ("," + controllers + ",").find(",cpu,") == std::string::npos)
      continue;
    std::string mount = root + (isVersion2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A parent's quota holds too, and a container may see its own group as the root.
    for (size_t end = path.size(); end != std::string::npos;
         end = end == 0 ? std::string::npos : path.rfind('/', end - 1))
      if (std::optional<int64_t> quota = readQuota(mount + path.substr(0, end), isVersion2))
        least = std::min(*quota, least.value_or(*quota));
  }
  return least;
}

} // namespace tgraph::runtime
