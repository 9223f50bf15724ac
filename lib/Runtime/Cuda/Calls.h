// What the functions of Symbols.h are written with.

#ifndef TGRAPH_LIB_RUNTIME_CUDA_CALLS_H
#define TGRAPH_LIB_RUNTIME_CUDA_CALLS_H

#include "Session.h"
#include "Symbols.h"

#include <chrono>
#include <span>
#include <utility>

namespace tgraph::runtime::cuda {

/// Runs `action` on the context's session. An exception must not unwind through compiled code.
template <typename Action>
int32_t runGuarded(Context *context, Action action) {
  try {
    Current current;
    action(Session::of(*context));
    return 0;
  } catch (Failure &failure) {
    context->failure = std::move(failure);
  } catch (const std::bad_alloc &) {
    context->fail("MemoryError", "cannot allocate scratch memory");
  }
  return 1;
}

/// Queues `work`, which is given these addresses among other things.
template <typename Work>
void runTimed(Session &session, const char *name, std::span<const Slot> operands, Work work) {
  if (!session.timings) {
    work();
    return;
  }
  Timing timing{name, 0, 0};
  // The views of one array, such as its columns, share its end.
  std::map<uintptr_t, size_t> byEnd;
  for (const Slot &operand : operands) {
    size_t rest = session.measureArray(operand.pointer);
    size_t &longest = byEnd[reinterpret_cast<uintptr_t>(operand.pointer) + rest];
    longest = std::max(longest, rest);
  }
  for (auto [end, bytes] : byEnd)
    timing.bytes += bytes;
  session.wait();
  auto start = std::chrono::steady_clock::now();
  work();
  session.wait();
  timing.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  session.timings->push_back(timing);
}

/// For a call of a library.
template <typename Action>
int32_t runGuarded(Context *context, const char *name, std::span<const Matrices> operands,
                   Action action) {
  return runGuarded(context, [&](Session &session) {
    std::array<Slot, 3> addresses{};
    for (size_t k = 0; k < operands.size(); ++k)
      addresses[k].pointer = operands[k].data;
    runTimed(session, name, addresses, [&] { action(session); });
  });
}

/// For a size that a library takes.
inline int narrow(int64_t size) {
  if (!std::in_range<int>(size))
    throw Failure{"ValueError", "NVIDIA's libraries cannot take a size of " + std::to_string(size),
                  ""};
  return static_cast<int>(size);
}

} // namespace tgraph::runtime::cuda

#endif // TGRAPH_LIB_RUNTIME_CUDA_CALLS_H
