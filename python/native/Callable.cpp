// Calling compiled code from Python.

#include "Bindings.h"
#include "Casters.h"
#include "Values.h"
#include "tgraph/Engine/Executable.h"

#include "llvm/ADT/ScopeExit.h"

using namespace nanobind::literals;

namespace tgraph::python {
using runtime::Slot;

namespace {
struct Input {
  Kind kind;
  /// PyTensor's storage: a list whose first item is the argument.
  nb::list cell;
  bool isMutable;
};

struct Output {
  Kind kind;
  /// The input that this is the new value of.
  std::optional<size_t> updates;
};

/// A `tgraph.foreign` op: `function` takes a list of operands and returns a list of results.
struct Foreign {
  nb::object function;
  std::vector<Kind> operands, results;
};

class PythonHost : public runtime::ForeignHost {
public:
  explicit PythonHost(ArrayRef<Foreign> foreigns) : foreigns(foreigns) {}

  bool call(runtime::Context &context, int64_t id, const Slot *operands, Slot *results) override {
    // An exception must not unwind through compiled code.
    try {
      const Foreign &foreign = foreigns[id];
      nb::list arguments;
      for (const Kind &kind : foreign.operands)
        arguments.append(copyOut(kind, std::exchange(operands, operands + kind.countSlots())));
      nb::object returned = foreign.function(arguments);
      for (auto [position, kind] : llvm::enumerate(foreign.results))
        give(kind, returned[position], context,
             std::exchange(results, results + kind.countSlots()));
      return true;
    } catch (...) {
      raised = std::current_exception();
      return false;
    }
  }

  std::exception_ptr raised;

private:
  ArrayRef<Foreign> foreigns;
};

/// What PyTensor calls a VM: it reads its arguments from their cells and returns a list.
struct Callable {
  Callable(std::shared_ptr<Executable> executable, std::vector<Input> inputs,
           std::vector<Output> outputs, std::vector<Foreign> foreigns, nb::object raiseFailure)
      : executable(std::move(executable)), entry(this->executable->lookup("main")),
        inputs(std::move(inputs)), outputs(std::move(outputs)), foreigns(std::move(foreigns)),
        raiseFailure(std::move(raiseFailure)) {}
  Callable(const Callable &) = delete;
  Callable &operator=(const Callable &) = delete;

  nb::list call();
  std::unique_ptr<runtime::Context> takeContext();

  std::shared_ptr<Executable> executable;
  runtime::EntryPoint entry;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  std::vector<Foreign> foreigns;
  /// Raises the exception for a `runtime::Failure`.
  nb::object raiseFailure;
  /// More than one exists only if a foreign op lets another thread in, or calls this again.
  std::vector<std::unique_ptr<runtime::Context>> idleContexts;
};
} // namespace

std::unique_ptr<runtime::Context> Callable::takeContext() {
  if (idleContexts.empty())
    return std::make_unique<runtime::Context>();
  std::unique_ptr<runtime::Context> context = std::move(idleContexts.back());
  idleContexts.pop_back();
  return context;
}

nb::list Callable::call() {
  std::unique_ptr<runtime::Context> context = takeContext();
  llvm::scope_exit giveBack([&] {
    context->reset();
    idleContexts.push_back(std::move(context));
  });
  PythonHost host(foreigns);
  context->host = &host;

  SmallVector<Slot, 32> slots;
  SmallVector<nb::object, 8> lent;
  SmallVector<size_t> mutableTensors;
  for (const Input &input : inputs) {
    if (input.isMutable && input.kind.rank > 0)
      mutableTensors.push_back(lent.size());
    slots.resize(slots.size() + input.kind.countSlots());
    lent.push_back(lend(input.kind, PyList_GetItem(input.cell.ptr(), 0), input.isMutable, *context,
                        slots.end() - input.kind.countSlots()));
  }
  size_t firstResult = slots.size();
  for (const Output &output : outputs)
    slots.resize(slots.size() + output.kind.countSlots());

  const Slot *results = slots.data() + firstResult;
  if (entry(context.get(), slots.data(), slots.data() + firstResult) != 0) {
    if (host.raised)
      std::rethrow_exception(host.raised);
    raiseFailure(context->failure.exception, context->failure.message, context->failure.location);
  }

  nb::list values;
  for (const Output &output : outputs) {
    nb::handle reusable =
        output.updates && output.kind.rank == 0 ? lent[*output.updates] : nb::handle();
    if (output.kind.rank > 0)
      for (size_t position : mutableTensors)
        if (PyArray_DATA(asArray(lent[position])) == results->pointer)
          reusable = lent[position];
    values.append(takeOut(output.kind, std::exchange(results, results + output.kind.countSlots()),
                          *context, reusable));
  }
  return values;
}

static Kind makeKind(Kind::Form form, nb::handle dtype, int rank) {
  return {form, dtype.is_none() ? NPY_NOTYPE : nb::cast<int>(dtype.attr("num")), rank};
}

void bindCallable(nb::module_ &module) {
  nb::enum_<Kind::Form>(module, "Form")
      .value("ARRAY", Kind::Form::Array)
      .value("NUMPY_SCALAR", Kind::Form::NumPyScalar)
      .value("GENERATOR", Kind::Form::Generator)
      .value("OBJECT", Kind::Form::Object)
      .value("LIST", Kind::Form::List);
  nb::class_<Kind>(module, "Kind")
      .def(nb::new_(&makeKind), "form"_a, "dtype"_a = nb::none(), "rank"_a = 0)
      .def_static("list_of", [](const Kind &item) {
        return Kind{Kind::Form::List, NPY_NOTYPE, 0, std::make_shared<Kind>(item)};
      })
      .def("converted", [](const Kind &held, const nb::object &encode, const nb::object &decode) {
        return Kind{held.form, held.typeNumber, held.rank, {}, encode, decode};
      });
  nb::class_<Input>(module, "Input").def(nb::init<Kind, nb::list, bool>());
  nb::class_<Output>(module, "Output")
      .def(nb::init<Kind, std::optional<size_t>>(), "kind"_a, "updates"_a.none());
  nb::class_<Foreign>(module, "Foreign")
      .def(nb::init<nb::object, std::vector<Kind>, std::vector<Kind>>());

  nb::class_<Callable>(module, "Callable", nb::dynamic_attr())
      .def(nb::init<std::shared_ptr<Executable>, std::vector<Input>, std::vector<Output>,
                    std::vector<Foreign>, nb::object>())
      .def("__call__", &Callable::call);
}

} // namespace tgraph::python
