// Computes the units of one form together, as ops with one more axis.

#include "Analysis/Cost.h"
#include "Analysis/Schedule.h"
#include "Chains.h"
#include "Columns.h"
#include "Dialect/Utils/Batch.h"
#include "Dialect/Utils/Remarks.h"
#include "Strips.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"
#include "Units.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {
#define GEN_PASS_DEF_REROLLPASS
#include "tgraph/Transforms/Passes.h.inc"

/// In one stack of static shape.
static constexpr int64_t kMaxElements = 1 << 20;

/// Loops among mostly irregular scalars cost more to fill and read than they save.
static constexpr double kMinRolledShare = 0.25;

static size_t getCodeSize(Operation *op) {
  auto isTensor = [](Type type) { return isa<TensorType>(type); };
  return isa<ConstantOp>(op)                                                   ? 0
         : llvm::any_of(op->getOperandTypes(), isTensor) && isa<ElementOp>(op) ? kTensorOpSize
                                                                               : 1;
}

static bool isInsideDerivative(Block &block) {
  Operation *op = block.getParentOp();
  while (op && !isa<JvpOp, VjpOp, JacobianOp>(op))
    op = op->getParentOp();
  return op;
}

namespace {
class Roller {
public:
  Roller(Block &block, RewriteCounts &counts)
      : isDifferentiated(isInsideDerivative(block)), builder(OpBuilder::atBlockTerminator(&block)),
        arrays(builder, block.getParentOp()->getLoc()), columns(arrays), counts(counts),
        lastOld(block.back().getPrevNode()) {}

  /// Leaves the batch alone unless rolling it gives less code.
  void roll(ArrayRef<const Unit *> batch);
  /// Removes the ops that were rolled, or else the new ones. Returns whether any were rolled.
  bool finish(ArrayRef<Unit> units);

  /// Whether any stack has an axis of unknown length.
  bool hasLongStacks = false;

private:
  Value rollTrees(ArrayRef<const Unit *> batch);
  Value rollChains(ArrayRef<const Unit *> batch);
  Value rollSum(const Unit &unit);

  /// Whether a derivative will be taken of the block.
  bool isDifferentiated;

  OpBuilder builder;
  ArrayBuilder arrays;
  Columns columns;
  RewriteCounts &counts;
  Operation *lastOld;
  DenseMap<const Unit *, Value> rolled;
  size_t loops = 0;
};
} // namespace

Value Roller::rollTrees(ArrayRef<const Unit *> batch) {
  const Unit &model = *batch[0];
  SmallVector<OpOperand *> leaves = getLeaves(model);
  auto tensorLeaf = llvm::find_if(leaves, [](OpOperand *leaf) { return getRank(leaf->get()) > 0; });
  size_t size = model.ops.size() * (tensorLeaf == leaves.end() ? 1 : kTensorOpSize);
  if (batch.size() * size <= kLoopSize + 2 * size)
    return {};
  SmallVector<SmallVector<Value>> table(leaves.size());
  for (const Unit *unit : batch)
    for (auto [column, leaf] : llvm::zip(table, getLeaves(*unit)))
      column.push_back(leaf->get());
  size_t cost = kLoopSize + 2 * size;
  for (ArrayRef<Value> column : table)
    cost += columns.estimateCost(column);
  if (batch.size() * size <= cost)
    return {};

  if (tensorLeaf != leaves.end()) {
    Value row = (*tensorLeaf)->get();
    if (getKnownSize(row) > kMaxElements / std::ssize(batch)) {
      remarkLimit(model.ops.back(), "formulas that would stack more than " + Twine(kMaxElements) +
                                        " elements are compiled one by one");
      return {};
    }
    hasLongStacks |= llvm::is_contained(getShape(row), kDynamic);
  }

  Batch together(arrays, arrays.index(std::ssize(batch)));
  IRMapping stacks;
  size_t next = 0;
  for (Operation *op : model.ops) {
    // A leaf that the model uses twice may stand for two values in another unit.
    auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
      if (stacks.contains(operand))
        return stacks.lookup(operand);
      ArrayRef<Value> column = table[next++];
      return llvm::all_equal(column) ? column[0] : columns.stack(column);
    });
    stacks.map(op->getResults(), together.build(op, operands));
  }
  Value result = stacks.lookup(model.getResult());
  // Units that differ in nothing were not merged, and have one result between them.
  return getRank(result) > getRank(model.getResult()) ? result : Value();
}

