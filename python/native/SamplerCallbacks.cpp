// The two C functions through which nutpie evaluates a model. All chains call them at once.

#include "Bindings.h"
#include "Callable.h"
#include "Casters.h"
#include "tgraph/Runtime/Once.h"

#include "llvm/ADT/ScopeExit.h"

#include <cmath>

namespace tgraph::python {
using runtime::Slot;

namespace {
/// A function of a vector and of data, with that data fixed.
class BoundFunction {
public:
  BoundFunction(const nb::object &vm, const std::vector<nb::object> &data)
      : vm(vm), callable(nb::cast<Callable &>(vm)),
        slots(callable.inputSlots + callable.outputSlots) {
    Slot *next = slots.data() + callable.inputs[0].kind.countSlots();
    for (auto [input, value] : llvm::zip(llvm::drop_begin(callable.inputs), data)) {
      if (input.kind.rank == 0 && input.kind.typeNumber == NPY_NOTYPE)
        handleSlots.push_back(next - slots.data());
      lent.push_back(lend(input.kind, value, /*mayOverwrite=*/false, owner, next));
      next += input.kind.countSlots();
    }
  }

  /// `read` sees the results, unless the call fails. Returns false if the GPU is at fault.
  bool evaluate(const double *point, size_t length, function_ref<void(const Slot *)> read) const {
    thread_local runtime::Context context;
    llvm::scope_exit reset([] { context.reset(); });
    ForeignHost host(callable.foreigns);
    context.host = &host;
    context.binding = &binding;
    SmallVector<Slot, 64> own(slots.begin(), slots.end());
    own[0].pointer = const_cast<double *>(point);
    own[1].integer = static_cast<int64_t>(length);
    // A call consumes its handles.
    for (size_t position : handleSlots)
      own[position].pointer =
          context.adopt(static_cast<runtime::Handle *>(own[position].pointer)->clone());
    Slot *results = own.data() + callable.inputSlots;
    if (callable.entry(&context, own.data(), results) != 0)
      return !callable.usesDevice || (context.failure.exception != "RuntimeError" &&
                                      context.failure.exception != "MemoryError");
    read(results);
    return true;
  }

private:
  nb::object vm;
  const Callable &callable;
  runtime::Context owner;
  mutable runtime::Once binding;
  std::vector<nb::object> lent;
  std::vector<Slot> slots;
  std::vector<size_t> handleSlots;
};

/// `logp` gives a scalar and a vector, and `expand` a vector, all of doubles.
struct SamplerModel {
  SamplerModel(const nb::object &logp, const std::vector<nb::object> &logpData,
               const nb::object &expand, const std::vector<nb::object> &expandData)
      : logp(logp, logpData), expand(expand, expandData) {}

  /// nutpie's `user` points to the model's address.
  static const SamplerModel &of(void *user) { return **static_cast<const SamplerModel **>(user); }

  BoundFunction logp, expand;
};

enum Status : int8_t { Fatal = -1, Success = 0, Rejected = 1, BadGradient = 3, BadDensity = 4 };
} // namespace

/// Returns whether the vector in `slots` has the expected length.
static bool copyVector(const Slot *slots, size_t length, double *out) {
  if (std::cmp_not_equal(slots[1].integer, length))
    return false;
  std::copy_n(static_cast<const double *>(slots->pointer), length, out);
  return true;
}

/// With no early exit, so that the C++ compiler can use vectors.
static bool areFinite(ArrayRef<double> values) {
  uint64_t nans = 0;
  for (double value : values)
    nans |= std::bit_cast<uint64_t>(value * 0);
  return std::bit_cast<double>(nans) == 0;
}

static int evaluateDensity(size_t length, const double *point, double *gradient, double *logp,
                           void *user) {
  int status = Rejected;
  bool mayGoOn = SamplerModel::of(user).logp.evaluate(point, length, [&](const Slot *results) {
    *logp = results->real;
    if (!copyVector(results + 1, length, gradient))
      status = Fatal;
    else if (!areFinite({gradient, length}))
      status = BadGradient;
    else
      status = std::isfinite(*logp) ? Success : BadDensity;
  });
  return mayGoOn ? status : Fatal;
}

static int expandPoint(size_t length, size_t expanded, const double *point, double *out,
                       void *user) {
  bool succeeded = false;
  SamplerModel::of(user).expand.evaluate(
      point, length, [&](const Slot *results) { succeeded = copyVector(results, expanded, out); });
  return succeeded ? Success : Fatal;
}

void bindSamplerCallbacks(nb::module_ &module) {
  using Data = const std::vector<nb::object> &;
  nb::class_<SamplerModel> model(module, "SamplerModel");
  model.def(nb::init<const nb::object &, Data, const nb::object &, Data>())
      .def_prop_ro("address",
                   [](const SamplerModel &self) { return reinterpret_cast<uintptr_t>(&self); });
  model.attr("LOGP") = reinterpret_cast<uintptr_t>(&evaluateDensity);
  model.attr("EXPAND") = reinterpret_cast<uintptr_t>(&expandPoint);
}

} // namespace tgraph::python
