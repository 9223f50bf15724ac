#include "SpectralReaders.h"

#include "Analysis/Schedule.h"
#include "Models.h"
#include "Spectrum.h"

using namespace tgraph;

static bool isActiveOp(Operation *op, const Dependence &activity) {
  return llvm::any_of(op->getResults(), [&](Value result) { return activity.contains(result); });
}

/// Whether a function of a spectrum must end before `op`.
static bool endsFunction(Operation *op, const Dependence &activity) {
  auto check = [&](Operation *inner) {
    bool isOpaque = hasSpectrum(inner) ||
                    isa<CustomDerivativeOp, NoDerivativeOp, ForeignOp, RandomOp>(inner) ||
                    !llvm::all_of(inner->getResultTypes(), isArrayType);
    return WalkResult(failure(isOpaque && !getModel(inner) && isActiveOp(inner, activity)));
  };
  return op->walk(check).wasInterrupted();
}

SmallVector<Readers, 1> tgraph::findReaders(Block &block, const Dependence &activity) {
  // An op's stage is the most ends that lie on one path to it.
  DenseMap<Operation *, size_t> stages;
  DenseSet<Operation *> members;
  SmallVector<SmallVector<Operation *>> byStage;
  SmallVector<Readers, 1> all;
  for (Operation &op : block.without_terminator()) {
    size_t stage = 0;
    forEachProducer(&op, [&](Operation *producer) { stage = std::max(stage, stages[producer]); });
    stage += endsFunction(&op, activity);
    stages[&op] = stage;
    if (stage >= all.size()) {
      all.resize(stage + 1);
      byStage.resize(stage + 1);
    }
    byStage[stage].push_back(&op);

    bool isReader = false;
    forEachProducer(&op, [&](Operation *producer) {
      isReader |= members.contains(producer) && stages[producer] == stage;
    });
    if ((isReader || hasSpectrum(&op)) && isActiveOp(&op, activity)) {
      members.insert(&op);
      (isReader ? all[stage].ops : all[stage].decompositions).push_back(&op);
    }
  }

  Operation *end = block.getTerminator();
  for (auto [readers, ops] : llvm::zip(llvm::reverse(all), llvm::reverse(byStage))) {
    readers.end = end;
    for (Operation *op : llvm::reverse(ops))
      op->moveBefore(std::exchange(end, op));
  }
  for (auto [stage, readers] : llvm::enumerate(all))
    for (Operation *op : llvm::concat<Operation *>(readers.decompositions, readers.ops))
      for (OpOperand &use : op->getUses()) {
        Operation *user = block.findAncestorOpInBlock(*use.getOwner());
        bool isOutside =
            user == block.getTerminator() || (stages[user] > stage && isActiveOp(user, activity));
        if (!isOutside || !activity.contains(use.get()))
          continue;
        readers.results.insert(use.get());
        readers.uses.push_back(&use);
      }
  llvm::erase_if(all, [](const Readers &readers) { return readers.results.empty(); });
  return all;
}
