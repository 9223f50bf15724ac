#include "tgraph/Runtime/Symbols.h"
#include "tgraph/Runtime/Messages.h"

#include <algorithm>
#include <cstring>

namespace tgraph::runtime {

int64_t tgraph_product(int64_t a, int64_t b) {
  int64_t product = 0;
  return a < 0 || b < 0 || __builtin_mul_overflow(a, b, &product) ? -1 : product;
}

void *tgraph_allocate(Context *context, int64_t count, int64_t size) {
  int64_t bytes = tgraph_product(count, size);
  if (bytes < 0) {
    context->fail("ValueError", "array is too big: its size in bytes overflows 64 bits");
    return nullptr;
  }
  void *data = context->arena.allocate(bytes);
  if (!data)
    context->fail("MemoryError", "cannot allocate " + std::to_string(bytes) + " bytes");
  return data;
}

void tgraph_release(Context *context, void *data) { context->arena.release(data); }

void *tgraph_move_rows(Context *context, void *data, int64_t first, int64_t end, int64_t rows,
                       int64_t rowBytes) {
  void *moved = tgraph_allocate(context, rows, rowBytes);
  if (moved) {
    std::memcpy(moved, static_cast<char *>(data) + first * rowBytes, (end - first) * rowBytes);
    context->arena.release(data);
  }
  return moved;
}

Handle *tgraph_clone_handle(Context *context, Handle *handle) {
  if (std::unique_ptr<Handle> copy = handle->clone())
    return context->adopt(std::move(copy));
  context->fail("RuntimeError", "cannot copy a value of the host's");
  return nullptr;
}

void tgraph_release_handle(Context *context, Handle *handle) { context->release(handle); }

int32_t tgraph_draw(Context *context, Handle *generator, int64_t distribution,
                    const ParameterRun *parameters, int64_t count, Slot *out) {
  const DistributionSignature &law = kDistributionSignatures[distribution];
  try {
    const char *problem =
        sample(distribution, static_cast<Generator *>(generator)->bits, parameters, count, out);
    if (!problem)
      return 0;
    context->fail("ValueError", std::string(law.name) + ": " + problem);
  } catch (const std::bad_alloc &) {
    context->fail("MemoryError", "cannot allocate scratch memory");
  }
  return 1;
}

int32_t tgraph_foreign(Context *context, int64_t id, const Slot *operands, Slot *results) {
  if (context->host)
    return !context->host->call(*context, id, operands, results);
  context->fail("NotImplementedError", "this function needs a host to run its foreign ops");
  return 1;
}

int32_t tgraph_poll(Context *context) { return context->host && !context->host->poll(*context); }

int32_t tgraph_check_indices(Context *context, const int64_t *indices, int64_t count,
                             int64_t extent) {
  // A sign bit is set for any index out of range. Without branches, the loop is vectorised.
  auto findFaults = [bound = static_cast<uint64_t>(extent)](uint64_t index) {
    return (index + bound) | (bound - 1 - index);
  };
  uint64_t faults = 0;
  for (int64_t index : std::span(indices, count))
    faults |= findFaults(index);
  if (faults >> 63 == 0)
    return 0;
  int64_t index =
      *std::find_if(indices, indices + count, [&](int64_t i) { return findFaults(i) >> 63; });
  context->fail("IndexError", "index " + std::to_string(index) +
                                  " is out of bounds for an axis of size " +
                                  std::to_string(extent));
  return 1;
}

const Slot *tgraph_once(Context *context, Once *once, EntryPoint body, int64_t slotCount) {
  return once->get(*context, body, slotCount);
}

const Slot *tgraph_once_bound(Context *context, EntryPoint body, int64_t slotCount,
                              const Slot *arguments) {
  if (context->binding)
    return context->binding->get(*context, body, slotCount, arguments);
  auto *results = static_cast<Slot *>(tgraph_allocate(context, slotCount + 1, sizeof(Slot)));
  return results && body(context, arguments, results) == 0 ? results : nullptr;
}

const Slot *tgraph_once_while_same(Context *context, Once *once, EntryPoint body, int64_t slotCount,
                                   const Slot *arguments, const int64_t *layout) {
  return once->getWhileSame(*context, body, slotCount, arguments, layout);
}

void tgraph_fail(Context *context, const char *site, const char *places, int64_t first,
                 int64_t second) {
  std::string_view exception = site;
  std::string_view message = site + exception.size() + 1;
  if (!exception.empty())
    context->fail(exception, formatMessage(message, first, second));
  if (!context->failure.location.empty())
    return;
  const char *number = site + exception.size() + message.size() + 2;
  for (uint64_t skipped = std::strtoull(number, nullptr, 10); skipped > 0; --skipped)
    places += std::strlen(places) + 1;
  context->failure.location = places;
}

uint64_t tgraph_integer_power(uint64_t base, uint64_t exponent) {
  uint64_t power = 1;
  for (; exponent; exponent >>= 1, base *= base)
    if (exponent & 1)
      power *= base;
  return power;
}

} // namespace tgraph::runtime
