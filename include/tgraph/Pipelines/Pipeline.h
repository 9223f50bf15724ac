#ifndef TGRAPH_PIPELINES_PIPELINE_H
#define TGRAPH_PIPELINES_PIPELINE_H

#include "tgraph/Pipelines/PhaseRegistry.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace tgraph {

/// A limit that a pass stopped at, and the first place in the user's program where it did.
struct LimitReport {
  std::string message;
  /// `file:line`, or empty.
  std::string place;
};

/// What one step of a compilation did.
struct PhaseReport {
  std::string name;
  double seconds = 0;
  /// How many ops there are after it, those in loop bodies included.
  size_t ops = 0;
  /// How often each rewrite fired.
  std::map<std::string, size_t> rewrites = {};
  /// The limits that no earlier step reached.
  std::vector<LimitReport> limits = {};
};

/// Runs the chosen phases on `module`, reporting problems as diagnostics. Calls `afterPhase`, if
/// there is one, after each. Remarks on limits go to it, and to no diagnostic handler.
LogicalResult runPipeline(ModuleOp module, const PipelineOptions &options,
                          function_ref<void(PhaseReport)> afterPhase = {});

/// Reads the options of `--tgraph-pipeline`, such as "exclude=tile cpu=x86-64-v3".
llvm::Expected<PipelineOptions> parsePipelineOptions(StringRef text);

/// Adds to `counts` the rewrites that `manager`'s passes make. `counts` must outlive its runs.
void countRewrites(PassManager &manager, std::map<std::string, size_t> &counts);

/// Lets each limit's remark through to the context's present handlers once for each function.
void dropRepeatedRemarks(MLIRContext &context);

/// The dialects that tgraph reads and writes.
void registerDialects(DialectRegistry &registry);

/// Makes every pass, `--tgraph-lowering` and `--tgraph-pipeline` available by name.
void registerPasses();

} // namespace tgraph

#endif // TGRAPH_PIPELINES_PIPELINE_H
