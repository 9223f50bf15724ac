// The package's tools run from this module, whose LLVM they would otherwise have to repeat.

#include "../../tools/Tools.h"

/// _tgraph_tools.py calls this without importing the module, which would import NumPy.
extern "C" [[gnu::visibility("default")]] int tgraphRunTool(int argc, char **argv,
                                                            const char *runtimeFolder) {
  return tgraph::runTool(argc, argv, runtimeFolder);
}
