#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Replace.h"
#include "RuleLog.h"
#include "ValueTable.h"
#include "Watchdog.h"
#include "tgraph/Rewriting/Driver.h"
#include "tgraph/Rewriting/TypePins.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/StringExtras.h"

using namespace tgraph;

static bool isDead(Operation *op) { return op->use_empty() && wouldOpBeTriviallyDead(op); }

/// A rule may say that this is 0 whatever the other factor is, which a fold would make NaN.
static bool isProductWithZero(Operation *op) {
  return isa<MulOp>(op) &&
         llvm::any_of(op->getOperands(), [](Value factor) { return matchScalar(factor) == 0; });
}

namespace {
struct Census {
  size_t ops = 0;
  bool asksForExtents = false;
  bool needsPins = false;
};
} // namespace

/// Backwards, so that one pass removes whole chains. Counts the ops that are left.
static void removeDeadOps(Block &block, Census &census, Suspects &suspects) {
  for (Operation &op : llvm::make_early_inc_range(llvm::reverse(block))) {
    if (isDead(&op)) {
      op.walk([&](Operation *erased) { suspects.remove(erased); });
      op.erase();
      continue;
    }
    ++census.ops;
    census.asksForExtents |= isa<DimOp>(op);
    census.needsPins = census.needsPins || needsExactTypes(&op);
    for (Region &region : op.getRegions())
      for (Block &inner : region)
        removeDeadOps(inner, census, suspects);
  }
}

namespace {
/// One forward pass. Ops up to `done` have been visited; whatever a rewrite adds after it comes
/// next.
class Sweep : public RefiningRewriter, RewriterBase::Listener {
public:
  Sweep(MLIRContext *context, PatternApplicator &applicator, RewriteCounts &counts,
        Suspects &suspects, CycleBreaker &cycles)
      : RefiningRewriter(context), applicator(applicator), counts(counts), suspects(suspects),
        cycles(cycles) {
    setListener(this);
  }

  void visitIsolated(Block &block, size_t expectedOps = 0) {
    Scope scope{&block, done.size(), ValueTable(expectedOps)};
    Scope *outer = std::exchange(current, &scope);
    visit(block);
    current = outer;
  }

  bool changed = false;

private:
  /// A region that sees no values from outside.
  struct Scope {
    Block *entry;
    size_t depth;
    ValueTable table;
  };

  void visit(Block &block);
  /// Returns whether the op is still there and done.
  bool visit(Operation *op);
  /// Refines the op's types, and verifies it if anything has changed it.
  void updateTypes(Operation *op);
  bool fold(Operation *op);
  bool merge(Operation *op);
  bool hoist(Operation *constant);
  bool rewrite(Operation *op);
  void restoreReturnTypes(func::ReturnOp op);

  void notifyOperationInserted(Operation *op, InsertPoint) override { notifyOperationModified(op); }
  void notifyOperationModified(Operation *op) override {
    if (!currentRule.empty())
      suspects.add(op, currentRule);
  }
  void notifyMatchFailure(Location location, function_ref<void(Diagnostic &)> explain) override {
    log.noteFailure(currentRule, location, explain);
  }
  void notifyOperationErased(Operation *op) override {
    suspects.remove(op);
    current->table.erase(op);
    for (Operation *&last : done)
      if (last == op)
        last = op->getPrevNode();
    for (Value operand : op->getOperands())
      if (Operation *producer = operand.getDefiningOp())
        if (orphans.insert(producer).second)
          orphanStack.push_back(producer);
    orphans.erase(op);
  }

  PatternApplicator &applicator;
  RewriteCounts &counts;
  Suspects &suspects;
  CycleBreaker &cycles;
  StringRef currentRule;
  RuleLog log;
  Scope *current = nullptr;
  /// For each block being visited, outermost first.
  SmallVector<Operation *> done;
  /// Ops that lost a user. The stack may also hold ops that have since been erased.
  DenseSet<Operation *> orphans;
  SmallVector<Operation *> orphanStack;
};
} // namespace

void Sweep::visit(Block &block) {
  done.push_back(nullptr);
  auto getNext = [&] { return done.back() ? done.back()->getNextNode() : &block.front(); };
  while (Operation *op = block.empty() || counts.madeInvalidIR ? nullptr : getNext()) {
    if (visit(op))
      done.back() = op;
    // Rules look at use counts, so these must not linger.
    while (!orphanStack.empty())
      if (Operation *orphan = orphanStack.pop_back_val(); orphans.erase(orphan) && isDead(orphan))
        eraseOp(orphan);
  }
  done.pop_back();
  if (&block != current->entry)
    for (Operation &op : block)
      current->table.erase(&op);
}

