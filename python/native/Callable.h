#ifndef TGRAPH_PYTHON_CALLABLE_H
#define TGRAPH_PYTHON_CALLABLE_H

#include "DeviceArrays.h"
#include "Hosts.h"
#include "tgraph/Engine/Executable.h"
#include "tgraph/Runtime/Once.h"
#include "tgraph/Runtime/Stopwatch.h"

namespace tgraph::python {

struct Input {
  Kind kind;
  /// PyTensor's storage: a list whose first item is the argument.
  nb::list cell;
  bool isMutable;
  /// The declared extents, with -1 for any.
  std::vector<int64_t> shape;
  /// The keyword that stands for it, if any does.
  nb::object name = {};
};

struct Output {
  Kind kind;
  /// The input that this is the new value of.
  std::optional<size_t> updates;
};

/// What PyTensor calls a VM.
struct Callable {
  Callable(std::shared_ptr<Executable> executable, std::vector<Input> inputs,
           std::vector<Output> outputs, std::vector<Foreign> foreigns, nb::object raiseFailure);
  Callable(const Callable &) = delete;
  Callable &operator=(const Callable &) = delete;

  /// Gives each of the first inputs a keyword, or None.
  void nameArguments(const nb::list &names);

  /// Takes the first inputs from `arguments` and the rest from their cells. Returns every output.
  nb::list call(ArrayRef<PyObject *> arguments = {},
                std::vector<runtime::cuda::Timing> *timings = nullptr);

  std::shared_ptr<Executable> executable;
  runtime::EntryPoint entry;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Foreign> foreigns;
  /// Raises the exception for a `runtime::Failure`.
  nb::object raiseFailure;
  /// Whether the code was compiled for a GPU.
  bool usesDevice = false;
  size_t inputSlots = 0, outputSlots = 0;
  /// How many arguments a call takes when it needs none of PyTensor's handling, or -1.
  int64_t plainArguments = -1;
  /// The input of each keyword.
  nb::dict positions;
  /// There is one for each call that has ever run at the same time.
  std::vector<std::unique_ptr<runtime::Context>> idleContexts;
  /// Set for a caller that never changes the arguments marked `tgraph.fixed`.
  std::unique_ptr<runtime::Once> binding;
  /// Null while a call has it, and unless the code was compiled for a profile.
  std::unique_ptr<runtime::Stopwatch> stopwatch;

private:
  nb::list callIn(runtime::Context &context, ArrayRef<PyObject *> arguments,
                  std::vector<runtime::cuda::Timing> *timings);
};

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_CALLABLE_H
