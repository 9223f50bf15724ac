#include "tgraph/Runtime/Once.h"

#include <algorithm>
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
  /// For `getWhileSame`, whose calls each hold the results that they read.
  std::shared_ptr<Results> latest;
  std::vector<std::string> arguments;
};

Once::~Once() { delete kept.load(); }

std::unique_ptr<Once::Results> Once::run(Context &context, EntryPoint body, int64_t slotCount,
                                         const Slot *arguments) {
  auto fresh = std::make_unique<Results>();
  fresh->body = body;
  fresh->slots.resize(slotCount + 1);
  fresh->owner.host = context.host;
  if (body(&fresh->owner, arguments, fresh->slots.data()) != 0) {
    context.failure = fresh->owner.failure;
    return nullptr;
  }
  fresh->owner.arena.trim();
  return fresh;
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
    if (isOurs && !kept)
      kept = run(context, body, slotCount, arguments).release();
    bool goesOn = isOurs ? kept != nullptr : waitBriefly(context);
    if (isOurs)
      worker = 0;
    if (!goesOn)
      return nullptr;
  }
  return results->body == body ? results->slots.data()
                               : results->rest.get(context, body, slotCount, arguments);
}

namespace {
struct Holder : Handle {
  explicit Holder(std::shared_ptr<void> held) : held(std::move(held)) {}
  std::unique_ptr<Handle> clone() const override { return std::make_unique<Holder>(held); }

  std::shared_ptr<void> held;
};
} // namespace

std::shared_ptr<Once::Results> Once::update(std::shared_ptr<Results> fresh) {
  auto store = kept ? nullptr : std::make_unique<Results>();
  for (int64_t process = getpid(); worker.exchange(process) == process;)
    std::this_thread::yield();
  if (!kept)
    kept = store.release();
  std::shared_ptr<Results> &latest = kept.load()->latest;
  if (fresh)
    latest.swap(fresh);
  std::shared_ptr<Results> current = latest;
  worker = 0;
  return current;
}

/// Of each scalar, and of each tensor's extents and elements.
static std::vector<std::string_view> getBytes(const Slot *arguments, const int64_t *layout) {
  std::vector<std::string_view> pieces;
  for (int64_t count = *layout++; count > 0; --count, layout += 2) {
    auto [rank, bytes] = std::pair(layout[0], layout[1]);
    for (int64_t axis = 0; axis < rank; ++axis)
      bytes *= arguments[1 + axis].integer;
    pieces.emplace_back(reinterpret_cast<const char *>(arguments + 1), rank * sizeof(Slot));
    pieces.emplace_back(static_cast<const char *>(rank > 0 ? arguments->pointer : arguments),
                        bytes);
    arguments += 1 + rank;
  }
  return pieces;
}

const Slot *Once::getWhileSame(Context &context, EntryPoint body, int64_t slotCount,
                               const Slot *arguments, const int64_t *layout) try {
  std::vector<std::string_view> pieces = getBytes(arguments, layout);
  std::shared_ptr<Results> results = update(nullptr);
  if (!results || !std::ranges::equal(pieces, results->arguments)) {
    results = run(context, body, slotCount, arguments);
    if (!results)
      return nullptr;
    results->arguments.assign(pieces.begin(), pieces.end());
    update(results);
  }
  context.adopt(std::make_unique<Holder>(results));
  return results->slots.data();
} catch (const std::bad_alloc &) {
  context.fail("MemoryError", "cannot keep the positions of a sparse matrix");
  return nullptr;
}
