#ifndef TGRAPH_REWRITING_DRIVER_H
#define TGRAPH_REWRITING_DRIVER_H

#include "tgraph/Dialect/TGraphOps.h"

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <map>
#include <set>

namespace tgraph {

/// How often each rewrite fired. A pass that derives from this shows them in profiles.
struct RewriteCounts {
  virtual ~RewriteCounts() = default;
  /// Returns whether it fired at all.
  bool count(StringRef rewrite, size_t times = 1) {
    if (times == 0)
      return false;
    fired[rewrite.str()] += times;
    unverified.insert(rewrite.str());
    return true;
  }

  std::map<std::string, size_t> fired;
  /// What was counted since the last `simplify`, which verifies the result.
  std::set<std::string> unverified;
  /// Set, with an error that names the rewrite, by `simplify`. The pass must then fail.
  bool madeInvalidIR = false;
};

/// Sweeps forward over `root` until nothing changes. At each op it refines types, folds, merges the
/// op with an equal earlier one, and tries the patterns, so a pattern always sees operands that are
/// already simplified, and equal only if they are the same value. Returns whether anything changed.
///
/// It verifies each op that a pattern makes or retypes, and keeps the types that ops of other
/// dialects see. Patterns that undo each other are named in a remark and switched off.
bool simplify(Operation *root, const FrozenRewritePatternSet &patterns, RewriteCounts &counts);

/// Lets ops such as `tgraph.exp` fold, by the functions that compiled code calls.
/// `registerDialects` and every phase do this themselves.
void registerMathLibrary(DialectRegistry &registry);

} // namespace tgraph

#endif // TGRAPH_REWRITING_DRIVER_H
