// Ops with the same shape and the same stage become one loop.

#include "Analysis/Schedule.h"
#include "Dialect/Utils/Remarks.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/EquivalenceClasses.h"

#include <set>

namespace tgraph {
#define GEN_PASS_DEF_FUSIONPASS
#include "tgraph/Transforms/Passes.h.inc"

using Group = SmallVector<Operation *>;

static bool isMap(Operation *op) { return isa<ElementOp>(op) && getRank(op->getResult(0)) > 0; }
static bool isFusible(Operation *op) { return isMap(op) || isa<ReduceOp>(op); }

/// How many stages later than `producer` its `user` is at least.
static unsigned getDelay(Operation *producer, Operation *user) {
  return isFusible(producer) && !(isMap(producer) && isFusible(user));
}

/// Gives each fusible op a value that stands for all tensors that are sure to have its shape.
static DenseMap<Operation *, Value> findShapeClasses(Block &block) {
  llvm::EquivalenceClasses<Value> classes;
  for (Operation &op : block)
    if (isMap(&op))
      for (Value operand : op.getOperands())
        if (getRank(operand) > 0)
          classes.unionSets(operand, op.getResult(0));
  DenseMap<Operation *, Value> leaders;
  for (Operation &op : block)
    if (isFusible(&op))
      leaders[&op] =
          classes.getOrInsertLeaderValue(isMap(&op) ? op.getResult(0) : op.getOperand(0));
  return leaders;
}

static SmallVector<Group> findGroups(Block &block) {
  DenseMap<Operation *, Value> shapeClasses = findShapeClasses(block);
  if (shapeClasses.empty() || !mayReorder(block))
    return {};

  auto findDependences = [](Operation *op, Stages::Dependence visit) {
    forEachProducer(op, [&](Operation *producer) { visit(producer, getDelay(producer, op)); });
  };
  Stages stages(block, findDependences);
  DenseMap<Value, std::set<unsigned>> neededStages;
  for (auto [op, shapeClass] : shapeClasses)
    neededStages[shapeClass].insert(stages.get(op));

  // Each op joins the latest of its shape's loops that it can, to be computed where it is used.
  llvm::MapVector<std::pair<Value, unsigned>, Group> groups;
  stages.postpone([&](Operation *op, unsigned latest) {
    Value shapeClass = shapeClasses.lookup(op);
    if (!shapeClass)
      return latest;
    unsigned stage = *std::prev(neededStages[shapeClass].upper_bound(latest));
    groups[{shapeClass, stage}].push_back(op);
    return stage;
  });
  return llvm::map_to_vector(llvm::reverse(groups),
                             [](auto &entry) { return Group(llvm::reverse(entry.second)); });
}

/// Replaces `ops`, which are in order, by one op in the place of the last.
static void fuse(ArrayRef<Operation *> ops) {
  llvm::SmallPtrSet<Operation *, 16> members(llvm::from_range, ops);
  auto body = std::make_unique<Block>();
  SmallVector<Value> inputs;
  IRMapping scalars;
  SmallVector<Value> mapped;
  SmallVector<ReduceOp> reduced;
  for (Operation *op : ops) {
    for (Value operand : op->getOperands()) {
      if (!scalars.contains(operand)) {
        inputs.push_back(operand);
        scalars.map(operand, body->addArgument(getElementType(operand), op->getLoc()));
      }
    }
    if (auto reduce = dyn_cast<ReduceOp>(op)) {
      reduced.push_back(reduce);
      continue;
    }
    Value result = op->getResult(0);
    Operation *scalar = op->clone(scalars);
    scalar->getResult(0).setType(getElementType(result));
    body->push_back(scalar);
    if (llvm::any_of(op->getUsers(), [&](Operation *user) { return !members.contains(user); }))
      mapped.push_back(result);
  }

  SmallVector<Value> results = mapped;
  SmallVector<Value> yielded =
      llvm::map_to_vector(mapped, [&](Value v) { return scalars.lookup(v); });
  SmallVector<ReductionAttr> reductions;
  for (ReduceOp reduce : reduced) {
    results.push_back(reduce);
    yielded.push_back(scalars.lookup(reduce.getInput()));
    reductions.push_back(reduce.getReduction());
  }
  OpBuilder builder(ops.back());
  Location location = ops.front()->getLoc();
  auto fused = ElemwiseOp::create(builder, location, ValueRange(results).getTypes(), inputs,
                                  reductions.empty() ? ReductionsAttr()
                                                     : builder.getAttr<ReductionsAttr>(reductions));
  fused.getRegion().push_back(body.release());
  builder.setInsertionPointToEnd(fused.getBody());
  YieldOp::create(builder, location, yielded);

  for (auto [old, replacement] : llvm::zip(results, fused.getResults()))
    old.replaceAllUsesWith(replacement);
  for (Operation *op : llvm::reverse(ops))
    op->erase();
}

namespace {
struct FusionPass : impl::FusionPassBase<FusionPass>, RewriteCounts {
  using Base::Base;

  void runOnOperation() override {
    placeLazyOps(getOperation());
    getOperation().walk([&](Block *block) {
      SmallVector<Group> groups = findGroups(*block);
      // LLVM's time grows faster than the size of a loop body.
      size_t limit = std::max(1U, maxOps.getValue());
      for (ArrayRef<Operation *> group : groups) {
        if (group.size() > limit)
          remarkLimit(group[limit],
                      "a loop of more than " + Twine(limit) + " ops was cut into several");
        for (size_t first = 0; first < group.size(); first += limit) {
          fuse(group.drop_front(first).take_front(limit));
          count("fused-loop");
        }
      }
      if (!groups.empty())
        restoreOrder(*block);
    });
  }
};
} // namespace
} // namespace tgraph
