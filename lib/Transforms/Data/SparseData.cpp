// A fixed matrix that is mostly zeros is multiplied as a list of its entries.

#include "Census.h"
#include "Steps.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Entries.h"
#include "Transforms/Utils/Phase.h"

namespace tgraph {
#define GEN_PASS_DEF_SPARSEDATAPASS
#include "tgraph/Transforms/Passes.h.inc"

/// An entry costs about as much as this many elements of a dense matrix.
static constexpr int64_t kEntryCost = 12;
static constexpr int64_t kMinSparseElements = 4096;

static bool looksSparse(Value matrix, const FixedData &fixed) {
  return fixed.contains(matrix) &&
         getStaticSize(getShape(matrix)).value_or(kMinSparseElements) >= kMinSparseElements &&
         kEntryCost * estimateNonzeroShare(matrix) <= 1;
}

static bool multiplyByEntries(DotOp op, const FixedData &fixed) {
  if (getRank(op.getType()) != 2 || !isFloat(op) || fixed.contains(op))
    return false;
  bool isLeft = looksSparse(op.getLhs(), fixed);
  if (!isLeft && !looksSparse(op.getRhs(), fixed))
    return false;
  Value sparse = op.getOperand(!isLeft);
  auto turn = [&](ArrayBuilder &arrays, Value x) { return isLeft ? x : arrays.transpose(x); };

  OpBuilder builder(op);
  builder.setInsertionPointAfterValue(sparse);
  ArrayBuilder arrays(builder, op.getLoc());
  Value matrix = turn(arrays, sparse);
  // The code must also serve other data, whose entries would take more memory than their matrix.
  Value flags = arrays.cast(arrays.cast(matrix, builder.getI1Type()), builder.getI64Type());
  Value pays = arrays.make<LeOp>(
      arrays.make<MulOp>(arrays.reduce(Combiner::Add, flags, {0, 1}), arrays.index(kEntryCost / 2)),
      getSize(arrays, matrix));
  Entries entries = Entries::ofDense(
      arrays, arrays.make<SelectOp>(pays, matrix, arrays.number(0, matrix)), /*keepsZeros=*/false);

  builder.setInsertionPoint(op);
  Value dense =
      arrays.specifyShape(turn(arrays, op.getOperand(isLeft)), 0, entries.width, "ValueError");
  // A zero that is skipped would have made NaN of an infinity.
  if (!op.getAbsorbing())
    pays = arrays.make<AndOp>(
        pays, arrays.reduce(Combiner::And, isFiniteNumber({arrays, dense}), {0, 1}));
  auto multiplySparse = [&] {
    Value product = arrays.apply<SparseDotOp>(entries.values, entries.rows, entries.columns, dense,
                                              entries.height, op.getAbsorbing());
    return SmallVector<Value>{turn(arrays, product)};
  };
  auto multiplyDense = [&] { return SmallVector<Value>(builder.clone(*op)->getResults()); };
  Value product = arrays.ifElse(pays, multiplySparse, multiplyDense)[0];
  std::array extents = {arrays.dim(op.getLhs(), 0), arrays.dim(op.getRhs(), 1)};
  op.replaceAllUsesWith(arrays.shapeCast(
      arrays.create<ShapeHintOp>(product.getType(), product, extents), op.getType()));
  op.erase();
  return true;
}

namespace {
struct SparseDataPass : RulePass<impl::SparseDataPassBase<SparseDataPass>, addNoRules, DotOp> {
  void transform() override {
    if (keepsSignature(getOperation()))
      return;
    placeLazyOps(getOperation());
    FixedData fixed(getOperation());
    SmallVector<DotOp> products;
    getOperation().walk([&](DotOp op) { products.push_back(op); });
    if (count("sparse-data",
              llvm::count_if(products, [&](DotOp op) { return multiplyByEntries(op, fixed); })))
      applyRules();
  }
};
} // namespace
} // namespace tgraph
