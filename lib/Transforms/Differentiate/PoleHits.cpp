#include "PoleHits.h"

#include "Dialect/Utils/Views.h"
#include "Hazards.h"
#include "Models.h"
#include "Rewriting/BottomUp.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace tgraph;

/// Not a loop or a branch, which a sweep may replace, nor what stands for an argument of one.
static bool isTraced(Value value) {
  Operation *op = value.getDefiningOp();
  return op && !isa<ScanOp, IfElseOp>(op) &&
         countHazards(op, Hazard::Singular) + countHazards(op, Hazard::Pole) > 0;
}

static SmallVector<Value> getSingularOperands(Value value) {
  SmallVector<Value> operands;
  for (OpOperand &operand : value.getDefiningOp()->getOpOperands())
    if (hasHazard(operand.getOwner(), operand.getOperandNumber(), Hazard::Singular))
      operands.push_back(operand.get());
  return operands;
}

Value PoleHits::derive(ArrayBuilder &arrays, Value value) const {
  Operation *op = value.getDefiningOp();
  OpBuilder::InsertionGuard guard(arrays.builder);
  llvm::SaveAndRestore location(arrays.location, op->getLoc());
  arrays.builder.setInsertionPointAfter(op);
  auto getOwn = [&](unsigned position) {
    Value operand = op->getOperand(position);
    bool isSingular = hasHazard(op, position, Hazard::Singular);
    return isSingular && isTraced(operand) ? hits.at(operand) : arrays.truth(isSingular);
  };
  if (auto select = dyn_cast<SelectOp>(op))
    return arrays.make<SelectOp>(select.getCondition(), getOwn(1), getOwn(2));
  Value any = arrays.truth(false);
  for (unsigned position : llvm::seq(op->getNumOperands())) {
    if (hasHazard(op, position, Hazard::Pole))
      any = arrays.make<OrOp>(any, isAtPole(arrays, op, position).value);
    if (!hasHazard(op, position, Hazard::Singular))
      continue;
    Value own = getOwn(position);
    if (movesElements(op))
      return getRank(own) > 0 ? replay(arrays, op, own) : own;
    if (auto reduce = dyn_cast<ReduceOp>(op); reduce && getRank(own) > 0)
      own = arrays.reduce(Combiner::Or, own, reduce.getAxes());
    else if (!isa<ElementOp>(op) && !getModel(op))
      own = anyOf({arrays, own});
    any = arrays.make<OrOp>(any, own);
  }
  return any;
}

Formula PoleHits::get(ArrayBuilder &arrays, Value value) {
  if (!isTraced(value))
    return {arrays, arrays.truth(true)};
  return {arrays,
          deriveBottomUp(
              value, hits,
              [](Value own) { return llvm::filter_to_vector(getSingularOperands(own), isTraced); },
              [&](Value own) { return derive(arrays, own); })};
}
