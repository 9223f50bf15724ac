// A costly function of a few distinct values is computed on those, and then gathered.

#include "Analysis/Cost.h"
#include "Census.h"
#include "Dialect/Utils/Views.h"
#include "Steps.h"

using namespace tgraph;

/// In nanoseconds for each element: a gather, and the scatter that its gradient needs.
static constexpr double kGatherCost = 0.6;
static constexpr size_t kMaxFormulaOps = 32;

/// Whether doing work of this cost on `few` elements, and gathering `many`, halves the time.
static bool isWorthGathering(double cost, double few, int64_t many) {
  auto all = static_cast<double>(many);
  return many >= kMinDataRows &&
         2 * (cost * few + kGatherCost * all) <= (cost + kArithmeticCost) * all;
}

static bool isCostly(Operation *op) {
  return isa<ElementOp>(op) && getRank(op->getResult(0)) > 0 &&
         estimateElementCost(op) >= 2 * kGatherCost;
}

size_t tgraph::evaluateOnDistinctValues(DataWork &work) {
  SmallVector<Operation *> costly;
  work.function.walk([&](Operation *op) {
    if (isCostly(op) && !work.fixed.contains(op->getResult(0)))
      costly.push_back(op);
  });
  size_t count = 0;
  DenseSet<Operation *> covered;
  for (Operation *op : llvm::reverse(costly)) {
    Value result = op->getResult(0);
    RowFormula formula(work.fixed);
    if (covered.contains(op) || failed(formula.add(result, kMaxFormulaOps)))
      continue;
    int64_t rows = formula.estimateLength().value_or(0);
    // Only what nothing else reads is saved.
    RowFormula saved(work.fixed);
    for (Operation *inner : llvm::reverse(formula.ops))
      if (inner == op || llvm::all_of(inner->getUsers(),
                                      [&](Operation *user) { return saved.ops.contains(user); }))
        saved.ops.insert(inner);
    double width = static_cast<double>(getStaticSize(getShape(result).drop_front()).value_or(1));
    double cost = saved.estimateCost() / std::max(width, 1.0);
    ArrayRef<Value> keys = formula.keys.getArrayRef();
    if (!isWorthGathering(cost, 0, rows) ||
        !isWorthGathering(cost, estimateDistinctRows(keys, rows), rows))
      continue;

    OpBuilder builder = work.getBuilder();
    ArrayBuilder arrays(builder, op->getLoc());
    Value zeros = arrays.alloc(arrays.index(0), arrays.dim(keys[0], 0));
    Groups groups(arrays, formula.checkLength(arrays, zeros), keys);
    IRMapping copies;
    for (Value key : keys)
      copies.map(key, arrays.gather(key, groups.members));
    formula.copy(work.getBuilder(), copies, groups.count);
    builder.setInsertionPoint(op);
    result.replaceAllUsesWith(
        arrays.shapeCast(arrays.gather(copies.lookup(result), groups.labels), result.getType()));
    covered.insert_range(saved.ops);
    ++count;
  }
  return count;
}

/// The one gather that all tensors behind `value` come from, through element ops alone.
static bool findGather(Value value, GatherOp &found, size_t &opsLeft) {
  Operation *op = value.getDefiningOp();
  if (getRank(value) == 0)
    return true;
  if (auto gather = dyn_cast_if_present<GatherOp>(op)) {
    found = found ? found : gather;
    return gather.getIndices() == found.getIndices() &&
           getStaticSize(getShape(gather.getInput())) &&
           getShape(gather.getInput()) == getShape(found.getInput());
  }
  if (!isa_and_present<ElementOp>(op) || opsLeft == 0)
    return false;
  --opsLeft;
  return llvm::all_of(op->getOperands(), [&](Value v) { return findGather(v, found, opsLeft); });
}

static Value applyToTables(ArrayBuilder &arrays, Value value) {
  if (auto gather = value.getDefiningOp<GatherOp>())
    return gather.getInput();
  return liftThrough(arrays, value.getDefiningOp(),
                     [&](Value operand) { return applyToTables(arrays, operand); });
}

/// f(table[i]) -> f(table)[i]
static Value functionBeforeGather(ElementOp op, ArrayBuilder &arrays) {
  GatherOp gather;
  size_t opsLeft = kMaxFormulaOps;
  if (!isCostly(op) || !findGather(op->getResult(0), gather, opsLeft))
    return {};
  Value indices = gather.getIndices()[0];
  int64_t many = getStaticSize(getShape(indices)).value_or(estimateRows(indices).value_or(0));
  auto few = static_cast<double>(
      getStaticSize(getShape(gather.getInput()).take_front(gather.getIndices().size()))
          .value_or(many));
  // The gather was there already.
  return isWorthGathering(estimateElementCost(op) + kGatherCost, few, many)
             ? arrays.gather(applyToTables(arrays, op->getResult(0)), gather.getIndices())
             : arrays.refuse("the table is not much shorter than the indices");
}

void tgraph::addGatherRules(Rules &rules) {
  rules.add("function-before-gather", functionBeforeGather,
            "a costly function of scalars and of gathers with equal indices");
}
