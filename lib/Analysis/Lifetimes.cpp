#include "Lifetimes.h"

#include "Device/Sides.h"
#include "Dialect/Utils/Views.h"
#include "Upstream.h"
#include "tgraph/Dialect/Functions.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace tgraph;

static bool sharesStorage(Operation *op) {
  return isView(op) && Lifetimes::hasStorage(op->getOperand(0)) &&
         Lifetimes::hasStorage(op->getResult(0));
}

/// Whether `read` may still be looked at when `writer` runs.
static bool outlasts(SubtensorOp read, Operation *writer) {
  if (writer->getBlock() != read->getBlock() || writer->isBeforeInBlock(read))
    return false;
  return llvm::any_of(read->getUsers(), [&](Operation *user) {
    return !isa<DimOp>(user) &&
           (sharesStorage(user) ||
            !read->getBlock()->findAncestorOpInBlock(*user)->isBeforeInBlock(writer));
  });
}

/// Whether a view of elements that lie in C order without gaps has them so too.
static bool keepsDenseOrder(Operation *view) {
  if (auto shuffle = dyn_cast<DimShuffleOp>(view))
    return llvm::is_sorted(llvm::filter_to_vector(
        shuffle.getOrder(), [](int64_t axis) { return axis != DimShuffleOp::kNewAxis; }));
  if (auto read = dyn_cast<SubtensorOp>(view)) {
    ArrayRef<int8_t> slices =
        read.getLayout().drop_while([](int8_t parts) { return parts == kIndexPart; });
    return slices.empty() || (slices.size() == 1 && !(slices[0] & kStepPart));
  }
  return !isa<BroadcastOp>(view);
}

void Lifetimes::findViews(Operation *function) {
  DenseMap<Value, Operation *> writers;
  function->walk([&](Operation *op) {
    if (isa<IncSubtensorOp, ScatterOp>(op))
      writers[op->getOperand(0)] = op;
  });

  DenseSet<Value> strided;
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto scan = dyn_cast<ScanOp>(op))
      for (auto [row, sequence] : llvm::zip(scan.getSequenceArgs(), scan.getSequences()))
        if (strided.contains(sequence))
          strided.insert(row);
    if (!sharesStorage(op))
      return;
    Value input = op->getOperand(0);
    if (isa<ReshapeOp>(op) && strided.contains(input))
      return;
    // Copying a slice out is cheaper than making a later write copy the whole tensor.
    if (Operation *writer = isa<SubtensorOp>(op) ? writers.lookup(input) : nullptr)
      if (outlasts(cast<SubtensorOp>(op), writer))
        return;
    Value root = getRoot(input);
    roots[op->getResult(0)] = root;
    if (strided.contains(input) || !keepsDenseOrder(op))
      strided.insert(op->getResult(0));
  });
}

void Lifetimes::recordUse(Value root, Operation *user) {
  for (Operation *op = user;; op = op->getParentOp()) {
    LastUse &last = lastUses[{root, op->getBlock()}];
    last = {op, last.op == op ? last.count + 1 : 1};
    if (op->getBlock() == root.getParentBlock())
      return;
  }
}

Lifetimes::Lifetimes(Operation *function) {
  findViews(function);
  function->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (isa<DimOp, ShapeOp>(op))
      return;
    for (Value operand : op->getOperands())
      if (hasStorage(operand))
        recordUse(getRoot(operand), op);
    // A result that nobody reads ends where it is made.
    for (Value result : op->getResults())
      if (hasStorage(result) && getRoot(result) == result)
        lastUses[{result, op->getBlock()}] = {op, 0};
  });
  for (auto [key, last] : lastUses)
    if (isOwnedBy(key.first, key.second))
      endings[last.op].push_back(key.first);
}

static bool isBorrowed(Value root) {
  if (auto upload = root.getDefiningOp<UploadOp>())
    return outlivesCall(upload.getInput());
  auto argument = dyn_cast<BlockArgument>(root);
  if (Operation *op = root.getDefiningOp())
    return isa<ConstantOp, OnceOp>(op) ||
           !(isa_and_present<TGraphDialect>(op->getDialect()) || hasLowering(op));
  Operation *parent = argument.getOwner()->getParentOp();
  if (auto scan = dyn_cast<ScanOp>(parent))
    return argument.getArgNumber() <= scan.getSequences().size();
  // The host's tensors are values, whatever is said of them.
  auto function = dyn_cast<func::FuncOp>(parent);
  return !function || keepsSignature(function) ||
         (getRank(root) > 0 && !function.getArgAttr(argument.getArgNumber(), kMutableAttr));
}

bool Lifetimes::isOwnedBy(Value root, Block *block) const {
  while (block != root.getParentBlock()) {
    Operation *parent = block->getParentOp();
    block = parent->getBlock();
    if (!isa<IfElseOp>(parent) || lastUses.lookup({root, block}).op != parent)
      return false;
  }
  return !isBorrowed(root);
}

bool Lifetimes::isLastUse(OpOperand &operand) const {
  Value root = getRoot(operand.get());
  Operation *op = operand.getOwner();
  LastUse last = lastUses.lookup({root, op->getBlock()});
  return last.op == op && last.count == 1 && isOwnedBy(root, op->getBlock());
}

ArrayRef<Value> Lifetimes::getEndingAt(Operation *op) const {
  auto found = endings.find(op);
  return found == endings.end() ? ArrayRef<Value>() : found->second;
}
