#include "../Tools.h"
#include "tgraph/Engine/SharedLibrary.h"

namespace cl = llvm::cl;

int tgraph::runCompile(int argc, char **argv, StringRef runtimeFolder) {
  CompilerFlags flags;
  cl::opt<std::string> output("o", cl::Required, cl::value_desc("libNAME.so"),
                              cl::desc("The library to write, with NAME.h beside it"),
                              cl::cat(flags.own));
  flags.parse(argc, argv, "Compiles a tgraph module to a shared library and a C header\n");

  return flags.withModule([&](ModuleOp module, const PipelineOptions &options) {
    return writeSharedLibrary(module, options, output, runtimeFolder);
  });
}
