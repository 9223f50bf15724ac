#ifndef TGRAPH_ENGINE_EXECUTABLE_H
#define TGRAPH_ENGINE_EXECUTABLE_H

#include "tgraph/Engine/Cache.h"
#include "tgraph/Pipelines/Pipeline.h"
#include "tgraph/Runtime/Caller.h"

namespace tgraph {

/// Where to look for a module's code before compiling it. Code serves only the same graph, phases,
/// processor and build of tgraph. Its resources' data and its locations may differ.
struct Reuse {
  /// What `Executable::save` gave. It is machine code, so it must come from someone trusted.
  StringRef saved = {};
  const Cache *cache = nullptr;
};

/// The machine code of a module, loaded into this process. It needs neither the module nor its
/// context, and may be called from several threads, each with its own `runtime::Caller`.
class Executable {
public:
  enum class Origin : uint8_t { Compiled, Cached, Saved };

  /// Uses `module` up: it may be lowered in place, and loses the data of its resources. Reports
  /// problems as diagnostics and returns null.
  ///
  /// `afterPhase` also hears of the steps "codegen" and "link". For code that is reused, it hears
  /// what the phases once did, with no time.
  static std::unique_ptr<Executable> compile(ModuleOp module, const PipelineOptions &options = {},
                                             function_ref<void(PhaseReport)> afterPhase = {},
                                             const Reuse &reuse = {});

  /// From what `save` gave with its data, and so from someone trusted. Null unless that is code of
  /// this build for `cpu`, which runs here. Its functions are for `lookup` alone.
  static std::unique_ptr<Executable> load(StringRef saved, StringRef cpu);

  ~Executable();

  /// Nothing unless the module had a public function of that name, on arrays and generators.
  std::optional<runtime::Function> getFunction(StringRef name) const;
  /// The bare code of any public function, which checks no types. Null if there is none.
  runtime::EntryPoint lookup(StringRef function) const;

  /// Those of the `tgraph.foreign` ops that the code may call.
  ArrayRef<int64_t> getForeignIds() const;
  Origin getOrigin() const;
  /// The code, for `Reuse::saved`. With its data, it also serves `load`.
  std::string save(bool withData = false) const;
  /// The bytes of the constants that the code reads.
  size_t getDataSize() const;

private:
  struct Parts;

  Executable();

  std::unique_ptr<Parts> parts;
};

} // namespace tgraph

#endif // TGRAPH_ENGINE_EXECUTABLE_H
