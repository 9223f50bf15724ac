// Dividing each exponential in a sum by the sum scales a value that is homogeneous in them by the
// sum to the power of its degree. So a value of degree 0 does not change, and can be computed from
// the shares, which never overflow. That one fact covers softmax and its derivatives, however they
// are spelled.

#include "Dialect/Utils/Axes.h"
#include "Dialect/Utils/Views.h"
#include "Families.h"

#include "llvm/ADT/MapVector.h"

#include <queue>

namespace tgraph {

/// A copy has the position of its original.
using Positions = DenseMap<Operation *, size_t>;

namespace {
/// A value that scales with the sum.
struct Scaled {
  int64_t degree = 0;
  /// Each element of the sum has its own scale. These are the value's axes for those of the sum.
  SmallVector<int64_t, 4> rows = {};
  bool usesSum = false;
};

/// A sum of several exponentials, or of one along some axes.
class ExponentialSum {
public:
  static std::optional<ExponentialSum> of(Operation *op, bool sparesPairs);

  size_t divide(Positions &positions);

private:
  std::optional<Scaled> getScaledElementOp(Operation *op) const;
  std::optional<Scaled> getScaledTensorOp(Operation *op) const;
  std::optional<Scaled> getScaled(Operation *op) const {
    return isa<ElementOp>(op) ? getScaledElementOp(op) : getScaledTensorOp(op);
  }
  SmallVector<Operation *> findRatios(const Positions &positions);
  void makeShares(ArrayBuilder &arrays, IRMapping &copies) const;

