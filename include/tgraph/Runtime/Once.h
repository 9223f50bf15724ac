#ifndef TGRAPH_RUNTIME_ONCE_H
#define TGRAPH_RUNTIME_ONCE_H

#include "tgraph/Runtime/Context.h"

#include <atomic>

namespace tgraph::runtime {

/// Keeps the results of `tgraph.once` ops.
class Once {
public:
  Once() = default;
  Once(const Once &) = delete;
  Once &operator=(const Once &) = delete;
  ~Once();

  /// Runs `body` unless it has succeeded before, or waits for the thread that is running it. Null
  /// after a failure, which `context` then holds.
  const Slot *get(Context &context, EntryPoint body, int64_t slotCount,
                  const Slot *arguments = nullptr);
  /// For a `Once` that nothing calls `get` on. It runs `body` unless the arguments are those of the
  /// last run. `layout` has their count, and then the rank and the element's width of each. The
  /// results last as long as the call does.
  const Slot *getWhileSame(Context &context, EntryPoint body, int64_t slotCount,
                           const Slot *arguments, const int64_t *layout);

private:
  struct Results;

  static std::unique_ptr<Results> run(Context &context, EntryPoint body, int64_t slotCount,
                                      const Slot *arguments);
  /// Gives the latest results of `getWhileSame`, after putting any `fresh` ones in their place.
  std::shared_ptr<Results> update(std::shared_ptr<Results> fresh);

  std::atomic<Results *> kept = nullptr;
  /// The process in which a thread is running a body, or 0. A mutex would stay locked after a fork.
  std::atomic<int64_t> worker = 0;
};

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_ONCE_H
