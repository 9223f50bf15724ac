// Where fixed data choose between two arms, a costly arm is computed for its own elements alone.

#include "Analysis/Cost.h"
#include "Dialect/Utils/Views.h"
#include "Steps.h"
#include "Transforms/Utils/Entries.h"
#include "Transforms/Utils/OwnFormula.h"

using namespace tgraph;

/// In nanoseconds for each chosen element: a gather or a scatter, and its reverse in a gradient.
static constexpr double kMoveCost = 1;
/// The same for every element: clearing the arm, and passing over it again.
static constexpr double kFillCost = 0.5;
/// What the share of an arm counts as, if the condition is not at hand.
static constexpr double kGuessedShare = 0.5;
static constexpr size_t kMaxLinearSteps = 256;

/// Whether only linear steps lie between `value` and a sum or a result. The models of poles look
/// through a select, and not through a scatter.
static bool isOnlySummed(Value value) {
  SetVector<Operation *> users(llvm::from_range, value.getUsers());
  for (size_t next = 0; next < users.size(); ++next) {
    Operation *user = users[next];
    if (isa<ReduceOp, DimOp>(user) || user->hasTrait<OpTrait::IsTerminator>())
      continue;
    if (next == kMaxLinearSteps ||
        !(isa<SelectOp, AddOp, SubOp, NegOp, MulOp, CastOp>(user) || isView(user)))
      return false;
    users.insert_range(user->getUsers());
  }
  return true;
}

static double estimateShare(Value condition, bool truth) {
  std::optional<Numbers> truths = readNumbers(Viewed(condition).getSource());
  if (!truths || truths->empty())
    return kGuessedShare;
  auto count = llvm::count_if(*truths, [&](Number x) { return (x.integer != 0) == truth; });
  return static_cast<double>(count) / static_cast<double>(truths->size());
}

/// For each axis, the positions at which `truths` hold.
static SmallVector<Value> findPositions(ArrayBuilder &arrays, Value truths) {
  Value places = findNonzeros(arrays, toVector(arrays, truths));
  SmallVector<Value> positions(getRank(truths));
  for (unsigned axis : llvm::reverse(llvm::seq(1U, getRank(truths)))) {
    Value extent = arrays.dim(truths, axis);
    positions[axis] = arrays.make<ModOp>(places, extent);
    places = arrays.make<FloorDivOp>(places, extent);
  }
  positions[0] = places;
  return positions;
}

static bool restrictArm(DataWork &work, SelectOp select, bool truth) {
  OpOperand &use = select->getOpOperand(truth ? 1 : 2);
  OwnFormula arm(use, [&](Operation *op) { return work.fixed.contains(op->getResult(0)); });
  double cost = arm.estimateCost();
  auto moves = 1 + llvm::count_if(arm.inputs, [&](Value x) { return !work.fixed.contains(x); });
  Value condition = select.getCondition();
  if (estimateShare(condition, truth) * (cost + kMoveCost * static_cast<double>(moves)) +
          kFillCost >
      kMaxCostShare * cost)
    return false;

  OpBuilder early = work.getBuilder();
  ArrayBuilder setup(early, select.getLoc());
  SmallVector<Value> positions =
      findPositions(setup, truth ? condition : setup.make<NotOp>(condition));
  SmallVector<Value> extents = setup.dims(condition);
  auto axes = llvm::to_vector(llvm::seq<int64_t>(getRank(condition)));
  OpBuilder builder(select);
  ArrayBuilder arrays(builder, select.getLoc());
  Value chosen = arm.copy(builder, [&](Value input) {
    return arrays.gather(arrays.specifyShape(input, axes, extents, "ValueError"), positions);
  });
  Value zeros = arrays.alloc(arrays.number(0, select), extents);
  use.set(arrays.scatter(Update::Add, zeros, positions, chosen));
  return true;
}

size_t tgraph::restrictToChosenArms(DataWork &work) {
  SmallVector<SelectOp> selects;
  work.function.walk([&](SelectOp op) {
    Value condition = op.getCondition();
    if (getRank(condition) > 0 && isFloat(op) && work.fixed.contains(condition) &&
        !work.fixed.contains(op) && FixedData::runsAlways(op->getBlock()) &&
        getStaticSize(getShape(condition)).value_or(kMinDataRows) >= kMinDataRows &&
        isOnlySummed(op))
      selects.push_back(op);
  });
  size_t count = 0;
  for (SelectOp select : selects)
    for (bool truth : {true, false})
      count += restrictArm(work, select, truth);
  return count;
}
