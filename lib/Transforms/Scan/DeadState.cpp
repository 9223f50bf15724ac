// State that is never read, or never changes.

#include "Steps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

/// What `value` is computed from. For the results and arguments of an op with regions, that is
/// only a part of the op.
static SmallVector<Value> getSources(Value value, DenseMap<Operation *, Loop> &loops) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  size_t number = argument ? argument.getArgNumber() : cast<OpResult>(value).getResultNumber();
  if (auto branch = dyn_cast<IfElseOp>(op))
    return {branch.getCondition(), branch.getYield(0).getOperand(number),
            branch.getYield(1).getOperand(number)};
  auto scan = dyn_cast<ScanOp>(op);
  if (!scan)
    return argument ? SmallVector<Value>() : SmallVector<Value>(op->getOperands());

  const Loop &loop = loops.try_emplace(scan, scan).first->second;
  if (!argument && number < loop.carries.size())
    return {loop.carries[number].argument, scan.getStepIndex()};
  if (!argument)
    return {loop.outputs[number - loop.carries.size()].row,
            loop.outputs[number - loop.carries.size()].prefix, scan.getStepIndex()};
  if (number == 0)
    return {loop.steps, loop.until};
  if (number <= loop.sequences.size())
    return {loop.sequences[number - 1].tensor};
  const Loop::Carry &carry = loop.carries[number - 1 - loop.sequences.size()];
  return {carry.init, carry.next};
}

static DenseSet<Value> findLiveValues(Operation *root) {
  SmallVector<Value> pending;
  root->walk([&](Operation *op) {
    bool isExit = op->hasTrait<OpTrait::IsTerminator>()
                      ? !isa<ScanOp, IfElseOp>(op->getParentOp())
                      : !isa_and_present<TGraphDialect>(op->getDialect());
    if (!isExit)
      return;
    llvm::append_range(pending, op->getOperands());
    // Whatever holds an op of another dialect stays whole.
    for (Operation *parent = op; !isa<YieldOp>(op) && parent != root;
         parent = parent->getParentOp())
      llvm::append_range(pending, parent->getResults());
  });
  DenseSet<Value> live;
  DenseMap<Operation *, Loop> loops;
  while (!pending.empty())
    if (Value value = pending.pop_back_val(); value && live.insert(value).second)
      pending.append(getSources(value, loops));
  return live;
}

size_t tgraph::dropDeadState(Operation *root) {
  DenseSet<Value> live = findLiveValues(root);
  auto isDead = [&](Value value) { return !live.contains(value); };

  // What to keep is noted first, because rebuilding an op gives it values that are not in the set.
  struct Survivor {
    Operation *op;
    BitVector deadArguments, deadResults;
  };
  SmallVector<Survivor> survivors;
  SmallVector<Operation *> deadOps;
  auto markDead = [&](ValueRange values) {
    BitVector marks;
    for (Value value : values)
      marks.push_back(isDead(value));
    return marks;
  };
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op->getNumResults() > 0 && llvm::all_of(op->getResults(), isDead))
      deadOps.push_back(op);
    else if (isa<ScanOp, IfElseOp>(op))
      survivors.push_back(
          {op, markDead(op->getRegion(0).getArguments()), markDead(op->getResults())});
    bool isLive = deadOps.empty() || deadOps.back() != op;
    bool isEntered = op == root || (!survivors.empty() && survivors.back().op == op) ||
                     (isLive && (op->hasTrait<Request>() || op->hasTrait<Solver>() ||
                                 isa<CustomDerivativeOp>(op)));
    return isEntered ? WalkResult::advance() : WalkResult::skip();
  });
  for (Operation *op : deadOps) {
    op->dropAllDefinedValueUses();
    op->erase();
  }

  // From the back, so that a dead result's last users have let go of it.
  size_t dropped = 0;
  for (auto &[op, deadArguments, deadResults] : llvm::reverse(survivors)) {
    if (auto branch = dyn_cast<IfElseOp>(op)) {
      if (deadResults.none())
        continue;
      for (unsigned region : {0, 1})
        branch.getYield(region)->eraseOperands(deadResults);
      for (unsigned result : deadResults.set_bits())
        op->getResult(result).dropAllUses();
      IRRewriter(op).eraseOpResults(op, deadResults);
      continue;
    }
    Loop loop(cast<ScanOp>(op));
    size_t before = dropped;
    auto drop = [&](Value value, bool isDropped) {
      if (isDropped)
        value.dropAllUses();
      return isDropped;
    };
    auto dropArgument = [&](Value value) {
      return drop(value, deadArguments[cast<BlockArgument>(value).getArgNumber()]);
    };
    dropped += std::erase_if(loop.sequences,
                             [&](Loop::Sequence &sequence) { return dropArgument(sequence.row); });
    dropped += std::erase_if(loop.carries, [&](Loop::Carry &carry) {
      return drop(carry.result, dropArgument(carry.argument));
    });
    dropped += std::erase_if(loop.outputs, [&](Loop::Output &output) {
      return drop(output.result, deadResults[cast<OpResult>(output.result).getResultNumber()]);
    });
    if (dropped > before)
      loop.commit();
  }
  return dropped;
}
