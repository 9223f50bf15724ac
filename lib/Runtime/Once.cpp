#include "tgraph/Runtime/Once.h"

using namespace tgraph::runtime;

struct Once::Results {
  EntryPoint body = nullptr;
  Context owner;
  std::vector<Slot> slots;
  /// For other bodies.
  Once rest;
};

Once::~Once() { delete kept.load(); }

const Slot *Once::get(Context &context, EntryPoint body, int64_t slotCount, const Slot *arguments) {
  Results *results = kept.load(std::memory_order_acquire);
  if (!results) {
    // Threads that arrive together each do the work. A lock could be held across a fork.
    auto fresh = std::make_unique<Results>();
    fresh->body = body;
    fresh->slots.resize(slotCount + 1);
    fresh->owner.host = context.host;
    if (body(&fresh->owner, arguments, fresh->slots.data()) != 0) {
      context.failure = fresh->owner.failure;
      return nullptr;
    }
    fresh->owner.arena.trim();
    if (kept.compare_exchange_strong(results, fresh.get()))
      results = fresh.release();
  }
  return results->body == body ? results->slots.data()
                               : results->rest.get(context, body, slotCount, arguments);
}
