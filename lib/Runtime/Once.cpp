#include "tgraph/Runtime/Once.h"

#include <thread>
#include <unistd.h>

using namespace std::chrono_literals;
using namespace tgraph::runtime;

struct Once::Results {
  EntryPoint body = nullptr;
  Context owner;
  std::vector<Slot> slots;
  /// For other bodies.
  Once rest;
};

Once::~Once() { delete kept.load(); }

bool Once::run(Context &context, EntryPoint body, int64_t slotCount, const Slot *arguments) {
  auto fresh = std::make_unique<Results>();
  fresh->body = body;
  fresh->slots.resize(slotCount + 1);
  fresh->owner.host = context.host;
  if (body(&fresh->owner, arguments, fresh->slots.data()) != 0) {
    context.failure = fresh->owner.failure;
    return false;
  }
  fresh->owner.arena.trim();
  kept = fresh.release();
  return true;
}

static bool waitBriefly(Context &context) {
  if (context.host)
    context.host->expectLongWork();
  std::this_thread::sleep_for(200us);
  return !context.host || context.host->poll(context);
}

const Slot *Once::get(Context &context, EntryPoint body, int64_t slotCount, const Slot *arguments) {
  Results *results = kept.load(std::memory_order_acquire);
  for (; !results; results = kept) {
    bool isOurs = worker.exchange(getpid()) != getpid();
    bool goesOn = isOurs ? kept || run(context, body, slotCount, arguments) : waitBriefly(context);
    if (isOurs)
      worker = 0;
    if (!goesOn)
      return nullptr;
  }
  return results->body == body ? results->slots.data()
                               : results->rest.get(context, body, slotCount, arguments);
}
