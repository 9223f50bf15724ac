#include "Threads.h"

#include "CpuQuota.h"
#include "Load.h"
#include "tgraph/Runtime/Tiles.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <map>
#include <mutex>
#include <pthread.h>
#include <sched.h>
#include <thread>

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

namespace tgraph::runtime {

/// A helper waits this long for a sampler's next call before it sleeps. Waking takes as long.
static constexpr auto kPatience = 50us;
/// A thread that asked for help this recently is taken to be busy with a core of its own.
static constexpr auto kRecent = 50ms;

static std::atomic<bool> prefersOneThread = false;

void preferOneThread() { prefersOneThread = true; }

namespace {
/// Its threads never end, so it is never destroyed. A forked child makes a new one.
class Pool {
public:
  static Pool &get();
  void run(int64_t helpers, Context &own, const std::function<void(Context &)> &work);

private:
  int64_t countSpareCores();
  int hire(int64_t wanted);
  bool takeSeat();
  void help();

  static inline std::atomic<Pool *> current = nullptr;

  const char *setting = std::getenv("OMP_NUM_THREADS");
  int64_t limit = setting ? std::strtol(setting, nullptr, 10) : 0;
  int64_t quota = findCpuQuota().value_or(CPU_SETSIZE);
  std::mutex callersMutex;
  std::map<std::thread::id, Clock::time_point> callers;

  /// Held by the caller whose work the helpers do.
  std::mutex turn;
  int hired = 0;
  const std::function<void(Context &)> *job = nullptr;
  std::atomic<int> seats = 0;
  std::atomic<int> finished = 0;
};
} // namespace

[[maybe_unused]] static const int forkHandler = pthread_atfork(nullptr, nullptr, preferOneThread);

Pool &Pool::get() {
  [[maybe_unused]] static const int forgetsAtFork =
      pthread_atfork(nullptr, nullptr, [] { current = nullptr; });
  if (Pool *pool = current)
    return *pool;
  auto fresh = std::make_unique<Pool>();
  Pool *earlier = nullptr;
  return current.compare_exchange_strong(earlier, fresh.get()) ? *fresh.release() : *earlier;
}

/// This thread's share of the cores, less the one that it runs on.
int64_t Pool::countSpareCores() {
  if (limit <= 0 && prefersOneThread)
    return 0;
  int64_t cores = std::min(countAllowedCores() - countBusyCores(), quota);
  std::scoped_lock lock(callersMutex);
  Clock::time_point now = callers[std::this_thread::get_id()] = Clock::now();
  std::erase_if(callers, [&](const auto &caller) { return now - caller.second > kRecent; });
  return std::min(limit > 0 ? limit : cores, cores / std::ssize(callers)) - 1;
}

int Pool::hire(int64_t wanted) {
  try {
    for (; hired < wanted; ++hired)
      std::thread(&Pool::help, this).detach();
  } catch (const std::system_error &) {
    return hired;
  }
  return static_cast<int>(wanted);
}

bool Pool::takeSeat() {
  int free = seats;
  return free > 0 && seats.compare_exchange_weak(free, free - 1);
}

void Pool::help() {
  Context context;
  for (Clock::time_point idleSince = Clock::now();;) {
    if (takeSeat()) {
      (*job)(context);
      ++finished;
      idleSince = Clock::now();
    } else if (Clock::now() - idleSince > kPatience) {
      context.reset();
      seats.wait(0);
    }
  }
}

void Pool::run(int64_t helpers, Context &own, const std::function<void(Context &)> &work) {
  helpers = std::min(helpers, countSpareCores());
  std::unique_lock lock(turn, std::defer_lock);
  if (helpers <= 0 || !lock.try_lock()) {
    work(own);
    return;
  }
  int offered = hire(helpers);
  job = &work;
  finished = 0;
  seats = offered;
  seats.notify_all();
  work(own);
  for (int taken = offered - seats.exchange(0); finished < taken;)
    std::this_thread::yield();
}

void runOnThreads(int64_t helpers, Context &own, const std::function<void(Context &)> &work) {
  if (helpers > 0)
    Pool::get().run(helpers, own, work);
  else
    work(own);
}

} // namespace tgraph::runtime
