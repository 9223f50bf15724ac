#include "Analysis/FixedData.h"
#include "Analysis/Schedule.h"
#include "Steps.h"
#include "Transforms/Utils/Loop.h"

using namespace tgraph;

/// Moves the others into the last of `scans`.
static void merge(ArrayRef<ScanOp> scans) {
  Loop merged(scans.back());
  Block *body = merged.op.getBody();
  for (ScanOp scan : scans.drop_back()) {
    Loop part(scan);
    scan.getStepIndex().replaceAllUsesWith(merged.op.getStepIndex());
    for (auto [tensor, row] : part.sequences)
      row.replaceAllUsesWith(merged.addSequence(tensor));
    for (Loop::Carry &carry : part.carries)
      carry.argument.replaceAllUsesWith(
          merged.addCarry(carry.init, carry.isResizable ? carry.argument.getType() : Type())
              .argument);

    // Read again, for the values that have just been replaced.
    part = Loop(scan);
    for (auto [own, carry] :
         llvm::zip(llvm::reverse(merged.carries), llvm::reverse(part.carries))) {
      own.next = carry.next;
      own.result = carry.result;
    }
    llvm::append_range(merged.outputs, part.outputs);
    scan.getNext().erase();
    body->getOperations().splice(body->begin(), scan.getBody()->getOperations());
  }
  merged.commit();
  for (ScanOp scan : scans.drop_back())
    scan.erase();
}

size_t tgraph::mergeSiblingLoops(Operation *root) {
  size_t merged = 0;
  // A loop on fixed data will run once, unless it joins another.
  DenseSet<Operation *> fixed;
  root->walk([&](func::FuncOp function) {
    fixed.insert_range(FixedData(function, /*takesLoops=*/true).ops);
  });
  root->walk([&](Block *block) {
    if (!llvm::hasNItemsOrMore(block->getOps<ScanOp>(), 2) || !mayReorder(*block))
      return;
    // An op's stage counts the loops that must end before it starts, so no path joins two loops
    // of one stage.
    DenseMap<Operation *, unsigned> stages;
    llvm::MapVector<std::pair<Value, unsigned>, SmallVector<ScanOp>> groups;
    for (Operation &op : *block) {
      unsigned stage = 0;
      forEachProducer(&op, [&](Operation *producer) {
        stage = std::max(stage, stages.lookup(producer) + isa<ScanOp>(producer));
      });
      stages[&op] = stage;
      if (auto scan = dyn_cast<ScanOp>(op);
          scan && !scan.getNext().getUntil() && !fixed.contains(scan))
        groups[{scan.getSteps(), stage}].push_back(scan);
    }
    size_t before = merged;
    for (ArrayRef<ScanOp> group : llvm::make_second_range(groups)) {
      if (group.size() > 1)
        merge(group);
      merged += group.size() - 1;
    }
    if (merged > before)
      restoreOrder(*block);
  });
  return merged;
}
