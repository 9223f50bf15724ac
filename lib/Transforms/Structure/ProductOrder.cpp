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

/// The product that `value` is, or is the transpose of, if nothing else needs that.
static DotOp findProduct(DotOp op, Value value) {
  Value source = getTransposed(value);
  auto inner = (source ? source : value).getDefiningOp<DotOp>();
  bool isFree = inner && inner->hasOneUse() && value.hasOneUse() &&
                inner->getBlock() == op->getBlock() && inner.getAbsorbing() == op.getAbsorbing() &&
                !isInvariant(inner);
  return isFree ? inner : DotOp();
}

static SmallVector<Value, 2> findFactors(ArrayBuilder &arrays, DotOp op, Value operand) {
  DotOp inner = findProduct(op, operand);
  if (!inner)
    return {};
  if (operand != inner.getResult())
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

/// Whether `value` only adds up products, each of which is better multiplied from the far side of
/// the operand of `op` at `side`.
static bool isSumOfSlowProducts(DotOp op, unsigned side, Value value, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 3;
  if (DotOp inner = findProduct(op, value)) {
    ArrayRef<int64_t> shape = getShape(op.getOperand(side)).take_back(2);
    ArrayRef<int64_t> other = getShape(op.getOperand(1 - side)).take_back(2);
    int64_t summed = std::max(getShape(inner.getLhs()).back(), getShape(inner.getRhs()).end()[-2]);
    return isBetterFromRight({shape[side], summed, shape[1 - side], other[1 - side]});
  }
  Operation *sum = value.getDefiningOp();
  return depth < kMaxDepth && isa_and_present<AddOp, SubOp, NegOp>(sum) && sum->hasOneUse() &&
         sum->getBlock() == op->getBlock() &&
         llvm::all_of(
             sum->getOperands(),
             [&](Value term) { return isSumOfSlowProducts(op, side, term, depth + 1); });
}

/// (a @ b + c @ d) @ v -> (a @ b) @ v + (c @ d) @ v, whose terms are then reordered. The derivative
/// of a filter's gain is such a product.
static Value distributeProduct(DotOp op, ArrayBuilder &arrays) {
  for (unsigned side : {0, 1}) {
    Value operand = op.getOperand(side);
    Value turned = operand.hasOneUse() ? getTransposed(operand) : Value();
    Value sum = turned ? turned : operand;
    if (!isFloat(sum) || findProduct(op, sum) || !isSumOfSlowProducts(op, side, sum))
      continue;
    return liftThrough(arrays, sum.getDefiningOp(), [&](Value term) {
      term = turned ? arrays.transpose(term) : term;
      return arrays.dot(side == 0 ? term : op.getLhs(), side == 0 ? op.getRhs() : term,
                        op.getAbsorbing());
    });
  }
  return {};
}

void addChainRules(Rules &rules) {
  rules.add("reorder-products", reorderProducts,
            "a factor that is a product, where the other order takes under half the work");
  rules.add("distribute-product", distributeProduct,
            "a factor that is a sum of products, each of which would then be reordered");
}

} // namespace tgraph
