#include "Buffer.h"

#include "tgraph/Dialect/TGraphOps.h"

using namespace tgraph;

/// Whether `product` is visibly `a * b`.
static bool isProduct(Index product, Index a, Index b) {
  if (product.isSameAs(ShapeContext().mul(a, b)))
    return true;
  auto mul = product.getScalar() ? product.getScalar().getDefiningOp<MulOp>() : MulOp();
  return mul && mul.getNumOperands() == 2 && a.isSameAs(mul.getOperand(0)) &&
         b.isSameAs(mul.getOperand(1));
}

bool Buffer::areAdjacent(unsigned outer, unsigned inner) const {
  return isProduct(strides[outer], strides[inner], shape[inner]);
}

bool Buffer::isDense() const {
  std::optional<unsigned> inner;
  for (unsigned axis : llvm::reverse(llvm::seq(getRank()))) {
    if (shape[axis].is(1))
      continue;
    if (!(inner ? areAdjacent(axis, *inner) : strides[axis].is(1)))
      return false;
    inner = axis;
  }
  return !splatValue;
}

void Buffer::insertAxis(unsigned axis, Index extent) {
  shape.insert(shape.begin() + axis, extent);
  strides.insert(strides.begin() + axis, 0);
}

void Buffer::eraseAxis(unsigned axis) {
  shape.erase(shape.begin() + axis);
  strides.erase(strides.begin() + axis);
}

bool tgraph::hasShortRows(ArrayRef<Index> shape) {
  constexpr int64_t kLongestRow = 8;
  constexpr int64_t kShortestColumn = 64;
  return shape.size() == 2 && shape[1].getConstant().value_or(INT64_MAX) <= kLongestRow &&
         shape[0].getConstant().value_or(INT64_MAX) >= kShortestColumn;
}
