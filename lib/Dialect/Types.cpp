#include "OpSupport.h"

#include "llvm/Support/CheckedArithmetic.h"

namespace tgraph {

bool isElementType(Type type) {
  auto integer = dyn_cast<IntegerType>(type);
  if (!integer)
    return type.isF32() || type.isF64();
  if (integer.getWidth() == 1)
    return integer.isSignless();
  return !integer.isSigned() && llvm::is_contained({8U, 16U, 32U, 64U}, integer.getWidth());
}

bool isArrayType(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return isElementType(getElementType(type)) && !(tensor && tensor.getEncoding());
}

bool isValueType(Type type) {
  return isArrayType(type) || isa<ListType, RngType, ObjectType>(type);
}

bool holdsArrays(Type type) {
  while (auto list = dyn_cast<ListType>(type))
    type = list.getItemType();
  return isArrayType(type);
}

Type getArrayType(ArrayRef<int64_t> shape, Type element) {
  return shape.empty() ? element : RankedTensorType::get(shape, element);
}

Type getDynamicArrayType(unsigned rank, Type element) {
  return getArrayType(SmallVector<int64_t>(rank, kDynamic), element);
}

Type getRowType(Type tensor) {
  return getArrayType(getShape(tensor).drop_front(), getElementType(tensor));
}

std::optional<int64_t> getStaticSize(ArrayRef<int64_t> shape) {
  std::optional<int64_t> size = 1;
  for (int64_t extent : shape)
    size = size && extent != kDynamic ? llvm::checkedMul(*size, extent) : std::nullopt;
  return size;
}

bool haveSameRankAndElements(Type a, Type b) {
  return getRank(a) == getRank(b) && getElementType(a) == getElementType(b);
}

LogicalResult expectArray(Operation *op, const Twine &role, Type actual, unsigned rank,
                          Type element) {
  if (getRank(actual) == rank && getElementType(actual) == element)
    return success();
  return op->emitOpError() << role << " must have rank " << rank << " and element type " << element
                           << ", but is " << actual;
}

LogicalResult expectLike(Operation *op, const Twine &role, Type actual, Type expected) {
  if (isArrayType(expected))
    return expectArray(op, role, actual, getRank(expected), getElementType(expected));
  if (actual == expected)
    return success();
  return op->emitOpError() << role << " must be " << expected << ", but is " << actual;
}

} // namespace tgraph