bool Sweep::visit(Operation *op) {
  if (isDead(op)) {
    eraseOp(op);
    return false;
  }
  setInsertionPoint(op);
  if (op->getNumRegions() == 0)
    updateTypes(op);
  else
    changed |= refineTypes(*this, op);
  if (counts.madeInvalidIR || TypePins::isPin(op))
    return true;
  if (op->hasTrait<OpTrait::ConstantLike>())
    return !rewrite(op) && !merge(op) && !hoist(op);
  if (isProductWithZero(op) ? rewrite(op) || fold(op) : fold(op) || rewrite(op))
    return false;
  if (op->getNumRegions() == 0)
    return !merge(op);

  for (Region &region : op->getRegions())
    for (Block &block : region)
      op->hasTrait<OpTrait::IsIsolatedFromAbove>() ? visitIsolated(block) : visit(block);
  setInsertionPoint(op);
  if (!counts.madeInvalidIR)
    updateTypes(op);
  return true;
}

void Sweep::updateTypes(Operation *op) {
  StringRef culprit = suspects.find(op);
  suspects.remove(op);
  if (auto returns = dyn_cast<func::ReturnOp>(op))
    restoreReturnTypes(returns);
  // A loop's arguments follow its operands' types only once it is refined.
  bool isRetyped = op->getNumRegions() > 0 && refineTypes(*this, op);
  if (!culprit.empty() && failed(Suspects::verifyStructure(op, culprit))) {
    counts.madeInvalidIR = true;
    return;
  }
  isRetyped |= op->getNumRegions() == 0 && refineTypes(*this, op);
  changed |= isRetyped;
  if (isRetyped && culprit.empty())
    culprit = "refine-types";
  counts.madeInvalidIR = (isRetyped && failed(Suspects::verifyStructure(op, culprit))) ||
                         (!culprit.empty() && failed(Suspects::verifyShapes(op, culprit)));
}

/// Moves a constant to the visited part of the scope's entry, where everything after it sees it.
bool Sweep::hoist(Operation *constant) {
  if (constant->getBlock() == current->entry &&
      (!constant->getPrevNode() || constant->getPrevNode()->hasTrait<OpTrait::ConstantLike>()))
    return false;
  constant->moveBefore(current->entry, current->entry->begin());
  Operation *&last = done[current->depth];
  last = last ? last : constant;
  return true;
}

bool Sweep::fold(Operation *op) {
  if (auto guard = dyn_cast<GuardOp>(op); guard && matchInteger(guard.getCondition()) == 1) {
    eraseOp(op);
    return true;
  }
  SmallVector<Value, 1> results;
  if (op->getNumResults() == 0 || op->getNumRegions() > 0 || failed(tryFold(op, results)) ||
      results.empty())
    return false;
  replaceOp(op, results);
  return changed = true;
}

bool Sweep::merge(Operation *op) {
  bool isGuard = isa<GuardOp>(op);
  Operation *equal = isGuard || op->getNumResults() > 0 ? current->table.findOrInsert(op) : nullptr;
  if (!equal || !(isGuard || isMemoryEffectFree(op)))
    return false;
  replaceOp(op, equal);
  return true;
}

bool Sweep::rewrite(Operation *op) {
  auto start = [&](const Pattern &pattern) {
    currentRule = pattern.getDebugName().empty() ? "unnamed" : pattern.getDebugName();
    return cycles.allows(currentRule);
  };
  Operation *parent = op->getParentOp();
  Location location = op->getLoc();
  bool fired = succeeded(applicator.matchAndRewrite(op, *this, start));
  StringRef rule = std::exchange(currentRule, {});
  if (!fired)
    return false;
  ++counts.fired[rule.str()];
  log.noteSuccess(rule, location);
  cycles.noteRewrite(parent, rule);
  return changed = true;
}

/// Rewrites change static extents freely, but a function keeps its signature.
void Sweep::restoreReturnTypes(func::ReturnOp op) {
  for (auto [operand, type] : llvm::zip(op->getOpOperands(), op.getParentOp().getResultTypes()))
    if (haveSameRankAndElements(operand.get().getType(), type))
      operand.set(ArrayBuilder(*this, op.getLoc()).shapeCast(operand.get(), type));
}

bool tgraph::simplify(Operation *root, const FrozenRewritePatternSet &patterns,
                      RewriteCounts &counts) {
  if (root->getRegion(0).empty() || counts.madeInvalidIR)
    return false;
  PatternApplicator applicator(patterns);
  applicator.applyDefaultCostModel();
  Block &body = root->getRegion(0).front();
  Suspects suspects;
  Census census;
  removeDeadOps(body, census, suspects);
  std::optional<TypePins> pins;
  if (census.needsPins)
    pins.emplace(root);
  std::string steps = llvm::join(std::exchange(counts.unverified, {}), "' or '");
  if (!steps.empty())
    body.walk([&](Operation *op) { suspects.add(op, steps); });

  CycleBreaker cycles(census.ops);
  for (bool changedBefore = false;; changedBefore = true) {
    bool changed = census.asksForExtents && resolveExtents(root);
    Sweep sweep(root->getContext(), applicator, counts, suspects, cycles);
    sweep.visitIsolated(body, census.ops);
    bool goesOn =
        (changed || sweep.changed) && !counts.madeInvalidIR && cycles.noteSweep(root, census.ops);
    counts.madeInvalidIR |= cycles.hasFailed;
    if (!goesOn || counts.madeInvalidIR)
      return changedBefore;
    removeDeadOps(body, census = {}, suspects);
  }
}
