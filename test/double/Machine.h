// A test double of NVIDIA's driver and libraries, which runs on the CPU. It is no GPU, and says
// nothing of speed, of real races or of libdevice's accuracy. It is as strict as it can be: work
// waits until the host does, and the device's memory cannot be touched at any other time.

#ifndef TGRAPH_TEST_DOUBLE_MACHINE_H
#define TGRAPH_TEST_DOUBLE_MACHINE_H

#include "Runtime/Cuda/Api.h"

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <vector>

struct CUstream_st { // NOLINT(readability-identifier-naming)
  std::vector<std::function<void()>> pending;
};

namespace tgraph::runtime::cuda {

// With these, the compiler checks the double's definitions.
#define TGRAPH_DECLARE(name, suffix, ...) extern "C" int name##suffix(__VA_ARGS__);
TGRAPH_CUDA_DRIVER(TGRAPH_DECLARE)
TGRAPH_CUBLAS(TGRAPH_DECLARE)
TGRAPH_CUSOLVER(TGRAPH_DECLARE)
TGRAPH_CUDNN(TGRAPH_DECLARE)
#undef TGRAPH_DECLARE

/// Ends the process, for a call that a real device might pass or might answer with wrong numbers.
void demand(bool condition, const char *rule);

class Machine {
public:
  /// Null if there is no room. The page after a block, and a block that was freed, always fault.
  void *allocate(size_t bytes);
  /// In the order of the stream.
  void free(void *data, Stream stream);
  bool isOnDevice(const void *data) const;

  Stream createStream();
  void destroyStream(Stream stream);
  /// Work for the default stream waits for all others, and runs at once.
  void enqueue(Stream stream, std::function<void()> work);
  void drain(Stream stream);

  std::recursive_mutex lock;
  /// Tests read and set these: see test/python/gpu/conftest.py.
  std::map<std::string, int64_t, std::less<>> numbers;

private:
  struct Pages {
    char *start;
    size_t length, bytes;
    bool isFresh = true;
  };

  char *region = nullptr;
  size_t used = 0;
  std::map<void *, Pages> blocks;
  std::vector<Stream> streams;
};

Machine &getMachine();
/// What a test has set, or else `usual`.
int64_t getSetting(const char *name, int64_t usual);

/// How many contexts this thread has pushed.
extern thread_local int contextDepth;

/// Holds the machine for one call that needs a context, and counts it.
class Call {
public:
  explicit Call(const char *counter = nullptr);
  Machine *operator->() const { return &getMachine(); }

private:
  std::scoped_lock<std::recursive_mutex> locked;
};

} // namespace tgraph::runtime::cuda

#endif // TGRAPH_TEST_DOUBLE_MACHINE_H
