#include "Tools.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

int main(int argc, char **argv) {
  std::string program =
      llvm::sys::fs::getMainExecutable(argv[0], reinterpret_cast<void *>(&tgraph::runTool));
  llvm::StringRef prefix = llvm::sys::path::parent_path(llvm::sys::path::parent_path(program));
  return tgraph::runTool(argc, argv, (prefix + "/lib/tgraph").str());
}
