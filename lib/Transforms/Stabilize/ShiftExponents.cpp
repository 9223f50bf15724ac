// Taking m off every exponent in a sum of exponentials scales each value that is homogeneous in
// them by exp(-m) to the power of its degree. So a value of degree 0 does not change, and a
// logarithm changes by its operand's degree times m. That one fact covers logsumexp, softmax and
// their gradients, however they are spelled.

#include "../Canonicalize/Families.h"
#include "Families.h"

#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SetVector.h"

namespace tgraph {

/// Bounds both the work for one sum and the depth of recursion.
static constexpr size_t kMaxOpsFollowed = 128;

static bool mayKeepDegree(Operation *op) {
  return isa<MulOp, DivOp, NegOp, AddOp, SubOp, SelectOp, CastOp, DimShuffleOp, BroadcastOp,
             ReduceOp>(op) &&
         isFloat(op->getResult(0));
}

/// The ops that `sources` reach without leaving their block or passing an op that loses the degree.
static llvm::SetVector<Operation *> findReach(ArrayRef<Operation *> sources, Block *block) {
  llvm::SetVector<Operation *> reach(llvm::from_range, sources);
  for (size_t next = 0; next < reach.size(); ++next) {
    if (isa<LogOp>(reach[next]))
      continue;
    for (Operation *user : reach[next]->getUsers()) {
      if (reach.size() >= kMaxOpsFollowed)
        return reach;
      if (user->getBlock() == block && (isa<LogOp>(user) || mayKeepDegree(user)))
        reach.insert(user);
    }
  }
  return reach;
}

bool isLargest(Value value) {
  Operation *op = value.getDefiningOp();
  for (int step = 0; step < 6 && isa_and_present<DimShuffleOp, BroadcastOp, CheckOp, SelectOp>(op);
       ++step)
    op = op->getOperand(isa<SelectOp>(op) ? 2 : 0).getDefiningOp();
  auto reduce = dyn_cast_if_present<ReduceOp>(op);
  return isa_and_present<MaximumOp>(op) || (reduce && reduce.getCombiner() == Combiner::Maximum);
}

static bool isShifted(Value exponent) {
  auto difference = exponent.getDefiningOp<SubOp>();
  return difference && isLargest(difference.getRhs());
}

namespace {
/// A sum of several exponentials, or of one along some axes.
class ExponentialSum {
public:
  static std::optional<ExponentialSum> of(Operation *sum);

  size_t shift();

private:
  int getDegree(Value value);
  int computeDegree(Operation *op);
  bool keepsRows(Operation *op) const;
  Value getLargest(ArrayBuilder &arrays) const;
  /// The largest exponent, lined up with `like`.
  Value spread(ArrayBuilder &arrays, Value largest, Value like) const;
  /// A copy of `op` on shifted exponentials.
  Value copyShifted(ArrayBuilder &arrays, Operation *op, Value largest, IRMapping &copies);

