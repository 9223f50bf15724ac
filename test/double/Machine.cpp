#include "Machine.h"

#include <cstring>
#include <sys/mman.h>

namespace tgraph::runtime::cuda {

static constexpr size_t kRegionBytes = size_t{1} << 42;
static constexpr size_t kPage = 4096;
static constexpr size_t kCapacity = size_t{8} << 30;
static constexpr int kUnbacked = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

thread_local int contextDepth = 0;

void demand(bool condition, const char *rule) {
  if (condition)
    return;
  std::fprintf(stderr, "the test double of CUDA demands %s\n", rule);
  std::abort();
}

Machine &getMachine() {
  // Sessions may end after static objects have.
  static auto *machine = new Machine();
  return *machine;
}

Call::Call(const char *counter) : locked(getMachine().lock) {
  demand(contextDepth > 0, "a current context");
  if (counter)
    ++getMachine().numbers[counter];
}

void *Machine::allocate(size_t bytes) {
  if (!region)
    region = static_cast<char *>(mmap(nullptr, kRegionBytes, PROT_NONE, kUnbacked, -1, 0));
  int64_t &countdown = numbers["allocations until failure"];
  if (countdown == 1 || bytes > kCapacity - numbers["bytes"])
    return nullptr;
  countdown -= countdown > 1;
  size_t padded = (bytes + 7) / 8 * 8;
  size_t length = (padded + kPage - 1) / kPage * kPage;
  char *start = region + std::exchange(used, used + length + kPage);
  demand(region != MAP_FAILED && used < kRegionBytes, "addresses of its own");
  numbers["bytes"] += bytes;
  return blocks.try_emplace(start + length - padded, start, length, bytes).first->first;
}

void Machine::free(void *data, Stream stream) {
  demand(blocks.contains(data), "a live block to free");
  numbers["bytes"] -= blocks.at(data).bytes;
  enqueue(stream, [this, data] {
    auto block = blocks.extract(data);
    demand(!block.empty(), "that a block be freed once");
    demand(mmap(block.mapped().start, block.mapped().length, PROT_NONE, kUnbacked | MAP_FIXED, -1,
                0) != MAP_FAILED,
           "room for its mappings");
  });
}

bool Machine::isOnDevice(const void *data) const {
  return region &&
         reinterpret_cast<uintptr_t>(data) - reinterpret_cast<uintptr_t>(region) < kRegionBytes;
}

Stream Machine::createStream() { return streams.emplace_back(new CUstream_st()); }

void Machine::destroyStream(Stream stream) {
  drain(stream);
  std::erase(streams, stream);
  delete stream;
}

void Machine::enqueue(Stream stream, std::function<void()> work) {
  constexpr size_t kLongestQueue = 256;
  CUstream_st standard;
  if (!stream)
    for (Stream other : streams)
      drain(other);
  Stream chosen = stream ? stream : &standard;
  chosen->pending.push_back(std::move(work));
  if (!stream || chosen->pending.size() > kLongestQueue)
    drain(chosen);
}

void Machine::drain(Stream stream) {
  if (stream->pending.empty())
    return;
  for (auto &[data, pages] : blocks) {
    mprotect(pages.start, pages.length, PROT_READ | PROT_WRITE);
    // As a float this is huge, and as an index far out of range.
    if (std::exchange(pages.isFresh, false))
      std::memset(pages.start, 0x7b, pages.length);
  }
  for (const std::function<void()> &work : std::exchange(stream->pending, {}))
    work();
  for (auto &[data, pages] : blocks)
    mprotect(pages.start, pages.length, PROT_NONE);
}

extern "C" int64_t tgraphDoubleGet(const char *name) {
  std::scoped_lock locked(getMachine().lock);
  return getMachine().numbers[name];
}

extern "C" void tgraphDoubleSet(const char *name, int64_t value) {
  std::scoped_lock locked(getMachine().lock);
  getMachine().numbers[name] = value;
}

/// For arrays that another library would own. They are never freed.
extern "C" void *tgraphDoubleUpload(const void *host, size_t bytes) {
  Machine &machine = getMachine();
  std::scoped_lock locked(machine.lock);
  void *data = machine.allocate(bytes);
  machine.enqueue(nullptr, [&] { std::memcpy(data, host, bytes); });
  return data;
}

} // namespace tgraph::runtime::cuda
