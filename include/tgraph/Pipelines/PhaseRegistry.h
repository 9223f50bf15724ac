#ifndef TGRAPH_PIPELINES_PHASEREGISTRY_H
#define TGRAPH_PIPELINES_PHASEREGISTRY_H

#include "mlir/Pass/PassManager.h"
#include "llvm/Support/Error.h"

namespace tgraph {
using namespace mlir;

/// Which phases to run, and for what. A phase's own name is one of its tags.
struct PipelineOptions {
  /// A phase runs if it has one of these tags and none of the excluded ones, or if it is required.
  std::vector<std::string> include = {"fast_run"};
  std::vector<std::string> exclude = {};
  /// The last phase to run, or empty for all.
  std::string stopAfter = {};
  /// "host", or LLVM's name for a processor.
  std::string cpu = "host";
  /// Runs the verifier after every pass, which is slower but finds faults in passes.
  bool verifyEach = false;
  /// "cpu", or "cuda" to run on an NVIDIA GPU whatever gains by it.
  std::string device = "cpu";
  /// The last phase to skip, or empty for none.
  std::string startAfter = {};
  /// Whether the module is a whole program, which no host compiler will finish.
  bool standsAlone = false;
};

struct Phase {
  std::string name;
  /// Phases run in increasing order of this, and then in order of registration.
  double position;
  std::vector<std::string> tags;
  /// Adds the phase's passes to a pass manager for modules.
  std::function<void(OpPassManager &, const PipelineOptions &)> populate;
  bool isRequired = false;
  /// The one device that the phase is for, or empty for all.
  std::string device = {};
};

/// The phases from which every pipeline is built.
class PhaseRegistry {
public:
  /// Starts with tgraph's own phases. Add to it before compiling on other threads.
  static PhaseRegistry &global();

  /// Fails if the name is taken.
  llvm::Error add(Phase phase);

  ArrayRef<Phase> getPhases() const { return phases; }
  /// Sorted, and with the names of phases.
  std::vector<std::string> getTags() const;

  /// The chosen phases in order. Fails for an unknown tag, phase or device, listing the known ones.
  llvm::Expected<std::vector<Phase>> resolve(const PipelineOptions &options) const;

private:
  std::vector<Phase> phases;
};

} // namespace tgraph

#endif // TGRAPH_PIPELINES_PHASEREGISTRY_H
