#include "Units.h"

#include "Dialect/Utils/Remarks.h"
#include "Strips.h"

#include "llvm/ADT/EquivalenceClasses.h"

#include <cmath>

namespace tgraph {

/// Shorter runs are left to trees, which are vectorised.
static constexpr unsigned kMinChainLinks = 4;
static constexpr unsigned kMaxTreeDepth = 16;
/// A larger tensor is work enough for a loop of its own.
static constexpr int64_t kMaxTensorSize = 4096;

static bool isOnTensors(Operation *op) {
  return isa<ReduceOp>(op) || getRank(op->getResult(0)) > 0;
}

static bool isRollable(Operation *op) {
  if (!isa<ElementOp, ReduceOp>(op))
    return false;
  Value whole = isa<ReduceOp>(op) ? op->getOperand(0) : op->getResult(0);
  // Stacks are cut into strips along one axis of unknown length. A second would have no bound.
  if (llvm::count(getShape(whole), kDynamic) > 1) {
    remarkLimit(op, "formulas on arrays with several unknown extents are compiled one by one");
    return false;
  }
  return getKnownSize(whole) <= kMaxTensorSize;
}

static bool isLink(Operation *op) {
  return (isa<AddOp>(op) || (isa<SubOp, MulOp>(op) && !isOnTensors(op))) &&
         isFloat(op->getResult(0));
}

namespace {
struct Node {
  Operation *op;
  /// The producers that nothing else uses and that could join this op's unit, or -1, by operand.
  SmallVector<int, 2> children = {};
  /// The child that the longest chain comes through, and that chain's length.
  int spine = -1;
  unsigned links = 0;
  /// The height of the tallest tree under this op that is common.
  unsigned commonDepth = 0;
  bool isTaken = false;
};

class Cutter {
public:
  explicit Cutter(Block &block);
  std::vector<Unit> cut();

private:
  void takeChains(std::vector<Unit> &byRoot);
  void measureCommonDepths();
  void takeTree(int node, unsigned depth, Unit &unit);
  unsigned classifyShape(Value tensor);
  unsigned classifyTree(const Unit &unit);
  unsigned intern(ArrayRef<uintptr_t> key) {
    return forms
        .try_emplace({reinterpret_cast<const char *>(key.data()), key.size() * sizeof(key[0])},
                     forms.size() + 1)
        .first->second;
  }

