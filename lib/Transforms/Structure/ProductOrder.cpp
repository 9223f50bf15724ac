// The order in which a chain of matrices is multiplied.

#include "Structure.h"

#include "Dialect/Utils/Views.h"
#include "Rewriting/Cost.h"
#include "Rewriting/FixedData.h"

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

static Value reorderProducts(DotOp op, ArrayBuilder &arrays) {
  auto getInner = [&](Value operand) {
    auto inner = operand.getDefiningOp<DotOp>();
    return inner && inner->hasOneUse() && inner->getBlock() == op->getBlock() &&
                   inner.getAbsorbing() == op.getAbsorbing() && !isInvariant(inner)
               ? inner
               : DotOp();
  };
  auto getExtents = [](Value a, Value b, Value c) {
    auto join = [](Value left, Value right) {
      return std::max(getShape(left).back(), getShape(right).end()[-2]);
    };
    return std::array{getShape(a).end()[-2], join(a, b), join(b, c), getShape(c).back()};
  };
  auto multiply = [&](Value a, Value b) { return arrays.dot(a, b, op.getAbsorbing()); };
  if (DotOp left = getInner(op.getLhs());
      left && isBetterFromRight(getExtents(left.getLhs(), left.getRhs(), op.getRhs())))
    return multiply(left.getLhs(), multiply(left.getRhs(), op.getRhs()));
  DotOp right = getInner(op.getRhs());
  if (!right)
    return {};
  std::array extents = getExtents(op.getLhs(), right.getLhs(), right.getRhs());
  std::ranges::reverse(extents);
  return isBetterFromRight(extents)
             ? multiply(multiply(op.getLhs(), right.getLhs()), right.getRhs())
             : Value();
}

void addChainRules(Rules &rules) {
  rules.add("reorder-products", reorderProducts,
            "a factor that is a product, where the other order takes under half the work");
}

} // namespace tgraph
