#include "Schedule.h"

using namespace tgraph;

bool tgraph::mayReorder(Block &block) {
  return block.mightHaveTerminator() &&
         llvm::all_of(llvm::make_pointer_range(block.without_terminator()), isMemoryEffectFree);
}

void tgraph::forEachProducer(Operation *op, function_ref<void(Operation *)> visit) {
  op->walk([&](Operation *user) {
    for (Value operand : user->getOperands())
      if (Operation *producer = operand.getDefiningOp();
          producer && producer->getBlock() == op->getBlock())
        visit(producer);
  });
}

Stages::Stages(Block &block, DependenceFinder findDependences)
    : block(block), findDependences(findDependences) {
  for (Operation &op : block) {
    unsigned stage = 0;
    findDependences(&op, [&](Operation *producer, unsigned delay) {
      stage = std::max(stage, get(producer) + delay);
    });
    stages[&op] = stage;
  }
}

void Stages::postpone(function_ref<unsigned(Operation *, unsigned)> choose) {
  DenseMap<Operation *, unsigned> latest;
  for (Operation &op : llvm::reverse(block)) {
    unsigned stage = choose(&op, latest.lookup_or(&op, UINT_MAX));
    stages[&op] = stage;
    findDependences(&op, [&](Operation *producer, unsigned delay) {
      unsigned &limit = latest.try_emplace(producer, UINT_MAX).first->second;
      limit = std::min(limit, stage - delay);
    });
  }
}

void tgraph::restoreOrder(Block &block) {
  Operation *terminator = block.getTerminator();
  auto stack = llvm::to_vector(llvm::make_pointer_range(llvm::reverse(block.without_terminator())));
  // An op is first seen when its producers are pushed, and placed when it is seen again.
  DenseMap<Operation *, bool> isPlaced;
  while (!stack.empty()) {
    Operation *op = stack.back();
    auto [entry, isFirstSight] = isPlaced.try_emplace(op, false);
    if (isFirstSight) {
      size_t first = stack.size();
      forEachProducer(op, [&](Operation *producer) {
        if (!isPlaced.contains(producer))
          stack.push_back(producer);
      });
      std::reverse(stack.begin() + first, stack.end());
      continue;
    }
    if (!std::exchange(entry->second, true))
      op->moveBefore(terminator);
    stack.pop_back();
  }
}
