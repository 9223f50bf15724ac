// An absorbing product differs from a plain one only where that gives NaN, and among scalars it
// costs several times as much. So such code runs with plain products, and again as it was written
// if a NaN comes out.

#include "Dialect/Utils/Views.h"
#include "Transforms/Utils/Dependence.h"
#include "Transforms/Utils/Phase.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {
#define GEN_PASS_DEF_PLAINFIRSTPASS
#include "tgraph/Transforms/Passes.h.inc"

/// A longer vector hides the time that its products wait for their tests.
static constexpr int64_t kMaxShortLength = 8;
static constexpr size_t kMinProductsInLoop = 8;
static constexpr size_t kMinProductsInLine = 256;
/// The code doubles, and with it the time to compile.
static constexpr size_t kMaxDoubledOps = 20'000;
/// Each value that leaves the doubled code is tested.
static constexpr size_t kMinProductsPerResult = 2;

static bool isShort(Value value) {
  return getStaticSize(getShape(value)).value_or(INT64_MAX) <= kMaxShortLength;
}

/// Whether a NaN in this operand makes NaN of every element that it has a part in.
static bool spreadsNaN(OpOperand &use) {
  Operation *op = use.getOwner();
  if (auto sum = dyn_cast<ReduceOp>(op))
    return sum.getCombiner() == Combiner::Add;
  return isa<AddOp, SubOp, NegOp, MulOp, AbsorbingMulOp, SelectOp, MakeVectorOp, SubtensorOp,
             IncSubtensorOp>(op) ||
         arrangesAxes(op) || (isa<DivOp>(op) && use.getOperandNumber() == 0);
}

/// `ops` come in their order, and `results` are those of their values that others use.
static void runPlainlyFirst(ArrayRef<Operation *> ops, ArrayRef<Value> results) {
  OpBuilder builder(ops.back());
  ArrayBuilder arrays(builder, ops.back()->getLoc());
  auto copy = [&] {
    IRMapping copies;
    for (Operation *op : ops)
      builder.clone(*op, copies);
    return llvm::map_to_vector(results, [&](Value result) { return copies.lookup(result); });
  };
  Operation *before = ops.back()->getPrevNode();
  SmallVector<Value> plain = copy();
  Operation *first = before ? before->getNextNode() : &builder.getBlock()->front();
  SmallVector<AbsorbingMulOp> products;
  for (Operation &op : llvm::make_range(first->getIterator(), ops.back()->getIterator()))
    op.walk([&](AbsorbingMulOp product) { products.push_back(product); });
  for (AbsorbingMulOp product : products) {
    IRRewriter rewriter(product);
    Value own = MulOp::create(rewriter, product.getLoc(), product.getType(), product.getOperands());
    llvm::replace(plain, Value(product), own);
    rewriter.replaceOp(product, own);
  }

  // Infinities of both signs give a false alarm, which costs only time.
  SmallVector<Value> totals;
  for (Value value : llvm::make_filter_range(plain, [](Value own) { return isFloat(own); })) {
    auto axes = llvm::to_vector(llvm::seq<int64_t>(getRank(value)));
    totals.push_back(arrays.cast(axes.empty() ? value : arrays.reduce(Combiner::Add, value, axes),
                                 builder.getF64Type()));
  }
  Value total = totals.size() == 1 ? totals[0] : arrays.make<AddOp>(totals);
  ResultRange chosen = arrays.ifElse(arrays.make<IsNanOp>(total), copy, [&] { return plain; });
  for (auto [result, own] : llvm::zip(results, chosen))
    Value(result).replaceAllUsesWith(arrays.shapeCast(own, result.getType()));
  for (Operation *op : llvm::reverse(ops)) {
    op->dropAllUses();
    op->erase();
  }
}

static bool tryLoop(ScanOp scan) {
  Block &body = *scan.getBody();
  auto products = llvm::to_vector(body.getOps<AbsorbingMulOp>());
  if (products.size() < kMinProductsInLoop || body.getOperations().size() > kMaxDoubledOps ||
      !isMemoryEffectFree(scan) || scan.getNext().getUntil() ||
      !llvm::all_of(scan.getNext()->getOperands(), isShort) ||
      llvm::any_of(body, [](Operation &op) { return op.getNumRegions() > 0; }))
    return false;
  SetVector<Value> doubtful(llvm::from_range, products);
  for (size_t next = 0; next < doubtful.size(); ++next) {
    for (OpOperand &use : doubtful[next].getUses()) {
      if (use.getOwner() != scan.getNext()) {
        if (!spreadsNaN(use))
          return false;
        doubtful.insert(use.getOwner()->getResult(0));
      } else if (use.getOperandNumber() < scan.getInits().size()) {
        doubtful.insert(scan.getCarryArgs()[use.getOperandNumber()]);
      }
    }
  }
  auto results = llvm::filter_to_vector(ValueRange(scan.getResults()),
                                        [](Value result) { return !result.use_empty(); });
  if (llvm::none_of(results, [](Value result) { return isFloat(result); }))
    return false;
  runPlainlyFirst(scan.getOperation(), results);
  return true;
}

/// The scalar products of a block, and the linear steps after them. Ops that need one of those in
/// another way move behind them all.
static bool tryLine(Block &block) {
  SetVector<Operation *> linear, waiting;
  size_t products = 0;
  for (Operation &op : block.without_terminator()) {
    auto isIn = [](const auto &ops, Value value) { return ops.contains(value.getDefiningOp()); };
    bool follows = false;
    bool waits = llvm::any_of(
        getCaptures(&op), [&](Value value) { return isIn(linear, value) || isIn(waiting, value); });
    for (OpOperand &use : op.getOpOperands()) {
      follows |= isIn(linear, use.get());
      waits |= isIn(waiting, use.get()) || (isIn(linear, use.get()) && !spreadsNaN(use));
    }
    bool isProduct = isa<AbsorbingMulOp>(op) && getRank(op.getResult(0)) == 0;
    if (waits || (follows && !isa<IncSubtensorOp>(op) && !isShort(op.getResult(0))))
      waiting.insert(&op);
    else if (follows || isProduct)
      products += linear.insert(&op) && isProduct;
  }
  SmallVector<Value> results;
  for (Operation *op : linear)
    if (llvm::any_of(op->getUsers(), [&](Operation *user) { return !linear.contains(user); }))
      results.push_back(op->getResult(0));
  if (products < std::max(kMinProductsInLine, kMinProductsPerResult * results.size()) ||
      linear.size() > kMaxDoubledOps || results.empty() ||
      !llvm::all_of(waiting, [](Operation *op) { return isMemoryEffectFree(op); }))
    return false;
  Operation *last = linear.back();
  auto early =
      llvm::filter_to_vector(waiting, [&](Operation *op) { return op->isBeforeInBlock(last); });
  for (Operation *op : llvm::reverse(early))
    op->moveAfter(last);
  runPlainlyFirst(linear.getArrayRef(), results);
  return true;
}

namespace {
struct PlainFirstPass
    : RulePass<impl::PlainFirstPassBase<PlainFirstPass>, addNoRules, AbsorbingMulOp> {
  void transform() override {
    SmallVector<ScanOp> loops;
    getOperation().walk([&](ScanOp scan) { loops.push_back(scan); });
    size_t doubled = llvm::count_if(loops, tryLoop);
    if (count("plain-first", doubled + tryLine(getOperation().front())))
      applyRules();
  }
};
} // namespace
} // namespace tgraph
