// tgraph's dialect and passes, for the `mlir-opt` of the MLIR that it was built with.

#include "tgraph/Pipelines/Pipeline.h"

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

/// `mlir-opt` may load the plugin in both roles.
static void registerPassesOnce() {
  [[maybe_unused]] static const bool done = (tgraph::registerPasses(), true);
}

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "tgraph", LLVM_VERSION_STRING,
          [](mlir::DialectRegistry *registry) {
            tgraph::registerDialects(*registry);
            registerPassesOnce();
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "tgraph", LLVM_VERSION_STRING, registerPassesOnce};
}
