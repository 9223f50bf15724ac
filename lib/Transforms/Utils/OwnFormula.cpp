#include "OwnFormula.h"

#include "Analysis/Cost.h"
#include "Dialect/Utils/Views.h"

#include "mlir/IR/IRMapping.h"

using namespace tgraph;

static constexpr size_t kMaxOwnOps = 256;

OwnFormula::OwnFormula(OpOperand &use, function_ref<bool(Operation *)> isLeftOut)
    : result(use.get()) {
  Block *block = use.getOwner()->getBlock();
  SmallVector<Operation *> waiting;
  auto isEarlier = [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); };
  auto read = [&](Value value) {
    Operation *op = value.getDefiningOp();
    if (getRank(value) == 0 || !inputs.insert(value) || !isa_and_present<ElementOp>(op) ||
        op->getBlock() != block || isLeftOut(op))
      return;
    waiting.push_back(op);
    std::ranges::push_heap(waiting, isEarlier);
  };
  read(result);
  while (!waiting.empty() && ops.size() < kMaxOwnOps) {
    std::ranges::pop_heap(waiting, isEarlier);
    Operation *op = waiting.pop_back_val();
    if (!llvm::all_of(op->getUses(), [&](OpOperand &other) {
          return &other == &use || ops.contains(other.getOwner());
        }))
      continue;
    ops.insert(op);
    inputs.remove(op->getResult(0));
    llvm::for_each(op->getOperands(), read);
  }
}

double OwnFormula::estimateCost() const {
  return llvm::sum_of(llvm::map_range(ops, estimateElementCost), 0.0);
}

Value OwnFormula::copy(OpBuilder &builder, function_ref<Value(Value)> takePart) const {
  IRMapping parts;
  for (Value input : inputs)
    parts.map(input, takePart(input));
  for (Operation *op : llvm::reverse(ops)) {
    ArrayBuilder arrays(builder, op->getLoc());
    parts.map(op->getResult(0), liftThrough(arrays, op, [&](Value x) { return parts.lookup(x); }));
  }
  return parts.lookup(result);
}