  std::vector<Node> nodes;
  llvm::StringMap<unsigned> forms;
  /// Equal for tensors that are sure to have one shape.
  DenseMap<Value, unsigned> shapes;
  llvm::EquivalenceClasses<unsigned> equalShapes;
};
} // namespace

static uintptr_t addressOf(auto handle) {
  return reinterpret_cast<uintptr_t>(handle.getAsOpaquePointer());
}

Cutter::Cutter(Block &block) {
  DenseMap<Operation *, int> joinable;
  for (Operation &op : block.without_terminator()) {
    if (isa<ConstantOp>(op))
      continue;
    Node &node = nodes.emplace_back(&op);
    if (!isRollable(&op))
      continue;
    for (auto [position, operand] : llvm::enumerate(op.getOperands())) {
      int child = joinable.lookup_or(operand.getDefiningOp(), -1);
      node.children.push_back(child >= 0 && (getRank(operand) > 0) == isOnTensors(&op) ? child
                                                                                       : -1);
      // Only the first two operands can change places without changing the rounding.
      if (node.children.back() >= 0 && position < 2 && operand.hasOneUse() &&
          nodes[child].links > node.links) {
        node.spine = child;
        node.links = nodes[child].links;
      }
    }
    node.links = isLink(&op) ? node.links + op.getNumOperands() - 1 : 0;
    if (isa<ElementOp>(op) && llvm::hasNItemsOrLess(op.getUses(), 2) &&
        llvm::all_equal(op.getUsers()))
      joinable[&op] = static_cast<int>(nodes.size()) - 1;
    if (isa<ElementOp>(op) && isOnTensors(&op) && !getStaticSize(getShape(op.getResult(0)))) {
      // The op runs, so it raises unless its operands agree.
      unsigned shape = 0;
      for (Value operand : op.getOperands())
        if (unsigned own = getRank(operand) > 0 ? classifyShape(operand) : 0)
          equalShapes.unionSets(shape = shape ? shape : own, own);
      shapes[op.getResult(0)] = shape;
    }
  }
}

unsigned Cutter::classifyShape(Value tensor) {
  if (unsigned known = shapes.lookup(tensor))
    return known;
  SmallVector<uintptr_t> key = {0};
  for (unsigned axis : llvm::seq(getRank(tensor))) {
    Index extent = traceExtent(tensor, axis);
    Value source = extent.getTensor() ? extent.getTensor() : extent.getScalar();
    key.append({addressOf(source),
                static_cast<uintptr_t>(extent.getConstant().value_or(extent.getAxis()))});
  }
  return shapes[tensor] = intern(key);
}

void Cutter::takeChains(std::vector<Unit> &byRoot) {
  for (auto [root, unit] : llvm::reverse(llvm::zip(nodes, byRoot))) {
    if (root.isTaken || root.links < kMinChainLinks)
      continue;
    for (Node *link = &root; link; link = link->spine < 0 ? nullptr : &nodes[link->spine]) {
      link->isTaken = true;
      unit.ops.push_back(link->op);
    }
    std::ranges::reverse(unit.ops);
    unit.kind = isOnTensors(root.op) ? Unit::Kind::TensorSum : Unit::Kind::Chain;
    if (unit.kind == Unit::Kind::Chain)
      unit.form = intern(addressOf(unit.getResult().getType()));
  }
}

/// Hashes the tree under each op to one more level at a time, blind to what its leaves are, for as
/// long as many ops share the hash. Many is about the root of the number of ops, which balances the
/// number of loops against the ops left over.
void Cutter::measureCommonDepths() {
  std::vector<int> growing;
  std::array<double, 2> counts = {};
  for (auto [position, node] : llvm::enumerate(nodes)) {
    if (!node.isTaken && !node.children.empty()) {
      growing.push_back(static_cast<int>(position));
      ++counts[isOnTensors(node.op)];
    }
  }
  std::vector<size_t> hashes(nodes.size());
  std::vector<bool> isRare(nodes.size());
  for (unsigned depth = 1; depth <= kMaxTreeDepth && !growing.empty(); ++depth) {
    DenseMap<size_t, unsigned> occurrences;
    // Backwards, so that each op sees its children's hashes from the level before.
    for (int position : llvm::reverse(growing)) {
      Node &node = nodes[position];
      llvm::hash_code hash = llvm::hash_combine(
          node.op->getName(), getElementType(node.op->getResult(0)), isOnTensors(node.op));
      for (int child : node.children)
        hash = llvm::hash_combine(hash, child < 0 ? 0 : hashes[child]);
      ++occurrences[hashes[position] = hash >> 1];
    }
    for (int position : growing) {
      Node &node = nodes[position];
      isRare[position] = occurrences[hashes[position]] <
                         std::max(4.0, std::sqrt(counts[isOnTensors(node.op)]) / 4);
      node.commonDepth += !isRare[position];
    }
    llvm::erase_if(growing, [&](int position) {
      return isRare[position] || llvm::none_of(nodes[position].children, [&](int child) {
               return child >= 0 && nodes[child].commonDepth == depth;
             });
    });
  }
}

void Cutter::takeTree(int node, unsigned depth, Unit &unit) {
  nodes[node].isTaken = true;
  for (int child : nodes[node].children)
    if (depth > 1 && child >= 0 && !nodes[child].isTaken)
      takeTree(child, depth - 1, unit);
  unit.ops.push_back(nodes[node].op);
}

/// Exact, unlike the hashes, which only choose where to cut.
unsigned Cutter::classifyTree(const Unit &unit) {
  SmallVector<uintptr_t, 64> key;
  llvm::SmallDenseMap<Operation *, uintptr_t, 16> members;
  for (Operation *op : unit.ops) {
    key.append(
        {addressOf(op->getName()), addressOf(op->getResultTypes()[0]), op->getNumOperands()});
    if (auto reduce = dyn_cast<ReduceOp>(op))
      key.push_back(addressOf(reduce.getReduction()));
    for (Value operand : op->getOperands()) {
      if (uintptr_t member = members.lookup(operand.getDefiningOp()))
        key.push_back(member);
      else
        key.append({addressOf(operand.getType()),
                    getRank(operand) > 0
                        ? equalShapes.getOrInsertLeaderValue(classifyShape(operand))
                        : 0});
    }
    members.try_emplace(op, members.size() + 1);
  }
  return intern(key);
}

std::vector<Unit> Cutter::cut() {
  std::vector<Unit> byRoot(nodes.size());
  takeChains(byRoot);
  measureCommonDepths();
  for (int position : llvm::reverse(llvm::seq(static_cast<int>(nodes.size())))) {
    if (nodes[position].isTaken)
      continue;
    Unit &unit = byRoot[position];
    takeTree(position, nodes[position].commonDepth, unit);
    if (nodes[position].commonDepth > 0) {
      unit.kind = Unit::Kind::Tree;
      unit.form = classifyTree(unit);
    }
  }
  llvm::erase_if(byRoot, [](const Unit &unit) { return unit.ops.empty(); });
  return byRoot;
}

std::vector<Unit> findUnits(Block &block) { return Cutter(block).cut(); }

SmallVector<OpOperand *> getLeaves(const Unit &unit) {
  llvm::SmallPtrSet<Operation *, 16> members(llvm::from_range, unit.ops);
  SmallVector<OpOperand *> leaves;
  for (Operation *op : unit.ops)
    for (OpOperand &operand : op->getOpOperands())
      if (!members.contains(operand.get().getDefiningOp()))
        leaves.push_back(&operand);
  return leaves;
}

} // namespace tgraph
