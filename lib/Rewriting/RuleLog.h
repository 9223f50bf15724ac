#ifndef TGRAPH_LIB_REWRITING_RULELOG_H
#define TGRAPH_LIB_REWRITING_RULELOG_H

#include "mlir/IR/Diagnostics.h"

namespace tgraph {

/// The environment variable that lists, with commas, the rules to report on, or is "all".
constexpr const char *kDebugRulesVariable = "TGRAPH_DEBUG_RULES";

/// Says on the standard error where those rules fired, and why they did not elsewhere. MLIR's own
/// `--debug` is compiled out of its release builds.
class RuleLog {
public:
  RuleLog();

  void noteSuccess(llvm::StringRef rule, mlir::Location location) const;
  void noteFailure(llvm::StringRef rule, mlir::Location location,
                   llvm::function_ref<void(mlir::Diagnostic &)> explain) const {
    if (!wanted.empty())
      report(rule, location, "did not fire: ", explain);
  }

private:
  void report(llvm::StringRef rule, mlir::Location location, llvm::StringRef outcome,
              llvm::function_ref<void(mlir::Diagnostic &)> explain) const;

  llvm::SmallVector<llvm::StringRef, 0> wanted;
};

} // namespace tgraph

#endif // TGRAPH_LIB_REWRITING_RULELOG_H
