#include "tgraph/Runtime/Once.h"

using namespace tgraph::runtime;

const Slot *Once::get(Context &context, EntryPoint body, int64_t slotCount) {
  if (Results *results = kept.load(std::memory_order_acquire))
    return results->slots.data();
  // Threads that arrive together each do the work. A lock could be held across a fork.
  auto fresh = std::make_unique<Results>();
  fresh->slots.resize(slotCount + 1);
  fresh->owner.host = context.host;
  if (body(&fresh->owner, nullptr, fresh->slots.data()) != 0) {
    context.failure = fresh->owner.failure;
    return nullptr;
  }
  fresh->owner.arena.trim();
  Results *earlier = nullptr;
  return (kept.compare_exchange_strong(earlier, fresh.get()) ? fresh.release() : earlier)
      ->slots.data();
}
