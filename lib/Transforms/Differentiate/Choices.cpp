#include "Choices.h"

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "KinkGroups.h"

namespace tgraph {

/// A larger branch is not copied, and has a derivative of NaN where its tie matters.
static constexpr unsigned kMaxBranchOps = 64;

SmallVector<Value> findTested(Block &body) {
  SmallVector<Value> tested;
  body.walk([&](Operation *op) {
    if (isStep(op))
      llvm::append_range(tested, op->getOperands());
    // A model does not show where the domain ends.
    if (getModel(op))
      tested.push_back(op->getOperand(0));
  });
  return tested;
}

SmallVector<Test> findTests(const Models &models, Value condition, bool mayReduce) {
  SmallVector<Test> tests;
  SmallVector<Test> pending = {{condition}};
  for (size_t next = 0; next < pending.size() && next < kNearOperands; ++next) {
    auto [value, isNegated] = pending[next];
    Operation *op = value.getOp();
    if (isComparison(op)) {
      if (llvm::any_of(op->getOperands(), [&](Value x) { return models.isActive(x); }))
        tests.push_back({value, isNegated});
    } else if (mayReduce && value.is<ReduceOp>()) {
      pending.push_back({op->getOperand(0), isNegated});
    } else if (isa_and_present<ElementOp>(op) && !isFloat(value.getSource())) {
      for (unsigned position : llvm::seq(op->getNumOperands()))
        pending.push_back({value.getOperand(position), isNegated != value.is<NotOp>()});
    }
  }
  return tests;
}

/// Whether both arms are small, and can run where they are not chosen.
static bool canRunBothArms(IfElseOp branch) {
  unsigned count = 0;
  return !branch
              ->walk<WalkOrder::PreOrder>([&](Operation *op) {
                bool isHarmless = isa<IfElseOp>(op)
                                      ? llvm::all_of(op->getResultTypes(), isArrayType)
                                      : getModel(op) || cannotRaise(op) ||
                                            isa<YieldOp, ConstantOp, DimOp, ElementOp, DimShuffleOp,
                                                BroadcastOp, AllocOp, ReduceOp>(op);
                return isHarmless && ++count <= kMaxBranchOps ? WalkResult::advance()
                                                              : WalkResult::interrupt();
              })
              .wasInterrupted();
}

/// Only a branch can choose between arrays of two shapes, which no neighbour makes equal.
static Value choose(ArrayBuilder &arrays, Value condition, Value onTrue, Value onFalse) {
  auto select = [&] {
    return SmallVector<Value>{arrays.make<SelectOp>(condition, onTrue, onFalse)};
  };
  if (getRank(onTrue) == 0)
    return select()[0];
  Value isAlike = arrays.truth(true);
  for (auto [a, b] : llvm::zip(arrays.dims(onTrue), arrays.dims(onFalse)))
    isAlike = arrays.make<AndOp>(isAlike, arrays.make<EqOp>(a, b));
  if (matchInteger(isAlike) == 1)
    return select()[0];
  auto branch = [&] {
    return SmallVector<Value>(arrays.ifElse(
        condition, [&] { return SmallVector<Value>{onTrue}; },
        [&] { return SmallVector<Value>{onFalse}; }));
  };
  return matchInteger(isAlike) == 0 ? branch()[0] : arrays.ifElse(isAlike, select, branch)[0];
}

/// The results of `branch`, from copies of both arms.
static SmallVector<Value> runBothArms(ArrayBuilder &arrays, IfElseOp branch, IRMapping &copies) {
  for (Region &arm : branch->getRegions()) {
    for (Operation &op : arm.front().without_terminator()) {
      if (auto inner = dyn_cast<IfElseOp>(op))
        copies.map(inner.getResults(), runBothArms(arrays, inner, copies));
      else
        arrays.builder.clone(op, copies);
    }
  }
  return llvm::map_to_vector(branch.getResults(), [&](OpResult result) {
    auto getArm = [&](unsigned region) {
      return copies.lookupOrDefault(branch.getYield(region).getOperand(result.getResultNumber()));
    };
    Value condition = copies.lookupOrDefault(branch.getCondition());
    return arrays.shapeCast(choose(arrays, condition, getArm(0), getArm(1)), result.getType());
  });
}

/// Whether `branch` is only a part of some other condition, and cannot fail.
static bool isLazyLogic(IfElseOp branch) {
  auto stopAtRisk = [](Operation *op) {
    return WalkResult(success(isa<IfElseOp, YieldOp>(op) || cannotRaise(op)));
  };
  return llvm::all_of(branch.getResultTypes(), [](Type type) { return type.isInteger(1); }) &&
         canRunBothArms(branch) && !branch->walk(stopAtRisk).wasInterrupted();
}

/// Makes `branch` a select at a tie, and leaves it lazy everywhere else.
static void selectAtTies(ArrayBuilder &arrays, IfElseOp branch, ArrayRef<Test> tests) {
  Formula isTied(arrays, arrays.truth(false));
  for (const Test &test : tests) {
    auto getSide = [&](unsigned side) {
      return fixed(isTied.with(test.comparison.getOp()->getOperand(side)));
    };
    isTied = apply<OrOp>(isTied, anyOf(apply<EqOp>(getSide(0), getSide(1))));
  }
  auto outer =
      IfElseOp::create(arrays.builder, branch.getLoc(), branch.getResultTypes(), isTied.value);
  branch->replaceAllUsesWith(outer);
  IRMapping copies;
  arrays.builder.createBlock(&outer.getThenRegion());
  YieldOp::create(arrays.builder, branch.getLoc(), runBothArms(arrays, branch, copies));
  arrays.builder.createBlock(&outer.getElseRegion());
  branch->moveBefore(YieldOp::create(arrays.builder, branch.getLoc(), branch.getResults()));
}

static size_t compareWithZero(Block &body) {
  size_t changed = 0;
  body.walk([&](CastOp op) {
    if (!isFloat(op->getOperand(0)) || !getElementType(op->getResult(0)).isInteger(1))
      return;
    OpBuilder builder(op);
    ArrayBuilder arrays(builder, op.getLoc());
    op->getResult(0).replaceAllUsesWith(apply<NeOp>(Formula(arrays, op->getOperand(0)), 0));
    ++changed;
  });
  return changed;
}

size_t exposeChoices(Block &body, unsigned order) {
  size_t changed = compareWithZero(body);
  SmallVector<IfElseOp> branches;
  body.walk<WalkOrder::PreOrder>([&](IfElseOp branch) { branches.push_back(branch); });
  if (branches.empty())
    return changed;

  Models models(body, findTested(body));
  ValueFacts facts;
  KinkGroups groups(models, facts, order);
  // A copy of a comparison has its operands.
  DenseSet<std::pair<Value, Value>> disputable;
  body.walk([&](Operation *op) {
    if (isComparison(op) && (groups.find(op) || groups.holdsOnlyAtTie(op)))
      disputable.insert({op->getOperand(0), op->getOperand(1)});
  });
  if (disputable.empty())
    return changed;
  for (IfElseOp branch : branches) {
    SmallVector<Test> tests = findTests(models, branch.getCondition(), /*mayReduce=*/true);
    llvm::erase_if(tests, [&](const Test &test) {
      Operation *op = test.comparison.getOp();
      return !disputable.contains({op->getOperand(0), op->getOperand(1)});
    });
    if (isLazyLogic(branch)) {
      IRMapping copies;
      branch->replaceAllUsesWith(runBothArms(models.before(branch), branch, copies));
      ++changed;
    } else if (!tests.empty() && canRunBothArms(branch)) {
      selectAtTies(models.before(branch), branch, tests);
      ++changed;
    }
  }
  return changed;
}

} // namespace tgraph
