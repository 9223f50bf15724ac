// The two C functions through which nutpie evaluates a model. All chains call them at once.

#include "Bindings.h"
#include "Callable.h"
#include "Casters.h"
#include "tgraph/Runtime/Once.h"

#include "llvm/ADT/ScopeExit.h"

#include <cmath>
#include <numeric>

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

  /// `read` sees the results. If the call fails instead, this returns why.
  std::exception_ptr evaluate(ArrayRef<double> point, ForeignHost &host,
                              function_ref<void(const Slot *)> read) const {
    thread_local runtime::Context context;
    llvm::scope_exit reset([] { context.reset(); });
    context.host = &host;
    context.binding = &binding;
    SmallVector<Slot, 64> own(slots.begin(), slots.end());
    own[0].pointer = const_cast<double *>(point.data());
    own[1].integer = std::ssize(point);
    // A call consumes its handles.
    for (size_t position : handleSlots)
      own[position].pointer =
          context.adopt(static_cast<runtime::Handle *>(own[position].pointer)->clone());
    Slot *results = own.data() + callable.inputSlots;
    if (callable.entry(&context, own.data(), results) != 0)
      return host.raised ? host.raised : std::make_exception_ptr(context.failure);
    read(results);
    return nullptr;
  }

  /// The exception that a plain call would have raised.
  nb::object toPython(const std::exception_ptr &failure) const {
    auto raise = [&] {
      try {
        std::rethrow_exception(failure);
      } catch (const runtime::Failure &own) {
        callable.raiseFailure(own.exception, own.message, own.location);
      }
    };
    try {
      return nb::cpp_function(raise)();
    } catch (const nb::python_error &error) {
      return nb::borrow(error.value());
    }
  }

  nb::object vm;
  const Callable &callable;

private:
  runtime::Context owner;
  mutable runtime::Once binding;
  std::vector<nb::object> lent;
  std::vector<Slot> slots;
  std::vector<size_t> handleSlots;
};

/// Runs no Python Op, which may do more than compute.
struct PreparingHost : InterpreterHost {
  PreparingHost() : InterpreterHost(std::span<const Foreign>()) {}
  bool call(runtime::Context &, int64_t, const Slot *, Slot *) override {
    hasStoppedShort = true;
    return false;
  }

  bool hasStoppedShort = false;
};

enum Status : int8_t { Fatal = -1, Success = 0, Rejected = 1, BadGradient = 3, BadDensity = 4 };

/// `logp` gives a scalar and a vector, and `expand` a vector, all of doubles.
struct SamplerModel {
  /// nutpie's `user` points to the model's address.
  static SamplerModel &of(void *user) { return **static_cast<SamplerModel **>(user); }

  /// Does the one-time work on the data now, while Ctrl-C can still stop it.
  void prepare(const std::vector<double> &point) const {
    for (const BoundFunction *function : {logp.get(), expand.get()}) {
      PreparingHost host;
      std::exception_ptr failure = function->evaluate(point, host, [](const Slot *) {});
      host.released.reset();
      if (!failure || host.hasStoppedShort)
        continue;
      nb::object exception = function->toPython(failure);
      if (host.raised || !nb::bool_(isRejection(exception))) {
        PyErr_SetObject(exception.type().ptr(), exception.ptr());
        throw nb::python_error();
      }
    }
  }

  /// `out` gets the function's vector, and `density`, unless it is null, the scalar before that.
  Status evaluate(const BoundFunction &function, ArrayRef<double> point,
                  MutableArrayRef<double> out, double *density);

  std::shared_ptr<const BoundFunction> logp, expand;
  /// Takes an exception of the density's, and says whether it only rejects the point.
  nb::object isRejection;
  /// Whether someone will take the error, and drop the draws.
  bool isWatched = false;
  /// The first exception that is no rejection. Nothing is evaluated from then on.
  nb::object error = nb::none();
  std::atomic<bool> isStopped = false;
};
} // namespace