  Operation *sum = nullptr;
  SmallVector<Operation *> exponentials;
  /// The summed axes. Each position along the others is a row, with its own largest exponent.
  ArrayRef<int64_t> axes;
  unsigned rank = 0;
  llvm::SetVector<Operation *> reach;
  /// A value that is not homogeneous has degree 0 too: it is used as it is.
  DenseMap<Operation *, int> degrees;
};
} // namespace

std::optional<ExponentialSum> ExponentialSum::of(Operation *sum) {
  ExponentialSum found;
  if (auto reduce = dyn_cast<ReduceOp>(sum); reduce && reduce.getCombiner() == Combiner::Add) {
    Value narrow = getOperandOf<CastOp>(reduce.getInput());
    found.exponentials.push_back((narrow ? narrow : reduce.getInput()).getDefiningOp());
    found.axes = reduce.getAxes();
  } else if (isa<AddOp, SubOp>(sum) && isFloat(sum->getResult(0))) {
    Sum terms = Sum::of(sum->getResult(0));
    if (terms.cancel() || terms.constant != 0 || terms.terms.size() < 2)
      return std::nullopt;
    for (Sum::Term term : terms.terms)
      found.exponentials.push_back(term.value.getDefiningOp());
  }
  auto isPlain = [](Operation *op) {
    return isa_and_present<ExpOp>(op) && !isShifted(op->getOperand(0));
  };
  if (found.exponentials.empty() || !llvm::all_of(found.exponentials, isPlain) ||
      !isFloat(sum->getResult(0)))
    return std::nullopt;
  found.sum = sum;
  found.rank = getRank(sum->getResult(0)) + found.axes.size();
  return found;
}

/// Whether a layout op or a reduction leaves each row's values in that row.
bool ExponentialSum::keepsRows(Operation *op) const {
  unsigned inputRank = getRank(op->getOperand(0));
  if (axes.size() == rank)
    return true;
  if (auto reduce = dyn_cast<ReduceOp>(op))
    return inputRank == rank && reduce.getAxes() == axes;
  if (auto broadcast = dyn_cast<BroadcastOp>(op))
    return inputRank == rank && std::ranges::includes(axes, broadcast.getAxes());
  ArrayRef<int64_t> order = cast<DimShuffleOp>(op).getOrder();
  int64_t kept = 0;
  return inputRank + axes.size() == rank && order.size() == rank &&
         llvm::all_of(llvm::seq<int64_t>(rank), [&](int64_t axis) {
           return order[axis] == (llvm::is_contained(axes, axis) ? DimShuffleOp::kNewAxis : kept++);
         });
}

int ExponentialSum::computeDegree(Operation *op) {
  if (isa<ExpOp, LogOp>(op))
    return isa<ExpOp>(op) ? 1 : 0;
  if (isa<MulOp, DivOp>(op)) {
    int total = 0;
    for (auto [position, operand] : llvm::enumerate(op->getOperands()))
      total += isa<DivOp>(op) && position == 1 ? -getDegree(operand) : getDegree(operand);
    return total;
  }
  if (!isa<ElementOp>(op)) {
    auto reduce = dyn_cast<ReduceOp>(op);
    bool isLinear = !reduce || reduce.getCombiner() == Combiner::Add;
    return isLinear && keepsRows(op) ? getDegree(op->getOperand(0)) : 0;
  }
  std::optional<int> shared;
  for (Value term : op->getOperands().drop_front(isa<SelectOp>(op) ? 1 : 0)) {
    if (matchScalar(term) == 0)
      continue;
    if (shared.value_or(getDegree(term)) != getDegree(term))
      return 0;
    shared = getDegree(term);
  }
  return shared.value_or(0);
}

int ExponentialSum::getDegree(Value value) {
  Operation *op = value.getDefiningOp();
  if (!reach.contains(op))
    return 0;
  if (auto found = degrees.find(op); found != degrees.end())
    return found->second;
  constexpr int kMaxDegree = 8;
  int degree = computeDegree(op);
  return degrees[op] = std::abs(degree) <= kMaxDegree ? degree : 0;
}

Value ExponentialSum::getLargest(ArrayBuilder &arrays) const {
  Value largest = arrays.reduce(Combiner::Maximum, exponentials[0]->getOperand(0), axes);
  for (Operation *exponential : llvm::drop_begin(exponentials))
    largest = arrays.make<MaximumOp>(largest, exponential->getOperand(0));
  return arrays.make<SelectOp>(arrays.make<IsInfOp>(largest), arrays.number(0, largest), largest);
}

Value ExponentialSum::spread(ArrayBuilder &arrays, Value largest, Value like) const {
  largest = arrays.cast(largest, getElementType(like));
  if (getRank(largest) == 0 || getRank(largest) >= getRank(like))
    return largest;
  auto extents = llvm::map_to_vector(axes, [&](int64_t axis) { return arrays.dim(like, axis); });
  return arrays.broadcast(arrays.expandDims(largest, axes), axes, extents);
}

Value ExponentialSum::copyShifted(ArrayBuilder &arrays, Operation *op, Value largest,
                                  IRMapping &copies) {
  if (isa<ExpOp>(op)) {
    Value exponent = op->getOperand(0);
    return arrays.make<ExpOp>(arrays.make<SubOp>(exponent, spread(arrays, largest, exponent)));
  }
  for (Value operand : op->getOperands())
    if (getDegree(operand) != 0 && !copies.contains(operand))
      copies.map(operand, copyShifted(arrays, operand.getDefiningOp(), largest, copies));
  return arrays.builder.clone(*op, copies)->getResult(0);
}

size_t ExponentialSum::shift() {
  reach = findReach(exponentials, sum->getBlock());
  SmallVector<std::pair<Value, Value>> replacements;
  for (Operation *op : findReach(sum, sum->getBlock())) {
    Value result = op->getResult(0);
    auto isScaled = [&](Value operand) { return getDegree(operand) != 0; };
    bool isEnd = isa<LogOp>(op) || (isa<MulOp, DivOp>(op) && computeDegree(op) == 0);
    if (!isEnd || result.use_empty() || llvm::none_of(op->getOperands(), isScaled))
      continue;
    OpBuilder builder(op);
    ArrayBuilder arrays(builder, op->getLoc());
    IRMapping copies;
    Value largest = getLargest(arrays);
    Value shifted = copyShifted(arrays, op, largest, copies);
    if (isa<LogOp>(op)) {
      Value degree = arrays.number(getDegree(op->getOperand(0)), result);
      shifted =
          arrays.make<AddOp>(shifted, arrays.make<MulOp>(degree, spread(arrays, largest, result)));
    }
    replacements.emplace_back(result, shifted);
  }
  for (auto [old, shifted] : replacements)
    old.replaceAllUsesWith(shifted);
  return replacements.size();
}

size_t shiftExponents(Operation *root) {
  SmallVector<ExponentialSum, 0> sums;
  root->walk([&](Operation *op) {
    if (std::optional<ExponentialSum> sum = ExponentialSum::of(op))
      sums.push_back(std::move(*sum));
  });
  size_t replaced = 0;
  for (ExponentialSum &sum : sums)
    replaced += sum.shift();
  return replaced;
}

} // namespace tgraph
