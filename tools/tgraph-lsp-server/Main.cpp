#include "../Tools.h"

#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "llvm/Support/thread.h"

int tgraph::runLspServer(int argc, char **argv) {
  DialectRegistry registry;
  registerDialects(registry);
  // The server hands an editor's text straight to MLIR's parser, which recurses on its nesting.
  constexpr unsigned kStackBytes = 1 << 30;
  LogicalResult status = failure();
  llvm::thread(std::optional(kStackBytes), [&] {
    status = MlirLspServerMain(argc, argv, registry);
  }).join();
  return failed(status);
}
