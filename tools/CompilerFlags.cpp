#include "Tools.h"
#include "tgraph/Import/Source.h"

using namespace tgraph;

void CompilerFlags::parse(int argc, char **argv, StringRef overview) {
  llvm::cl::HideUnrelatedOptions(own);
  llvm::cl::ParseCommandLineOptions(argc, argv, overview);
}

int CompilerFlags::withModule(
    function_ref<LogicalResult(ModuleOp, const PipelineOptions &)> action) const {
  std::unique_ptr<llvm::MemoryBuffer> file = openSource(input);
  if (!file)
    return 1;
  PipelineOptions options{.exclude = {exclude.begin(), exclude.end()},
                          .cpu = cpu,
                          .verifyEach = true,
                          .device = device};
  if (!include.empty())
    options.include.assign(include.begin(), include.end());

  DialectRegistry registry;
  registerUsualDialects(registry);
  MLIRContext context(registry, MLIRContext::Threading::DISABLED);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler handler(sources, &context);
  OwningOpRef<ModuleOp> module = parseModule(std::move(file), sources, context);
  return module && succeeded(action(*module, options)) ? 0 : 1;
}
