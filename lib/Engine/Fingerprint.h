#ifndef TGRAPH_LIB_ENGINE_FINGERPRINT_H
#define TGRAPH_LIB_ENGINE_FINGERPRINT_H

#include "tgraph/Conversion/Target.h"
#include "tgraph/Pipelines/PhaseRegistry.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"

namespace tgraph {

/// A module, parted into what decides its code and what is bound when the code is loaded.
struct Fingerprint {
  /// A digest of the IR, the phases, the processor and this build of the compiler.
  std::string key;
  /// A digest of the last two alone.
  std::string platform;
  /// The module's resources and its places in the user's program, in order of first use.
  std::vector<AsmResourceBlob *> resources;
  std::vector<std::string> places;
};

std::string identifyPlatform(const Target &target);

/// Reports bad options, or a module past a limit.
FailureOr<Fingerprint> takeFingerprint(ModuleOp module, PipelineOptions options,
                                       const Target &target);

} // namespace tgraph

#endif // TGRAPH_LIB_ENGINE_FINGERPRINT_H
