#include "tgraph/Pipelines/Pipeline.h"

#include "Dialect/Utils/Remarks.h"
#include "tgraph/Conversion/Passes.h"
#include "tgraph/Rewriting/Driver.h"

#include "mlir/Pass/PassInstrumentation.h"

#include <chrono>

using namespace tgraph;

namespace {
/// Distribution builds of MLIR have pass statistics compiled out.
struct RewriteCounter : PassInstrumentation {
  explicit RewriteCounter(std::map<std::string, size_t> &counts) : counts(&counts) {}

  void runAfterPass(Pass *pass, Operation *) override {
    if (auto *own = dynamic_cast<RewriteCounts *>(pass))
      for (const auto &[name, times] : std::exchange(own->fired, {}))
        (*counts)[name] += times;
  }

  std::map<std::string, size_t> *counts;
};

/// An embedder's pass may call `simplify` and not look at how it went.
struct ValidityWatcher : PassInstrumentation {
  explicit ValidityWatcher(bool &isValid) : isValid(&isValid) {}

  void runAfterPass(Pass *pass, Operation *) override {
    if (auto *own = dynamic_cast<RewriteCounts *>(pass); own && own->madeInvalidIR)
      *isValid = false;
  }

  bool *isValid;
};
} // namespace

void tgraph::countRewrites(PassManager &manager, std::map<std::string, size_t> &counts) {
  manager.addInstrumentation(std::make_unique<RewriteCounter>(counts));
}

void tgraph::dropRepeatedRemarks(MLIRContext &context) {
  context.getDiagEngine().registerHandler(
      [remarks = LimitRemarks()](Diagnostic &diagnostic) mutable {
        return success(remarks.isRepeat(diagnostic));
      });
}

LogicalResult tgraph::runPipeline(ModuleOp module, const PipelineOptions &options,
                                  function_ref<void(PhaseReport)> afterPhase) {
  llvm::Expected<std::vector<Phase>> phases = PhaseRegistry::global().resolve(options);
  if (!phases)
    return emitError(module.getLoc(), llvm::toString(phases.takeError()));

  LimitRemarks remarks;
  std::vector<LimitReport> limits;
  ScopedDiagnosticHandler handler(module.getContext(), [&](Diagnostic &diagnostic) {
    if (!LimitRemarks::includes(diagnostic))
      return failure();
    if (!remarks.isRepeat(diagnostic))
      limits.push_back({diagnostic.str(), describePlace(diagnostic.getLocation())});
    return success();
  });

  for (const Phase &phase : *phases) {
    auto start = std::chrono::steady_clock::now();
    PhaseReport report{phase.name};
    PassManager manager(module.getContext());
    manager.enableVerifier(options.verifyEach || std::getenv("TGRAPH_VERIFY"));
    countRewrites(manager, report.rewrites);
    phase.populate(manager, options);
    bool isValid = true;
    manager.addInstrumentation(std::make_unique<ValidityWatcher>(isValid));
    if (failed(manager.run(module)) || !isValid)
      return failure();
    if (!afterPhase)
      continue;
    report.seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    module.getBody()->walk([&](Operation *) { ++report.ops; });
    report.limits = std::exchange(limits, {});
    afterPhase(std::move(report));
  }
  return success();
}
