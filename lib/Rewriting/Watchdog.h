// A rule may be wrong. These keep it from handing on invalid IR, and from hanging the compiler.

#ifndef TGRAPH_LIB_REWRITING_WATCHDOG_H
#define TGRAPH_LIB_REWRITING_WATCHDOG_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringSet.h"

namespace tgraph {
using namespace mlir;

/// The ops that have yet to be verified, and who is to blame for each.
class Suspects {
public:
  void add(Operation *op, StringRef rewrite) { rewrites[op] = rewrite; }
  void remove(Operation *op) { rewrites.erase(op); }
  /// Who changed `op`, if anyone did.
  StringRef find(Operation *op) const { return rewrites.lookup(op); }

  /// These report a failure as an internal error of `rewrite`. Shape rules rely on the structure,
  /// and hold only once types are refined.
  static LogicalResult verifyStructure(Operation *op, StringRef rewrite);
  static LogicalResult verifyShapes(Operation *op, StringRef rewrite);

private:
  DenseMap<Operation *, StringRef> rewrites;
};

/// Says that rewrites never came to rest. That only costs time, so it is a remark, but it is a
/// fault of the compiler's: under `TGRAPH_VERIFY` it is an error, and this fails.
LogicalResult reportCycle(Operation *where, const Twine &message);

/// Rules that go on for far longer than the graph's size explains are undoing each other. They are
/// reported and switched off, and the other rules carry on.
class CycleBreaker {
public:
  explicit CycleBreaker(size_t ops) : allowance(2000 + 100 * ops), left(allowance) {}

  bool allows(StringRef rule) const { return stopped.empty() || !stopped.contains(rule); }
  void noteRewrite(Operation *where, StringRef rule);
  /// Returns whether another sweep could end differently.
  bool noteSweep(Operation *root, size_t ops);

  bool hasFailed = false;

private:
  bool spend(Operation *where, size_t work);

  size_t allowance;
  size_t left;
  std::array<StringRef, 32> recent;
  size_t rewrites = 0;
  llvm::StringSet<> stopped;
};

} // namespace tgraph

#endif // TGRAPH_LIB_REWRITING_WATCHDOG_H
