#include "Tools.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

int tgraph::runTool(int argc, char **argv, StringRef runtimeFolder) {
  llvm::InitLLVM session(argc, argv);
  auto compile = [&](int count, char **words) { return runCompile(count, words, runtimeFolder); };
  const std::map<StringRef, function_ref<int(int, char **)>> tools = {
      {"tgraph-compile", compile},
      {"tgraph-lsp-server", runLspServer},
      {"tgraph-opt", runOpt},
      {"tgraph-run", runRun}};
  auto tool = tools.find(llvm::sys::path::filename(argv[0]));
  if (tool != tools.end())
    return tool->second(argc, argv);
  llvm::errs() << "Call this program through a link with one of these names: ";
  llvm::interleaveComma(llvm::make_first_range(tools), llvm::errs());
  llvm::errs() << '\n';
  return 2;
}
