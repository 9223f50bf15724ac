#ifndef TGRAPH_LIB_RUNTIME_CUDA_DRIVER_H
#define TGRAPH_LIB_RUNTIME_CUDA_DRIVER_H

#include "Api.h"
#include "tgraph/Runtime/Context.h"

namespace tgraph::runtime::cuda {

/// The first GPU that the driver shows, in the context that other libraries share.
struct Driver : DriverApi {
  Driver();

  /// 12040 for CUDA 12.4.
  int version = 0;
  CUctx_st *context = nullptr;
  Pool pool = nullptr;
};

/// Starts the driver if need be. Throws a `Failure` that says why there is none to use.
const Driver &getDriver();

/// While it lives, this thread may call the driver and the libraries.
class Current {
public:
  Current() : driver(getDriver()) { driver.cuCtxPushCurrent(driver.context); }
  Current(const Current &) = delete;
  Current &operator=(const Current &) = delete;
  ~Current() {
    CUctx_st *popped = nullptr;
    driver.cuCtxPopCurrent.unchecked(&popped);
  }

private:
  const Driver &driver;
};

/// For a destructor. After a fork or at exit the driver is gone, and so is all that it held.
template <typename Action>
void cleanUp(Action action) noexcept {
  try {
    Current current;
    action(getDriver());
  } catch (...) { // NOLINT(bugprone-empty-catch)
  }
}

} // namespace tgraph::runtime::cuda

#endif // TGRAPH_LIB_RUNTIME_CUDA_DRIVER_H
