// Kernels of one stage that hand each other rows form a group, which makes one pass over them.

#include "Analysis/Cost.h"
#include "Analysis/Schedule.h"
#include "Dialect/Utils/Remarks.h"
#include "Dialect/Utils/Views.h"
#include "Kernels.h"
#include "Transforms/Utils/Phase.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace tgraph {
#define GEN_PASS_DEF_TILEPASS
#include "tgraph/Transforms/Passes.h.inc"

/// The widest array of a tile stays in the second-level cache, and vectors in the first.
static constexpr int64_t kTileElements = 16384;
static constexpr int64_t kMaxTileRows = 1024;
static constexpr int64_t kMinTileRows = 8;
/// Each group becomes a function, which a graph of thousands of small loops could not afford.
static constexpr size_t kMaxDynamicGroups = 12;

using Group = SmallVector<const Kernel *>;

namespace {
class GroupFinder {
public:
  explicit GroupFinder(Block &block);
  SmallVector<Group> findGroups();

private:
  /// `visit` hears how many stages later `op` is at least, and whether it takes rows from a kernel.
  void
  forEachDependence(Operation *op,
                    function_ref<void(Operation *producer, unsigned delay, bool takesRows)> visit);

  Block &block;
  DenseMap<Operation *, Kernel> kernels;
};
} // namespace

static bool isTooShort(Operation *op) {
  return llvm::all_of(op->getOperandTypes(), [](Type type) {
    return getStaticSize(getShape(type)).value_or(INT64_MAX) < kMaxTileRows;
  });
}

GroupFinder::GroupFinder(Block &block) : block(block) {
  for (Operation &op : block)
    if (isa<ElemwiseOp, RoutineOp>(op) && !isTooShort(&op))
      if (std::optional<Kernel> kernel = Kernel::of(&op))
        kernels.try_emplace(&op, std::move(*kernel));
}

void GroupFinder::forEachDependence(Operation *op,
                                    function_ref<void(Operation *, unsigned, bool)> visit) {
  auto waitFor = [&](Operation *producer) { visit(producer, kernels.contains(producer), false); };
  auto found = kernels.find(op);
  if (found == kernels.end()) {
    forEachProducer(op, waitFor);
    return;
  }
  auto isLocal = [&](Value value) {
    return value.getDefiningOp() && value.getParentBlock() == &block;
  };
  for (RowUse use : found->second.operands) {
    for (; std::optional<RowUse> inner = use.throughView(); use = *inner)
      for (Value extent : use.value.getDefiningOp()->getOperands().drop_front())
        if (isLocal(extent))
          waitFor(extent.getDefiningOp());
    if (!isLocal(use.value))
      continue;
    auto producer = kernels.find(use.value.getDefiningOp());
    if (producer != kernels.end() && use.axis &&
        !producer->second.combiners[cast<OpResult>(use.value).getResultNumber()])
      visit(producer->first, 0, true);
    else
      waitFor(use.value.getDefiningOp());
  }
}

SmallVector<Group> GroupFinder::findGroups() {
  if (kernels.empty())
    return {};
  auto findDependences = [&](Operation *op, Stages::Dependence visit) {
    forEachDependence(op,
                      [&](Operation *producer, unsigned delay, bool) { visit(producer, delay); });
  };
  Stages stages(block, findDependences);

  // A kernel moves on to the first that takes its rows, if nothing needs it before.
  DenseMap<Operation *, SmallVector<Operation *, 2>> takers;
  llvm::EquivalenceClasses<Operation *> classes;
  stages.postpone([&](Operation *op, unsigned latest) {
    if (!kernels.contains(op))
      return latest;
    forEachDependence(op, [&](Operation *producer, unsigned, bool takesRows) {
      if (takesRows)
        takers[producer].push_back(op);
    });
    unsigned stage = stages.get(op);
    classes.insert(op);
    for (Operation *taker : takers.lookup(op)) {
      if (stages.get(taker) == latest) {
        stage = latest;
        classes.unionSets(op, taker);
      }
    }
    return stage;
  });
  llvm::MapVector<Operation *, Group> groups;
  for (Operation &op : block)
    if (auto found = kernels.find(&op); found != kernels.end())
      groups[classes.getLeaderValue(&op)].push_back(&found->second);
  return llvm::to_vector(llvm::make_second_range(groups));
}

