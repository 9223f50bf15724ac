#include "Generators.h"

#include "Bindings.h"
#include "tgraph/Runtime/Random.h"

#include <nanobind/stl/array.h>

#include <cstring>
#include <optional>

namespace tgraph::python {
using runtime::BitSource;
using runtime::Pcg64;

static nb::object copyGenerator(nb::handle generator) {
  return nb::module_::import_("pytensor.tensor.random.utils")
      .attr("custom_rng_deepcopy")(generator);
}

static BitSource &getBits(nb::handle bitGenerator) {
  static const nb::handle name = intern("capsule");
  return *static_cast<BitSource *>(
      nb::cast<nb::capsule>(bitGenerator.attr(name)).data("BitGenerator"));
}

static nb::object getBitGenerator(nb::handle generator) {
  static const nb::handle name = intern("bit_generator");
  return generator.attr(name);
}

namespace {
/// How NumPy's PCG64 keeps its state. Going through the public `state` dictionary would take
/// several microseconds at each call.
struct NumPyPcg64 {
  static NumPyPcg64 &of(nb::handle bitGenerator) {
    return *static_cast<NumPyPcg64 *>(getBits(bitGenerator).state);
  }

  Pcg64::State read() const {
    Pcg64::State state{0, 0, hasSpare != 0, spare};
    std::memcpy(&state.value, words, sizeof(state.value));
    std::memcpy(&state.increment, words + sizeof(state.value), sizeof(state.increment));
    return state;
  }

  void write(const Pcg64::State &state) {
    std::memcpy(words, &state.value, sizeof(state.value));
    std::memcpy(words + sizeof(state.value), &state.increment, sizeof(state.increment));
    hasSpare = state.hasSpare;
    spare = state.spare;
  }

  char *words;
  int hasSpare;
  uint32_t spare;
};

/// Runs natively, and remembers the Generator whose seed sequence it shares.
struct NativeGenerator : Pcg64 {
  NativeGenerator(const State &state, std::shared_ptr<PyObject> origin)
      : Pcg64(state), origin(std::move(origin)) {}
  std::unique_ptr<Handle> clone() const override {
    return std::make_unique<NativeGenerator>(state, origin);
  }

  std::shared_ptr<PyObject> origin;
};

/// Draws from a private copy of any other Generator.
struct ForeignGenerator : runtime::Generator {
  explicit ForeignGenerator(nb::handle source) : generator(share(copyGenerator(source))) {
    bits = getBits(getBitGenerator(generator.get()));
  }
  std::unique_ptr<Handle> clone() const override {
    nb::gil_scoped_acquire lock;
    try {
      return std::make_unique<ForeignGenerator>(generator.get());
    } catch (const nb::python_error &) {
      return nullptr;
    }
  }

  std::shared_ptr<PyObject> generator;
};
} // namespace

/// NumPy's PCG64 class, or null if a known seed shows that its layout has changed.
static PyObject *findPcg64Class() {
  nb::object type = nb::module_::import_("numpy.random").attr("PCG64");
  nb::object sample = type(1);
  const NumPyPcg64 &layout = NumPyPcg64::of(sample);
  auto offset =
      reinterpret_cast<uintptr_t>(layout.words) - reinterpret_cast<uintptr_t>(sample.ptr());
  if (offset >= nb::cast<uintptr_t>(sample.type().attr("__basicsize__")))
    return nullptr;
  Pcg64::State actual = layout.read();
  Pcg64::State expected = Pcg64::seed(1);
  bool matches =
      actual.value == expected.value && actual.increment == expected.increment && !actual.hasSpare;
  return matches ? type.release().ptr() : nullptr;
}

std::unique_ptr<runtime::Handle> importGenerator(nb::handle generator) {
  // Not a guarded static: the GIL may be released inside the initialiser.
  static std::optional<PyObject *> pcg64;
  if (!pcg64)
    pcg64 = findPcg64Class();
  nb::object bitGenerator = getBitGenerator(generator);
  if (bitGenerator.type().ptr() == *pcg64)
    return std::make_unique<NativeGenerator>(NumPyPcg64::of(bitGenerator).read(), share(generator));
  return std::make_unique<ForeignGenerator>(generator);
}

nb::object exportGenerator(const runtime::Handle &handle, nb::handle reusable) {
  const auto *native = dynamic_cast<const NativeGenerator *>(&handle);
  if (!native)
    return copyGenerator(static_cast<const ForeignGenerator &>(handle).generator.get());
  nb::object generator = reusable.is(native->origin.get()) ? nb::borrow(reusable)
                                                           : copyGenerator(native->origin.get());
  NumPyPcg64::of(getBitGenerator(generator)).write(native->state);
  return generator;
}

/// Whether they would also give the same children.
static bool haveSpawnedAlike(nb::handle a, nb::handle b) {
  static const nb::handle seeds = intern("seed_seq"), children = intern("n_children_spawned");
  auto count = [](nb::handle own) {
    return nb::getattr(getBitGenerator(own).attr(seeds), children, nb::none());
  };
  return count(a).equal(count(b));
}

nb::object GeneratorLoan::lend(const runtime::Handle &handle) {
  const auto *native = dynamic_cast<const NativeGenerator *>(&handle);
  if (!native || lent)
    return exportGenerator(handle, {});
  if (!spare || origin.get() != native->origin.get() || !haveSpawnedAlike(spare, origin.get()))
    spare = copyGenerator(native->origin.get());
  origin = native->origin;
  lent = std::move(spare);
  NumPyPcg64::of(getBitGenerator(lent)).write(native->state);
  return lent;
}

std::unique_ptr<runtime::Handle> GeneratorLoan::takeBack(nb::handle generator) {
  if (!generator.is(lent) || !haveSpawnedAlike(lent, origin.get()))
    return importGenerator(generator);
  spare = std::move(lent);
  return std::make_unique<NativeGenerator>(NumPyPcg64::of(getBitGenerator(spare)).read(), origin);
}

void bindGenerators(nb::module_ &module) {
  using runtime::Mrg31k3p;
  nb::class_<Mrg31k3p>(module, "Mrg31k3p")
      .def("__init__",
           [](Mrg31k3p *generator, nb::handle bitGenerator) {
             getBits(bitGenerator) = (new (generator) Mrg31k3p({1, 1, 1, 1, 1, 1}))->bits;
           })
      .def_ro_static("MODULI", &Mrg31k3p::kModuli)
      .def_prop_rw(
          "words", [](const Mrg31k3p &generator) { return generator.state; },
          [](Mrg31k3p &generator, const Mrg31k3p::State &words) {
            if (!Mrg31k3p::isValid(words))
              throw nb::value_error(
                  "each half of the state must be below its modulus, and not all zeros");
            generator.state = words;
          });
}

} // namespace tgraph::python
