#include "Watchdog.h"
#include "Dialect/Utils/Remarks.h"

#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace tgraph;

static LogicalResult blame(Operation *op, StringRef rewrite) {
  return emitError(op->getLoc()) << "internal error: the rewrite '" << rewrite
                                 << "' left an invalid '" << op->getName()
                                 << "'; this is a fault in the compiler, not in its input";
}

LogicalResult Suspects::verifyStructure(Operation *op, StringRef rewrite) {
  return succeeded(op->getName().verifyInvariants(op)) ? success() : blame(op, rewrite);
}

LogicalResult Suspects::verifyShapes(Operation *op, StringRef rewrite) {
  return succeeded(op->getName().verifyRegionInvariants(op)) ? success() : blame(op, rewrite);
}

LogicalResult tgraph::reportCycle(Operation *where, const Twine &message) {
  if (std::getenv("TGRAPH_VERIFY"))
    return emitError(where->getLoc(), message);
  remarkLimit(where, message);
  return success();
}

void CycleBreaker::noteRewrite(Operation *where, StringRef rule) {
  recent[rewrites++ % recent.size()] = rule;
  spend(where, 1);
}

bool CycleBreaker::noteSweep(Operation *root, size_t ops) { return spend(root, ops + 1); }

bool CycleBreaker::spend(Operation *where, size_t work) {
  if (work < left) {
    left -= work;
    return true;
  }
  std::set<StringRef> culprits(recent.begin(), recent.begin() + std::min(rewrites, recent.size()));
  hasFailed |= failed(reportCycle(
      where, culprits.empty() ? std::string("folds and types kept changing")
                              : "these rewrites undo each other, and were switched off: " +
                                    llvm::join(culprits, ", ")));
  stopped.insert_range(culprits);
  rewrites = 0;
  left = allowance;
  return !culprits.empty();
}
