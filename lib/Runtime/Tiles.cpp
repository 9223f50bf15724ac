// The first tile runs alone, which shows the shapes of the results. The others are grouped into
// tasks by their sizes only, so the number of threads changes no rounding.

#include "Threads.h"
#include "tgraph/Runtime/Symbols.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <utility>

namespace tgraph::runtime {

/// Each task keeps partial results, so this bounds their memory.
static constexpr int64_t kMaxTasks = 256;

static int64_t divideUp(int64_t a, int64_t b) { return a / b + (a % b > 0); }

template <typename T, typename Combine>
static void combineAs(void *total, const void *part, int64_t bytes, Combine combine) {
  std::span totals(static_cast<T *>(total), bytes / sizeof(T));
  std::transform(totals.begin(), totals.end(), static_cast<const T *>(part), totals.begin(),
                 combine);
}

static void combine(TileJoin join, void *total, const void *part, int64_t bytes) {
  switch (join) {
  case TileJoin::AddF64:
    return combineAs<double>(total, part, bytes, std::plus());
  case TileJoin::AddF32:
    return combineAs<float>(total, part, bytes, std::plus());
  case TileJoin::AddI64:
    return combineAs<uint64_t>(total, part, bytes, std::plus());
  case TileJoin::MaxF64:
    return combineAs<double>(total, part, bytes,
                             [](double a, double b) { return a > b || std::isnan(a) ? a : b; });
  case TileJoin::MinF64:
    return combineAs<double>(total, part, bytes,
                             [](double a, double b) { return a < b || std::isnan(a) ? a : b; });
  case TileJoin::All:
    return combineAs<uint8_t>(total, part, bytes, std::logical_and());
  case TileJoin::Any:
    return combineAs<uint8_t>(total, part, bytes, std::logical_or());
  case TileJoin::Stack:
    return;
  }
}

/// The bytes of a value in slots, leaving out the axes before `firstAxis`.
static int64_t countBytes(const TileValue &value, const Slot *slots, int64_t firstAxis) {
  int64_t bytes = value.width;
  for (int64_t axis = firstAxis; axis < value.rank; ++axis)
    bytes *= slots[1 + axis].integer;
  return bytes;
}

/// The length that all split operands have, or -1.
static int64_t countRows(std::span<const TileValue> split, const Slot *slots) {
  int64_t rows = slots[split[0].rank > 0].integer;
  for (const TileValue &value : split) {
    if (slots[value.rank > 0].integer != rows)
      return -1;
    slots += 1 + value.rank;
  }
  return rows;
}

/// Whether there are tensors to split, and their rows are all empty. There may be very many.
static bool hasOnlyEmptyRows(std::span<const TileValue> split, const Slot *slots) {
  bool hasTensor = false;
  for (const TileValue &value : split) {
    if (value.rank > 0 && countBytes(value, slots, 1) > 0)
      return false;
    hasTensor |= value.rank > 0;
    slots += 1 + value.rank;
  }
  return hasTensor;
}

namespace {
struct Output {
  bool isStacked() const { return join == TileJoin::Stack; }

  const TileValue &value;
  TileJoin join;
  /// Where it starts among the slots of the results.
  int64_t slot;
  /// Of one row if it is stacked, and otherwise of all.
  int64_t bytes = 0;
  char *data = nullptr;
  /// What each task has combined so far.
  char *partials = nullptr;
};

class TileLoop {
public:
  TileLoop(Context &context, EntryPoint body, const TileLayout &layout, const Slot *arguments,
           Slot *results, int64_t rows);
  bool run();

private:
  /// Gives the results in slots that `scratch` owns, or null.
  const Slot *runTile(Context &scratch, int64_t tile);
  bool allocateResults(const Slot *first);
  /// Copies or combines the results of a tile into place. A `task` of -1 stands for the totals.
  bool keep(Context &scratch, const Slot *own, int64_t tile, int64_t task, bool isFirst);
  bool runTask(Context &scratch, int64_t task);
  int64_t getHeight(int64_t tile) const { return std::min(tileRows, rows - tile * tileRows); }
  char *getPlace(const Output &stacked, int64_t tile) const {
    return stacked.data + tile * tileRows * stacked.bytes;
  }

