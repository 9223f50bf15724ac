#ifndef TGRAPH_LIB_RUNTIME_CUDA_SESSION_H
#define TGRAPH_LIB_RUNTIME_CUDA_SESSION_H

#include "Driver.h"
#include "tgraph/Runtime/Cuda.h"

#include <map>
#include <mutex>
#include <optional>

namespace tgraph::runtime::cuda {

/// Device memory that outlives a call.
using Block = std::shared_ptr<void>;

/// The device's copy of an array that does not change. Threads may share it.
struct Mirror {
  std::mutex lock;
  /// Null until a call needs it.
  Block copy;
  /// If the copy holds indices, the shortest axis that they all suit.
  std::optional<uint64_t> leastExtent;
  /// For indices in the copy, by their address, their number and the extent of their axis.
  std::map<std::tuple<void *, int64_t, int64_t>, std::pair<ScatterPlan, Block>> plans;
};

/// One kernel, or one call of a library.
struct Timing {
  std::string name;
  double seconds;
  /// Of the arrays that it was given.
  size_t bytes;
};

/// What one context holds on the GPU. All its work goes to one stream, so memory can be released as
/// soon as its last use is queued. A method needs a `Current`, and may throw a `Failure`.
class Session : public Device {
public:
  static Session &of(Context &context);

  Session();
  ~Session() override;
  void reset() override;

  /// The block lasts until the session is reset.
  void *allocate(size_t bytes);
  /// Does nothing to memory that the session does not own.
  void release(void *data);
  bool owns(void *data) const { return live.contains(data); }
  /// Waits until other streams may read the block.
  Block detach(void *data);

  /// `host` must be pageable or outlive the call: the driver has staged it when this returns.
  void upload(void *device, const void *host, size_t bytes);
  void *uploadNew(const void *host, size_t bytes);
  /// Waits for it.
  void download(void *host, void *device, size_t bytes);
  void fill(void *device, unsigned char byte, size_t bytes);
  void wait() { driver.cuStreamSynchronize(stream); }

  /// The mirror's copy of `host`, which is made now if there is none.
  void *getCopy(Mirror &mirror, const void *host, size_t bytes);
  /// The mirror whose copy this call has been given, and that holds `device`. Or null.
  Mirror *findMirror(const void *device) const;

  /// The bytes from `device` to the end of its array, or 0 if the session knows of none there.
  size_t measureArray(void *device) const;

  Blas getBlas();
  Solver getSolver();
  Dnn getDnn();

  const Driver &driver;
  Stream stream = nullptr;

  /// What the caller knows about a tensor argument, by the address in its slot and its bytes.
  struct Argument {
    /// Where it already lies on the device. This is also the key, until the host has a copy.
    void *device = nullptr;
    Mirror *mirror = nullptr;
  };
  std::map<std::pair<void *, size_t>, Argument> arguments;
  /// Whether results that lie on the device are given as they are, in blocks that this owns.
  bool leavesResults = false;
  /// Whether a call has started and has not waited for its end.
  bool isRunning = false;
  /// If set, the host waits for each piece of work, and adds its time here.
  std::vector<Timing> *timings = nullptr;

private:
  /// With their bytes.
  std::map<void *, size_t> live;
  std::vector<std::pair<Mirror *, size_t>> mirrors;
  Blas blas = nullptr;
  Solver solver = nullptr;
  Dnn dnn = nullptr;
};

} // namespace tgraph::runtime::cuda

#endif // TGRAPH_LIB_RUNTIME_CUDA_SESSION_H
