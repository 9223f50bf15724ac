#include "Dependence.h"

#include "Transforms/Utils/Loop.h"

#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace tgraph;
using Through = Dependence::Through;

SmallVector<Value> tgraph::getCaptures(Operation *op) {
  llvm::SetVector<Value> captures;
  getUsedValuesDefinedAbove(op->getRegions(), captures);
  return llvm::to_vector(captures);
}

/// A host object or a type of another dialect may hide floats, and must not make a derivative
/// vanish.
static bool mayHaveDerivative(Value value) {
  Type type = value.getType();
  while (auto list = dyn_cast<ListType>(type))
    type = list.getItemType();
  return !isa<IntegerType, IndexType, RngType>(getElementTypeOrSelf(type));
}

/// Whether the result is constant wherever it has a derivative at all.
static bool isFlat(OpResult result) {
  if (auto parts = dyn_cast<SLogDetOp>(result.getOwner()))
    return result == parts.getSign();
  auto element = dyn_cast<ElementOp>(result.getOwner());
  return element ? element.getFacts().slope == ElementFacts::Slope::None
                 : isa<StopGradientOp>(result.getOwner());
}

/// For an argument or a result of the loop. Some may be null.
static SmallVector<Value> getLoopSources(const Loop &loop, Value value, Through through) {
  size_t carries = loop.carries.size();
  if (auto result = dyn_cast<OpResult>(value)) {
    size_t number = result.getResultNumber();
    if (number < carries)
      return {loop.carries[number].argument, loop.steps, loop.until};
    const Loop::Output &output = loop.outputs[number - carries];
    return {output.row, output.prefix, loop.steps, loop.until};
  }
  size_t number = cast<BlockArgument>(value).getArgNumber();
  // Members of a batch that stop at different steps are at different steps.
  Value until = through == Through::Elements ? loop.until : Value();
  if (number == 0)
    return {until};
  if (number <= loop.sequences.size())
    return {loop.sequences[number - 1].tensor, until};
  const Loop::Carry &carry = loop.carries[number - 1 - loop.sequences.size()];
  return {carry.init, carry.next, until};
}

/// The same for any other op.
static SmallVector<Value> getDirectSources(Operation *op, Value value, Through through) {
  auto result = dyn_cast<OpResult>(value);
  if (!result || isa<DimOp, ShapeOp>(op) || (through == Through::Derivatives && isFlat(result)))
    return {};
  if (auto branch = dyn_cast<IfElseOp>(op))
    return {branch.getCondition(), branch.getYield(0).getOperand(result.getResultNumber()),
            branch.getYield(1).getOperand(result.getResultNumber())};
  if (auto custom = dyn_cast<CustomDerivativeOp>(op); custom && through == Through::Derivatives)
    return custom.getInputs();
  SmallVector<Value> sources = op->getOperands();
  if (op->getNumRegions() > 0)
    sources.append(getCaptures(op));
  return sources;
}

Dependence::Dependence(Block &block, ValueRange ends, function_ref<bool(Value)> isStart,
                       Through through) {
  DenseMap<Operation *, Loop> loops;
  SmallVector<Value> pending;
  auto reach = [&](Value value) -> SmallVector<Value, 2> * {
    if (!value || (through == Through::Derivatives && !mayHaveDerivative(value)))
      return nullptr;
    auto [entry, isNew] = users.try_emplace(value);
    if (isNew)
      pending.push_back(value);
    return &entry->second;
  };
  llvm::for_each(ends, reach);

  while (!pending.empty()) {
    Value value = pending.pop_back_val();
    if (isStart(value)) {
      starts.insert(value);
      continue;
    }
    Operation *op = value.getDefiningOp();
    op = op ? op : value.getParentBlock()->getParentOp();
    if (!op || !block.findAncestorOpInBlock(*op))
      continue;
    auto scan = dyn_cast<ScanOp>(op);
    for (Value source :
         scan ? getLoopSources(loops.try_emplace(op, scan).first->second, value, through)
              : getDirectSources(op, value, through))
      if (auto *sourceUsers = reach(source))
        sourceUsers->push_back(value);
  }

  for (pending.assign(starts.begin(), starts.end()); !pending.empty();)
    if (Value value = pending.pop_back_val(); values.insert(value).second)
      pending.append(users.at(value));
}

Dependence tgraph::findActivity(Block &body, ArrayRef<Value> otherEnds) {
  SmallVector<Value> ends = body.back().getOperands();
  llvm::append_range(ends, otherEnds);
  return {body, ends, [&](Value value) {
            return isa<BlockArgument>(value) && value.getParentBlock() == &body;
          }};
}