  Value total;
  /// Empty for a reduction.
  Sum sum;
  SmallVector<Value> exponentials;
  /// In the order of their discovery, so each comes after the operands that decided its degree.
  llvm::MapVector<Value, Scaled> scaled;
};
} // namespace

/// Whether this function made `exponential`, for a sum whose terms have both signs.
static bool isShare(const Viewed &exponential) {
  auto terms = Sum::of(exponential.getOperand(0), Reach::Whole).terms;
  return llvm::any_of(terms, [](const Sum::Term &term) {
    return term.weight < 0 && term.value.is<LogOp, LogAddExpOp, SoftplusOp>();
  });
}

std::optional<ExponentialSum> ExponentialSum::of(Operation *op, bool sparesPairs) {
  ExponentialSum found;
  found.total = op->getResult(0);
  if (isSumAlongAxes(op)) {
    Value narrow = getOperandOf<CastOp>(op->getOperand(0));
    found.exponentials = {narrow ? narrow : op->getOperand(0)};
    return Viewed(found.exponentials[0]).is<ExpOp>() ? std::optional(found) : std::nullopt;
  }
  auto isExponential = [](const Sum::Term &term) { return term.value.is<ExpOp>(); };
  if (!isa<AddOp, SubOp>(op) ||
      llvm::none_of(Sum::of(found.total).terms, [&](const Sum::Term &term) {
        return isExponential(term) || term.value.getSource() == found.total;
      }))
    return std::nullopt;
  found.sum = Sum::of(found.total, Reach::Whole);
  ArrayRef<Sum::Term> terms = found.sum.terms;
  SmallVector<double> weights = llvm::map_to_vector(terms, std::mem_fn(&Sum::Term::weight));
  if (found.sum.constant != 0)
    weights.push_back(found.sum.constant);
  bool isPair = weights.size() == 2 && std::abs(weights[0]) == std::abs(weights[1]);
  bool hasBothSigns = !llvm::all_equal(llvm::map_range(weights, [](double w) { return w < 0; }));
  if (weights.size() < 2 || (isPair && sparesPairs) || !llvm::all_of(terms, isExponential) ||
      (hasBothSigns &&
       llvm::all_of(terms, [](const Sum::Term &term) { return isShare(term.value); })))
    return std::nullopt;
  // Under a view that moves it, an exponential's other users are not lined up with the sum.
  for (const Sum::Term &term : terms) {
    ArrayRef<Operation *> views = term.value.getViews();
    const auto *mover = llvm::find_if(
        views, [](Operation *view) { return !isa<CastOp>(view) && !keepsElementsInPlace(view); });
    if (mover == views.end())
      found.exponentials.push_back(term.value.getSource());
    else if (Viewed((*mover)->getResult(0)) == term.value)
      found.exponentials.push_back((*mover)->getResult(0));
  }
  return found;
}

//===----------------------------------------------------------------------===//
// Degrees
//===----------------------------------------------------------------------===//

std::optional<Scaled> ExponentialSum::getScaledElementOp(Operation *op) const {
  bool isProduct = isa<MulOp, DivOp, PowOp>(op);
  double power = isa<PowOp>(op) ? matchScalar(op->getOperand(1)).value_or(0.5) : 1;
  if ((!isProduct &&
       !isa<AddOp, SubOp, NegOp, AbsOp, MaximumOp, MinimumOp, SelectOp, CastOp>(op)) ||
      power != static_cast<int8_t>(power))
    return std::nullopt;
  std::optional<Scaled> result;
  for (OpOperand &operand : op->getOpOperands().drop_front(isa<SelectOp>(op) ? 1 : 0)) {
    const auto *found = scaled.find(operand.get());
    if (found == scaled.end()) {
      if (isProduct || matchScalar(operand.get()) == 0)
        continue;
      return std::nullopt;
    }
    Scaled own = found->second;
    own.degree *= isa<DivOp>(op) && operand.getOperandNumber() == 1 ? -1 : static_cast<int>(power);
    // A scalar term's share has the shape of the sum.
    bool isStretched = getRank(operand.get()) == 0 && !own.rows.empty();
    if ((result && (result->rows != own.rows || (!isProduct && result->degree != own.degree))) ||
        (isStretched && !llvm::is_contained({0U, getRank(total)}, getRank(op->getResult(0)))))
      return std::nullopt;
    if (result) {
      own.degree += isProduct ? result->degree : 0;
      own.usesSum |= result->usesSum;
    }
    result = own;
  }
  return result;
}

std::optional<Scaled> ExponentialSum::getScaledTensorOp(Operation *op) const {
  auto isScaled = [&](Value operand) { return scaled.contains(operand); };
  if (llvm::count_if(op->getOperands(), isScaled) != 1)
    return std::nullopt;
  OpOperand &operand =
      *llvm::find_if(op->getOpOperands(), [&](OpOperand &own) { return isScaled(own.get()); });
  Scaled result = scaled.lookup(operand.get());
  bool isHomogeneous =
      llvm::TypeSwitch<Operation *, bool>(op)
          .Case<ReduceOp, CumulateOp>(
              [](auto total) { return total.getCombiner() != Combiner::Mul; })
          .Case<IncSubtensorOp, ScatterOp>([](auto write) { return isZeros(write.getInput()); })
          .Default(isa<DotOp>(op) || movesElements(op));
  if (!isHomogeneous || getRank(operand.get()) < result.rows.size())
    return std::nullopt;
  if (keepsElementsInPlace(op))
    return result;
  for (int64_t &axis : result.rows) {
    std::optional<int64_t> followed = followAxis(operand, axis);
    if (!followed)
      return std::nullopt;
    axis = *followed;
  }
  return result;
}

/// The products of degree 0 that use the sum. The search ends at those, and wherever a value is not
/// homogeneous.
SmallVector<Operation *> ExponentialSum::findRatios(const Positions &positions) {
  using Entry = std::tuple<size_t, size_t, Operation *>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  DenseSet<Operation *> queued;
  auto add = [&](Value value, const Scaled &scale) {
    scaled.insert({value, scale});
    for (Operation *user : value.getUsers())
      if (user->getNumResults() == 1 && isFloat(user->getResult(0)) && queued.insert(user).second)
        queue.emplace(positions.lookup(user), queued.size(), user);
  };
  auto own = llvm::to_vector<4>(llvm::seq<int64_t>(getRank(total)));
  SmallVector<int64_t, 4> kept(own);
  if (auto reduce = total.getDefiningOp<ReduceOp>())
    kept = llvm::filter_to_vector<4>(
        llvm::seq<int64_t>(getRank(reduce.getInput())),
        [&](int64_t axis) { return !llvm::is_contained(reduce.getAxes(), axis); });
  for (Value exponential : exponentials)
    add(exponential, {1, kept});
  add(total, {1, own, /*usesSum=*/true});

  SmallVector<Operation *> ratios;
  while (!queue.empty()) {
    Operation *op = std::get<Operation *>(queue.top());
    queue.pop();
    std::optional<Scaled> scale = getScaled(op);
    // Repeated squaring could make a degree overflow.
    if (!scale || scaled.contains(op->getResult(0)) || std::abs(scale->degree) > INT32_MAX)
      continue;
    if (scale->degree != 0)
      add(op->getResult(0), *scale);
    else if (scale->usesSum && !op->use_empty())
      ratios.push_back(op);
  }
  // Positions are only a guide, so an operand may have been found after its user.
  llvm::erase_if(ratios, [&](Operation *op) { return getScaled(op).value_or(Scaled{1}).degree; });
  return ratios;
}

//===----------------------------------------------------------------------===//
// Rewriting
//===----------------------------------------------------------------------===//

void ExponentialSum::makeShares(ArrayBuilder &arrays, IRMapping &copies) const {
  auto getExponent = [&](const Viewed &exponential) {
    return exponential.getOperand(0).build(arrays);
  };
  if (auto reduce = total.getDefiningOp<ReduceOp>()) {
    Value exponents = arrays.fillLike(getExponent(exponentials[0]), exponentials[0]);
    copies.map(exponentials[0], makeAlongAxes<SoftmaxOp>(arrays, exponents, reduce.getAxes()));
    copies.map(total, arrays.fillLike(arrays.number(1, total), total));
    return;
  }
  Sum magnitudes{std::abs(sum.constant), sum.terms};
  for (Sum::Term &term : magnitudes.terms)
    term.weight = std::abs(term.weight);
  Value log = arrays.make<LogOp>(magnitudes.build(arrays, total));
  auto getShare = [&](Value exponent) {
    return arrays.make<ExpOp>(arrays.make<SubOp>(arrays.cast(exponent, getElementType(log)), log));
  };
  for (Value exponential : exponentials)
    copies.map(exponential,
               arrays.cast(getShare(getExponent(exponential)), getElementType(exponential)));

  Sum shares;
  for (const Sum::Term &term : sum.terms)
    shares.terms.push_back({getShare(getExponent(term.value)), term.weight});
  if (sum.constant != 0)
    shares.terms.push_back({getShare(arrays.number(0, total)), sum.constant});
  double sign = std::copysign(1, shares.terms[0].weight);
  bool hasOneSign =
      llvm::all_of(shares.terms, [&](const Sum::Term &term) { return term.weight * sign > 0; });
  copies.map(total, hasOneSign ? arrays.fillLike(arrays.number(sign, total), total)
                               : shares.build(arrays, total));
}

size_t ExponentialSum::divide(Positions &positions) {
  SmallVector<Operation *> ratios = findRatios(positions);
  if (ratios.empty())
    return 0;
  Operation *totalOp = total.getDefiningOp();
  OpBuilder afterTotal(totalOp->getNextNode());
  ArrayBuilder sharing(afterTotal, total.getLoc());
  IRMapping copies;
  makeShares(sharing, copies);

  DenseSet<Value> needed;
  for (Operation *ratio : ratios)
    needed.insert_range(ratio->getOperands());
  for (Value value : llvm::reverse(llvm::make_first_range(scaled)))
    if (needed.contains(value) && !copies.contains(value))
      needed.insert_range(value.getDefiningOp()->getOperands());

  auto copy = [&](Operation *op) {
    OpBuilder inPlace(op);
    size_t position = positions.lookup(op);
    ArrayBuilder arrays(position <= positions.lookup(totalOp) ? afterTotal : inPlace, op->getLoc());
    Value value = rebuild(arrays, op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                            return copies.lookupOrDefault(operand);
                          }));
    positions.try_emplace(value.getDefiningOp(), position);
    return value;
  };
  for (Value value : llvm::make_first_range(scaled))
    if (needed.contains(value) && !copies.contains(value))
      copies.map(value, copy(value.getDefiningOp()));
  for (Operation *ratio : ratios)
    ratio->getResult(0).replaceAllUsesWith(copy(ratio));
  return ratios.size();
}