/// Nothing if that depends on dynamic extents.
static std::optional<double> estimateTotalCost(const Group &group) {
  double total = 0;
  for (const Kernel *kernel : group) {
    std::optional<int64_t> size = getStaticSize(getShape(kernel->domain.value));
    if (!size)
      return std::nullopt;
    total += kernel->cost * static_cast<double>(*size);
  }
  return total;
}

/// A lone loop that only streams through memory gains nothing, and its result would be copied.
static bool isHeavy(const Group &group) {
  bool stacks = llvm::is_contained(group[0]->combiners, std::nullopt);
  return group.size() > 1 || isa<RoutineOp>(group[0]->op) ||
         llvm::any_of(group[0]->op->getRegion(0).front(), [&](Operation &op) {
           return estimateElementCost(&op) > kMemoryCost ||
                  (isa<SubtensorOp, IncSubtensorOp>(op) && !stacks);
         });
}

namespace {
/// Replaces a group by one `tgraph.tiles`.
class Tiler {
public:
  explicit Tiler(const Group &group)
      : group(group), outerBuilder(group.back()->op), innerBuilder(outerBuilder.getContext()),
        outside(outerBuilder, group[0]->op->getLoc()), inside(innerBuilder, outside.location) {
    innerBuilder.setInsertionPointToEnd(body.get());
  }

  /// Other groups still refer to the old results, so this only notes their replacements.
  void run(llvm::MapVector<Value, Value> &replacements);

private:
  /// The value as the body sees it. Views are made again there, so that they take no memory.
  Value bring(RowUse use);
  Value addInput(Value value, bool isSplit);
  void copyKernel(const Kernel &kernel);
  bool isNeededOutside(Value result);
  Value estimateExtent(RowUse use);
  /// The rows of a tile and of a task.
  std::pair<Value, Value> chooseSizes();

  const Group &group;
  std::unique_ptr<Block> body = std::make_unique<Block>();
  OpBuilder outerBuilder, innerBuilder;
  ArrayBuilder outside, inside;
  IRMapping copies;
  SmallVector<Value> split, shared;
  DenseMap<std::pair<Value, unsigned>, Value> arguments;
  /// Each tile starts these tables from zero, and they are added at the end.
  DenseMap<Value, Value> starts;
};
} // namespace

static Type withAnyRows(Type type) {
  auto shape = llvm::to_vector(getShape(type));
  if (!shape.empty())
    shape[0] = kDynamic;
  return getArrayType(shape, getElementType(type));
}

Value Tiler::addInput(Value value, bool isSplit) {
  Value &argument = arguments[{value, isSplit}];
  if (!argument) {
    argument =
        isSplit ? body->insertArgument(split.size(), withAnyRows(value.getType()), value.getLoc())
                : body->addArgument(value.getType(), value.getLoc());
    (isSplit ? split : shared).push_back(value);
  }
  return argument;
}

