#include "tgraph/Dialect/ArrayBuilder.h"

#include "llvm/Support/MathExtras.h"

using namespace tgraph;

Index::Index(Value scalar) : value(scalar), kind(Kind::Scalar) {
  if (std::optional<int64_t> constant = matchInteger(scalar))
    *this = Index(*constant);
}

Index Index::extentOf(Value tensor, unsigned axis) {
  Index index(getShape(tensor)[axis]);
  if (index.number == kDynamic) {
    index.kind = Kind::Extent;
    index.value = tensor;
    index.number = axis;
  }
  return index;
}

Index ShapeContext::extent(Value tensor, unsigned axis) { return Index::extentOf(tensor, axis); }

Shape ShapeContext::shapeOf(Value array) {
  Shape shape;
  for (unsigned axis : llvm::seq(getRank(array)))
    shape.push_back(extent(array, axis));
  return shape;
}

Index ShapeContext::sizeOf(ArrayRef<Index> shape) {
  Index size = 1;
  for (Index length : shape)
    size = mul(size, length);
  return size;
}

void ShapeContext::requireExtent(Index actual, Index expected, unsigned axis, Value offender,
                                 StringRef exception) {
  require(equal(actual, expected),
          {exception, "shape mismatch: axis " + Twine(axis) + " has length {0}, expected {1}",
           actual, expected, offender});
}

Index ShapeContext::unify(Index expected, Value offender, unsigned axis) {
  Index actual = extent(offender, axis);
  requireExtent(actual, expected, axis, offender);
  return actual.getConstant() || !expected.isKnown() ? actual : expected;
}

void ShapeContext::unify(MutableArrayRef<Index> shape, Value offender, unsigned firstAxis) {
  for (auto [axis, length] : llvm::enumerate(shape))
    length = unify(length, offender, firstAxis + axis);
}

Index ShapeContext::checkedExtent(Index extent) {
  require(lessEqual(0, extent), {"ValueError", "negative dimensions are not allowed: {0}", extent});
  return max(extent, 0);
}

static bool isNonNegative(Index index) {
  if (Value scalar = index.getScalar())
    return isKnownNonNegative(scalar);
  return index.getTensor() || index.getConstant().value_or(-1) >= 0;
}

/// Applies `function` if both are constants. Unsigned arithmetic wraps as i64 does.
template <typename Integer = int64_t, typename Function>
static std::optional<Index> fold(Index a, Index b, Function function) {
  std::optional<int64_t> left = a.getConstant();
  std::optional<int64_t> right = b.getConstant();
  if (!left || !right)
    return std::nullopt;
  return Index(
      static_cast<int64_t>(function(static_cast<Integer>(*left), static_cast<Integer>(*right))));
}

Index ShapeContext::add(Index a, Index b) {
  if (auto folded = fold<uint64_t>(a, b, std::plus()))
    return *folded;
  if (a.is(0) || b.is(0))
    return a.is(0) ? b : a;
  return compute(AddOp::getOperationName(), {a, b});
}

Index ShapeContext::sub(Index a, Index b) {
  if (auto folded = fold<uint64_t>(a, b, std::minus()))
    return *folded;
  return b.is(0) ? a : compute(SubOp::getOperationName(), {a, b});
}

Index ShapeContext::mul(Index a, Index b) {
  if (auto folded = fold<uint64_t>(a, b, std::multiplies()))
    return *folded;
  if (a.is(0) || b.is(1))
    return a;
  if (b.is(0) || a.is(1))
    return b;
  return compute(MulOp::getOperationName(), {a, b});
}

Index ShapeContext::floorDiv(Index a, Index b) {
  if (b.is(0) || b.is(1))
    return mul(a, b);
  if (b.is(-1))
    return sub(0, a);
  if (auto folded = fold(a, b, llvm::divideFloorSigned<int64_t, int64_t>))
    return *folded;
  return compute(FloorDivOp::getOperationName(), {a, b});
}

static bool isAtMost(Index a, Index b) { return ShapeContext().lessEqual(a, b).is(1); }

Index ShapeContext::min(Index a, Index b) {
  if (isAtMost(a, b))
    return a;
  return isAtMost(b, a) ? b : compute(MinimumOp::getOperationName(), {a, b});
}

Index ShapeContext::max(Index a, Index b) {
  if (isAtMost(b, a))
    return a;
  return isAtMost(a, b) ? b : compute(MaximumOp::getOperationName(), {a, b});
}

Index ShapeContext::less(Index a, Index b) {
  if (auto folded = fold(a, b, std::less()))
    return *folded;
  if (a.isSameAs(b) || (b.is(0) && isNonNegative(a)))
    return 0;
  return compute(LtOp::getOperationName(), {a, b});
}

Index ShapeContext::lessEqual(Index a, Index b) {
  if (auto folded = fold(a, b, std::less_equal()))
    return *folded;
  if (a.isSameAs(b) || (a.getConstant().value_or(1) <= 0 && isNonNegative(b)))
    return 1;
  return compute(LeOp::getOperationName(), {a, b});
}

Index ShapeContext::equal(Index a, Index b) {
  if (auto folded = fold(a, b, std::equal_to()))
    return *folded;
  return a.isSameAs(b) ? 1 : compute(EqOp::getOperationName(), {a, b});
}

Index ShapeContext::notEqual(Index a, Index b) {
  if (auto folded = fold(a, b, std::not_equal_to()))
    return *folded;
  return a.isSameAs(b) ? 0 : compute(NeOp::getOperationName(), {a, b});
}

Index ShapeContext::both(Index a, Index b) {
  if (a.is(0) || b.is(1))
    return a;
  return b.is(0) || a.is(1) ? b : compute(AndOp::getOperationName(), {a, b});
}

Index ShapeContext::either(Index a, Index b) {
  if (a.is(1) || b.is(0))
    return a;
  return b.is(1) || a.is(0) ? b : compute(OrOp::getOperationName(), {a, b});
}

Index ShapeContext::select(Index condition, Index onTrue, Index onFalse) {
  if (condition.is(1) || onTrue.isSameAs(onFalse))
    return onTrue;
  if (condition.is(0))
    return onFalse;
  return compute(SelectOp::getOperationName(), {condition, onTrue, onFalse});
}

Value EmittingShapeContext::materialize(Index index) {
  ArrayBuilder arrays(builder, location);
  if (std::optional<int64_t> constant = index.getConstant())
    return arrays.index(*constant);
  return index.getTensor() ? arrays.dim(index.getTensor(), index.getAxis()) : index.getScalar();
}

Value EmittingShapeContext::materializeCondition(Index condition) {
  return condition.getScalar() ? condition.getScalar()
                               : ArrayBuilder(builder, location).truth(condition.is(1));
}

SmallVector<Value, 2> EmittingShapeContext::materializeDetails(const Complaint &complaint) {
  SmallVector<Value, 2> details;
  for (Index detail : {complaint.first, complaint.second})
    if (detail.isKnown())
      details.push_back(materialize(detail));
  return details;
}

Index EmittingShapeContext::compute(StringRef opName, ArrayRef<Index> operands) {
  if (!llvm::all_of(operands, std::mem_fn(&Index::isKnown)))
    return {};
  auto values = llvm::map_to_vector(operands, [&](Index index) { return materialize(index); });
  return ArrayBuilder(builder, location).element(opName, values);
}
