#include "Strips.h"

#include "Analysis/Schedule.h"
#include "Dialect/Utils/Axes.h"
#include "Dialect/Utils/Views.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace tgraph;

/// In the widest stack of one strip: 512 kB of f64.
static constexpr int64_t kStripElements = 1 << 16;
/// A shorter strip would not fill vectors.
static constexpr int64_t kMinStripLength = 16;
/// Reroll stacks no fewer formulas.
static constexpr int64_t kMinStackRows = 4;

using Group = SmallVector<Operation *>;

int64_t tgraph::getKnownSize(Value array) {
  return getStaticSize(llvm::filter_to_vector(getShape(array), ShapedType::isStatic))
      .value_or(INT64_MAX);
}

static bool isLong(Value value) { return llvm::count(getShape(value), kDynamic) == 1; }
static unsigned getLongAxis(Value value) {
  return llvm::find(getShape(value), kDynamic) - getShape(value).begin();
}

/// Whether `op` treats each position of the long axis by itself, or reduces that axis.
static bool worksOnStrips(Operation *op) {
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return isLong(reduce.getInput());
  // What such an op checks, it must check even if there are no strips.
  if (op->getNumResults() != 1 || !isLong(op->getResult(0)) || keepsElementsInPlace(op))
    return false;
  int64_t axis = getLongAxis(op->getResult(0));
  std::optional<AxisSources> sources = traceAxis(op, axis);
  auto isCutAlong = [](Value operand, std::optional<int64_t> source) {
    return isLong(operand) ? source == getLongAxis(operand) : !source;
  };
  return sources && !findLengthOperand(op, axis) &&
         llvm::equal(op->getOperands(), *sources, isCutAlong);
}

/// As in fusion, an op's stage counts the loops that must end before it, so no group needs itself.
static SmallVector<Group> findGroups(Block &block) {
  DenseMap<Operation *, unsigned> stages;
  llvm::SetVector<Operation *> members;
  auto mayJoin = [&](Operation *producer, Operation *user) {
    return members.contains(user) && members.contains(producer) && isLong(producer->getResult(0));
  };
  for (Operation &op : block) {
    // A view of something else takes no memory where it is.
    if (worksOnStrips(&op) && (!isView(&op) || members.contains(op.getOperand(0).getDefiningOp())))
      members.insert(&op);
    unsigned stage = 0;
    forEachProducer(&op, [&](Operation *producer) {
      stage = std::max(stage, stages.lookup(producer) +
                                  (members.contains(producer) && !mayJoin(producer, &op)));
    });
    stages[&op] = stage;
  }
  // An op waits for its first user, so that it need not be kept until then.
  llvm::EquivalenceClasses<Operation *> classes;
  for (Operation *op : llvm::reverse(members)) {
    auto users =
        llvm::filter_to_vector(op->getUsers(), [&](Operation *user) { return mayJoin(op, user); });
    auto getStage = [&](Operation *user) { return stages.lookup(user); };
    if (!users.empty() && llvm::hasNItems(op->getUsers(), users.size()))
      stages[op] = *llvm::min_element(llvm::map_to_vector(users, getStage));
    for (Operation *user : users)
      if (getStage(user) == getStage(op))
        classes.unionSets(op, user);
  }
  llvm::MapVector<Operation *, Group> groups;
  for (Operation *op : members)
    groups[classes.getOrInsertLeaderValue(op)].push_back(op);
  return llvm::to_vector(llvm::make_second_range(groups));
}

