#include "Expansions.h"
#include "Transforms/Utils/Dependence.h"
#include "Transforms/Utils/Loop.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tgraph {

void makeQuiet(Operation *op) {
  TypeSwitch<Operation *>(op).Case<OdeOp, IntegrateOp, LaplaceOp>(
      [](auto solver) { solver.setQuiet(true); });
}

// A solver backs away from a point at which one inside it gives NaN.
void makeInnerSolversQuiet(Operation *op) { op->getRegion(0).walk(makeQuiet); }

static Value reportFailures(Operation *op);

/// Whether any solver among these ops fails, or null if there is none.
static Value reportAll(ArrayRef<Operation *> ops, function_ref<void(OpBuilder &)> place) {
  Values flags;
  for (Operation *op : ops)
    if (Value flag = reportFailures(op))
      flags.push_back(flag);
  if (flags.empty())
    return {};
  OpBuilder builder(flags[0].getContext());
  place(builder);
  ArrayBuilder arrays(builder, flags[0].getLoc());
  return flags.size() == 1 ? flags[0] : arrays.make<OrOp>(flags);
}

static Value reportBlock(Block &block) {
  return reportAll(llvm::to_vector(llvm::make_pointer_range(block.without_terminator())),
                   [&](OpBuilder &builder) { builder.setInsertionPoint(block.getTerminator()); });
}

/// Replaces an op whose regions each yield one more value, and gives the new result.
static Value addResult(Operation *op, Type type) {
  OperationState state(op->getLoc(), op->getName(), op->getOperands(), op->getResultTypes(),
                       op->getAttrs());
  state.addTypes(type);
  for (Region &region : op->getRegions())
    state.addRegion()->takeBody(region);
  Operation *longer = OpBuilder(op).create(state);
  op->replaceAllUsesWith(longer->getResults().drop_back());
  op->erase();
  return longer->getResults().back();
}

/// It may replace the op.
static Value reportFailures(Operation *op) {
  OpBuilder builder(op);
  ArrayBuilder arrays(builder, op->getLoc());
  return TypeSwitch<Operation *, Value>(op)
      .Case<RootOp, MinimizeOp>([&](auto) {
        makeInnerSolversQuiet(op);
        return Value();
      })
      .Case<OdeOp, IntegrateOp, LaplaceOp>([&](auto solver) -> Value {
        makeInnerSolversQuiet(op);
        solver.setQuiet(true);
        return solver.getFailed();
      })
      .Case([&](ScanOp scan) -> Value {
        Value flag = reportBlock(*scan.getBody());
        if (!flag)
          return {};
        Loop loop(scan);
        Loop::Carry &any = loop.addCarry(arrays.truth(false));
        builder.setInsertionPoint(scan.getNext());
        any.next = arrays.make<OrOp>(any.argument, flag);
        loop.commit();
        return loop.carries.back().result;
      })
      .Case<IfElseOp, BatchOp>([&](auto) -> Value {
        auto flags = llvm::map_to_vector(
            op->getRegions(), [](Region &region) { return reportBlock(region.front()); });
        if (llvm::none_of(flags, [](Value flag) { return static_cast<bool>(flag); }))
          return {};
        for (auto [region, flag] : llvm::zip(op->getRegions(), flags))
          cast<YieldOp>(region.front().back())
              .getValuesMutable()
              .append(flag ? flag : arrays.truth(false));
        bool isBatch = isa<BatchOp>(op);
        Value result = addResult(op, getDynamicArrayType(isBatch, builder.getI1Type()));
        builder.setInsertionPointAfterValue(result);
        return isBatch ? arrays.reduce(Combiner::Or, result, 0) : result;
      })
      .Default(Value());
}

void expandRecovery(RecoverOp op) {
  SetVector<Operation *> behind;
  auto visit = [&](Value value) {
    Operation *owner = value.getParentBlock()->getParentOp();
    if (auto argument = dyn_cast<BlockArgument>(value); argument && owner->hasTrait<Request>())
      value = owner->getOperand(argument.getArgNumber());
    if (Operation *maker = value.getDefiningOp(); maker && !isa<DimOp, ShapeOp>(maker))
      behind.insert(maker);
  };
  visit(op.getInput());
  for (size_t next = 0; next < behind.size(); ++next) {
    llvm::for_each(behind[next]->getOperands(), visit);
    llvm::for_each(getCaptures(behind[next]), visit);
  }
  Value failed =
      reportAll(behind.getArrayRef(), [&](OpBuilder &builder) { builder.setInsertionPoint(op); });
  OpBuilder builder(op);
  ArrayBuilder arrays(builder, op.getLoc());
  op->replaceAllUsesWith(ValueRange{arrays.shapeCast(op.getInput(), op.getResult().getType()),
                                    failed ? failed : arrays.truth(false)});
  op.erase();
}

} // namespace tgraph
