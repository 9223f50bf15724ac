// Finds when each op is needed, and moves it into a branch that runs at exactly those times.

#include "Branches.h"
#include "Dialect/Utils/Remarks.h"
#include "Dialect/Utils/Views.h"
#include "SharedWork.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace tgraph;

/// Passes recurse on nesting.
static constexpr unsigned kMaxDepth = 64;
/// For `unnestBranches`, and counted from the block.
static constexpr unsigned kShallowDepth = 3;
/// Of views in a row, so that the copies are in proportion to the uses.
static constexpr unsigned kMaxCopiedViews = 4;

/// These cost nothing to repeat, but take memory as the result of a branch.
static bool isTensorView(Operation *op) { return isFreeView(op) && getRank(op->getResult(0)) > 0; }

namespace {
struct Place {
  Block *block;
  Demand demand;
};

struct Use {
  OpOperand *operand;
  Place place;
  /// How many copies of views lie between here and an op that is not one.
  unsigned copies;
};

/// Gives each op of a block its place, without moving it.
class Planner {
public:
  /// With `keepsConditions`, no condition goes into a branch, so that shared work can test it.
  Planner(Block &top, bool keepsConditions, bool isShallow);

  Demands demands;
  llvm::MapVector<Operation *, Place> places;
  bool hasSharedWork = false;

private:
  struct Scope {
    Block *outer;
    unsigned depth;
    Demand demand;
  };

  Block *findCommonBlock(Block *a, Block *b) const;
  void plan(Operation *op);
  void assignPlace(Operation *op, Place place, unsigned copies = 0);
  void addUses(Operation *user, Place place, unsigned copies);

  Block *top;
  unsigned deepest = kMaxDepth;
  DenseMap<Block *, Scope> scopes;
  DenseMap<Operation *, SmallVector<Use, 1>> uses;
  DenseSet<Operation *> conditions;
};
} // namespace

Planner::Planner(Block &top, bool keepsConditions, bool isShallow) : top(&top) {
  unsigned depth = 0;
  for (Operation *op = top.getParentOp(); op; op = op->getParentOp())
    depth += isa<ScanOp, IfElseOp>(op);
  scopes[&top] = {nullptr, depth, kAlways};
  if (isShallow)
    deepest = std::min(deepest, depth + kShallowDepth - 1);
  if (keepsConditions)
    for (auto branch : top.getOps<IfElseOp>())
      conditions.insert(branch.getCondition().getDefiningOp());
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(llvm::reverse(top))))
    plan(op);
}

Block *Planner::findCommonBlock(Block *a, Block *b) const {
  while (a != b) {
    Block *&deeper = scopes.at(a).depth > scopes.at(b).depth ? a : b;
    deeper = scopes.at(deeper).outer;
  }
  return a;
}

void Planner::plan(Operation *op) {
  if (isOpTriviallyDead(op)) {
    op->erase();
    return;
  }
  SmallVector<Use, 1> own = std::move(uses[op]);
  if (own.empty() || isa<ConstantOp>(op) || !isMemoryEffectFree(op)) {
    assignPlace(op, {top, kAlways});
    return;
  }
  Demand demand = demands.getUnion(
      llvm::map_to_vector(own, [](const Use &use) { return use.place.demand; }), op);
  Block *block = conditions.contains(op) ? top : own.front().place.block;
  unsigned copies = 0;
  for (const Use &use : own) {
    block = findCommonBlock(block, use.place.block);
    copies = std::max(copies, use.copies);
  }
  if (scopes.at(block).depth > deepest && block != top) {
    if (deepest == kMaxDepth)
      remarkLimit(op,
                  "branches more than " + Twine(kMaxDepth) + " deep are tested one after another");
  } else if (demand == kAlways || demand == scopes.at(block).demand) {
    assignPlace(op, {block, demand}, isTensorView(op) ? copies : 0);
    return;
  } else if (isTensorView(op) && copies < kMaxCopiedViews) {
    for (const Use &use : own) {
      Operation *copy = OpBuilder(op).clone(*op);
      use.operand->set(copy->getResult(0));
      assignPlace(copy, use.place, copies + 1);
    }
    op->erase();
    return;
  } else if (isTensorView(op)) {
    remarkLimit(op, "branches share more than " + Twine(kMaxCopiedViews) +
                        " views in a row, so one is copied");
  }
  assignPlace(op, {top, demand});
}

void Planner::assignPlace(Operation *op, Place place, unsigned copies) {
  places[op] = place;
  hasSharedWork |= place.block == top && place.demand != kAlways;
  auto branch = dyn_cast<IfElseOp>(op);
  if (!branch) {
    op->walk([&](Operation *user) { addUses(user, place, copies); });
    return;
  }
  addUses(op, place, 0);
  for (Region &region : op->getRegions()) {
    Place inner{&region.front(), demands.getBranch(place.demand, branch.getCondition(),
                                                   &region == &branch.getThenRegion())};
    Scope scope{place.block, scopes.at(place.block).depth + 1, inner.demand};
    scopes[inner.block] = scope;
    region.walk([&](Operation *user) { addUses(user, inner, 0); });
  }
}

