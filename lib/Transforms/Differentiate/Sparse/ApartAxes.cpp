#include "ApartAxes.h"

#include "Dialect/Utils/Axes.h"
#include "Dialect/Utils/Views.h"
#include "Transforms/Utils/Loop.h"

#include "llvm/ADT/TypeSwitch.h"

namespace tgraph {

using MaybeAxis = std::optional<int64_t>;

/// For a value in a loop whose steps are the positions: all of it belongs to one.
static constexpr int64_t kOwnStep = -1;

static MaybeAxis passThroughWrite(IncSubtensorOp op, bool isInput, int64_t axis) {
  for (auto [own, subscript] : llvm::enumerate(op.getSubscripts()))
    if ((isInput || !subscript.index) && axis-- == 0)
      return subscript.isWhole() ? MaybeAxis(own) : std::nullopt;
  return std::nullopt;
}

static MaybeAxis passThroughReshape(ReshapeOp op, int64_t axis) {
  auto locate = [](Value array, int64_t own) {
    ArrayRef<int64_t> shape = getShape(array);
    return std::pair(shape[own], getStaticSize(shape.drop_front(own + 1)));
  };
  auto wanted = locate(op.getInput(), axis);
  for (int64_t own : llvm::seq(getRank(op.getType())))
    if (wanted.first != kDynamic && wanted.second && locate(op, own) == wanted)
      return own;
  return std::nullopt;
}

static MaybeAxis passThroughCore(CoreOp op, OpOperand &use, int64_t axis) {
  const CoreSignature::Argument &argument = op.getSignature().operands[use.getOperandNumber()];
  int64_t rank = getRank(use.get());
  if (axis < rank - argument.getCoreRank())
    return axis;
  bool isSolvedColumn = isa<SolveOp, TriangularSolveOp, TridiagonalSolveOp, SparseSolveOp>(op) &&
                        axis == rank - 1 && argument.axes.back() == CoreSignature::Axis::K;
  return isSolvedColumn ? MaybeAxis(getRank(op->getResult(0)) - 1) : std::nullopt;
}

static MaybeAxis passThrough(OpOperand &use, int64_t axis) {
  bool isFirst = use.getOperandNumber() == 0;
  return llvm::TypeSwitch<Operation *, MaybeAxis>(use.getOwner())
      .Case([&](CoreOp op) { return passThroughCore(op, use, axis); })
      .Case([&](IncSubtensorOp op) { return passThroughWrite(op, isFirst, axis); })
      .Case([&](ReshapeOp op) { return passThroughReshape(op, axis); })
      .Case([&](ScatterOp op) {
        int64_t indexed = std::ssize(op.getIndices());
        int64_t rest = axis - (isFirst ? indexed : getRank(op.getIndices()[0]));
        return rest >= 0 ? MaybeAxis(indexed + rest) : std::nullopt;
      })
      .Default([&](Operation *op) -> MaybeAxis {
        if (keepsElementsInPlace(op))
          return axis;
        return op->getNumResults() == 1 ? followAxis(use, axis) : std::nullopt;
      });
}

static Operation *getOwner(Value value) {
  return value.getDefiningOp() ? value.getDefiningOp() : value.getParentBlock()->getParentOp();
}

/// From a value to one that is computed from it.
static MaybeAxis passOn(Operation *root, Value from, int64_t axis, Value to) {
  Operation *op = getOwner(to);
  auto scan = dyn_cast<ScanOp>(op);
  if (axis == kOwnStep) {
    if (op != root)
      return kOwnStep;
    auto isPlain = [&](const Loop::Output &own) {
      return own.result == to && own.window == 0 && (!own.prefix || getShape(own.prefix)[0] == 0);
    };
    return llvm::any_of(Loop(scan).outputs, isPlain) ? MaybeAxis(0) : std::nullopt;
  }
  if (scan || isa<IfElseOp>(op)) {
    // A sequence loses its first axis, and an output gains one.
    int64_t shifted = axis + getRank(to) - getRank(from);
    bool isPrefixRow = axis == 0 && isa<OpResult>(to) && scan &&
                       !llvm::is_contained(scan.getFinalCarries(), to) && shifted == 0;
    return (shifted == kOwnStep && op != root) || isPrefixRow ? std::nullopt : MaybeAxis(shifted);
  }
  MaybeAxis found;
  for (OpOperand &use : op->getOpOperands()) {
    if (use.get() != from)
      continue;
    MaybeAxis own = passThrough(use, axis);
    if (!own || found.value_or(*own) != own)
      return std::nullopt;
    found = own;
  }
  return found;
}

static bool extendAxis(Operation *root, const Dependence &linear, Value input, int64_t axis,
                       ApartAxis &axes) {
  axes[input] = axis;
  for (SmallVector<Value> pending = {input}; !pending.empty();) {
    Value from = pending.pop_back_val();
    for (Value to : linear.getUsers(from)) {
      if (!root->isAncestor(getOwner(to)))
        continue;
      MaybeAxis passed =
          isArrayType(to.getType()) ? passOn(root, from, axes.at(from), to) : std::nullopt;
      if (!passed)
        return false;
      auto [known, isNew] = axes.try_emplace(to, *passed);
      if (known->second != passed)
        return false;
      if (isNew)
        pending.push_back(to);
    }
  }
  return true;
}

SmallVector<ApartAxis, 2> findApartAxes(Operation *op, ArrayRef<Value> inputs,
                                        const Dependence &linear) {
  SmallVector<ApartAxis, 2> found;
  for (int64_t first : llvm::seq(getRank(inputs[0]))) {
    ApartAxis axes;
    auto joins = [&](Value input) {
      return llvm::any_of(llvm::seq<int64_t>(getRank(input)), [&](int64_t axis) {
        ApartAxis longer = axes;
        bool isTaken =
            llvm::any_of(found, [&](const ApartAxis &own) { return own.at(input) == axis; });
        bool fits = !isTaken && getShape(input)[axis] != 1 &&
                    (input != inputs[0] || axis == first) &&
                    extendAxis(op, linear, input, axis, longer);
        if (fits)
          axes = std::move(longer);
        return fits;
      });
    };
    if (llvm::all_of(inputs, joins))
      found.push_back(std::move(axes));
  }
  return found;
}

} // namespace tgraph
