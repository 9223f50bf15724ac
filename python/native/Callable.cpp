// Calling compiled code from Python.

#include "Callable.h"

#include "Bindings.h"
#include "Casters.h"
#include "tgraph/Runtime/Tiles.h"

#include "llvm/ADT/ScopeExit.h"

using namespace nanobind::literals;

namespace tgraph::python {
using runtime::Slot;

Callable::Callable(std::shared_ptr<Executable> executable, std::vector<Input> inputs,
                   std::vector<Output> outputs, std::vector<Foreign> foreigns,
                   nb::object raiseFailure)
    : executable(std::move(executable)), entry(this->executable->lookup("main")),
      inputs(std::move(inputs)), outputs(std::move(outputs)), foreigns(std::move(foreigns)),
      raiseFailure(std::move(raiseFailure)) {
  for (const Input &input : this->inputs)
    inputSlots += input.kind.countSlots();
  for (const Output &output : this->outputs)
    outputSlots += output.kind.countSlots();
}

void Callable::nameArguments(const nb::list &names) {
  for (size_t position = 0; position < names.size(); ++position) {
    inputs[position].name = names[position];
    if (!names[position].is_none())
      positions[names[position]] = position;
  }
}

nb::list Callable::call(ArrayRef<PyObject *> arguments,
                        std::vector<runtime::cuda::Timing> *timings) {
  if (idleContexts.empty())
    idleContexts.push_back(std::make_unique<runtime::Context>());
  std::unique_ptr<runtime::Context> context = std::move(idleContexts.back());
  idleContexts.pop_back();
  llvm::scope_exit giveBack([&] {
    context->reset();
    idleContexts.push_back(std::move(context));
  });
  try {
    return callIn(*context, arguments, timings);
  } catch (const runtime::Failure &failure) {
    return nb::borrow<nb::list>(raiseFailure(failure.exception, failure.message, failure.location));
  }
}

nb::list Callable::callIn(runtime::Context &context, ArrayRef<PyObject *> arguments,
                          std::vector<runtime::cuda::Timing> *timings) {
  std::optional<DeviceCall> device;
  if (usesDevice)
    device.emplace(context, timings);
  SmallVector<Slot, 256> slots;
  slots.resize_for_overwrite(inputSlots + outputSlots);
  Slot *next = slots.data();
  SmallVector<nb::object, 16> lent;
  SmallVector<size_t> mutableTensors;
  for (auto [position, input] : llvm::enumerate(inputs)) {
    if (input.isMutable && input.kind.rank > 0)
      mutableTensors.push_back(position);
    nb::handle cell = position < arguments.size() ? nb::handle() : input.cell;
    PyObject *argument = cell ? PyList_GetItem(cell.ptr(), 0) : arguments[position];
    lent.push_back(device ? device->lendArgument(input.kind, argument, cell, next)
                          : lend(input.kind, argument, input.isMutable, context, next));
    next += input.kind.countSlots();
  }

  InterpreterHost host(foreigns);
  context.host = &host;
  context.binding = binding.get();
  std::unique_ptr<runtime::Stopwatch> held = std::move(stopwatch);
  context.stopwatch = held.get();
  int32_t status = entry(&context, slots.data(), next);
  if (held)
    held->switchTo(nullptr);
  host.released.reset();
  if (held)
    stopwatch = std::move(held);
  if (status != 0 && context.device)
    // The device may still be reading what was lent.
    context.device->reset();
  if (host.raised)
    std::rethrow_exception(host.raised);
  if (status != 0)
    raiseFailure(context.failure.exception, context.failure.message, context.failure.location);
  if (device)
    device->keepUploads();

  auto values = nb::steal<nb::list>(PyList_New(std::ssize(outputs)));
  for (auto [position, output] : llvm::enumerate(outputs)) {
    nb::handle reusable =
        output.updates && output.kind.rank == 0 ? lent[*output.updates] : nb::handle();
    if (output.kind.rank > 0)
      for (size_t input : mutableTensors)
        if (PyArray_DATA(asArray(lent[input])) == next->pointer)
          reusable = lent[input];
    nb::object value =
        device ? device->takeResult(output.kind, next, output.updates.has_value(), reusable)
               : takeOut(output.kind, next, context, reusable);
    PyList_SetItem(values.ptr(), position, value.release().ptr());
    next += output.kind.countSlots();
  }
  return values;
}

static nb::list timeKernels(Callable &callable, const nb::args &given) {
  SmallVector<PyObject *> arguments;
  for (nb::handle argument : given)
    arguments.push_back(argument.ptr());
  std::vector<runtime::cuda::Timing> timings;
  callable.call(arguments, &timings);
  nb::list rows;
  for (const auto &[name, seconds, bytes] : timings)
    rows.append(nb::make_tuple(name, seconds, bytes));
  return rows;
}

static nb::list takeTimes(Callable &callable) {
  nb::list rows;
  if (!callable.stopwatch)
    return rows;
  for (const auto &[label, seconds, runs] : callable.stopwatch->take()) {
    std::string_view work = label;
    std::string_view variables = work.data() + work.size() + 1;
    std::string_view place = variables.data() + variables.size() + 1;
    rows.append(nb::make_tuple(work, variables, place, seconds, runs));
  }
  return rows;
}

static Kind makeKind(Kind::Form form, nb::handle dtype, int rank) {
  return {form, dtype.is_none() ? NPY_NOTYPE : nb::cast<int>(dtype.attr("num")), rank};
}

void bindCallable(nb::module_ &module) {
  module.def("prefer_one_thread", runtime::preferOneThread);
  nb::enum_<Kind::Form>(module, "Form")
      .value("ARRAY", Kind::Form::Array)
      .value("NUMPY_SCALAR", Kind::Form::NumPyScalar)
      .value("GENERATOR", Kind::Form::Generator)
      .value("OBJECT", Kind::Form::Object)
      .value("LIST", Kind::Form::List);
  nb::class_<Kind>(module, "Kind")
      .def(nb::new_(&makeKind), "form"_a, "dtype"_a = nb::none(), "rank"_a = 0)
      .def_static("list_of",
                  [](const Kind &item) {
                    return Kind{Kind::Form::List, NPY_NOTYPE, 0, std::make_shared<Kind>(item)};
                  })
      .def("converted", [](const Kind &held, const nb::object &encode, const nb::object &decode) {
        return Kind{held.form, held.typeNumber, held.rank, {}, encode, decode};
      });
  nb::class_<Input>(module, "Input").def(nb::init<Kind, nb::list, bool, std::vector<int64_t>>());
  nb::class_<Output>(module, "Output")
      .def(nb::init<Kind, std::optional<size_t>>(), "kind"_a, "updates"_a.none());
  nb::class_<Foreign>(module, "Foreign")
      .def(nb::init<nb::object, std::vector<Kind>, std::vector<Kind>>());

  nb::class_<Callable>(module, "Callable", nb::dynamic_attr())
      .def(nb::init<std::shared_ptr<Executable>, std::vector<Input>, std::vector<Output>,
                    std::vector<Foreign>, nb::object>())
      .def_ro("executable", &Callable::executable)
      .def_rw("uses_device", &Callable::usesDevice)
      .def_rw("plain_arguments", &Callable::plainArguments)
      .def("time_kernels", timeKernels)
      .def("keep_times",
           [](Callable &callable) { callable.stopwatch = std::make_unique<runtime::Stopwatch>(); })
      .def("take_times", takeTimes)
      .def("fix_data",
           [](Callable &callable) { callable.binding = std::make_unique<runtime::Once>(); })
      .def("name_arguments", &Callable::nameArguments)
      .def("__call__", [](Callable &callable) { return callable.call(); });
}

} // namespace tgraph::python
