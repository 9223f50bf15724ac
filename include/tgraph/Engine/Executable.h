#ifndef TGRAPH_ENGINE_EXECUTABLE_H
#define TGRAPH_ENGINE_EXECUTABLE_H

#include "tgraph/Pipelines/Pipeline.h"
#include "tgraph/Runtime/Context.h"

namespace tgraph {

/// The machine code of a module, loaded into this process. It needs neither the module nor its
/// context, and may be called from several threads, each with its own `runtime::Context`.
class Executable {
public:
  /// Lowers `module` in place and takes the data of its resources. Reports problems as diagnostics
  /// and returns null. `afterPhase` also hears of code generation, as "codegen".
  static std::unique_ptr<Executable> compile(ModuleOp module, const PipelineOptions &options = {},
                                             function_ref<void(PhaseReport)> afterPhase = {});

  ~Executable();

  /// Null if the module had no public function of that name.
  runtime::EntryPoint lookup(StringRef function) const { return entryPoints.lookup(function); }

private:
  struct Library;

  Executable();

  std::unique_ptr<Library> library;
  llvm::StringMap<runtime::EntryPoint> entryPoints;
};

} // namespace tgraph

#endif // TGRAPH_ENGINE_EXECUTABLE_H