void Planner::addUses(Operation *user, Place place, unsigned copies) {
  for (OpOperand &operand : user->getOpOperands())
    if (Operation *producer = operand.get().getDefiningOp();
        producer && producer->getBlock() == top)
      uses[producer].push_back({&operand, place, copies});
}

/// Whether the regions of `op` hold a graph of their own, as a function does.
static bool hasLazyRegions(Operation *op) {
  return isa<ScanOp, CustomDerivativeOp>(op) || op->hasTrait<Request>() || op->hasTrait<Solver>();
}

/// The bodies of the outermost such ops in the block.
static SmallVector<Block *> findInnerGraphs(Block &block) {
  SmallVector<Block *> bodies;
  block.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!hasLazyRegions(op))
      return WalkResult::advance();
    for (Region &region : op->getRegions())
      llvm::append_range(bodies, llvm::make_pointer_range(region));
    return WalkResult::skip();
  });
  return bodies;
}

/// Gives a request its own copy of the work that it takes from the block around it, some of which
/// only its branches may need. The rest merges with the original again.
static void copyCapturedWork(Operation *request) {
  Region &region = request->getRegion(0);
  llvm::SetVector<Value> pending;
  getUsedValuesDefinedAbove(region, pending);
  llvm::SetVector<Operation *> needed;
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (!op || op->getBlock() != request->getBlock() || !isMemoryEffectFree(op) ||
        op->hasTrait<Request>() || !needed.insert(op))
      continue;
    pending.insert_range(op->getOperands());
    getUsedValuesDefinedAbove(op->getRegions(), pending);
  }
  SmallVector<Operation *> ops = needed.takeVector();
  llvm::sort(ops, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  auto builder = OpBuilder::atBlockBegin(&region.front());
  IRMapping copies;
  for (Operation *op : ops)
    builder.clone(*op, copies);
  region.walk([&](Operation *user) {
    for (OpOperand &operand : user->getOpOperands())
      operand.set(copies.lookupOrDefault(operand.get()));
  });
}

static void placeOps(Block &block, bool isShallow = false) {
  auto stopAtBranch = [](IfElseOp) { return WalkResult::interrupt(); };
  for (Operation &op : block)
    if (op.hasTrait<Request>() && op.walk(stopAtBranch).wasInterrupted())
      copyCapturedWork(&op);
  if (block.getOps<IfElseOp>().empty())
    return;
  Planner plan(block, /*keepsConditions=*/false, isShallow);
  if (plan.hasSharedWork)
    plan = Planner(block, /*keepsConditions=*/true, isShallow);
  DenseMap<Operation *, Demand> shared;
  for (auto [op, place] : plan.places) {
    if (place.block != &block)
      op->moveBefore(place.block, place.block->begin());
    else if (place.demand != kAlways)
      shared[op] = place.demand;
  }
  if (!shared.empty())
    guardSharedWork(block, plan.demands, std::move(shared));
}

void tgraph::placeLazyOps(Block &block) {
  // Outer blocks first, so that a loop knows how deep it lies.
  SmallVector<Block *> pending = {&block};
  while (!pending.empty()) {
    Block *graph = pending.pop_back_val();
    placeOps(*graph);
    pending.append(findInnerGraphs(*graph));
  }
}

void tgraph::placeLazyOps(func::FuncOp function) {
  if (function->removeDiscardableAttr(kLazyAttr) && function.getBody().hasOneBlock())
    placeLazyOps(function.front());
}

static bool nestsDeeperThan(Block &block, unsigned depth) {
  return llvm::any_of(block.getOps<IfElseOp>(), [&](IfElseOp branch) {
    return depth == 0 || llvm::any_of(branch->getRegions(), [&](Region &region) {
             return nestsDeeperThan(region.front(), depth - 1);
           });
  });
}

/// Takes the work out of the branches, which leaves the block a graph with no scopes again.
static void emptyBranches(Block &block) {
  for (Operation *op = &block.back(); op; op = op->getPrevNode()) {
    if (!isa<IfElseOp>(op))
      continue;
    for (Region &region : op->getRegions()) {
      auto &inner = region.front().getOperations();
      auto work = llvm::make_pointer_range(llvm::make_range(inner.begin(), std::prev(inner.end())));
      if (llvm::all_of(work, isMemoryEffectFree))
        block.getOperations().splice(op->getIterator(), inner, inner.begin(),
                                     std::prev(inner.end()));
    }
  }
}

size_t tgraph::unnestBranches(Block &block) {
  size_t changed = 0;
  SmallVector<Block *> pending = {&block};
  while (!pending.empty()) {
    Block *graph = pending.pop_back_val();
    if (nestsDeeperThan(*graph, kShallowDepth + 1)) {
      emptyBranches(*graph);
      placeOps(*graph, /*isShallow=*/true);
      ++changed;
    }
    pending.append(findInnerGraphs(*graph));
  }
  return changed;
}