Value Tiler::bring(RowUse use) {
  if (Value copy = copies.lookupOrNull(use.value))
    return copy;
  Operation *op = use.value.getDefiningOp();
  auto bringExtent = [&](Value extent, int64_t axis) {
    return use.axis == axis ? addInput(extent, /*isSplit=*/true) : bring({extent, {}});
  };
  SmallVector<Value> extents;
  if (auto fill = dyn_cast_if_present<AllocOp>(op)) {
    for (auto [axis, extent] : llvm::enumerate(fill.getExtents()))
      extents.push_back(bringExtent(extent, static_cast<int64_t>(axis)));
    return inside.alloc(bring({fill.getFill(), {}}), extents);
  }
  std::optional<RowUse> inner = use.throughView();
  if (!inner)
    return isa_and_present<ConstantOp>(op) && !use.axis ? innerBuilder.clone(*op)->getResult(0)
                                                        : addInput(use.value, use.axis.has_value());
  auto broadcast = dyn_cast<BroadcastOp>(op);
  if (!broadcast)
    return inside.dimshuffle(bring(*inner), cast<DimShuffleOp>(op).getOrder());
  for (auto [axis, extent] : llvm::zip(broadcast.getAxes(), broadcast.getExtents()))
    extents.push_back(bringExtent(extent, axis));
  return inside.broadcast(bring(*inner), broadcast.getAxes(), extents);
}

void Tiler::copyKernel(const Kernel &kernel) {
  inside.location = kernel.op->getLoc();
  SmallVector<RowUse> uses = kernel.operands;
  if (auto loop = dyn_cast<ElemwiseOp>(kernel.op)) {
    for (OpResult result : loop.getResults()) {
      OpOperand *table = loop.getUpdatedTable(result.getResultNumber());
      if (!table || isZeros(table->get()))
        continue;
      starts[result] = table->get();
      uses[table->getOperandNumber()].value =
          outside.fillLike(outside.number(0, result), table->get());
    }
  }
  auto operands = llvm::map_to_vector(uses, [&](RowUse use) { return bring(use); });
  Operation *copy = innerBuilder.clone(*kernel.op, copies);
  copy->setOperands(operands);
  for (auto [result, combiner] : llvm::zip(copy->getResults(), kernel.combiners))
    if (!combiner)
      result.setType(withAnyRows(result.getType()));
}

Value Tiler::estimateExtent(RowUse use) {
  for (;; use = *use.throughView()) {
    if (int64_t extent = getShape(use.value)[*use.axis]; extent != kDynamic)
      return outside.index(extent);
    if (auto broadcast = use.value.getDefiningOp<BroadcastOp>())
      for (auto [axis, extent] : llvm::zip(broadcast.getAxes(), broadcast.getExtents()))
        if (axis == use.axis)
          return extent;
    // The group's own results do not exist yet, and the kernel that makes them has been counted.
    if (!use.throughView())
      return copies.contains(use.value) ? outside.index(1) : outside.dim(use.value, *use.axis);
  }
}

std::pair<Value, Value> Tiler::chooseSizes() {
  Value widest = outside.index(1);
  Value least = outside.index(kMinTileRows);
  // In sixteenths of a nanosecond.
  Value rowCost = outside.index(1);
  for (const Kernel *kernel : group) {
    Value width = outside.index(1);
    for (int64_t axis : llvm::seq(getRank(kernel->domain.value)))
      if (axis != kernel->domain.axis)
        width = outside.make<MulOp>(width, estimateExtent({kernel->domain.value, axis}));
    widest = outside.make<MaximumOp>(widest, width);
    rowCost = outside.make<AddOp>(
        rowCost, outside.make<MulOp>(width, outside.index(std::lround(16 * kernel->cost))));
    // A tile must have more to do than to clear and add up its tables.
    if (auto loop = dyn_cast<ElemwiseOp>(kernel->op))
      for (unsigned result : llvm::seq(loop.getNumResults()))
        if (OpOperand *table = loop.getUpdatedTable(result))
          least = outside.make<MaximumOp>(
              least, outside.make<MulOp>(outside.dim(table->get(), 0), outside.index(4)));
  }
  Value taskRows = outside.make<FloorDivOp>(outside.index(std::lround(16 * kTaskCost)), rowCost);
  Value most = outside.index(kMaxTileRows);
  // A lone kernel leaves no vector for another to find in the cache.
  if (group.size() == 1)
    most = outside.make<MaximumOp>(most, taskRows);
  Value fitting =
      outside.make<MinimumOp>(outside.make<FloorDivOp>(outside.index(kTileElements), widest), most);
  // Whole vectors, whatever their width.
  Value tileRows =
      outside.make<AndOp>(outside.make<MaximumOp>(fitting, least), outside.index(-kMinTileRows));
  return {tileRows, taskRows};
}

