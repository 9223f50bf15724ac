#include "Runtime/CpuQuota.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>

/// The quota on a system that has these files.
static std::optional<int64_t> findQuotaWith(const std::map<std::string, std::string> &files) {
  llvm::SmallString<128> folder;
  EXPECT_FALSE(llvm::sys::fs::createUniqueDirectory("tgraph-quota", folder));
  std::filesystem::path root(folder.c_str());
  for (const auto &[name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  std::optional<int64_t> quota = tgraph::runtime::findCpuQuota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsRoundedDownToAtLeastOneThread) {
  for (auto [text, threads] : {std::pair("250000 100000", 2), {"50000 100000", 1}})
    EXPECT_EQ(findQuotaWith({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", text}}),
              threads);
}

TEST(CpuQuota, IsTheLeastAmongAGroupAndItsParents) {
  EXPECT_EQ(findQuotaWith({{"proc/self/cgroup", "0::/pod/job/task"},
                           {"sys/fs/cgroup/pod/job/task/cpu.max", "max 100000"},
                           {"sys/fs/cgroup/pod/job/cpu.max", "800000 100000"},
                           {"sys/fs/cgroup/pod/cpu.max", "150000 50000"}}),
            3);
}

TEST(CpuQuota, IsReadFromVersion1WhereTheHostsPathIsHidden) {
  EXPECT_EQ(findQuotaWith({{"proc/self/cgroup", "5:cpuset:/a\n4:cpu,cpuacct:/docker/a\n0::/"},
                           {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000"},
                           {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            4);
}

TEST(CpuQuota, MayBeAbsent) {
  EXPECT_EQ(findQuotaWith({}), std::nullopt);
  EXPECT_EQ(findQuotaWith({{"proc/self/cgroup", "4:cpu:/\n0::/"},
                           {"sys/fs/cgroup/cpu.max", "max 100000"},
                           {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                           {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}
