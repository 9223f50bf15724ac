#include "Shifts.h"

namespace tgraph {

Value spread(ArrayBuilder &arrays, Value sums, ArrayRef<int64_t> axes, Value like) {
  if (getRank(sums) == 0)
    return sums;
  auto extents = llvm::map_to_vector(axes, [&](int64_t axis) { return arrays.dim(like, axis); });
  return arrays.broadcast(arrays.expandDims(sums, axes), axes, extents);
}

bool isSpread(const Viewed &value, ArrayRef<int64_t> axes) {
  auto own = llvm::to_vector(llvm::seq<int64_t>(getRank(value.getSource())));
  if (own.empty())
    return true;
  for (Operation *view : llvm::reverse(value.getViews())) {
    if (auto shuffle = dyn_cast<DimShuffleOp>(view))
      own = llvm::map_to_vector(shuffle.getOrder(), [&](int64_t axis) {
        return axis == DimShuffleOp::kNewAxis ? axis : own[axis];
      });
    else if (!isa<BroadcastOp, CastOp>(view) && !keepsElementsInPlace(view))
      return false;
  }
  int64_t kept = 0;
  return own.size() == getRank(value.getSource()) + axes.size() &&
         llvm::all_of(llvm::enumerate(own), [&](auto axis) {
           return axis.value() ==
                  (llvm::is_contained(axes, axis.index()) ? DimShuffleOp::kNewAxis : kept++);
         });
}

Value unlessInfinite(ArrayBuilder &arrays, Value largest) {
  return arrays.make<SelectOp>(arrays.make<IsInfOp>(largest), arrays.number(0, largest), largest);
}

Value getGap(ArrayBuilder &arrays, Value a, Value b) {
  double largest = getElementType(a).isF32() ? std::numeric_limits<float>::max()
                                             : std::numeric_limits<double>::max();
  auto finite = [&](Value x) {
    return arrays.make<ClipOp>(x, arrays.number(-largest, x), arrays.number(largest, x));
  };
  return arrays.make<SubOp>(finite(a), finite(b));
}

/// `m`, if `amount` is that or `select(isinf(m), number, m)`, perhaps behind checks.
static Value getMaximum(Value amount) {
  if (auto select = amount.getDefiningOp<SelectOp>();
      select && getOperandOf<IsInfOp>(select.getCondition()) == select.getOnFalse() &&
      matchScalar(select.getOnTrue()) == 0)
    amount = select.getOnFalse();
  while (keepsElementsInPlace(amount.getDefiningOp()))
    amount = amount.getDefiningOp()->getOperand(0);
  return amount;
}

std::optional<Shift> Shift::of(Value exponents, ArrayRef<int64_t> axes) {
  auto difference = exponents.getDefiningOp<SubOp>();
  if (!difference)
    return std::nullopt;
  Viewed amount = difference.getRhs();
  auto maximum = getMaximum(amount.getSource()).getDefiningOp<ReduceOp>();
  if (!maximum || maximum.getCombiner() != Combiner::Maximum || maximum.getAxes() != axes ||
      maximum.getInput() != difference.getLhs() || !isSpread(amount, axes))
    return std::nullopt;
  return Shift{{difference.getLhs()}, amount.getSource()};
}

std::optional<Shift> Shift::of(ValueRange exponents) {
  Shift shift;
  for (Value exponent : exponents) {
    auto difference = exponent.getDefiningOp<SubOp>();
    if (!difference || (shift.amount && shift.amount != difference.getRhs()))
      return std::nullopt;
    shift.unshifted.push_back(difference.getLhs());
    shift.amount = difference.getRhs();
  }
  // The maximum must be of these exponents, all and only.
  DenseSet<Value> wanted(llvm::from_range, shift.unshifted);
  DenseSet<Value> missing = wanted;
  SmallVector<Value> stack = {getMaximum(shift.amount)};
  for (size_t opsLeft = exponents.size(); !stack.empty();) {
    Value value = stack.pop_back_val();
    if (wanted.contains(value))
      missing.erase(value);
    else if (auto maximum = value.getDefiningOp<MaximumOp>(); maximum && --opsLeft > 0)
      llvm::append_range(stack, maximum->getOperands());
    else
      return std::nullopt;
  }
  return missing.empty() ? std::optional(shift) : std::nullopt;
}

} // namespace tgraph
