#include "Driver.h"

#include <atomic>
#include <pthread.h>

namespace tgraph::runtime::cuda {

static constexpr int kOldestDriver = 12000;
/// That of the chip which the PTX names.
static constexpr int kOldestCapability = 75;

static constexpr const char *kAfterFork =
    "CUDA cannot be used after a fork from a process that had started it: start processes with "
    "\"spawn\" or \"forkserver\", or use threads";

static std::atomic<bool> hasForked;

[[noreturn]] static void refuse(std::string reason) {
  throw Failure{"RuntimeError", std::move(reason), ""};
}

static std::string writeVersion(int major, int minor) {
  return std::to_string(major) + "." + std::to_string(minor);
}

static void initialize(const DriverApi &api) {
  int status = api.cuInit.unchecked(0);
  if (status == kStubLibrary)
    refuse("no NVIDIA driver was found: libcuda.so.1 is only the toolkit's stub");
  if (status == kNoDevice)
    refuse("NVIDIA's driver finds no GPU; CUDA_VISIBLE_DEVICES may hide it");
  // Another library had started it.
  if (status == kNotInitialized)
    refuse(std::string("NVIDIA's driver cannot start. ") + kAfterFork);
  if (status != 0)
    api.fail("cuInit", status);
  pthread_atfork(nullptr, nullptr, [] { hasForked = true; });
}

Driver::Driver()
    : DriverApi({"libcuda.so.1"}, "no NVIDIA driver was found, which the device \"cuda\" needs",
                kOutOfMemory) {
  initialize(*this);
  cuDriverGetVersion(&version);
  if (version < kOldestDriver)
    refuse("NVIDIA's driver is too old: it is for CUDA " +
           writeVersion(version / 1000, version % 1000 / 10) + ", and tgraph needs 12.0 or later");
  PoolProperties properties;
  cuDeviceGet(&properties.device, 0);
  int major = 0;
  int minor = 0;
  cuDeviceGetAttribute(&major, kCapabilityMajor, properties.device);
  cuDeviceGetAttribute(&minor, kCapabilityMinor, properties.device);
  if (10 * major + minor < kOldestCapability)
    refuse("the GPU is too old: it has compute capability " + writeVersion(major, minor) +
           ", and tgraph needs 7.5 or later");

  cuDevicePrimaryCtxRetain(&context, properties.device);
  size_t memory = 0;
  cuDeviceTotalMem(&memory, properties.device);
  // Freed memory up to this waits for the next call. The rest goes back for other libraries.
  uint64_t kept = memory / 4;
  cuMemPoolCreate(&pool, &properties);
  cuMemPoolSetAttribute(pool, kReleaseThreshold, &kept);
}

const Driver &getDriver() {
  if (hasForked)
    refuse(kAfterFork);
  static const Driver driver;
  return driver;
}

} // namespace tgraph::runtime::cuda
