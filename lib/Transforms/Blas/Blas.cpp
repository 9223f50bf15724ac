#include "Dialect/Utils/Algebra.h"
#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Matrices.h"
#include "Transforms/Utils/Phase.h"
#include "Transforms/Utils/ScaleAndAdd.h"

namespace tgraph {
#define GEN_PASS_DEF_BLASPASS
#include "tgraph/Transforms/Passes.h.inc"

/// Whether `value`, perhaps after scaling, only goes into a sum that has no loop to share.
static bool isOnlyAdded(Value value) {
  Operation *user = value.hasOneUse() ? *value.user_begin() : nullptr;
  if (isa_and_present<MulOp, NegOp>(user))
    user = user->hasOneUse() ? *user->user_begin() : nullptr;
  return isa_and_present<AddOp, SubOp>(user) &&
         llvm::none_of(user->getUsers(), llvm::IsaPred<ElementOp, ReduceOp>);
}

/// Whether a call beats loops of our own, which can fuse with their neighbours.
static bool isWorthACall(DotOp op) {
  constexpr int64_t kMaxInlineWork = 1024;
  int64_t rows = getShape(op.getLhs()).end()[-2];
  int64_t inner = getShape(op.getLhs()).back();
  int64_t columns = getShape(op.getRhs()).back();
  if (getStaticSize({rows, inner, columns}).value_or(INT64_MAX) <= kMaxInlineWork)
    return false;
  return inner != 1 || isOnlyAdded(op);
}

/// The one matrix that `value` repeats over all its batch axes, or null.
static Value getSharedMatrix(ArrayBuilder &arrays, Value value) {
  Value input = getOperandOf<BroadcastOp>(value);
  int64_t batchRank = getRank(value) - 2;
  if (!input || getStaticSize(getShape(input).take_front(batchRank)) != 1 ||
      llvm::any_of(value.getDefiningOp<BroadcastOp>().getAxes(),
                   [&](int64_t axis) { return axis >= batchRank; }))
    return {};
  return arrays.dimshuffle(input, {batchRank, batchRank + 1});
}

/// A batch of products with one matrix is one product with more rows.
static Value batchAsRows(DotOp op, ArrayBuilder &arrays) {
  if (getRank(op.getType()) == 2)
    return {};
  auto multiply = [&](Value batch, Value matrix) {
    SmallVector<Value> extents = arrays.dims(batch);
    Value rows = arrays.reshape(
        batch, {arrays.make<MulOp>(ValueRange(extents).drop_back()), extents.back()});
    extents.back() = arrays.dim(matrix, 1);
    return arrays.reshape(arrays.dot(rows, matrix, op.getAbsorbing()), extents);
  };
  if (Value matrix = getSharedMatrix(arrays, op.getRhs()))
    return keepChecks(arrays, op, multiply(op.getLhs(), matrix));
  Value matrix = getShape(op.getRhs()).back() == 1 ? getSharedMatrix(arrays, op.getLhs()) : Value();
  return matrix ? keepChecks(arrays, op,
                             arrays.transpose(
                                 multiply(arrays.transpose(op.getRhs()), arrays.transpose(matrix))))
                : Value();
}

/// (a.T @ b).T -> b.T @ a, which is written in the order that it is read.
static Value transposeIntoProduct(DimShuffleOp op, ArrayBuilder &arrays) {
  Value product = getTransposed(op);
  auto dot = product && product.hasOneUse() ? product.getDefiningOp<DotOp>() : DotOp();
  Value rows = dot ? getTransposed(dot.getLhs()) : Value();
  return rows && !llvm::is_contained(getShape(product).take_back(2), 1)
             ? arrays.dot(arrays.transpose(dot.getRhs()), rows, dot.getAbsorbing())
             : Value();
}

static Value dotAsGemm(DotOp op, ArrayBuilder &arrays) {
  if (!isFloat(op))
    return {};
  return isWorthACall(op) ? callProduct(arrays, op.getAbsorbing() ? "absorbing_gemm" : "gemm", op,
                                        op.getLhs(), op.getRhs())
                          : arrays.refuse("loops that can fuse are quicker than a call");
}

static void addLayoutRulesForBlas(Rules &rules) {
  rules.add("transpose-into-product", transposeIntoProduct,
            "the transpose of a product whose left factor is one, and that nothing else reads");
}

static void addBlasRules(Rules &rules) {
  addUselessRules(rules);
  addLayoutRulesForBlas(rules);
  rules.add("batch-as-rows", batchAsRows, "a batch of products with one shared matrix");
  rules.add("dot-as-gemm", dotAsGemm, "floats");
  addScaleAndAddRules(rules);
}

void populateBlasPatterns(RewritePatternSet &patterns) { populate(patterns, addBlasRules); }

namespace {
struct BlasPass : RulePass<impl::BlasPassBase<BlasPass>, addBlasRules, DotOp> {
  void transform() override {
    auto stopAtTransposed = [](DotOp op) {
      return WalkResult(failure(op->hasOneUse() && isa<DimShuffleOp>(*op->user_begin()) &&
                                getTransposed(op.getLhs()) && getShape(op.getType()).back() != 1));
    };
    // First, since a product becomes a call before its users have their turn.
    if (getOperation().walk(stopAtTransposed).wasInterrupted())
      applyRules(addLayoutRulesForBlas);
    applyRules();
  }
};
} // namespace
} // namespace tgraph
