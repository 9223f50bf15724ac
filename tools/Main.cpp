// Runs the tool that the program was called as.

#include "Tools.h"

#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace tgraph;

int main(int argc, char **argv) {
  llvm::InitLLVM session(argc, argv);
  const std::map<StringRef, int (*)(int, char **)> tools = {{"tgraph-compile", runCompile},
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
