// The order in which a chain of matrices is multiplied.

#include "Structure.h"

#include "Analysis/Cost.h"
#include "Analysis/FixedData.h"
#include "Dialect/Utils/Matrices.h"
#include "Dialect/Utils/Views.h"

namespace tgraph {

/// Whether `(a @ b) @ c` takes over twice the work of `a @ (b @ c)`, for matrices with these four
/// extents between them. Whatever the unknown ones turn out to be, it must not take much less.
static bool isBetterFromRight(std::array<int64_t, 4> extents) {
  auto getRatio = [&](unsigned small) {
    std::array<double, 4> n{};
    for (unsigned k : llvm::seq(4U))
      n[k] = extents[k] != kDynamic ? static_cast<double>(extents[k])
             : small >> k & 1       ? 1
                                    : kGuessedLength;
    return n[0] * n[2] * (n[1] + n[3]) / (n[1] * n[3] * (n[0] + n[2]));
  };
  return getRatio(0) > 2 &&
         llvm::all_of(llvm::seq(16U), [&](unsigned small) { return getRatio(small) >= 0.5; });
}

/// Whether a later phase may compute the product once for many steps or calls.
static bool isInvariant(DotOp product) {
  return llvm::all_of(product.getOperands(), [&](Value operand) {
    Value source = Viewed(operand).getSource();
    auto argument = dyn_cast<BlockArgument>(source);
    auto loop = product->getParentOfType<ScanOp>();
    return source.getDefiningOp<ConstantOp>() || (argument && FixedData::getMark(argument)) ||
           (loop && !loop.getRegion().isAncestor(source.getParentRegion()));
  });
}

/// The factors of an operand that is a product or its transpose, if nothing else needs that.
static SmallVector<Value, 2> findFactors(ArrayBuilder &arrays, DotOp op, Value operand) {
  Value source = getTransposed(operand);
  auto inner = (source ? source : operand).getDefiningOp<DotOp>();
  if (!inner || !inner->hasOneUse() || !operand.hasOneUse() ||
      inner->getBlock() != op->getBlock() || inner.getAbsorbing() != op.getAbsorbing() ||
      isInvariant(inner))
    return {};
  if (source)
    return {arrays.transpose(inner.getRhs()), arrays.transpose(inner.getLhs())};
  return {inner.getLhs(), inner.getRhs()};
}

static std::array<int64_t, 4> getChainExtents(Value a, Value b, Value c) {
  auto join = [](Value left, Value right) {
    return std::max(getShape(left).back(), getShape(right).end()[-2]);
  };
  return {getShape(a).end()[-2], join(a, b), join(b, c), getShape(c).back()};
}

static Value reorderProducts(DotOp op, ArrayBuilder &arrays) {
  auto multiply = [&](Value a, Value b) { return arrays.dot(a, b, op.getAbsorbing()); };
  if (SmallVector<Value, 2> left = findFactors(arrays, op, op.getLhs());
      !left.empty() && isBetterFromRight(getChainExtents(left[0], left[1], op.getRhs())))
    return multiply(left[0], multiply(left[1], op.getRhs()));
  SmallVector<Value, 2> right = findFactors(arrays, op, op.getRhs());
  if (right.empty())
    return {};
  std::array extents = getChainExtents(op.getLhs(), right[0], right[1]);
  std::ranges::reverse(extents);
  return isBetterFromRight(extents) ? multiply(multiply(op.getLhs(), right[0]), right[1]) : Value();
}

void addChainRules(Rules &rules) {
  rules.add("reorder-products", reorderProducts,
            "a factor that is a product, where the other order takes under half the work");
}

} // namespace tgraph
