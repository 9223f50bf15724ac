#include "ValueTable.h"

using namespace tgraph;

static size_t hashOp(Operation *op) {
  // A second guard on the same condition can never fail, whatever it would say.
  if (auto guard = dyn_cast<GuardOp>(op))
    return hash_value(guard.getCondition()) >> 1;
  size_t operands = 0;
  if (isOrderFree(op))
    for (Value operand : op->getOperands())
      operands += hash_value(operand);
  else
    operands = llvm::hash_combine_range(op->getOperands());
  // The top bit is left clear of DenseMap's reserved keys.
  return llvm::hash_combine(op->getName(), op->hashProperties(), op->getResultTypes()[0],
                            op->getRawDictionaryAttrs(), operands) >>
         1;
}

static bool haveSameOperands(Operation *a, Operation *b) {
  if (llvm::equal(a->getOperands(), b->getOperands()))
    return true;
  if (!isOrderFree(a))
    return false;
  auto sorted = [](Operation *op) {
    auto pointers = llvm::map_to_vector(op->getOperands(), std::mem_fn(&Value::getAsOpaquePointer));
    llvm::sort(pointers);
    return pointers;
  };
  return sorted(a) == sorted(b);
}

static bool areEqual(Operation *a, Operation *b) {
  if (a->getName() != b->getName())
    return false;
  if (isa<GuardOp>(a))
    return a->getOperand(0) == b->getOperand(0);
  return a->getName().compareOpProperties(a->getPropertiesStorage(), b->getPropertiesStorage()) &&
         a->getRawDictionaryAttrs() == b->getRawDictionaryAttrs() &&
         llvm::equal(a->getResultTypes(), b->getResultTypes()) && haveSameOperands(a, b);
}

Operation *ValueTable::findOrInsert(Operation *op) {
  size_t hash = hashOp(op);
  auto [entry, isNew] = ops.try_emplace(hash, op);
  if (!isNew)
    return entry->second != op && areEqual(op, entry->second) ? entry->second : nullptr;
  if (auto [known, isFirst] = hashes.try_emplace(op, hash); !isFirst)
    ops.erase(std::exchange(known->second, hash));
  return nullptr;
}

void ValueTable::erase(Operation *op) {
  if (auto found = hashes.find(op); found != hashes.end()) {
    ops.erase(found->second);
    hashes.erase(found);
  }
}
