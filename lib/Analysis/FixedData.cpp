#include "FixedData.h"

using namespace tgraph;

FixedData::FixedData(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments())
    if (isArrayType(argument.getType()) && getMark(argument))
      computed.insert(argument);
  visit(function.front());
}

void FixedData::visit(Block &block) {
  for (Operation &op : block) {
    if (op.hasTrait<Request>())
      visit(op.getRegion(0).front());
    if (op.getNumRegions() == 0 &&
        llvm::all_of(op.getOperands(), [&](Value operand) { return contains(operand); }) &&
        isa<ConstantOp, DimOp, ShapedOp>(op) && llvm::all_of(op.getResultTypes(), isArrayType)) {
      ops.push_back(&op);
      if (!isa<ConstantOp>(op))
        computed.insert_range(op.getResults());
    }
  }
}

bool FixedData::contains(Value value) const {
  return value.getDefiningOp<ConstantOp>() || computed.contains(value);
}

bool FixedData::runsAlways(Block *block) {
  Operation *parent = block->getParentOp();
  while (parent->hasTrait<Request>())
    parent = parent->getParentOp();
  return isa<func::FuncOp>(parent);
}

Attribute FixedData::getMark(BlockArgument argument) {
  auto function = dyn_cast<func::FuncOp>(argument.getOwner()->getParentOp());
  return function ? function.getArgAttr(argument.getArgNumber(), TGraphDialect::kFixedAttr)
                  : Attribute();
}
