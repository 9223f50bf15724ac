// Arguments, results and shared variables that lie on the GPU.

#ifndef TGRAPH_PYTHON_DEVICEARRAYS_H
#define TGRAPH_PYTHON_DEVICEARRAYS_H

#include "Runtime/Cuda/Session.h"
#include "Values.h"

namespace tgraph::python {

/// Whether the object says through DLPack that it lies on an NVIDIA GPU.
bool isDeviceArray(nb::handle object);

/// The side of one call that concerns the GPU. Its methods may throw a `runtime::Failure`.
class DeviceCall {
public:
  DeviceCall(runtime::Context &context, std::vector<runtime::cuda::Timing> *timings);

  /// As `lend`. `cell` is the storage that holds the argument, or null if the caller gave it.
  nb::object lendArgument(const Kind &kind, nb::handle object, nb::handle cell,
                          runtime::Slot *slots);
  /// As `takeOut`. If any argument lay on the device, so do the results that are no updates.
  nb::object takeResult(const Kind &kind, runtime::Slot *slots, bool isUpdate, nb::handle reusable);
  /// Lets the arrays that were uploaded from cells keep their copies.
  void keepUploads();

private:
  struct Candidate {
    nb::handle cell;
    /// What the cell held, and the same in C order.
    nb::object held, dense;
    std::shared_ptr<runtime::cuda::Mirror> mirror;
  };

  runtime::Context &context;
  runtime::cuda::Current current;
  runtime::cuda::Session &session;
  std::vector<Candidate> candidates;
  bool hasDeviceArguments = false;
};

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_DEVICEARRAYS_H
