#include "Views.h"

namespace tgraph {

Value rebuild(ArrayBuilder &arrays, Operation *op, ValueRange operands) {
  Value result = op->getResult(0);
  if (isa<ElementOp>(op))
    return arrays.element(op->getName().getStringRef(), operands,
                          isa<CastOp>(op) ? getElementType(result) : Type());
  Operation *copy = op->clone();
  copy->setOperands(operands);
  // A shape cast says its extents by its type alone.
  copy->getResult(0).setType(
      isa<ShapeCastOp>(op) || getRank(result) == 0
          ? getArrayType(getShape(result), getElementType(operands[0]))
          : getDynamicArrayType(getRank(result), getElementType(operands[0])));
  refineTypes(arrays.builder, arrays.builder.insert(copy));
  return copy->getResult(0);
}

Value getSplat(Value value) {
  auto fill = value.getDefiningOp<AllocOp>();
  return getRank(value) == 0 ? value : fill ? fill.getFill() : Value();
}

Value replay(ArrayBuilder &arrays, Operation *move, Value input) {
  if (auto check = dyn_cast<CheckOp>(move))
    return arrays.check(input, check.getCondition(), check.getException(), check.getMessage(),
                        check.getDetails());
  if (isa<CastOp>(move))
    return arrays.cast(input, getElementType(move->getResult(0)));
  // What is assumed of a matrix need not hold of its factors or its logarithm.
  if (getRank(input) < getRank(move->getOperand(0)) || isa<AssumeOp>(move))
    return input;
  SmallVector<Value> operands = move->getOperands();
  operands[0] = input;
  return rebuild(arrays, move, operands);
}

static bool isWidening(Operation *op) {
  return isFloatCast(op) && getElementType(op->getResult(0)).isF64();
}

/// A reduction of float32 is done in float64, and the rounding after it is part of it.
static bool isViewOrExactCast(Operation *op) {
  if (!isFloatCast(op))
    return movesElements(op);
  return isWidening(op) || op->getOperand(0).getDefiningOp<ReduceOp>();
}

std::optional<int64_t> getCountingStart(Value vector) {
  if (vector.getDefiningOp<IotaOp>())
    return 0;
  if (auto shifted = vector.getDefiningOp<AddOp>(); shifted && shifted.getNumOperands() == 2) {
    // Larger shifts could wrap around.
    std::optional<int64_t> shift = matchInteger(shifted.getOperand(1));
    bool isSmall = shift && llvm::isInt<32>(*shift);
    return isSmall && shifted.getOperand(0).getDefiningOp<IotaOp>() ? shift : std::nullopt;
  }
  std::optional<Numbers> numbers = isFloat(vector) ? std::nullopt : readNumbers(vector);
  if (!numbers || numbers->empty() || !llvm::isInt<32>(numbers->front().integer))
    return std::nullopt;
  int64_t first = numbers->front().integer;
  return llvm::equal(llvm::map_range(*numbers, std::mem_fn(&Number::integer)),
                     llvm::seq(first, first + std::ssize(*numbers)))
             ? std::optional(first)
             : std::nullopt;
}

Viewed::Viewed(Value value, llvm::TinyPtrVector<Operation *> outer)
    : source(value), views(std::move(outer)) {
  while (source) {
    if (!views.empty() && getRank(source) == 0)
      llvm::erase_if(views, [](Operation *view) { return !isa<CastOp, CheckOp>(view); });
    sourceOp = source.getDefiningOp();
    if (!isViewOrExactCast(sourceOp))
      break;
    views.push_back(sourceOp);
    source = sourceOp->getOperand(0);
  }
}

Viewed Viewed::getOperand(unsigned position) const {
  llvm::TinyPtrVector<Operation *> own = views;
  // A condition stays a bool, whatever the result is cast to.
  if (position == 0 && is<SelectOp>())
    llvm::erase_if(own, llvm::IsaPred<CastOp>);
  return {getOp()->getOperand(position), std::move(own)};
}

std::optional<double> Viewed::getNumber() const {
  bool isNumber = is<ConstantOp>() && llvm::none_of(views, llvm::IsaPred<CheckOp>);
  return isNumber ? matchScalar(source) : std::nullopt;
}

Value Viewed::build(ArrayBuilder &arrays) const {
  Value value = source;
  for (Operation *view : llvm::reverse(views))
    value = value == view->getOperand(0) ? view->getResult(0) : replay(arrays, view, value);
  return value;
}

/// A check is not, so that `check(x) / x` still raises.
static bool isInvisible(Operation *view) {
  return (keepsElementsInPlace(view) && !isa<CheckOp>(view)) || isWidening(view);
}

static bool keepsOrder(Operation *view) {
  auto shuffle = dyn_cast<DimShuffleOp>(view);
  if (!shuffle)
    return isa<ReshapeOp>(view) || isInvisible(view);
  return llvm::is_sorted(llvm::filter_to_vector(
      shuffle.getOrder(), [](int64_t axis) { return axis != DimShuffleOp::kNewAxis; }));
}

bool Viewed::keepsOrder() const {
  return llvm::all_of(views, [](Operation *view) {
    return tgraph::keepsOrder(view) || isa<CastOp, CheckOp>(view);
  });
}

namespace {
/// Views in a normal form. The outermost broadcasts only fill out the formula's shape, so all that
/// matters of them and of the dimshuffles among them is where each axis ends up.
struct Layout {
  explicit Layout(const Viewed &value) {
    inner = llvm::filter_to_vector(value.getViews(), std::not_fn(isInvisible));
    auto *firstOther = llvm::find_if_not(inner, arrangesAxes);
    Value base = firstOther == inner.end() ? value.getSource() : (*firstOther)->getResult(0);
    axes = llvm::to_vector(llvm::seq<int64_t>(getRank(base)));
    for (Operation *view : llvm::reverse(llvm::make_range(inner.begin(), firstOther)))
      if (auto shuffle = dyn_cast<DimShuffleOp>(view))
        axes = llvm::map_to_vector(shuffle.getOrder(), [&](int64_t axis) {
          return axis == DimShuffleOp::kNewAxis ? axis : axes[axis];
        });
    for (int64_t &axis : axes)
      if (axis != DimShuffleOp::kNewAxis && getShape(base)[axis] == 1)
        axis = DimShuffleOp::kNewAxis;
    inner.erase(inner.begin(), firstOther);
  }

  SmallVector<Operation *> inner;
  SmallVector<int64_t> axes;
};
} // namespace

static bool isSameView(Operation *a, Operation *b) {
  return a->getName() == b->getName() &&
         a->getName().compareOpProperties(a->getPropertiesStorage(), b->getPropertiesStorage()) &&
         llvm::equal(a->getOperands().drop_front(), b->getOperands().drop_front());
}

bool Viewed::hasEquivalentViews(const Viewed &other) const {
  if (llvm::all_of(llvm::concat<Operation *const>(getViews(), other.getViews()),
                   tgraph::keepsOrder))
    return true;
  Layout own(*this);
  Layout others(other);
  return own.axes == others.axes && llvm::equal(own.inner, others.inner, isSameView);
}

llvm::hash_code hash_value(const Viewed &value) { // NOLINT(readability-identifier-naming)
  llvm::hash_code hash = hash_value(value.source);
  for (Operation *view : value.views)
    if (isa<SubtensorOp, GatherOp>(view))
      hash = llvm::hash_combine(hash, llvm::hash_combine_range(view->getOperands().drop_front()));
  return hash;
}

} // namespace tgraph
