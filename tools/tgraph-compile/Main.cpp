#include "../Tools.h"
#include "tgraph/Engine/SharedLibrary.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

namespace cl = llvm::cl;

int tgraph::runCompile(int argc, char **argv) {
  CompilerFlags flags;
  cl::opt<std::string> output("o", cl::Required, cl::value_desc("libNAME.so"),
                              cl::desc("The library to write, with NAME.h beside it"),
                              cl::cat(flags.own));
  flags.parse(argc, argv, "Compiles a tgraph module to a shared library and a C header\n");

  std::string program =
      llvm::sys::fs::getMainExecutable(argv[0], reinterpret_cast<void *>(&runCompile));
  StringRef prefix = llvm::sys::path::parent_path(llvm::sys::path::parent_path(program));
  return flags.withModule([&](ModuleOp module, const PipelineOptions &options) {
    return writeSharedLibrary(module, options, output, (prefix + "/lib/tgraph").str());
  });
}
