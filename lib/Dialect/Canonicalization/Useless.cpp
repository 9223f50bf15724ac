// Ops that give an operand back.

#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Families.h"

namespace tgraph {

/// x + 0, x * 1, x & true, x | false and the like -> x.
static Value dropIdentityOperands(Operation *op, ArrayBuilder &arrays) {
  auto combiner = llvm::TypeSwitch<Operation *, Combiner>(op)
                      .Case([](MulOp) { return Combiner::Mul; })
                      .Case([](AndOp) { return Combiner::And; })
                      .Case([](MaximumOp) { return Combiner::Maximum; })
                      .Case([](MinimumOp) { return Combiner::Minimum; })
                      .Default(Combiner::Add);
  Number identity = getIdentity(combiner, getElementType(op->getResult(0)));
  auto kept = llvm::filter_to_vector(op->getOperands(), [&](Value operand) {
    return getRank(operand) > 0 || readNumbers(operand) != Numbers{identity};
  });
  if (kept.empty() || kept.size() == op->getNumOperands())
    return {};
  return kept.size() == 1 ? kept[0] : arrays.element(op->getName().getStringRef(), kept);
}

/// x - 0, x / 1, x // 1 on integers -> x.
static Value dropIdentityOnRight(Operation *op, ArrayBuilder &) {
  if (isa<FloorDivOp>(op) && isFloat(op->getResult(0)))
    return {};
  return matchScalar(op->getOperand(1)) == (isa<SubOp>(op) ? 0 : 1) ? op->getOperand(0) : Value();
}

static Value selectOfKnownCondition(SelectOp op, ArrayBuilder &) {
  if (std::optional<int64_t> condition = matchInteger(op.getCondition()))
    return *condition ? op.getOnTrue() : op.getOnFalse();
  return op.getOnTrue() == op.getOnFalse() ? op.getOnTrue() : Value();
}

/// Whether every value of `from` survives the trip to `to`.
static bool isLossless(Type from, Type to) {
  if (isBool(from) || from == to)
    return true;
  unsigned fromBits = from.getIntOrFloatBitWidth();
  if (auto real = dyn_cast<FloatType>(to))
    return isa<FloatType>(from) ? to.isF64() : fromBits <= real.getFPMantissaWidth();
  return !isa<FloatType>(from) && fromBits < to.getIntOrFloatBitWidth() &&
         (isSigned(to) || !isSigned(from));
}

/// cast(cast(x)) -> cast(x) if the inner cast loses nothing.
static Value castOfLosslessCast(CastOp op, ArrayBuilder &arrays) {
  if (getElementType(op.getInput()) == getElementType(op))
    return op.getInput();
  Value source = getOperandOf<CastOp>(op.getInput());
  if (!source || !isLossless(getElementType(source), getElementType(op.getInput())))
    return {};
  return arrays.cast(source, getElementType(op));
}

static Value checkThatHolds(CheckOp op, ArrayBuilder &) {
  return matchInteger(op.getCondition()) == 1 ? op.getInput() : Value();
}

static Value identityShuffle(DimShuffleOp op, ArrayBuilder &) {
  return llvm::equal(op.getOrder(), llvm::seq<int64_t>(getRank(op.getInput()))) ? op.getInput()
                                                                                : Value();
}

/// Leaves out the axes that already have their extent.
template <typename Op>
static Value dropRedundantAxes(Op op, ArrayBuilder &arrays) {
  SmallVector<int64_t> axes;
  SmallVector<Value> extents;
  for (auto [axis, extent] : llvm::zip(op.getAxes(), op.getExtents())) {
    if (!isExtentOf(extent, op.getInput(), axis)) {
      axes.push_back(axis);
      extents.push_back(extent);
    }
  }
  if (axes.size() == op.getAxes().size() && !axes.empty())
    return {};
  if constexpr (std::is_same_v<Op, BroadcastOp>)
    return arrays.broadcast(op.getInput(), axes, extents);
  else
    return arrays.specifyShape(op.getInput(), axes, extents, op.getException());
}

/// A reshape that only adds or drops axes of length 1 is a dimshuffle, or nothing.
static Value reshapeOfUnitAxes(ReshapeOp op, ArrayBuilder &arrays) {
  Value input = op.getInput();
  auto wide = llvm::filter_to_vector(llvm::seq<int64_t>(getRank(input)),
                                     [&](int64_t axis) { return getShape(input)[axis] != 1; });
  SmallVector<int64_t> order;
  const int64_t *axis = wide.begin();
  bool isFlattening = op.getExtents().size() == 1 && matchInteger(op.getExtents()[0]) == -1;
  if (isFlattening && wide.size() < 2)
    return arrays.dimshuffle(input, wide.empty() ? DimShuffleOp::kNewAxis : wide[0]);
  for (Value extent : op.getExtents()) {
    if (matchInteger(extent) == 1)
      order.push_back(DimShuffleOp::kNewAxis);
    else if (axis != wide.end() && isExtentOf(extent, input, *axis))
      order.push_back(*axis++);
    else
      return {};
  }
  return axis == wide.end() ? arrays.dimshuffle(input, order) : Value();
}

/// Leaves out a bound that says what leaving it out says.
static bool dropDefaultBounds(Value input, MutableArrayRef<Subscript> subscripts) {
  Subscripts before(subscripts);
  for (auto [axis, slice] : llvm::enumerate(subscripts)) {
    if (slice.step && matchInteger(slice.step) == 1)
      slice.step = {};
    if (slice.step)
      continue;
    if (slice.start && matchInteger(slice.start) == 0)
      slice.start = {};
    int64_t length = getShape(input)[axis];
    if (slice.stop && (isExtentOf(slice.stop, input, axis) ||
                       (length != kDynamic && matchInteger(slice.stop) >= length)))
      slice.stop = {};
  }
  return !llvm::equal(before, subscripts);
}

static Value readWithDefaultBounds(SubtensorOp op, ArrayBuilder &arrays) {
  Subscripts subscripts = op.getSubscripts();
  bool changed = dropDefaultBounds(op.getInput(), subscripts);
  return changed || op.getBounds().empty() ? arrays.subtensor(op.getInput(), subscripts) : Value();
}

static Value writeWithDefaultBounds(IncSubtensorOp op, ArrayBuilder &arrays) {
  Value input = op.getInput();
  Subscripts subscripts = op.getSubscripts();
  if (dropDefaultBounds(input, subscripts))
    return arrays.incSubtensor(op.getUpdate(), input, subscripts, op.getValue());
  if (!op.getBounds().empty())
    return {};
  if (op.getUpdate() == Update::Add)
    return arrays.make<AddOp>(input, op.getValue());
  auto axes = llvm::to_vector(llvm::seq<int64_t>(getRank(op.getValue())));
  return arrays.fillLike(arrays.specifyShape(op.getValue(), axes,
                                             ValueRange(arrays.dims(input)).take_front(axes.size()),
                                             "ValueError"),
                         input);
}

/// Reducing an axis of length 1 only drops it.
static Value reduceOfUnitAxes(ReduceOp op, ArrayBuilder &arrays) {
  SmallVector<int64_t> order;
  SmallVector<int64_t> axes;
  for (auto [axis, extent] : llvm::enumerate(getShape(op.getInput()))) {
    bool isReduced = llvm::is_contained(op.getAxes(), axis);
    if (isReduced && extent == 1)
      continue;
    if (isReduced)
      axes.push_back(std::ssize(order));
    order.push_back(static_cast<int64_t>(axis));
  }
  if (axes.size() == op.getAxes().size())
    return {};
  return arrays.reduce(op.getCombiner(), arrays.dimshuffle(op.getInput(), order), axes);
}

static Value shapeAsVector(ShapeOp op, ArrayBuilder &arrays) {
  return arrays.makeVector(arrays.builder.getI64Type(), arrays.dims(op.getInput()));
}

void addUselessRules(Rules &rules) {
  rules.addForEach<AddOp, MulOp, AndOp, OrOp, XorOp, MaximumOp, MinimumOp>(
      "identity-operand", dropIdentityOperands, "an operand that is the constant identity");
  rules.addForEach<SubOp, DivOp, FloorDivOp>("identity-operand", dropIdentityOnRight,
                                             "a right operand that is the constant identity");
  rules.add("select-of-known-condition", selectOfKnownCondition,
            "a constant condition, or equal arms");
  rules.add("cast-of-lossless-cast", castOfLosslessCast,
            "a cast to the same type, or of a cast that loses nothing");
  rules.add("check-that-holds", checkThatHolds, "a condition that is the constant true");
  rules.add("identity-shuffle", identityShuffle, "an order that changes nothing");
  rules.add("redundant-axes", dropRedundantAxes<BroadcastOp>,
            "an axis that is known to have its extent already");
  rules.add("redundant-axes", dropRedundantAxes<SpecifyShapeOp>,
            "an axis that is known to have its extent already");
  rules.add("reshape-of-unit-axes", reshapeOfUnitAxes,
            "a shape that is known to differ only in axes of length 1");
  rules.add("default-bounds", readWithDefaultBounds, "a bound that says what leaving it out says");
  rules.add("default-bounds", writeWithDefaultBounds, "a bound that says what leaving it out says");
  rules.add("reduce-of-unit-axes", reduceOfUnitAxes, "a reduced axis of static length 1");
  rules.add("shape-as-vector", shapeAsVector);
  addControlRules(rules);
}

} // namespace tgraph
