// Branches and loops. The phase `scan` does what needs a look at a whole loop or function.

#include "Dialect/Utils/Replace.h"
#include "Families.h"

namespace tgraph {

static LogicalResult takeKnownBranch(IfElseOp op, PatternRewriter &rewriter) {
  std::optional<int64_t> condition = matchInteger(op.getCondition());
  if (!condition)
    return rewriter.notifyMatchFailure(op, "the condition is not constant");
  YieldOp yield = op.getYield(*condition ? 0 : 1);
  SmallVector<Value> values = yield.getValues();
  rewriter.inlineBlockBefore(yield->getBlock(), op);
  rewriter.eraseOp(yield);
  replaceAdapting(rewriter, op, values);
  return success();
}

/// Drops results that are unused, or the same value in both branches.
static LogicalResult dropUselessResults(IfElseOp op, PatternRewriter &rewriter) {
  BitVector dropped(op.getNumResults());
  for (auto [result, a, b] :
       llvm::zip(op.getResults(), op.getYield(0).getValues(), op.getYield(1).getValues())) {
    if (a == b && !result.use_empty())
      rewriter.replaceAllUsesWith(result, adaptReplacement(rewriter, result, a));
    dropped[result.getResultNumber()] = result.use_empty();
  }
  if (dropped.none())
    return rewriter.notifyMatchFailure(op, "every result is needed");
  for (YieldOp yield : {op.getYield(0), op.getYield(1)})
    rewriter.modifyOpInPlace(yield, [&] { yield->eraseOperands(dropped); });
  rewriter.eraseOpResults(op, dropped);
  return success();
}

void addControlRules(Rules &rules) {
  rules.add("known-branch", takeKnownBranch);
  rules.add("useless-branch-results", dropUselessResults);
}

/// Replaces a carry that never changes by its start.
static LogicalResult forwardConstantCarries(ScanOp op, PatternRewriter &rewriter) {
  bool changed = false;
  // Forwarding one carry can show the next to be constant, so operands are read as they now are.
  for (auto [init, argument, next, result] : llvm::zip(
           op.getInits(), op.getCarryArgs(), op.getNext().getCarries(), op.getFinalCarries())) {
    if ((next != argument && next != init) || (argument.use_empty() && result.use_empty()))
      continue;
    Value start = init;
    for (Value same : {Value(argument), Value(result)})
      rewriter.replaceAllUsesWith(same, adaptReplacement(rewriter, same, start));
    changed = true;
  }
  return changed ? success() : rewriter.notifyMatchFailure(op, "every carry may change");
}

template <typename Entry>
static SmallVector<Entry> without(ArrayRef<Entry> entries, const BitVector &dropped, size_t first) {
  SmallVector<Entry> kept;
  for (auto [position, entry] : llvm::enumerate(entries))
    if (!dropped[first + position])
      kept.push_back(entry);
  return kept;
}

/// Drops the outputs that nothing reads, and the carries that neither the body nor a user does.
static LogicalResult dropUnusedResults(ScanOp op, PatternRewriter &rewriter) {
  size_t carries = op.getInits().size();
  auto isUnused = [&](OpResult result) {
    return result.use_empty() && (result.getResultNumber() >= carries ||
                                  op.getCarryArgs()[result.getResultNumber()].use_empty());
  };
  if (llvm::none_of(op->getResults(), isUnused))
    return rewriter.notifyMatchFailure(op, "every carry and output is used");
  BitVector dropped;
  for (OpResult result : op->getResults())
    dropped.push_back(isUnused(result));
  auto keep = [&](MutableOperandRange operands, ArrayRef<Value> all, size_t first) {
    operands.assign(
        llvm::filter_to_vector(without(all, dropped, first), [](Value v) { return v != nullptr; }));
  };

  NextOp next = op.getNext();
  rewriter.modifyOpInPlace(next, [&] {
    keep(next.getCarriesMutable(), SmallVector<Value>(next.getCarries()), 0);
    keep(next.getRowsMutable(), SmallVector<Value>(next.getRows()), carries);
  });
  rewriter.modifyOpInPlace(op, [&] {
    size_t firstCarry = op.getBody()->getNumArguments() - carries;
    BitVector arguments(firstCarry);
    for (size_t carry : llvm::seq(carries))
      arguments.push_back(dropped[carry]);
    op.getBody()->eraseArguments(arguments);
    keep(op.getPrefixesMutable(), op.getOutputPrefixes(), carries);
    keep(op.getInitsMutable(), SmallVector<Value>(op.getInits()), 0);
    op.setResizable(without(op.getResizable(), dropped, 0));
    op.setPrefixed(without(op.getPrefixed(), dropped, carries));
    op.setWindows(without(op.getWindows(), dropped, carries));
  });
  rewriter.eraseOpResults(op, dropped);
  return success();
}

void addScanRules(Rules &rules) {
  rules.add("forward-constant-carry", forwardConstantCarries);
  rules.add("unused-loop-results", dropUnusedResults);
}

} // namespace tgraph
