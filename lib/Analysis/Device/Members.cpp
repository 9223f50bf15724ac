#include "Members.h"

#include "tgraph/Dialect/Constants.h"

#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/EquivalenceClasses.h"

using namespace tgraph;

static bool isTensor(Value value) { return getRank(value) > 0; }

SmallVector<Value> tgraph::findCapturedTensors(ScanOp scan) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(scan.getRegion(), captured);
  return llvm::filter_to_vector(captured, isTensor);
}

static std::optional<int64_t> matchStepOffset(ScanOp scan, Value index) {
  if (index == scan.getStepIndex())
    return 0;
  auto sum = index.getDefiningOp<AddOp>();
  if (!sum || sum->getNumOperands() != 2 ||
      !llvm::is_contained(sum->getOperands(), scan.getStepIndex()))
    return std::nullopt;
  std::optional<int64_t> offset =
      matchInteger(sum->getOperand(sum->getOperand(0) == scan.getStepIndex()));
  return offset >= 0 && offset <= INT32_MAX ? offset : std::nullopt;
}

std::optional<StepAccess> tgraph::matchStepAccess(ScanOp scan, Operation *op) {
  Subscripts subscripts =
      TypeSwitch<Operation *, Subscripts>(op)
          .Case<SubtensorOp, IncSubtensorOp>([](auto slicing) { return slicing.getSubscripts(); })
          .Default(Subscripts());
  auto *indexed = llvm::find_if(subscripts, [](const Subscript &one) { return !!one.index; });
  if (op->getBlock() != scan.getBody() || subscripts.size() < 2 || indexed == subscripts.end() ||
      llvm::count(subscripts, Subscript{}) != std::ssize(subscripts) - 1)
    return std::nullopt;
  std::optional<int64_t> offset = matchStepOffset(scan, indexed->index);
  if (!offset)
    return std::nullopt;
  return StepAccess{static_cast<unsigned>(indexed - subscripts.begin()), *offset};
}

std::optional<unsigned> tgraph::findTapeAxis(ScanOp scan, BlockArgument carry) {
  std::optional<unsigned> axis;
  size_t position = carry.getArgNumber() - scan.getCarryArgs().front().getArgNumber();
  // The thread updates one copy, so each version must be read before the next is made.
  for (Value version = carry;;) {
    Operation *last = nullptr;
    for (Operation *user : version.getUsers()) {
      if (user->getBlock() != scan.getBody())
        return std::nullopt;
      last = last && user->isBeforeInBlock(last) ? last : user;
    }
    for (OpOperand &use : version.getUses()) {
      Operation *user = use.getOwner();
      if (isa<DimOp>(user) || (isa<NextOp>(user) && use.getOperandNumber() == position))
        continue;
      std::optional<StepAccess> access = matchStepAccess(scan, user);
      if (!access || use.getOperandNumber() != 0 || axis.value_or(access->axis) != access->axis ||
          (isa<IncSubtensorOp>(user) && user != last))
        return std::nullopt;
      axis = access->axis;
    }
    if (!isa_and_present<IncSubtensorOp>(last))
      return isa_and_present<NextOp>(last) ? axis : std::nullopt;
    version = last->getResult(0);
  }
}

/// Whether each element of the op's results needs only that element of its operands, and nothing
/// but a mismatch of shapes can make it raise.
static bool keepsElementsApart(Operation &op) {
  if (auto fused = dyn_cast<ElemwiseOp>(op))
    return fused.isPointwise();
  return isa<ElementOp, ShapeCastOp, DimOp>(op) ||
         (isa<ConstantOp>(op) && getRank(op.getResult(0)) == 0);
}

bool tgraph::runsByMembers(ScanOp scan) {
  NextOp next = scan.getNext();
  if (scan.getInits().empty() || next.getUntil() || llvm::is_contained(scan.getResizable(), true) ||
      !llvm::all_of(next.getOperands(), isTensor))
    return false;
  DenseSet<Value> tapes;
  for (BlockArgument carry : scan.getCarryArgs())
    if (findTapeAxis(scan, carry))
      tapes.insert(carry);

  // All tensors must be bound to have one shape, apart from the steps of a tape.
  llvm::EquivalenceClasses<Value> classes;
  auto unite = [&](auto values) {
    auto tensors = llvm::filter_to_vector(values, isTensor);
    for (Value tensor : tensors)
      classes.unionSets(tensors[0], tensor);
  };
  for (Operation &op : scan.getBody()->without_terminator()) {
    bool usesTape = op.getNumOperands() > 0 && tapes.contains(op.getOperand(0));
    if (usesTape ? isa<DimOp>(op) : !keepsElementsApart(op))
      return false;
    if (usesTape && isa<IncSubtensorOp>(op))
      tapes.insert(op.getResult(0));
    unite(llvm::to_vector(llvm::concat<Value>(op.getOperands(), op.getResults())));
  }
  for (auto [carry, value] : llvm::zip(scan.getCarryArgs(), next.getCarries()))
    unite(SmallVector<Value>{carry, value});
  for (Value value : llvm::concat<Value>(ValueRange(scan.getSequenceArgs()), next.getRows()))
    unite(SmallVector<Value>{value});
  return classes.getNumClasses() == 1;
}
