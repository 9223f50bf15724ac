// Loops and branches in which each member of a batch goes its own way. All members run together,
// and those that have no need to only do what some member does anyway, so they raise nothing new.

#include "Transforms/Utils/Loop.h"
#include "Vectorizer.h"
#include "tgraph/Dialect/Derivatives.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace tgraph;

Value Vectorizer::selectMembers(Value mask, Value a, Value b) {
  int64_t first = members.areLast ? 0 : 1;
  auto axes = llvm::to_vector(llvm::seq<int64_t>(first, first + getRank(a) - 1));
  auto extents = llvm::map_to_vector(axes, [&](int64_t axis) { return arrays.dim(a, axis); });
  return arrays.make<SelectOp>(arrays.broadcast(arrays.expandDims(mask, axes), axes, extents), a,
                               b);
}

Value Vectorizer::readOwnRow(Value rows, Value positions) {
  Value stack = stacks.lookupOrDefault(rows);
  return members.moveBack(isStacked(rows) ? arrays.gather(members.moveFirst(stack),
                                                          {arrays.iota(members.count), positions})
                                          : arrays.gather(stack, positions));
}

LogicalResult Vectorizer::addOwnRow(SubtensorOp op) {
  Subscripts subscripts = op.getSubscripts();
  Value position = subscripts[0].index;
  if (op.getNumOperands() != 2 || !position || !isStacked(position))
    return failure();
  stacks.map(op.getResult(), readOwnRow(op.getInput(), getStack(position)));
  return success();
}

/// A member that has stopped takes its last step again and again. So what the batch's last step
/// gives is the result of every member.
LogicalResult Vectorizer::addStoppingLoop(ScanOp op) {
  Loop loop(op);
  if (!canStack(op.getCarryArgs()))
    return failure();
  Value steps = stacks.lookupOrDefault(loop.steps);
  for (auto [tensor, row] : loop.sequences)
    steps = arrays.check(
        steps, arrays.make<LeOp>(steps, arrays.dim(members.moveFirst(getStack(tensor)), 1)),
        "ValueError", "a sequence is too short for {0} steps", steps);
  ScanOperands operands{steps};
  operands.carries.push_back({arrays.alloc(arrays.index(0), members.count)});
  for ([[maybe_unused]] int copy : {0, 1})
    for (const Loop::Carry &carry : loop.carries)
      operands.carries.push_back({getStack(carry.init)});

  ScanOp together = arrays.scan(operands);
  {
    OpBuilder::InsertionGuard guard(arrays.builder);
    arrays.builder.setInsertionPointToEnd(together.getBody());
    ValueRange before = together.getCarryArgs().take_front(1 + loop.carries.size());
    stacks.map(op.getStepIndex(), before[0]);
    stacks.map(op.getCarryArgs(), before.drop_front());
    for (auto [tensor, row] : loop.sequences)
      stacks.map(row, readOwnRow(tensor, before[0]));
    if (failed(add(*op.getBody())))
      return failure();
    Value isOver = getStack(loop.until);
    SmallVector<Value> after = {arrays.make<AddOp>(before[0], arrays.index(1))};
    for (const Loop::Carry &carry : loop.carries)
      after.push_back(getStack(carry.next));
    SmallVector<Value> next;
    for (auto [old, advanced] : llvm::zip(before, after))
      next.push_back(selectMembers(isOver, old, advanced));
    llvm::append_range(next, llvm::drop_begin(after));
    arrays.next(next, {}, arrays.reduce(Combiner::And, isOver, 0));
  }
  refineTypes(arrays.builder, together);
  stacks.map(op.getFinalCarries(), together.getFinalCarries().take_back(loop.carries.size()));
  return success();
}

/// Whether the region could raise, or run for long, on one member's numbers and not on another's.
bool Vectorizer::mayFailByMember(Region &region) {
  auto stopAtRisk = [&](Operation *op) {
    bool readsOwnInteger = llvm::any_of(op->getOperands(), [&](Value operand) {
      return mayVary.contains(operand) && !isFloat(operand);
    });
    bool isPlain = isa<ElementOp, YieldOp, ReduceOp>(op) && !isa<PowOp>(op);
    return WalkResult(failure(isa<ScanOp, CoreOp>(op) || (readsOwnInteger && !isPlain)));
  };
  return region.walk(stopAtRisk).wasInterrupted();
}

