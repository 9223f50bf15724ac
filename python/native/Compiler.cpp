// Running the pipeline on a finished graph.

#include "Bindings.h"
#include "Casters.h"
#include "Graph.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Conversion/Target.h"
#include "tgraph/Dialect/Limits.h"
#include "tgraph/Engine/Executable.h"
#include "tgraph/Engine/SharedLibrary.h"
#include "tgraph/Transforms/Passes.h"

#include "mlir/IR/Verifier.h"

using namespace nanobind::literals;

namespace tgraph::python {

static StringRef asText(const nb::bytes &bytes) { return {bytes.c_str(), bytes.size()}; }

/// Verifies the module and runs `action`, turning diagnostics into an exception.
static void run(Graph &graph, function_ref<LogicalResult()> action) {
  std::string report;
  graph.context.printOpOnDiagnostic(false);
  ScopedDiagnosticHandler handler(&graph.context, [&](Diagnostic &diagnostic) {
    llvm::raw_string_ostream stream(report);
    if (std::string place = describePlace(diagnostic.getLocation()); !place.empty())
      stream << place << ": ";
    stream << diagnostic << '\n';
  });
  if (failed(checkLimits(*graph.module)) || failed(verify(*graph.module)) || failed(action()))
    throw nb::value_error(StringRef(report).rtrim().str().c_str());
}

static std::string show(Graph &graph, const std::optional<PipelineOptions> &options,
                        bool asPicture) {
  run(graph, [&] { return options ? runPipeline(*graph.module, *options) : success(); });
  std::string text;
  llvm::raw_string_ostream stream(text);
  if (asPicture)
    draw(*graph.module, stream);
  else
    graph.module->print(stream);
  return text;
}

/// `onPhase` hears of each step that ends. If it or a signal raises, the compilation stops. In the
/// background it hears of them all at the end, since each wait for the GIL would take milliseconds.
static std::shared_ptr<Executable> compile(Graph &graph, const PipelineOptions &options,
                                           const nb::callable &onPhase, const nb::bytes &saved,
                                           const Cache *cache, bool inBackground) {
  auto tell = [&](const PhaseReport &report) {
    if (PyErr_CheckSignals() < 0)
      throw nb::python_error();
    auto limits = llvm::map_to_vector(report.limits, [](const LimitReport &limit) {
      return limit.place.empty() ? limit.message : limit.place + ": " + limit.message;
    });
    onPhase(report.name, report.seconds, report.ops, report.rewrites, limits);
  };
  std::vector<PhaseReport> untold;
  auto afterPhase = [&](PhaseReport report) {
    if (inBackground)
      untold.push_back(std::move(report));
    else
      tell(report);
  };
  std::shared_ptr<Executable> executable;
  Reuse reuse{asText(saved), cache};
  run(graph, [&] {
    std::optional<nb::gil_scoped_release> unlocked;
    if (inBackground)
      unlocked.emplace();
    executable = Executable::compile(*graph.module, options, afterPhase, reuse);
    return success(executable != nullptr);
  });
  llvm::for_each(untold, tell);
  return executable;
}

void bindCompiler(nb::module_ &module) {
  using Tags = std::vector<std::string>;
  nb::class_<PipelineOptions>(module, "PipelineOptions")
      .def(nb::init<Tags, Tags, std::string, std::string, bool, std::string>(), "include"_a,
           "exclude"_a, "stop_after"_a, "cpu"_a, "verify_each"_a, "device"_a);
  nb::class_<Cache>(module, "Cache")
      .def("__init__", [](Cache *cache, const nb::bytes &folder, uint64_t maxBytes) {
        new (cache) Cache(asText(folder).str(), maxBytes);
      });
  nb::enum_<Executable::Origin>(module, "Origin")
      .value("COMPILED", Executable::Origin::Compiled)
      .value("CACHED", Executable::Origin::Cached)
      .value("SAVED", Executable::Origin::Saved);
  nb::class_<Executable>(module, "Executable")
      .def_prop_ro("origin", &Executable::getOrigin)
      .def_prop_ro("foreign_ids",
                   [](const Executable &executable) { return executable.getForeignIds().vec(); })
      .def_prop_ro("data_size", &Executable::getDataSize)
      .def_static("load",
                  [](const nb::bytes &saved, StringRef cpu) {
                    std::shared_ptr<Executable> loaded = Executable::load(asText(saved), cpu);
                    return loaded ? std::optional(loaded) : std::nullopt;
                  })
      .def("save", [](const Executable &executable, bool withData) {
        std::string bytes = executable.save(withData);
        return nb::bytes(bytes.data(), bytes.size());
      });

  module.def("is_of_other_architecture", Target::isOfOtherArchitecture);
  module.def("tags", [] { return PhaseRegistry::global().getTags(); });
  module.def("resolve_phases", [](const PipelineOptions &options) {
    llvm::Expected<std::vector<Phase>> phases = PhaseRegistry::global().resolve(options);
    if (!phases)
      throw nb::value_error(llvm::toString(phases.takeError()).c_str());
    return llvm::map_to_vector(*phases, std::mem_fn(&Phase::name));
  });
  module.def("count_ops", [](Graph &graph) {
    size_t ops = 0;
    graph.module->getBody()->walk([&](Operation *) { ++ops; });
    return ops;
  });
  module.def("show", show, "graph"_a, "options"_a.none(), "as_picture"_a);
  module.def("compile", compile, "graph"_a, "options"_a, "on_phase"_a, "saved"_a, "cache"_a.none(),
             "in_background"_a);
  module.def("write_shared_library", [](Graph &graph, const PipelineOptions &options,
                                        const nb::bytes &path, const nb::bytes &runtimeFolder) {
    run(graph, [&] {
      return writeSharedLibrary(*graph.module, options, asText(path), asText(runtimeFolder));
    });
  });
}

} // namespace tgraph::python
