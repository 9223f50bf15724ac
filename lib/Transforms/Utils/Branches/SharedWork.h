// Work that no one branch can hold stands before them, in an ifelse of its own: a guard. If the
// work is not needed, the guard gives stand-ins, which nothing reads.

#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_SHAREDWORK_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_SHAREDWORK_H

#include "Demands.h"
#include "tgraph/Dialect/ArrayBuilder.h"

#include "llvm/ADT/SetVector.h"

namespace tgraph {

/// Guards the ops in `shared`. The conditions of their demands must not be inside branches.
void guardSharedWork(Block &block, const Demands &demands, DenseMap<Operation *, Demand> shared);

/// Ops of one demand, each after those that it uses.
using Piece = SmallVector<Operation *>;

/// Rebuilds a block a piece at a time, just before its terminator.
class GuardBuilder {
public:
  /// Adds the ops that test each demand. They give false until what they test has been computed.
  GuardBuilder(Block &block, const Demands &demands, DenseMap<Operation *, Demand> shared);

  Demand getDemand(Operation *op) const { return shared.lookup(op); }
  /// Null for an op that is always needed.
  Value getTest(Operation *op) const { return tests[getDemand(op)]; }
  ArrayRef<Value> getTests() const { return tests; }
  /// Whether `op` tests a union, and so may read stand-ins.
  bool isUnionTest(Operation *op) const { return unionTests.contains(op); }

  void append(const Piece &piece);
  /// For ops whose tests depend on each other's results. They are in the block's order.
  void appendInRounds(ArrayRef<Operation *> ops);
  void finish();

private:
  void addTest(Demand demand, const Demands::Definition &definition);
  /// The results that are tests, or that ops outside the piece use.
  SmallVector<Value> getExports(const Piece &piece) const;
  Value makeStandIn(Value like);
  /// Runs `piece` if `condition` holds, and otherwise gives what `buildElse` does.
  ResultRange guard(Value condition, const Piece &piece, ArrayRef<Value> exports,
                    ArrayBuilder::BranchBuilder buildElse);
  void redirect(OpOperand &use, Value replacement);
  /// For the users that are not inside the op that gives `replacement`.
  void replace(Value original, Value replacement);

  OpBuilder builder;
  ArrayBuilder arrays;
  DenseMap<Operation *, Demand> shared;
  /// By demand, and null for those that no op has.
  std::vector<Value> tests;
  /// For each test, what gives its value outside its guard.
  DenseMap<Value, Value> outcomes;
  llvm::SetVector<Operation *> unionTests;
  /// Uses of values whose stand-ins have another static shape.
  SmallVector<std::pair<OpOperand *, Type>> casts;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_BRANCHES_SHAREDWORK_H