/// Has the members outside `mask` see what the first one inside it does.
void Vectorizer::copyIntoIdleMembers(Region &region, Value mask) {
  Value all = arrays.iota(members.count);
  Value first =
      arrays.reduce(Combiner::Minimum, arrays.make<SelectOp>(mask, all, members.count), 0);
  SetVector<Value> captures;
  getUsedValuesDefinedAbove(region, captures);
  for (Value capture : captures) {
    if (!isStacked(capture))
      continue;
    Value stack = getStack(capture);
    Value model = arrays.subtensor(members.moveFirst(stack), Subscript::at(first));
    stacks.map(capture, selectMembers(mask, stack, members.spread(model, capture)));
  }
}

/// Each side runs if any member takes it.
LogicalResult Vectorizer::addMaskedBranch(IfElseOp op) {
  if (!llvm::all_of(op.getResultTypes(), isArrayType))
    return failure();
  bool hasFailed = false;
  auto makeBlanks = [&] {
    return llvm::map_to_vector(op.getResults(), [&](Value result) {
      auto extents = llvm::map_to_vector(getShape(result), [&](int64_t extent) {
        return arrays.index(extent == kDynamic ? 0 : extent);
      });
      return members.spread(arrays.alloc(arrays.number(0, result), extents), result);
    });
  };
  auto addSide = [&](Region &region, Value mask, Value isTaken) {
    auto build = [&] {
      auto captures = getCaptures(op);
      auto outer =
          llvm::map_to_vector(captures, [&](Value v) { return stacks.lookupOrDefault(v); });
      if (mayFailByMember(region))
        copyIntoIdleMembers(region, mask);
      hasFailed = hasFailed || failed(add(region.front()));
      SmallVector<Value> results =
          hasFailed ? makeBlanks()
                    : llvm::map_to_vector(region.front().back().getOperands(),
                                          [&](Value value) { return getStack(value); });
      stacks.map(captures, outer);
      return results;
    };
    return SmallVector<Value>(arrays.ifElse(isTaken, build, makeBlanks));
  };
  Value mask = getStack(op.getCondition());
  Value others = arrays.make<NotOp>(mask);
  Value anyFirst = arrays.reduce(Combiner::Or, mask, 0);
  Value anySecond = arrays.reduce(Combiner::Or, others, 0);
  SmallVector<Value> first = addSide(op.getThenRegion(), mask, anyFirst);
  SmallVector<Value> second = addSide(op.getElseRegion(), others, anySecond);
  auto mix = [&] {
    return llvm::map_to_vector(llvm::zip(first, second), [&](auto sides) {
      return selectMembers(mask, std::get<0>(sides), std::get<1>(sides));
    });
  };
  bool areSized = llvm::all_of(
      op.getResults(), [](Value result) { return getStaticSize(getShape(result)).has_value(); });
  auto mixIfNeeded = [&] {
    return SmallVector<Value>(arrays.ifElse(anySecond, mix, [&] { return first; }));
  };
  SmallVector<Value> results =
      areSized ? mix()
               : SmallVector<Value>(arrays.ifElse(anyFirst, mixIfNeeded, [&] { return second; }));
  for (auto [result, stack] : llvm::zip(op.getResults(), results))
    stacks.map(result, stack);
  return failure(hasFailed);
}

/// An input that the members share gets its cotangent through the broadcast.
LogicalResult Vectorizer::addRules(CustomDerivativeOp op) {
  auto getStacks = [&](ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return getStack(value); });
  };
  bool hasFailed = false;
  auto addRule = [&](Region &rule, ValueRange arguments) {
    stacks.map(rule.getArguments(), arguments);
    hasFailed = hasFailed || failed(add(rule.front()));
    return hasFailed ? SmallVector<Value>() : getStacks(rule.front().back().getOperands());
  };
  auto pullback = [&](ValueRange arguments) { return addRule(op.getPullback(), arguments); };
  auto pushforward = [&](ValueRange arguments) { return addRule(op.getPushforward(), arguments); };
  CustomDerivativeOp together =
      buildCustomDerivative(arrays, getStacks(op.getValues()), getStacks(op.getInputs()), pullback,
                            op.getPushforward().empty() ? RequestBody() : pushforward);
  stacks.map(op.getResults(), together.getResults());
  return failure(hasFailed);
}