/// With no early exit, so that the C++ compiler can use vectors.
static bool areFinite(ArrayRef<double> values) {
  uint64_t nans = 0;
  for (double value : values)
    nans |= std::bit_cast<uint64_t>(value * 0);
  return std::bit_cast<double>(nans) == 0;
}

Status SamplerModel::evaluate(const BoundFunction &function, ArrayRef<double> point,
                              MutableArrayRef<double> out, double *density) {
  if (isStopped.load(std::memory_order_relaxed))
    return Fatal;
  ForeignHost host(function.callable.foreigns);
  bool fits = true;
  std::exception_ptr failure = function.evaluate(point, host, [&](const Slot *results) {
    if (density)
      *density = results++->real;
    fits = std::cmp_equal(results[1].integer, out.size());
    if (fits)
      std::copy_n(static_cast<const double *>(results->pointer), out.size(), out.data());
  });
  if (!fits)
    failure = std::make_exception_ptr(runtime::Failure{
        "ValueError", "a recorded variable does not have the shape that it had at first", ""});
  if (!failure)
    return Success;

  nb::gil_scoped_acquire lock;
  nb::object exception = function.toPython(failure);
  // Only a trajectory that has diverged gets to a point that is not finite.
  if (density && (!areFinite(point) || nb::bool_(isRejection(exception))))
    return Rejected;
  if (!isStopped.exchange(true))
    error = exception;
  return Fatal;
}

// nutpie panics at a fatal status. So until the watcher ends a run that has failed, its chains draw
// from a standard normal, and record NaN.

static int evaluateDensity(size_t length, const double *point, double *gradient, double *logp,
                           void *user) {
  SamplerModel &model = SamplerModel::of(user);
  Status status = model.evaluate(*model.logp, {point, length}, {gradient, length}, logp);
  if (status == Fatal && model.isWatched) {
    std::transform(point, point + length, gradient, std::negate());
    *logp = std::inner_product(point, point + length, gradient, 0.0) / 2;
  } else if (status != Success) {
    return status;
  }
  return !areFinite({gradient, length}) ? BadGradient : std::isfinite(*logp) ? Success : BadDensity;
}

static int expandPoint(size_t length, size_t expanded, const double *point, double *out,
                       void *user) {
  SamplerModel &model = SamplerModel::of(user);
  if (model.evaluate(*model.expand, {point, length}, {out, expanded}, /*density=*/nullptr) ==
      Success)
    return Success;
  std::fill_n(out, expanded, NAN);
  return model.isWatched ? Success : Fatal;
}

void bindSamplerCallbacks(nb::module_ &module) {
  using Data = const std::vector<nb::object> &;
  nb::class_<SamplerModel> model(module, "SamplerModel");
  model
      .def("__init__",
           [](SamplerModel *self, const nb::object &logp, Data logpData, const nb::object &expand,
              Data expandData, const nb::object &isRejection) {
             new (self)
                 SamplerModel{std::make_shared<BoundFunction>(logp, logpData),
                              std::make_shared<BoundFunction>(expand, expandData), isRejection};
           })
      .def("start_run",
           [](const SamplerModel &self) {
             return new SamplerModel{self.logp, self.expand, self.isRejection, /*isWatched=*/true};
           })
      .def("prepare", &SamplerModel::prepare)
      .def(
          "take_error", [](SamplerModel &self) { return std::exchange(self.error, nb::none()); },
          nb::sig("def take_error(self) -> BaseException | None"))
      .def_prop_ro("address",
                   [](const SamplerModel &self) { return reinterpret_cast<uintptr_t>(&self); });
  model.attr("LOGP") = reinterpret_cast<uintptr_t>(&evaluateDensity);
  model.attr("EXPAND") = reinterpret_cast<uintptr_t>(&expandPoint);
}

} // namespace tgraph::python
