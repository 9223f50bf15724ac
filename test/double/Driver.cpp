// Contexts, streams and memory.

#include "Machine.h"

#include <cstring>
#include <unistd.h>

// NOLINTBEGIN(readability-identifier-naming)
namespace tgraph::runtime::cuda {

static pid_t starter = 0;

int64_t getSetting(const char *name, int64_t usual) {
  int64_t value = getMachine().numbers[name];
  return value ? value : usual;
}

static void demandSides(const void *device, const void *host) {
  demand(getMachine().isOnDevice(device), "an address on the device");
  demand(!getMachine().isOnDevice(host), "an address on the host");
}

int cuInit(unsigned) {
  starter = starter ? starter : getpid();
  return starter == getpid() ? getSetting("status of cuInit", 0) : kNotInitialized;
}

int cuDriverGetVersion(int *version) {
  *version = getSetting("driver version", 13000);
  return 0;
}

int cuGetErrorString(int, const char **text) {
  *text = "an error of the test double";
  return 0;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return 0;
}

extern "C" int cuDeviceGetName(char *name, int size, int) {
  std::snprintf(name, size, "No GPU: a test double that runs on the CPU");
  return 0;
}

int cuDeviceGetAttribute(int *value, int attribute, int) {
  int64_t capability = getSetting("capability", 75);
  *value = attribute == kCapabilityMajor ? capability / 10 : capability % 10;
  return 0;
}

int cuDeviceTotalMem_v2(size_t *bytes, int) {
  *bytes = size_t{8} << 30;
  return 0;
}

int cuDevicePrimaryCtxRetain(CUctx_st **context, int) {
  *context = reinterpret_cast<CUctx_st *>(&getMachine());
  return 0;
}

int cuCtxPushCurrent_v2(CUctx_st *context) {
  demand(context && starter == getpid(), "a context of this process");
  ++contextDepth;
  return 0;
}

int cuCtxPopCurrent_v2(CUctx_st **) {
  demand(contextDepth-- > 0, "a context to pop");
  return 0;
}

int cuStreamCreate(Stream *stream, unsigned) {
  *stream = Call("streams")->createStream();
  return 0;
}

int cuStreamDestroy_v2(Stream stream) {
  Call()->destroyStream(stream);
  return 0;
}

int cuStreamSynchronize(Stream stream) {
  Call call("waits");
  call->drain(stream);
  return call->numbers["status of a wait"];
}

int cuMemPoolCreate(Pool *pool, const PoolProperties *) {
  *pool = reinterpret_cast<Pool>(&getMachine());
  return 0;
}

int cuMemPoolSetAttribute(Pool, int, void *) { return 0; }
int cuMemPoolTrimTo(Pool, size_t) { return 0; }

int cuMemAllocFromPoolAsync(void **data, size_t bytes, Pool, Stream) {
  demand(bytes > 0, "a size to allocate");
  *data = Call("allocations")->allocate(bytes);
  return *data ? 0 : kOutOfMemory;
}

int cuMemFreeAsync(void *data, Stream stream) {
  Call()->free(data, stream);
  return 0;
}

int cuMemcpyHtoDAsync_v2(void *device, const void *host, size_t bytes, Stream stream) {
  Call call("uploads");
  demandSides(device, host);
  call->numbers["uploaded bytes"] += bytes;
  call->enqueue(stream, [device, staged = std::string(static_cast<const char *>(host), bytes)] {
    std::memcpy(device, staged.data(), staged.size());
  });
  return 0;
}

int cuMemcpyDtoHAsync_v2(void *host, void *device, size_t bytes, Stream stream) {
  Call call("downloads");
  demandSides(device, host);
  call->numbers["downloaded bytes"] += bytes;
  call->enqueue(stream, [=] { std::memcpy(host, device, bytes); });
  return 0;
}

int cuMemcpyDtoDAsync_v2(void *to, void *from, size_t bytes, Stream stream) {
  Call call;
  demandSides(to, nullptr);
  demandSides(from, nullptr);
  call->enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  return 0;
}

int cuMemsetD8Async(void *device, unsigned char byte, size_t bytes, Stream stream) {
  Call call;
  demandSides(device, nullptr);
  call->enqueue(stream, [=] { std::memset(device, byte, bytes); });
  return 0;
}

} // namespace tgraph::runtime::cuda
// NOLINTEND(readability-identifier-naming)
