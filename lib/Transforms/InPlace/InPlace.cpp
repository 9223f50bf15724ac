#include "Analysis/Lifetimes.h"
#include "Dialect/Utils/Extents.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_INPLACEPASS
#include "tgraph/Transforms/Passes.h.inc"

/// Moves reads of a tensor ahead of a write to it, so that the write is its last use.
static void readBeforeWriting(Block &block) {
  DenseMap<Operation *, size_t> positions;
  DenseMap<Value, Operation *> writers;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    size_t position = positions.size() + 1;
    positions[&op] = position;
    if (isa<IncSubtensorOp, ScatterOp>(op))
      writers[op.getOperand(0)] = &op;
    Operation *writer = isa<SubtensorOp, GatherOp>(op) ? writers.lookup(op.getOperand(0)) : nullptr;
    auto isReady = [&](Value bound) {
      return positions.lookup(bound.getDefiningOp()) < positions.lookup(writer);
    };
    if (writer && llvm::all_of(op.getOperands(), isReady))
      op.moveBefore(writer);
  }
}

/// The carry argument that `result` becomes at the next step, if there is one.
static Value getOwnCarry(Value result) {
  for (OpOperand &use : result.getUses())
    if (auto next = dyn_cast<NextOp>(use.getOwner());
        next && use.getOperandNumber() < next.getCarries().size())
      return next.getParentOp().getCarryArgs()[use.getOperandNumber()];
  return {};
}

/// The operands that each result of a loop over elements could be written over, best first.
static SmallVector<OpOperand *> getElementwiseCandidates(OpResult result) {
  Operation *op = result.getOwner();
  auto fused = dyn_cast<ElemwiseOp>(op);
  if (fused && fused.getReduction(result.getResultNumber()))
    return {};
  if (OpOperand *table = fused ? fused.getUpdatedTable(result.getResultNumber()) : nullptr)
    return {table};
  Value ownCarry = getOwnCarry(result);
  SmallVector<OpOperand *> candidates;
  for (OpOperand &operand : op->getOpOperands()) {
    if (fused && fused.isTable(operand.getOperandNumber()))
      continue;
    Value input = operand.get();
    // A small carry has a fixed stack slot, and another carry's value there would need copying
    // twice.
    bool isOtherSmallCarry =
        isa<BlockArgument>(input) && input != ownCarry && getStaticSize(getShape(input));
    if (getRank(input) > 0 && getElementType(input) == getElementType(result) && !isOtherSmallCarry)
      candidates.insert(input == ownCarry ? candidates.begin() : candidates.end(), &operand);
  }
  return candidates;
}

static SmallVector<OpOperand *> getCandidates(OpResult result) {
  Operation *op = result.getOwner();
  unsigned number = result.getResultNumber();
  if (!Lifetimes::hasStorage(result) || isa<ElemwiseOp>(op->getParentOp()))
    return {};
  if (isa<ElementOp, ElemwiseOp>(op))
    return getElementwiseCandidates(result);
  if (isa<IncSubtensorOp, ScatterOp, RandomOp, ListSpliceOp, ListTakeOp>(op) && number == 0)
    return {&op->getOpOperand(0)};
  if (auto call = dyn_cast<RoutineOp>(op);
      call && number == 0 && call.getSignature().updatedOperand >= 0)
    return {&op->getOpOperand(call.getSignature().updatedOperand)};
  if (auto scan = dyn_cast<ScanOp>(op); scan && number < scan.getInits().size())
    return {&scan.getInitsMutable()[number]};
  return {};
}

/// The ops that may overwrite a mutable argument: a call that fails must leave it as it was. Any op
/// but a loop or a routine makes its own checks before it writes.
static DenseSet<Operation *> findFinalOps(func::FuncOp function) {
  DenseSet<Operation *> ops;
  for (Operation &op : llvm::reverse(function.front().without_terminator())) {
    if (!isa<ScanOp, RoutineOp>(op))
      ops.insert(&op);
    if (!cannotRaise(&op))
      break;
  }
  return ops;
}

namespace {
struct InPlacePass : impl::InPlacePassBase<InPlacePass>, RewriteCounts {
  void runOnOperation() override {
    if (getOperation().isExternal())
      return;
    getOperation().walk([](Block *block) { readBeforeWriting(*block); });
    Lifetimes lifetimes(getOperation());
    DenseSet<Operation *> finalOps = findFinalOps(getOperation());
    auto mayOverwrite = [&](OpOperand &operand) {
      auto argument = dyn_cast<BlockArgument>(lifetimes.getRoot(operand.get()));
      bool isCallers =
          argument && getRank(argument) > 0 && argument.getOwner() == &getOperation().front();
      return lifetimes.isLastUse(operand) && (!isCallers || finalOps.contains(operand.getOwner()));
    };
    getOperation().walk([&](Operation *op) {
      SmallVector<int32_t> plan(op->getNumResults(), -1);
      llvm::SmallPtrSet<OpOperand *, 4> taken;
      for (auto [result, overwritten] : llvm::zip(op->getResults(), plan)) {
        for (OpOperand *operand : getCandidates(result)) {
          if (mayOverwrite(*operand) && taken.insert(operand).second) {
            overwritten = static_cast<int32_t>(operand->getOperandNumber());
            break;
          }
        }
      }
      op->removeDiscardableAttr(kOverwritesAttr);
      if (!taken.empty())
        op->setDiscardableAttr(kOverwritesAttr, DenseI32ArrayAttr::get(&getContext(), plan));
      count("overwritten-operand", taken.size());
    });
  }
};
} // namespace
} // namespace tgraph
