// A weighted sum of fixed matrices, as a precision `tau * (D - rho * W)` is, need not be built to
// multiply a vector. Each matrix then stays fixed, and may be treated as sparse.

#include "Dialect/Utils/Views.h"
#include "Steps.h"

using namespace tgraph;

/// Each takes a pass over its entries, where building the sum takes a few in all.
static constexpr int64_t kMaxCombinedOps = 8;

static bool isCombination(Value matrix, const FixedData &fixed, int64_t &opsLeft) {
  if (fixed.contains(matrix))
    return true;
  Operation *op = matrix.getDefiningOp();
  if (!op || !op->hasOneUse() || --opsLeft < 0)
    return false;
  auto matrices =
      llvm::filter_to_vector(op->getOperands(), [](Value x) { return getRank(x) == 2; });
  bool isLinear =
      isa<AddOp, SubOp, NegOp, DimShuffleOp>(op)
          ? matrices.size() == op->getNumOperands()
          : matrices.size() == 1 &&
                (isa<MulOp>(op) || (isa<DivOp>(op) && matrices[0] == op->getOperand(0)));
  if (auto shuffle = dyn_cast<DimShuffleOp>(op))
    isLinear &= llvm::equal(shuffle.getOrder(), std::array{1, 0});
  return isLinear &&
         llvm::all_of(matrices, [&](Value part) { return isCombination(part, fixed, opsLeft); });
}

namespace {
struct TermByTerm {
  Value multiply(Value matrix, bool isTransposed) {
    if (fixed.contains(matrix)) {
      std::array<Value, 2> factors = {dot.getLhs(), dot.getRhs()};
      factors[side] = isTransposed ? arrays.transpose(matrix) : matrix;
      return arrays.dot(factors[0], factors[1]);
    }
    Operation *op = matrix.getDefiningOp();
    if (isa<DimShuffleOp>(op))
      return multiply(op->getOperand(0), !isTransposed);
    return liftThrough(arrays, op, [&](Value part) { return multiply(part, isTransposed); });
  }

  const FixedData &fixed;
  ArrayBuilder &arrays;
  DotOp dot;
  /// The operand that is the matrix.
  unsigned side;
};
} // namespace

static bool splitProduct(DotOp op, const FixedData &fixed) {
  if (getRank(op.getType()) != 2 || !isFloat(op) || op.getAbsorbing() ||
      !llvm::is_contained(getShape(op), 1))
    return false;
  unsigned side = getShape(op).back() != 1;
  Value matrix = op.getOperand(side);
  int64_t opsLeft = kMaxCombinedOps;
  if (fixed.contains(matrix) ||
      getStaticSize(getShape(matrix)).value_or(INT64_MAX) < kMinDataRows * kMinDataRows ||
      !isCombination(matrix, fixed, opsLeft))
    return false;
  OpBuilder builder(op);
  ArrayBuilder arrays(builder, op.getLoc());
  Value product = TermByTerm{fixed, arrays, op, side}.multiply(matrix, /*isTransposed=*/false);
  op.replaceAllUsesWith(arrays.shapeCast(product, op.getType()));
  op.erase();
  return true;
}

size_t tgraph::splitCombinations(DataWork &work) {
  SmallVector<DotOp> products;
  work.function.walk([&](DotOp op) { products.push_back(op); });
  return llvm::count_if(products, [&](DotOp op) { return splitProduct(op, work.fixed); });
}