/// The order of operations stays as it is, and so does the rounding.
Value Roller::rollChains(ArrayRef<const Unit *> batch) {
  using runtime::ChainStep;
  SmallVector<Value> operands;
  SmallVector<ChainStep> steps;
  SmallVector<int64_t> ends;
  for (const Unit *unit : batch) {
    for (OpOperand *leaf : getLeaves(*unit)) {
      Operation *op = leaf->getOwner();
      operands.push_back(leaf->get());
      if (isa<SubOp>(op))
        steps.push_back(leaf->getOperandNumber() == 0 ? ChainStep::SubtractFrom
                                                      : ChainStep::Subtract);
      else
        steps.push_back(isa<AddOp>(op) ? ChainStep::Add : ChainStep::Multiply);
    }
    ends.push_back(std::ssize(steps));
  }
  if (steps.size() <= kLoopSize + 2 * batch.size() + columns.estimateCost(operands))
    return {};
  if (isDifferentiated)
    return foldChainsInLoops(arrays, columns, operands, steps, ends);
  auto [pool, codes] = columns.pool(operands);
  for (auto [code, step] : llvm::zip(codes, steps))
    code = code * runtime::kChainSteps + static_cast<int64_t>(step);
  return arrays.routine("fold_chains",
                        {pool, columns.indexTable(codes), columns.indexTable(ends)})[0];
}

/// Terms that are rows of one tensor become a reduction, which can fuse with what makes them.
Value Roller::rollSum(const Unit &unit) {
  llvm::MapVector<Value, SmallVector<Value>> bySource;
  for (OpOperand *leaf : getLeaves(unit))
    bySource[getRank(leaf->get()) > 0 ? columns.find(leaf->get()).tensor : Value()].push_back(
        leaf->get());
  auto isReduced = [](const auto &entry) { return entry.first && entry.second.size() > 2; };
  if (llvm::none_of(bySource, isReduced))
    return {};
  SmallVector<Value> terms;
  for (auto &entry : bySource) {
    if (isReduced(entry))
      terms.push_back(arrays.reduce(Combiner::Add, columns.stack(entry.second), 0));
    else
      terms.append(entry.second);
  }
  return arrays.make<AddOp>(terms);
}

void Roller::roll(ArrayRef<const Unit *> batch) {
  Unit::Kind kind = batch[0]->kind;
  if (kind == Unit::Kind::Loose)
    return;
  arrays.location = batch[0]->ops.back()->getLoc();
  if (kind == Unit::Kind::TensorSum) {
    if (Value sum = rollSum(*batch[0]); sum)
      rolled[batch[0]] = sum;
    return;
  }
  Value results = kind == Unit::Kind::Tree ? rollTrees(batch) : rollChains(batch);
  if (!results)
    return;
  ++loops;
  for (auto [position, unit] : llvm::enumerate(batch)) {
    columns.define(unit->getResult(), {results, static_cast<int64_t>(position)});
    rolled[unit] = results;
  }
}

bool Roller::finish(ArrayRef<Unit> units) {
  size_t whole = 0;
  size_t covered = 0;
  for (const Unit &unit : units)
    for (Operation *op : unit.ops) {
      whole += getCodeSize(op);
      covered += rolled.contains(&unit) ? getCodeSize(op) : 0;
    }
  if (rolled.empty() ||
      static_cast<double>(covered) < kMinRolledShare * static_cast<double>(whole)) {
    while (lastOld->getNextNode() != &lastOld->getBlock()->back()) {
      lastOld->getNextNode()->dropAllUses();
      lastOld->getNextNode()->erase();
    }
    return false;
  }
  counts.count("rolled-loop", loops);
  columns.finish();
  for (const Unit &unit : llvm::reverse(units)) {
    Value replacement = rolled.lookup(&unit);
    if (!replacement)
      continue;
    counts.count("rolled-sum", unit.kind == Unit::Kind::TensorSum);
    counts.count("rolled-expression", unit.kind == Unit::Kind::Tree);
    counts.count("rolled-chain", unit.kind == Unit::Kind::Chain);
    Value result = unit.getResult();
    if (!result.use_empty())
      result.replaceAllUsesWith(unit.kind == Unit::Kind::TensorSum
                                    ? replacement
                                    : arrays.row(replacement, columns.find(result).position));
    for (Operation *op : llvm::reverse(unit.ops))
      op->erase();
  }
  return true;
}

namespace {
struct RerollPass : RulePass<impl::RerollPassBase<RerollPass>, addNoRules> {
  using RulePass::RulePass;

  void transform() override {
    placeLazyOps(getOperation());
    bool changed = false;
    bool hasLongStacks = false;
    getOperation().walk([&](Block *block) {
      if (isa<ElemwiseOp>(block->getParentOp()) || !llvm::hasNItemsOrMore(*block, minOps) ||
          (onlyDerivatives && !isInsideDerivative(*block)) || !mayReorder(*block))
        return;
      std::vector<Unit> units = findUnits(*block);
      Roller roller(*block, *this);
      forEachBatch(units, [&](ArrayRef<const Unit *> batch) { roller.roll(batch); });
      if (roller.finish(units)) {
        restoreOrder(*block);
        changed = true;
        hasLongStacks |= roller.hasLongStacks;
      }
    });
    if (changed)
      applyRules();
    // After the rules, which answer each `dim` of a stack from its sources.
    if (hasLongStacks && count("stacks-in-strips", cutIntoStrips(getOperation())))
      applyRules();
  }
};
} // namespace
} // namespace tgraph