bool Tiler::isNeededOutside(Value result) {
  for (auto users = llvm::to_vector(result.getUsers()); !users.empty();) {
    Operation *user = users.pop_back_val();
    if (arrangesAxes(user))
      llvm::append_range(users, user->getUsers());
    else if (!copies.contains(user))
      return true;
  }
  return false;
}

void Tiler::run(llvm::MapVector<Value, Value> &replacements) {
  for (const Kernel *kernel : group)
    copyKernel(*kernel);
  auto [tileRows, taskRows] = chooseSizes();

  SmallVector<Value> results;
  SmallVector<Value> combined;
  SmallVector<ReductionAttr> reductions;
  for (const Kernel *kernel : group) {
    for (auto [result, combiner] : llvm::zip(kernel->op->getResults(), kernel->combiners)) {
      if (!isNeededOutside(result))
        continue;
      (combiner ? combined : results).push_back(result);
      if (combiner)
        reductions.push_back(outerBuilder.getAttr<ReductionAttr>(*combiner, ArrayRef<int64_t>()));
    }
  }
  results.append(combined);
  YieldOp::create(innerBuilder, outside.location,
                  llvm::map_to_vector(results, [&](Value v) { return copies.lookup(v); }));
  auto tiles = TilesOp::create(
      outerBuilder, outside.location, ValueRange(results).getTypes(), tileRows, taskRows, split,
      shared,
      reductions.empty() ? ReductionsAttr() : outerBuilder.getAttr<ReductionsAttr>(reductions));
  tiles.getRegion().push_back(body.release());
  for (auto [old, result] : llvm::zip(results, tiles.getResults()))
    replacements[old] =
        starts.contains(old) ? outside.make<AddOp>(starts[old], result) : Value(result);
}

namespace {
struct TilePass : RulePass<impl::TilePassBase<TilePass>, addNoRules> {
  void transform() override {
    // The runtime's threads need a context, which only an entry point has.
    if (keepsSignature(getOperation()))
      return;
    size_t dynamicGroups = 0;
    SmallVector<Block *> blocks;
    getOperation().walk<WalkOrder::PreOrder>([&](Block *block) {
      if (isa<ElemwiseOp, OnceOp, TilesOp>(block->getParentOp()))
        return WalkResult::skip();
      if (mayReorder(*block))
        blocks.push_back(block);
      return WalkResult::advance();
    });
    bool changed = false;
    for (Block *block : blocks) {
      GroupFinder finder(*block);
      bool isInLoop =
          isa<ScanOp>(block->getParentOp()) || block->getParentOp()->getParentOfType<ScanOp>();
      llvm::MapVector<Value, Value> replacements;
      for (const Group &group : finder.findGroups()) {
        std::optional<double> cost = estimateTotalCost(group);
        // Dynamic arrays in a loop are mostly short.
        if (!isHeavy(group) || (cost ? *cost < 2 * kTaskCost : isInLoop))
          continue;
        if (!cost && ++dynamicGroups > kMaxDynamicGroups) {
          remarkLimit(group.front()->op,
                      "only the first " + Twine(kMaxDynamicGroups) +
                          " passes over arrays of unknown length use tiles and threads");
          continue;
        }
        Tiler(group).run(replacements);
        changed = count("tiled-loop", group.size());
      }
      for (auto [old, replacement] : replacements)
        old.replaceAllUsesWith(replacement);
      if (!replacements.empty())
        restoreOrder(*block);
    }
    if (changed)
      applyRules();
  }
};
} // namespace
} // namespace tgraph
