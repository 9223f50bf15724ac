#include "ValueTable.h"

using namespace tgraph;

/// A sum of three floats depends on their order, and each order must keep its own rounding.
static bool isOrderFree(Operation *op) {
  return op->hasTrait<OpTrait::IsCommutative>() &&
         (op->getNumOperands() == 2 || !isFloat(op->getResult(0)));
}

static unsigned hashOp(Operation *op) {
  // A second guard on the same condition can never fail, whatever it would say.
  if (auto guard = dyn_cast<GuardOp>(op))
    return hash_value(guard.getCondition()) >> 33;
  size_t operands = 0;
  if (isOrderFree(op))
    for (Value operand : op->getOperands())
      operands += hash_value(operand);
  else
    operands = llvm::hash_combine_range(op->getOperands());
  // The top bits are left clear of DenseMap's reserved keys.
  return llvm::hash_combine(op->getName(), op->hashProperties(), operands) >> 33;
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
  erase(op);
  unsigned hash = hashOp(op);
  SmallVector<Operation *, 1> &bucket = buckets[hash];
  for (Operation *other : bucket)
    if (areEqual(op, other))
      return other;
  bucket.push_back(op);
  hashes[op] = hash;
  return nullptr;
}

void ValueTable::erase(Operation *op) {
  auto found = hashes.find(op);
  if (found == hashes.end())
    return;
  auto bucket = buckets.find(found->second);
  llvm::erase(bucket->second, op);
  if (bucket->second.empty())
    buckets.erase(bucket);
  hashes.erase(found);
}
