#include "tgraph/Runtime/Caller.h"

#include "tgraph/Runtime/Symbols.h"

#include <algorithm>
#include <cstring>

namespace tgraph::runtime {

namespace {
struct ElementFacts {
  const char *name;
  int64_t width;
};
} // namespace

static constexpr std::array<ElementFacts, TGraphGenerator + 1> kElements = {
    {{"bool", 1},
     {"int8", 1},
     {"int16", 2},
     {"int32", 4},
     {"int64", 8},
     {"uint8", 1},
     {"uint16", 2},
     {"uint32", 4},
     {"uint64", 8},
     {"float32", 4},
     {"float64", 8},
     {"generator", sizeof(TGraphRng)}}};

static TGraphRng pack(const Pcg64::State &state) {
  auto low = [](__uint128_t wide) { return static_cast<uint64_t>(wide); };
  return {{low(state.value), low(state.value >> 64), low(state.increment),
           low(state.increment >> 64), uint64_t{state.hasSpare} << 32 | state.spare}};
}

static Pcg64::State unpack(const TGraphRng &rng) {
  auto join = [&](int low) { return __uint128_t{rng.words[low + 1]} << 64 | rng.words[low]; };
  return {join(0), join(2), rng.words[4] >> 32 != 0, static_cast<uint32_t>(rng.words[4])};
}

static bool passArgument(Context &context, const TGraphArray &array, const Parameter &parameter,
                         size_t position, Slot *slots) {
  auto refuse = [&](const char *exception, const std::string &problem) {
    context.fail(exception, "argument #" + std::to_string(position) + " " + problem);
    return false;
  };
  auto [name, width] = kElements[parameter.element];
  if (array.element != parameter.element || array.rank != parameter.rank)
    return refuse("TypeError", std::string("must be of ") + name + " and have rank " +
                                   std::to_string(parameter.rank));
  if (array.rank > 0 && !array.shape)
    return refuse("ValueError", "has no shape");
  int64_t bytes = width;
  for (int32_t axis = 0; axis < array.rank; ++axis)
    bytes = tgraph_product(bytes, slots[1 + axis].integer = array.shape[axis]);
  if (bytes < 0)
    return refuse("ValueError", "has a negative extent, or a size that overflows");
  if (bytes > 0 && !array.data)
    return refuse("ValueError", "has no data");

  if (array.element == TGraphGenerator) {
    Pcg64::State state = unpack(*static_cast<const TGraphRng *>(array.data));
    // From a state of zeros, a sampler that rejects would never end.
    if (state.increment % 2 == 0)
      return refuse("ValueError", "has not been seeded");
    slots->pointer = context.adopt(std::make_unique<Pcg64>(state));
  } else if (array.rank == 0) {
    std::memcpy(slots, array.data, width);
  } else if (parameter.isMutable || bytes == 0) {
    slots->pointer = tgraph_allocate(&context, 1, bytes);
    if (!slots->pointer)
      return false;
    std::copy_n(static_cast<const char *>(array.data), bytes, static_cast<char *>(slots->pointer));
  } else {
    slots->pointer = const_cast<void *>(array.data);
  }
  return true;
}

static bool takeResult(Context &context, const Parameter &parameter, const Slot *slots,
                       TGraphArray &array) {
  array = {parameter.element, parameter.rank, reinterpret_cast<const int64_t *>(slots + 1),
           parameter.rank > 0 ? slots->pointer : slots};
  if (parameter.element != TGraphGenerator)
    return true;
  void *rng = tgraph_allocate(&context, 1, sizeof(TGraphRng));
  if (rng)
    array.data = new (rng) TGraphRng(pack(static_cast<const Pcg64 *>(slots->pointer)->state));
  return rng != nullptr;
}

static bool callIn(Context &context, const Function &function,
                   std::span<const TGraphArray> arguments, std::span<TGraphArray> results) {
  if (arguments.size() != function.arguments.size() || results.size() != function.results.size()) {
    context.fail("TypeError", "the function takes " + std::to_string(function.arguments.size()) +
                                  " arguments and gives " +
                                  std::to_string(function.results.size()) + " results");
    return false;
  }
  int64_t slotCount = 0;
  for (std::span<const Parameter> parameters : {function.arguments, function.results})
    for (const Parameter &parameter : parameters)
      slotCount += 1 + parameter.rank;
  auto *slots = static_cast<Slot *>(tgraph_allocate(&context, slotCount, sizeof(Slot)));
  if (!slots)
    return false;

  Slot *next = slots;
  for (size_t k = 0; k < arguments.size(); next += 1 + arguments[k++].rank)
    if (!passArgument(context, arguments[k], function.arguments[k], k, next))
      return false;
  if (function.entry(&context, slots, next) != 0)
    return false;
  for (size_t k = 0; k < results.size(); next += 1 + results[k++].rank)
    if (!takeResult(context, function.results[k], next, results[k]))
      return false;
  return true;
}

bool Caller::call(const Function &function, std::span<const TGraphArray> arguments,
                  std::span<TGraphArray> results) {
  Context &context = contexts[idle];
  context.reset();
  if (callIn(context, function, arguments, results)) {
    idle ^= 1;
    return true;
  }
  const auto &[exception, message, location] = context.failure;
  error = location + (location.empty() ? "" : ": ") + exception + ": " + message;
  return false;
}

int32_t tgraph_call(TGraphContext *context, EntryPoint entry, const Parameter *parameters,
                    const TGraphArray *arguments, int64_t argumentCount, TGraphArray *results,
                    int64_t resultCount) {
  std::span all(parameters, argumentCount + resultCount);
  return !context->call({entry, all.first(argumentCount), all.last(resultCount)},
                        std::span(arguments, argumentCount), std::span(results, resultCount));
}

void tgraph_refuse(TGraphContext *context, const char *reason) { context->error = reason; }

} // namespace tgraph::runtime

using namespace tgraph::runtime;

TGraphRng tgraphRngSeed(uint64_t seed) { return pack(Pcg64::seed(seed)); }
TGraphContext *tgraphContextCreate() { return new (std::nothrow) TGraphContext(); }
void tgraphContextDestroy(TGraphContext *context) { delete context; }
const char *tgraphContextError(const TGraphContext *context) { return context->error.c_str(); }
