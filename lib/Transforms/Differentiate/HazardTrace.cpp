#include "HazardTrace.h"

#include "Analysis/BottomUp.h"
#include "ComplexRules.h"
#include "Dialect/Utils/Views.h"
#include "Models.h"
#include "Sweeps.h"

using namespace tgraph;

/// Not a loop or a branch, which a sweep may replace, nor what stands for an argument of one.
bool HazardTrace::isTraced(Value value) const {
  Operation *op = value.getDefiningOp();
  return op && !isa<ScanOp, IfElseOp>(op) && countHazards(op, source) + countHazards(op, path) > 0;
}

/// Where an op with `Hazard::BeforePole` may be stationary.
static Formula isAtSteepZero(ArrayBuilder &arrays, Operation *op) {
  auto isZero = [&](Value value) { return apply<EqOp>(Formula(arrays, value), 0); };
  if (isa<AddOp, SubOp, ReduceOp>(op))
    return isZero(op->getResult(0));
  if (isa<DotOp>(op))
    return apply<AndOp>(anyOf(isZero(op->getOperand(0))), anyOf(isZero(op->getOperand(1))));
  if (isa<PowOp>(op))
    return isZero(op->getOperand(0));
  // A cosine is, and a sine is not.
  if (!isa<MulOp>(op))
    return apply<AndOp>(isZero(op->getOperand(0)), apply<NotOp>(isZero(op->getResult(0))));
  Formula one(arrays, arrays.truth(false));
  Formula two = one;
  for (auto [position, factor] : llvm::enumerate(op->getOperands())) {
    if (!hasHazard(op, position, Hazard::BeforePole))
      continue;
    two = apply<OrOp>(two, apply<AndOp>(one, isZero(factor)));
    one = apply<OrOp>(one, isZero(factor));
  }
  return two;
}

Value HazardTrace::derive(Sweep &sweep, Value value) const {
  ArrayBuilder &arrays = sweep.arrays;
  Operation *op = value.getDefiningOp();
  OpBuilder::InsertionGuard guard(arrays.builder);
  llvm::SaveAndRestore location(arrays.location, op->getLoc());
  arrays.builder.setInsertionPointAfter(op);
  auto getOwn = [&](unsigned position) {
    Value operand = op->getOperand(position);
    bool isOnPath = hasHazard(op, position, path);
    return isOnPath && isTraced(operand) ? hits.at(operand) : arrays.truth(isOnPath);
  };
  if (auto select = dyn_cast<SelectOp>(op))
    return arrays.make<SelectOp>(select.getCondition(), getOwn(1), getOwn(2));
  if (movesElements(op))
    return getRank(getOwn(0)) > 0 ? replay(arrays, op, getOwn(0)) : getOwn(0);

  Formula any(arrays, arrays.truth(false));
  if (source == Hazard::BeforePole && countHazards(op, source) > 0)
    any = isAtSteepZero(arrays, op);
  for (unsigned position : llvm::seq(op->getNumOperands())) {
    if (source == Hazard::Pole && hasHazard(op, position, source))
      any = apply<OrOp>(any, isAtPole(sweep, op, position));
    if (!hasHazard(op, position, path))
      continue;
    Formula own = any.with(getOwn(position));
    if (auto reduce = dyn_cast<ReduceOp>(op); reduce && getRank(own) > 0)
      own.value = arrays.reduce(Combiner::Or, own, reduce.getAxes());
    else if (auto totals = dyn_cast<CumulateOp>(op); totals && getRank(own) > 0)
      own.value = arrays.cumulate(Combiner::Or, own, totals.getAxis());
    else if (!isa<ElementOp>(op) && !isComplexFunction(op) && !getModel(op))
      own = anyOf(own);
    any = apply<OrOp>(any, own);
  }
  for (auto [position, operand] : llvm::enumerate(op->getOperands()))
    if (hasHazard(op, position, Hazard::FixedFactor))
      any = apply<AndOp>(any, apply<NeOp>(any.with(operand), 0));
  return any;
}

Formula HazardTrace::get(Sweep &sweep, Value value) {
  if (!isTraced(value))
    return {sweep.arrays, sweep.arrays.truth(true)};
  auto getSources = [&](Value own) {
    SmallVector<Value> sources;
    for (auto [position, operand] : llvm::enumerate(own.getDefiningOp()->getOperands()))
      if (hasHazard(own.getDefiningOp(), position, path) && isTraced(operand))
        sources.push_back(operand);
    return sources;
  };
  return {sweep.arrays,
          deriveBottomUp(value, hits, getSources, [&](Value own) { return derive(sweep, own); })};
}
