// Indices and shapes that are arguments may change, but seldom do. To compare them costs far less
// than to sort a pattern and plan its factor.

#include "Patterns.h"

#include "Analysis/Schedule.h"
#include "Transforms/Utils/Dependence.h"

#include "mlir/IR/IRMapping.h"

using namespace tgraph;

SmallVector<Value> tgraph::getInputs(Operation *op) {
  SmallVector<Value> inputs = op->getOperands();
  inputs.append(getCaptures(op));
  return inputs;
}

static bool worksOnIntegers(Operation *root) {
  auto isIntegers = [](Type type) {
    return isArrayType(type) && !isa<FloatType>(getElementType(type));
  };
  auto stopAtOther = [&](Operation *op) {
    return WalkResult(
        success((isa<ConstantOp, DimOp, ShapedOp>(op) || op->hasTrait<OpTrait::IsTerminator>()) &&
                llvm::all_of(op->getOperandTypes(), isIntegers) &&
                llvm::all_of(op->getResultTypes(), isIntegers)));
  };
  return !root->walk(stopAtOther).wasInterrupted();
}

static bool isPatternRoutine(Operation *op) {
  auto routine = dyn_cast<RoutineOp>(op);
  return routine && routine.is(RoutineKind::Pattern);
}

namespace {
struct PatternWork {
  explicit PatternWork(Block &block);
  void takeSources(Block &block);
  void takeReaders(Block &block);

  /// The pattern routines and all that follows from them, and the ops that could move.
  DenseSet<Operation *> later, movable;
  DenseSet<Operation *> moved;
  SetVector<Value> compared;
};
} // namespace

PatternWork::PatternWork(Block &block) {
  for (Operation &op : block.without_terminator()) {
    bool isLater = isPatternRoutine(&op);
    bool mayMove = worksOnIntegers(&op);
    // What is compared must be known before the work is.
    forEachProducer(&op, [&](Operation *producer) {
      isLater |= later.contains(producer);
      mayMove &= !later.contains(producer) || movable.contains(producer);
    });
    if (isLater)
      later.insert(&op);
    if (mayMove)
      movable.insert(&op);
  }
  takeSources(block);
  takeReaders(block);
}

void PatternWork::takeSources(Block &block) {
  for (Operation &op : llvm::reverse(block)) {
    if (!movable.contains(&op) || !(isPatternRoutine(&op) || moved.contains(&op)))
      continue;
    moved.insert(&op);
    for (Value input : getInputs(&op)) {
      if (movable.contains(input.getDefiningOp()))
        moved.insert(input.getDefiningOp());
      else
        compared.insert(input);
    }
  }
}

/// Only those that need nothing more compared, which might change at every call.
void PatternWork::takeReaders(Block &block) {
  auto isKnown = [&](Value input) {
    return moved.contains(input.getDefiningOp()) || compared.contains(input);
  };
  for (Operation &op : block)
    if (movable.contains(&op) && llvm::all_of(getInputs(&op), isKnown))
      moved.insert(&op);
}

size_t tgraph::rememberPatterns(Block &block) {
  if (llvm::none_of(llvm::make_pointer_range(block), isPatternRoutine) || !mayReorder(block))
    return 0;
  PatternWork work(block);
  auto stays = [&](Operation *user) {
    return !work.moved.contains(block.findAncestorOpInBlock(*user));
  };
  SmallVector<Value> kept;
  for (Operation &op : block)
    if (work.moved.contains(&op) && work.later.contains(&op))
      llvm::copy_if(op.getResults(), std::back_inserter(kept),
                    [&](Value result) { return llvm::any_of(result.getUsers(), stays); });
  if (kept.empty())
    return 0;

  auto builder = OpBuilder::atBlockTerminator(&block);
  auto once = OnceOp::create(builder, kept[0].getLoc(), ValueRange(kept).getTypes(),
                             work.compared.getArrayRef(), /*whileSame=*/true);
  Block *body = builder.createBlock(&once.getRegion());
  IRMapping copies;
  for (Value input : work.compared)
    copies.map(input, body->addArgument(input.getType(), input.getLoc()));
  for (Operation &op : block)
    if (work.moved.contains(&op))
      builder.clone(op, copies);
  YieldOp::create(builder, once.getLoc(),
                  llvm::map_to_vector(kept, [&](Value value) { return copies.lookup(value); }));
  for (auto [value, result] : llvm::zip(kept, once.getResults()))
    value.replaceAllUsesWith(result);
  restoreOrder(block);
  return kept.size();
}
