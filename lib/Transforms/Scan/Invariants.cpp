// Work that is the same at every step.

#include "Analysis/Cost.h"
#include "Dialect/Utils/Extents.h"
#include "Steps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

/// The ops of the body that pass `mayMove` and depend only on each other and on values outside.
static SmallVector<Operation *> findInvariants(ScanOp scan,
                                               function_ref<bool(Operation *)> mayMove) {
  Block *body = scan.getBody();
  llvm::SetVector<Operation *> invariants;
  auto usesInvariantsOnly = [&](Operation *user) {
    return WalkResult(success(llvm::all_of(user->getOperands(), [&](Value operand) {
      return operand.getParentBlock() != body || invariants.contains(operand.getDefiningOp());
    })));
  };
  for (Operation &op : body->without_terminator())
    if (isMemoryEffectFree(&op) &&
        !op.walk<WalkOrder::PreOrder>(usesInvariantsOnly).wasInterrupted() && mayMove(&op))
      invariants.insert(&op);
  return llvm::to_vector(invariants);
}

size_t tgraph::hoistInvariants(ScanOp scan) {
  bool isSureToRun = matchInteger(scan.getSteps()).value_or(0) > 0;
  SmallVector<Operation *> invariants =
      findInvariants(scan, [&](Operation *op) { return isSureToRun || cannotRaise(op); });
  for (Operation *op : invariants)
    op->moveBefore(scan);
  return invariants.size();
}

size_t tgraph::forwardUniformSequences(ScanOp scan) {
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  size_t forwarded = 0;
  for (auto [sequence, row] : llvm::zip(scan.getSequences(), scan.getSequenceArgs())) {
    // The sequence will be dropped, and with it the check of its length.
    if (row.use_empty() || !isExtentOf(scan.getSteps(), sequence, 0))
      continue;
    auto fill = sequence.getDefiningOp<AllocOp>();
    auto broadcast = sequence.getDefiningOp<BroadcastOp>();
    if (fill)
      row.replaceAllUsesWith(arrays.alloc(fill.getFill(), fill.getExtents().drop_front()));
    else if (broadcast && broadcast.getAxes().equals({0}) && getShape(broadcast.getInput())[0] == 1)
      row.replaceAllUsesWith(arrays.row(broadcast.getInput(), 0));
    forwarded += row.use_empty();
  }
  return forwarded;
}

size_t tgraph::broadcastInvariantOutputs(ScanOp scan) {
  Loop loop(scan);
  if (loop.until || matchInteger(loop.steps).value_or(0) <= 0)
    return 0;
  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  size_t replaced = 0;
  for (Loop::Output &output : loop.outputs) {
    if (output.prefix || output.window > 0 || output.result.use_empty() ||
        !isDefinedOutside(output.row, scan))
      continue;
    output.result.replaceAllUsesWith(
        arrays.broadcast(arrays.expandDims(output.row, 0), 0, loop.steps));
    ++replaced;
  }
  return replaced;
}

/// What `loop` gives if it runs no step.
static SmallVector<Value> getIdleResults(ArrayBuilder &arrays, const Loop &loop) {
  auto results = llvm::map_to_vector(loop.carries, std::mem_fn(&Loop::Carry::init));
  for (const Loop::Output &output : loop.outputs) {
    if (output.prefix) {
      results.push_back(arrays.subtensor(
          output.prefix,
          Subscript::slice(output.window ? arrays.index(-output.window) : Value(), {})));
      continue;
    }
    auto extents = llvm::map_to_vector(
        getShape(output.result), [&](int64_t n) { return arrays.index(std::max<int64_t>(n, 0)); });
    results.push_back(arrays.alloc(arrays.number(0, output.row), extents));
  }
  for (Value &result : results)
    result = checkSteps(arrays, result, loop.steps);
  return results;
}

size_t tgraph::hoistGuardedInvariants(ScanOp scan) {
  SmallVector<Operation *> invariants = findInvariants(scan, [](Operation *) { return true; });
  // Views and scalars are too cheap to pay for the branch.
  auto isCostly = [](Operation *op) {
    auto isTensor = [](Type type) { return getRank(type) > 0; };
    return op->getNumRegions() > 0 || isa<CoreOp, RandomOp, ForeignOp>(op) ||
           (estimateElementCost(op) > 0 && llvm::any_of(op->getOperandTypes(), isTensor));
  };
  if (llvm::none_of(invariants, isCostly) || matchInteger(scan.getSteps()))
    return 0;

  OpBuilder builder(scan);
  ArrayBuilder arrays(builder, scan.getLoc());
  Loop loop(scan);
  ResultRange results = arrays.ifElse(
      arrays.make<LtOp>(arrays.index(0), loop.steps),
      [&] { return SmallVector<Value>(scan.getResults()); },
      [&] { return getIdleResults(arrays, loop); });
  YieldOp yield = results[0].getDefiningOp<IfElseOp>().getYield(0);
  for (auto [old, guarded] : llvm::zip(scan.getResults(), results))
    old.replaceAllUsesExcept(guarded, yield);
  for (Operation *op : invariants)
    op->moveBefore(yield);
  scan->moveBefore(yield);
  return invariants.size();
}
