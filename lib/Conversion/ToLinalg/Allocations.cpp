#include "Allocations.h"

#include "Dialect/Utils/Views.h"

using namespace tgraph;

/// A process that cannot find this much has no way to go on.
static constexpr int64_t kMaxHarmlessElements = 256;

static bool isLarge(Value value) {
  return getStaticSize(getShape(value)).value_or(INT64_MAX) > kMaxHarmlessElements;
}

/// Looks through the views that have all of their input, in its order.
static Value stripWholeViews(Value value, const Lifetimes &lifetimes) {
  while (lifetimes.getRoot(value) != value) {
    Operation *view = value.getDefiningOp();
    if (!keepsElementsInPlace(view) && !isa<ReshapeOp>(view))
      break;
    value = view->getOperand(0);
  }
  return value;
}

/// Whether `value` is all of an array in memory that the function may give away or write over.
static bool ownsMemory(Value value, Block &body, const Lifetimes &lifetimes) {
  Value whole = stripWholeViews(value, lifetimes);
  return lifetimes.getRoot(whole) == whole && lifetimes.isOwnedBy(whole, &body) &&
         !whole.getDefiningOp<AllocOp>();
}

/// Loops may store a temporary by columns. It then neither takes nor gives memory in C order.
static bool isInRowOrder(Value value) {
  return getRank(value) != 2 || !isa_and_present<ElementOp, ElemwiseOp>(value.getDefiningOp()) ||
         !llvm::all_of(value.getUsers(), llvm::IsaPred<ElementOp, ElemwiseOp, ReduceOp>);
}

static bool takesNewMemory(OpResult result, const Lifetimes &lifetimes) {
  Operation *op = result.getOwner();
  if (!isLarge(result) || lifetimes.getRoot(result) != result || isa<ConstantOp, AllocOp>(op))
    return false;
  OpOperand *overwritten = getPlannedOperand(result, lifetimes);
  return !overwritten || !ownsMemory(overwritten->get(), *op->getBlock(), lifetimes) ||
         !isInRowOrder(result) || !isInRowOrder(overwritten->get());
}

OpOperand *tgraph::getPlannedOperand(OpResult result, const Lifetimes &lifetimes) {
  Operation *op = result.getOwner();
  auto plan = op->getAttrOfType<DenseI32ArrayAttr>(kOverwritesAttr);
  if (!plan || plan.size() != op->getNumResults())
    return nullptr;
  auto number = static_cast<unsigned>(plan[result.getResultNumber()]);
  if (number >= op->getNumOperands() || !lifetimes.isLastUse(op->getOpOperand(number)))
    return nullptr;
  return &op->getOpOperand(number);
}

Operation *tgraph::findLastAllocation(Block &body, const Lifetimes &lifetimes) {
  DenseSet<Value> givenAway;
  for (Value value : body.getTerminator()->getOperands())
    if (isLarge(value) &&
        !(ownsMemory(value, body, lifetimes) && givenAway.insert(lifetimes.getRoot(value)).second))
      return body.getTerminator();
  for (Operation &op : llvm::reverse(body.without_terminator()))
    if (llvm::any_of(op.getResults(),
                     [&](OpResult result) { return takesNewMemory(result, lifetimes); }))
      return &op;
  return nullptr;
}