  Context &context;
  EntryPoint body;
  std::span<const TileValue> split;
  std::span<const Slot> arguments;
  Slot *results;
  int64_t resultSlots = 0;
  std::vector<Output> outputs;
  int64_t rows, tileRows, tiles, tilesPerTask, tasks;
};
} // namespace

TileLoop::TileLoop(Context &context, EntryPoint body, const TileLayout &layout,
                   const Slot *arguments, Slot *results, int64_t rows)
    : context(context), body(body),
      split(reinterpret_cast<const TileValue *>(&layout + 1), layout.splitCount),
      arguments(arguments + 2, layout.argumentSlots), results(results), rows(rows),
      tileRows(arguments[0].integer), tiles(divideUp(rows, tileRows)),
      tilesPerTask(std::max(divideUp(arguments[1].integer, tileRows), divideUp(tiles, kMaxTasks))),
      tasks(divideUp(tiles - 1, tilesPerTask)) {
  for (const TileValue &value : std::span(split.data() + split.size(), layout.resultCount)) {
    outputs.push_back({value, static_cast<TileJoin>(value.join), resultSlots});
    resultSlots += 1 + value.rank;
  }
}

const Slot *TileLoop::runTile(Context &scratch, int64_t tile) {
  scratch.arena.releaseAll();
  scratch.failure.location.clear();
  auto *slots = static_cast<Slot *>(
      tgraph_allocate(&scratch, std::ssize(arguments) + resultSlots, sizeof(Slot)));
  if (!slots)
    return nullptr;
  Slot *own = std::ranges::copy(arguments, slots).out;
  Slot *next = slots;
  for (const TileValue &value : split) {
    if (value.rank > 0)
      next->pointer =
          static_cast<char *>(next->pointer) + tile * tileRows * countBytes(value, next, 1);
    next[value.rank > 0].integer = getHeight(tile);
    next += 1 + value.rank;
  }
  for (const Output &output : outputs) {
    own[output.slot].pointer = output.isStacked() && tile > 0 ? getPlace(output, tile) : nullptr;
    if (output.isStacked())
      own[output.slot + 1].integer = getHeight(tile) * output.bytes;
  }
  return body(&scratch, slots, own) == 0 ? own : nullptr;
}

bool TileLoop::allocateResults(const Slot *first) {
  std::copy_n(first, resultSlots, results);
  for (Output &output : outputs) {
    Slot *slots = results + output.slot;
    output.bytes = countBytes(output.value, slots, output.isStacked());
    if (output.isStacked())
      slots[1].integer = rows;
    else
      output.partials = static_cast<char *>(tgraph_allocate(&context, tasks, output.bytes));
    if (output.value.rank > 0)
      slots->pointer = tgraph_allocate(&context, output.isStacked() ? rows : 1, output.bytes);
    output.data = static_cast<char *>(output.value.rank > 0 ? slots->pointer : slots);
    if (!output.data || (!output.isStacked() && !output.partials))
      return false;
  }
  return true;
}

bool TileLoop::keep(Context &scratch, const Slot *own, int64_t tile, int64_t task, bool isFirst) {
  for (const Output &output : outputs) {
    const Slot *slots = own + output.slot;
    for (int64_t axis = 0; axis < output.value.rank; ++axis) {
      bool countsRows = axis == 0 && output.isStacked();
      if (slots[1 + axis].integer !=
          (countsRows ? getHeight(tile) : results[output.slot + 1 + axis].integer)) {
        scratch.fail("ValueError", "the results of the tiles do not fit together");
        return false;
      }
    }
    const void *part = output.value.rank > 0 ? slots->pointer : slots;
    if (output.isStacked()) {
      if (part != getPlace(output, tile))
        std::memcpy(getPlace(output, tile), part, getHeight(tile) * output.bytes);
      continue;
    }
    char *total = task < 0 ? output.data : output.partials + task * output.bytes;
    if (isFirst)
      std::memcpy(total, part, output.bytes);
    else
      combine(output.join, total, part, output.bytes);
  }
  return true;
}

bool TileLoop::runTask(Context &scratch, int64_t task) {
  int64_t first = 1 + task * tilesPerTask;
  for (int64_t tile = first; tile < first + std::min(tilesPerTask, tiles - first); ++tile) {
    const Slot *own = runTile(scratch, tile);
    if (!own || !keep(scratch, own, tile, task, tile == first))
      return false;
  }
  return true;
}

bool TileLoop::run() {
  Context &own = context.getScratch();
  const Slot *first = runTile(own, 0);
  if (first && !allocateResults(first))
    return false;
  if (!first || !keep(own, first, 0, -1, /*isFirst=*/true)) {
    context.failure = own.failure;
    return false;
  }

  if (context.host && tasks > 1)
    context.host->expectLongWork();
  std::atomic<int64_t> next = 0;
  std::mutex mutex;
  int64_t failedTask = tasks;
  runOnThreads(tasks - 1, own, [&](Context &scratch) {
    for (int64_t task = next++; task < tasks; task = next++) {
      bool isStopped = &scratch == &own && context.host && !context.host->poll(scratch);
      if (!isStopped && runTask(scratch, task))
        continue;
      // Earlier tasks have all been taken, so the failure reported is always the first.
      next = tasks;
      std::scoped_lock lock(mutex);
      if (task < failedTask) {
        failedTask = task;
        context.failure = scratch.failure;
      }
    }
  });
  if (failedTask < tasks)
    return false;

  for (const Output &output : outputs) {
    if (output.isStacked())
      continue;
    for (int64_t task = 0; task < tasks; ++task)
      combine(output.join, output.data, output.partials + task * output.bytes, output.bytes);
    context.arena.release(output.partials);
  }
  return true;
}

void *tgraph_allocate_stacked(Context *context, const Slot *offer, int64_t bytes) {
  return offer[0].pointer && offer[1].integer == bytes ? offer[0].pointer
                                                       : tgraph_allocate(context, 1, bytes);
}

int32_t tgraph_tiles(Context *context, EntryPoint body, const TileLayout *layout,
                     const Slot *arguments, Slot *results) {
  std::span values(reinterpret_cast<const TileValue *>(layout + 1),
                   layout->splitCount + layout->resultCount);
  int64_t tileRows = arguments[0].integer;
  std::span split = values.first(layout->splitCount);
  int64_t rows = countRows(split, arguments + 2);
  if (tileRows > 0 && rows / 2 >= tileRows && !hasOnlyEmptyRows(split, arguments + 2))
    return !TileLoop(*context, body, *layout, arguments, results, rows).run();
  Slot *offer = results;
  for (const TileValue &value : values.last(layout->resultCount))
    std::exchange(offer, offer + 1 + value.rank)->pointer = nullptr;
  return body(context, arguments + 2, results);
}

} // namespace tgraph::runtime