/// The results that the loop must give whole. A view for use outside stays there and looks into one
/// of those, unless it is a small part of it.
static SmallVector<Value> findResults(ArrayRef<Operation *> group) {
  DenseSet<Operation *> inside(llvm::from_range, group);
  llvm::SetVector<Value> results;
  for (Operation *op : llvm::reverse(group)) {
    Value value = op->getResult(0);
    auto isResult = [&](Operation *user) {
      return inside.contains(user) && isView(user) && results.contains(user->getResult(0));
    };
    double viewed = 0;
    for (Operation *view : llvm::make_filter_range(value.getUsers(), isResult))
      viewed += static_cast<double>(getKnownSize(view->getResult(0)));
    if (2 * viewed >= static_cast<double>(getKnownSize(value)))
      for (Operation *view : llvm::filter_to_vector(value.getUsers(), isResult))
        inside.erase(view);
    if (llvm::any_of(value.getUsers(), [&](Operation *user) { return !inside.contains(user); }))
      results.insert(value);
  }
  return llvm::filter_to_vector(
      results, [&](Value value) { return inside.contains(value.getDefiningOp()); });
}

/// The group's own ops are left dead, but for views.
static void cut(ArrayRef<Operation *> group, int64_t stripLength) {
  auto builder = OpBuilder::atBlockTerminator(group.front()->getBlock());
  ArrayBuilder arrays(builder, group.back()->getLoc());
  DenseSet<Operation *> members(llvm::from_range, group);
  llvm::MapVector<Value, Value> inputs;
  Value length;
  for (Operation *op : group) {
    for (Value operand : op->getOperands()) {
      if (!isLong(operand) || members.contains(operand.getDefiningOp()) || inputs.contains(operand))
        continue;
      length = length ? length : arrays.dim(operand, getLongAxis(operand));
      // Strips of inputs that differ in length could hide the mismatch.
      inputs[operand] = arrays.specifyShape(operand, getLongAxis(operand), length, "ValueError");
    }
  }

  SmallVector<Value> results = findResults(group);
  Value stride = arrays.index(stripLength);
  ScanOperands strips{
      arrays.make<FloorDivOp>(arrays.make<AddOp>(length, arrays.index(stripLength - 1)), stride)};
  for (Value result : results) {
    Type element = getElementType(result);
    auto extents = llvm::map_to_vector(
        getShape(result), [&](int64_t n) { return n == kDynamic ? length : arrays.index(n); });
    Combiner combiner =
        isLong(result) ? Combiner::Add : result.getDefiningOp<ReduceOp>().getCombiner();
    strips.carries.push_back(
        {arrays.alloc(arrays.constant(element, getIdentity(combiner, element)), extents)});
  }
  ScanOp loop = arrays.scan(strips);

  builder.setInsertionPointToEnd(loop.getBody());
  Value first = arrays.make<MulOp>(loop.getStepIndex(), stride);
  Subscript strip = Subscript::slice(first, arrays.make<AddOp>(first, stride));
  auto getStrip = [&](Value array) {
    Subscripts subscripts(getRank(array));
    subscripts[getLongAxis(array)] = strip;
    return subscripts;
  };
  IRMapping parts;
  for (auto [input, checked] : inputs)
    parts.map(input, arrays.subtensor(checked, getStrip(input)));
  for (Operation *op : group)
    builder.clone(*op, parts);
  SmallVector<Value> next;
  for (auto [result, soFar] : llvm::zip(results, loop.getCarryArgs())) {
    Value part = parts.lookup(result);
    next.push_back(
        isLong(result)
            ? arrays.incSubtensor(Update::Set, soFar, getStrip(result), part)
            : arrays.element(getCombinerOpName(result.getDefiningOp<ReduceOp>().getCombiner()),
                             {soFar, part}));
  }
  arrays.next(next, {});
  for (auto [result, whole] : llvm::zip(results, loop.getResults()))
    result.replaceAllUsesWith(whole);
}

size_t tgraph::cutIntoStrips(Operation *root) {
  size_t loops = 0;
  root->walk([&](Block *block) {
    if (!mayReorder(*block))
      return;
    size_t before = loops;
    for (const Group &group : findGroups(*block)) {
      int64_t width = 0;
      for (Operation *op : group)
        if (Value result = op->getResult(0); isLong(result))
          width = std::max(width, getKnownSize(result));
      if (width < kMinStackRows)
        continue;
      cut(group, std::max(kStripElements / width, kMinStripLength));
      ++loops;
    }
    if (loops > before)
      restoreOrder(*block);
  });
  return loops;
}
