#include "Rows.h"

#include "Analysis/Cost.h"
#include "Census.h"
#include "Dialect/Utils/Axes.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

/// Whether it picks from each row of its input in turn, as `take_along_axis` does.
static bool picksInRows(GatherOp gather, const FixedData &fixed) {
  Value first = gather.getIndices()[0];
  Viewed counter = first;
  Value source = counter.getSource();
  return getRank(first) > 0 && getRank(source) > 0 && counter.keepsOrder() &&
         llvm::none_of(counter.getViews(), llvm::IsaPred<CheckOp, CastOp>) &&
         !fixed.contains(gather.getInput()) && getStaticSize(getShape(first).drop_front()) == 1 &&
         traceExtent(getRank(source) == 1 ? source : first, 0)
             .isSameAs(traceExtent(gather.getInput(), 0)) &&
         getCountingStart(source) == 0;
}

std::optional<SmallVector<Value>> tgraph::getRowOperands(Operation *op, const FixedData &fixed) {
  if (!op || op->getNumResults() != 1 || getRank(op->getResult(0)) == 0 ||
      !FixedData::runsAlways(op->getBlock()))
    return std::nullopt;
  OpOperand *length = findLengthOperand(op, 0);
  if (length && !fixed.contains(length->get()))
    return std::nullopt;
  std::optional<AxisSources> sources = traceAxis(op, 0);
  if (!sources || llvm::any_of(*sources, [](std::optional<int64_t> axis) { return axis > 0; }))
    return std::nullopt;
  if (auto gather = dyn_cast<GatherOp>(op); gather && picksInRows(gather, fixed))
    std::swap((*sources)[0], (*sources)[1]);
  SmallVector<Value> operands;
  for (auto [operand, source] : llvm::zip(op->getOperands(), *sources))
    if (source)
      operands.push_back(operand);
  return operands;
}

bool tgraph::isRowReduction(Operation *op) {
  auto reduce = dyn_cast<ReduceOp>(op);
  if (!reduce || !llvm::is_contained(reduce.getAxes(), 0) || !FixedData::runsAlways(op->getBlock()))
    return false;
  return reduce.getCombiner() == Combiner::Add
             ? isFloat(reduce)
             : llvm::is_contained(
                   {Combiner::And, Combiner::Or, Combiner::Maximum, Combiner::Minimum},
                   reduce.getCombiner());
}

LogicalResult RowFormula::add(Value value, size_t maxOps) {
  // An op goes in when it comes to the top for the second time.
  SmallVector<std::pair<Value, bool>> pending = {{value, false}};
  while (!pending.empty() && ops.size() + pending.size() <= maxOps) {
    auto [next, isReady] = pending.pop_back_val();
    Operation *op = next.getDefiningOp();
    if (isReady)
      ops.insert(op);
    if (ops.contains(op) || ends.contains(next))
      continue;
    std::optional<SmallVector<Value>> operands = getRowOperands(op, fixed);
    // A copy of a view would take memory.
    if (fixed.contains(next) && !(operands && (isa<AllocOp>(op) || arrangesAxes(op)))) {
      keys.insert(next);
      continue;
    }
    if (!operands)
      return failure();
    // A copy of a view costs nothing, so formulas may share one.
    if (claimed && !fixed.contains(next) && !operands->empty() && !claimed->insert(op).second)
      return failure();
    pending.emplace_back(next, true);
    for (Value operand : *operands)
      pending.emplace_back(operand, false);
  }
  return success(pending.empty());
}

double RowFormula::estimateCost() const {
  constexpr double kGuessedWidth = 4;
  double cost = 0;
  for (Operation *op : ops) {
    double width = 1;
    for (int64_t extent :
         getShape(isa<DotOp>(op) ? op->getOperand(0) : op->getResult(0)).drop_front())
      width *= extent == kDynamic ? kGuessedWidth : static_cast<double>(extent);
    cost += width * estimateElementCost(op);
  }
  return cost;
}

std::optional<int64_t> RowFormula::estimateLength() const {
  for (Value key : keys)
    if (std::optional<int64_t> rows = estimateRows(key))
      return rows;
  return std::nullopt;
}

Value RowFormula::checkLength(ArrayBuilder &arrays, Value tensor) const {
  for (Operation *op : ops) {
    auto assertion = dyn_cast<SpecifyShapeOp>(op);
    if (OpOperand *length = findLengthOperand(op, 0))
      tensor = ArrayBuilder(arrays.builder, op->getLoc())
                   .specifyShape(tensor, 0, length->get(),
                                 assertion ? assertion.getException() : "ValueError");
  }
  return tensor;
}

void RowFormula::copy(const OpBuilder &setup, IRMapping &copies, Value length) const {
  for (Operation *op : ops) {
    OpBuilder builder = fixed.contains(op->getResult(0)) ? setup : OpBuilder(op);
    ArrayBuilder arrays(builder, op->getLoc());
    SmallVector<Value> operands = op->getOperands();
    // A key may also be a table, which is read whole.
    AxisSources sources = traceAxis(op, 0).value_or(AxisSources());
    if (auto gather = dyn_cast<GatherOp>(op); gather && picksInRows(gather, fixed)) {
      auto others = llvm::to_vector(llvm::seq<int64_t>(1, getRank(operands[1])));
      operands[1] = arrays.expandDims(arrays.iota(length), others);
      std::swap(sources[0], sources[1]);
    }
    for (auto [operand, source] : llvm::zip(operands, sources))
      operand = source ? copies.lookup(operand) : operand;
    if (OpOperand *own = findLengthOperand(op, 0))
      operands[own->getOperandNumber()] = length;
    copies.map(op->getResult(0), rebuild(arrays, op, operands));
  }
}

Groups::Groups(ArrayBuilder &arrays, Value labels, ArrayRef<Value> keys)
    : labels(labels), count(arrays.index(1)) {
  for (Value key : keys) {
    SmallVector<Value> extents = arrays.dims(key);
    Value width =
        extents.size() > 1 ? arrays.make<MulOp>(ArrayRef(extents).drop_front()) : arrays.index(1);
    Value matrix =
        extents.size() == 1 ? arrays.expandDims(key, 1) : arrays.reshape(key, {extents[0], width});
    ResultRange results = arrays.routine("group_rows", {this->labels, matrix});
    this->labels = results[0];
    members = results[1];
    sizes = results[2];
    count = results[3];
  }
  for (Value *padded : {&members, &sizes})
    if (*padded)
      *padded = arrays.subtensor(*padded, Subscript::slice({}, count));
}