/// The sums that something is divided by, in order.
static SmallVector<Operation *> findDivisors(ArrayRef<Operation *> ops) {
  DenseSet<Value> divisors;
  SmallVector<Operation *> sums;
  for (Operation *op : llvm::reverse(ops)) {
    if (isa<DivOp>(op) || (isa<PowOp>(op) && matchScalar(op->getOperand(1)).value_or(0) < 0))
      divisors.insert(op->getOperand(isa<DivOp>(op) ? 1 : 0));
    if (op->getNumResults() != 1 || !divisors.contains(op->getResult(0)))
      continue;
    if (isa<MulOp, DivOp, NegOp, PowOp, CastOp>(op) || movesElements(op))
      divisors.insert_range(op->getOperands());
    else if (isa<AddOp, SubOp, ReduceOp>(op) && isFloat(op->getResult(0)))
      sums.push_back(op);
  }
  std::ranges::reverse(sums);
  return sums;
}

size_t divideIntoShares(Operation *root, bool sparesPairs) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) { ops.push_back(op); });
  Positions positions;
  size_t replaced = 0;
  for (Operation *op : findDivisors(ops)) {
    std::optional<ExponentialSum> sum = ExponentialSum::of(op, sparesPairs);
    if (sum && positions.empty())
      for (auto [position, numbered] : llvm::enumerate(ops))
        positions[numbered] = position;
    replaced += sum ? sum->divide(positions) : 0;
  }
  return replaced;
}

} // namespace tgraph
