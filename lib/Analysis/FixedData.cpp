#include "FixedData.h"

using namespace tgraph;

FixedData::FixedData(func::FuncOp function, bool takesLoops) : takesLoops(takesLoops) {
  for (BlockArgument argument : function.getArguments())
    if (isArrayType(argument.getType()) && getMark(argument))
      computed.insert(argument);
  visit(function.front());
}

static bool computesArrays(Operation *op) {
  return isa<ConstantOp, DimOp, ShapedOp>(op) && llvm::all_of(op->getResultTypes(), isArrayType);
}

bool FixedData::isFixedLoop(ScanOp loop) const {
  auto stopAtOther = [&](Operation *op) {
    auto isKnown = [&](Value value) {
      return contains(value) || loop.getRegion().isAncestor(value.getParentRegion());
    };
    return WalkResult(success((computesArrays(op) || op->hasTrait<OpTrait::IsTerminator>()) &&
                              llvm::all_of(op->getOperands(), isKnown)));
  };
  return !loop.walk<WalkOrder::PreOrder>(stopAtOther).wasInterrupted();
}

void FixedData::visit(Block &block) {
  for (Operation &op : block) {
    if (op.hasTrait<Request>())
      visit(op.getRegion(0).front());
    auto loop = dyn_cast<ScanOp>(op);
    if (loop ? takesLoops && isFixedLoop(loop)
             : op.getNumRegions() == 0 && computesArrays(&op) &&
                   llvm::all_of(op.getOperands(), [&](Value value) { return contains(value); })) {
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
