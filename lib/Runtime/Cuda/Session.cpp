#include "Session.h"

#include <algorithm>
#include <utility>

namespace tgraph::runtime::cuda {

Session &Session::of(Context &context) {
  if (!context.device)
    context.device = std::make_unique<Session>();
  return static_cast<Session &>(*context.device);
}

// The stream is ordered with the default one, to which DLPack's producers hand their arrays.
Session::Session() : driver(getDriver()) { driver.cuStreamCreate(&stream, kBlockingStream); }

Session::~Session() {
  Session::reset();
  cleanUp([&](const Driver &) {
    if (dnn)
      getDnnApi().cudnnDestroy(dnn);
    if (solver)
      getSolverApi().cusolverDnDestroy(solver);
    if (blas)
      getBlasApi().cublasDestroy(blas);
    driver.cuStreamDestroy(stream);
  });
}

void Session::reset() {
  if (isRunning || !live.empty())
    cleanUp([&](const Driver &) {
      for (auto [data, bytes] : live)
        driver.cuMemFreeAsync(data, stream);
      // A call that has failed may still be reading its arguments.
      if (isRunning)
        wait();
    });
  live.clear();
  mirrors.clear();
  arguments.clear();
  isRunning = leavesResults = false;
  timings = nullptr;
}

void *Session::allocate(size_t bytes) {
  void *data = nullptr;
  auto attempt = [&] {
    return driver.cuMemAllocFromPoolAsync.unchecked(&data, std::max<size_t>(bytes, 1), driver.pool,
                                                    stream);
  };
  int status = attempt();
  if (status == kOutOfMemory) {
    wait();
    driver.cuMemPoolTrimTo(driver.pool, 0);
    status = attempt();
  }
  if (status == kOutOfMemory)
    throw Failure{"MemoryError", "cannot allocate " + std::to_string(bytes) + " bytes on the GPU",
                  ""};
  if (status != 0)
    driver.fail(driver.cuMemAllocFromPoolAsync.symbol, status);
  live[data] = bytes;
  return data;
}

void Session::release(void *data) {
  if (live.erase(data))
    driver.cuMemFreeAsync(data, stream);
}

Block Session::detach(void *data) {
  wait();
  live.erase(data);
  // The default stream waits for every session's.
  return {data, [](void *block) {
            cleanUp([&](const Driver &driver) { driver.cuMemFreeAsync(block, nullptr); });
          }};
}

void Session::upload(void *device, const void *host, size_t bytes) {
  if (bytes > 0)
    driver.cuMemcpyHtoDAsync(device, host, bytes, stream);
}

void *Session::uploadNew(const void *host, size_t bytes) {
  void *device = allocate(bytes);
  upload(device, host, bytes);
  return device;
}

void Session::download(void *host, void *device, size_t bytes) {
  if (bytes == 0)
    return;
  driver.cuMemcpyDtoHAsync(host, device, bytes, stream);
  wait();
}

void Session::fill(void *device, unsigned char byte, size_t bytes) {
  if (bytes > 0)
    driver.cuMemsetD8Async(device, byte, bytes, stream);
}

void *Session::getCopy(Mirror &mirror, const void *host, size_t bytes) {
  std::scoped_lock locked(mirror.lock);
  if (!mirror.copy)
    mirror.copy = detach(uploadNew(host, bytes));
  if (std::ranges::find(mirrors, std::pair(&mirror, bytes)) == mirrors.end())
    mirrors.emplace_back(&mirror, bytes);
  return mirror.copy.get();
}

/// From `address` to the end of a block, or 0 if it lies outside.
static size_t countRest(const void *address, const void *start, size_t bytes) {
  size_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(start);
  return offset < bytes ? bytes - offset : 0;
}

Mirror *Session::findMirror(const void *device) const {
  for (auto [mirror, bytes] : mirrors)
    if (countRest(device, mirror->copy.get(), bytes) > 0)
      return mirror;
  return nullptr;
}

size_t Session::measureArray(void *device) const {
  size_t rest = 0;
  for (auto [data, bytes] : live)
    rest = std::max(rest, countRest(device, data, bytes));
  for (auto [mirror, bytes] : mirrors)
    rest = std::max(rest, countRest(device, mirror->copy.get(), bytes));
  for (const auto &[key, argument] : arguments)
    rest = std::max(rest, argument.device ? countRest(device, argument.device, key.second) : 0);
  return rest;
}

template <typename Handle>
static Handle open(Handle &kept, const Entry<Handle *> &create,
                   const Entry<Handle, Stream> &setStream, Stream stream) {
  if (!kept) {
    Handle fresh = nullptr;
    create(&fresh);
    setStream(fresh, stream);
    kept = fresh;
  }
  return kept;
}

// A new handle keeps TF32 off.
Blas Session::getBlas() {
  return open(blas, getBlasApi().cublasCreate, getBlasApi().cublasSetStream, stream);
}

Solver Session::getSolver() {
  return open(solver, getSolverApi().cusolverDnCreate, getSolverApi().cusolverDnSetStream, stream);
}

Dnn Session::getDnn() {
  return open(dnn, getDnnApi().cudnnCreate, getDnnApi().cudnnSetStream, stream);
}

} // namespace tgraph::runtime::cuda
