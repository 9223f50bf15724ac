#include "Load.h"

#include <atomic>
#include <cstdio>
#include <ctime>
#include <sched.h>
#include <unistd.h>

namespace tgraph::runtime {

/// The kernel counts in hundredths of a second.
static constexpr double kWindowSeconds = 0.08;
/// A core is busy if others take this share of it.
static constexpr double kBusyShare = 0.5;

static double readSeconds(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
}

/// The time that other processes have spent on our cores, from some start.
static double readSecondsOfOthers() {
  cpu_set_t allowed;
  FILE *table = sched_getaffinity(0, sizeof(allowed), &allowed) == 0
                    ? std::fopen("/proc/stat", "re")
                    : nullptr;
  if (!table)
    return 0;
  double ticks = 0;
  char line[512];
  // The first line has the totals. Work at a low priority gives way, so it does not count.
  for (bool isFirst = true; std::fgets(line, sizeof(line), table) && line[0] == 'c';
       isFirst = false) {
    unsigned core = 0;
    double user = 0;
    double system = 0;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel wrote them.
    if (!isFirst && std::sscanf(line, "cpu%u %lf %*f %lf", &core, &user, &system) == 3 &&
        CPU_ISSET(core, &allowed))
      ticks += user + system;
  }
  std::fclose(table);
  return ticks / static_cast<double>(sysconf(_SC_CLK_TCK)) - readSeconds(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t countAllowedCores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

int64_t countBusyCores() {
  static std::atomic<double> lastLook = 0;
  static std::atomic<double> lastSeconds = 0;
  static std::atomic<int64_t> busy = 0;
  double now = readSeconds(CLOCK_MONOTONIC_COARSE);
  double then = lastLook;
  if (now - then > kWindowSeconds && lastLook.compare_exchange_strong(then, now)) {
    double seconds = readSecondsOfOthers();
    double cores = (seconds - lastSeconds.exchange(seconds)) / (now - then);
    busy = then > 0 && cores > 0 ? static_cast<int64_t>(cores + 1 - kBusyShare) : 0;
  }
  return busy;
}

} // namespace tgraph::runtime
