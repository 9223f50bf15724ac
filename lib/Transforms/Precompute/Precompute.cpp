#include "Dialect/Utils/Remarks.h"
#include "Rewriting/Branches/Branches.h"
#include "Rewriting/Cost.h"
#include "Rewriting/RulePass.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {
#define GEN_PASS_DEF_PRECOMPUTEPASS
#include "tgraph/Transforms/Passes.h.inc"

static constexpr int64_t kMaxKeptBytes = 64 << 20;
/// In nanoseconds. Less is not worth a function of its own.
static constexpr double kMinSaving = 500;

/// Ops that take no memory, so that keeping their result would cost some.
static bool isView(Operation *op) {
  return isa<ConstantOp, AllocOp, DimShuffleOp, BroadcastOp, SubtensorOp, ReshapeOp, SpecifyShapeOp,
             ShapeCastOp, ShapeHintOp>(op);
}

static bool fitsInMemory(Type type) {
  return isArrayType(type) && getStaticSize(getShape(type)).value_or(INT64_MAX) <=
                                  kMaxKeptBytes / getByteWidth(getElementType(type));
}

/// The nanoseconds by which the op takes longer than reading its results would.
static double estimateSaving(Operation *op) {
  bool isCheaperThanMemory = isa<ElementOp>(op) && estimateElementCost(op) < kMemoryCost;
  return isCheaperThanMemory ? 0 : estimateCost(op, /*dynamicLength=*/0);
}

namespace {
struct PrecomputePass : RulePass<impl::PrecomputePassBase<PrecomputePass>, addNoRules> {
  void transform() override {
    placeLazyOps(getOperation());
    if (getOperation().isExternal())
      return;
    findConstantOps();
    SmallVector<Value> kept = findKeptValues();
    if (count("precomputed-value", kept.size())) {
      moveToOnce(kept);
      applyRules();
    }
  }

  void findConstantOps() {
    savings.clear();
    for (Operation &op : getOperation().front().without_terminator()) {
      auto isConstant = [&](Value operand) { return savings.contains(operand.getDefiningOp()); };
      if (!llvm::all_of(op.getOperands(), isConstant) || op.getNumRegions() > 0 ||
          !isa<ShapedOp, ConstantOp>(op))
        continue;
      double saving = estimateSaving(&op);
      if (!isView(&op) && !llvm::all_of(op.getResultTypes(), fitsInMemory)) {
        if (saving >= kMinSaving)
          remarkLimit(&op, "a constant that may take more than " + Twine(kMaxKeptBytes >> 20) +
                               " MB is computed at every call");
        continue;
      }
      for (Value operand : op.getOperands())
        saving = std::max(saving, savings.lookup(operand.getDefiningOp()));
      savings[&op] = saving;
    }
  }

  /// The last costly constants on the way to the ops that must run at each call. Those are in the
  /// function's own block, so they raise on the first call only if they always did.
  SmallVector<Value> findKeptValues() {
    SmallVector<Value> kept;
    for (auto &[op, saving] : llvm::reverse(savings)) {
      auto runsEachCall = [&](Operation *user) {
        return !savings.contains(user) || staying.contains(user);
      };
      for (Value result : op->getResults()) {
        if (llvm::none_of(result.getUsers(), runsEachCall))
          continue;
        if (isView(op) || saving < kMinSaving)
          staying.insert(op);
        else
          kept.push_back(result);
      }
    }
    staying.clear();
    return kept;
  }

  /// Copies every constant op. Those that are not needed are then dead.
  void moveToOnce(ArrayRef<Value> kept) {
    auto builder = OpBuilder::atBlockBegin(&getOperation().front());
    auto once = OnceOp::create(builder, kept[0].getLoc(), ValueRange(kept).getTypes());
    builder.createBlock(&once.getRegion());
    IRMapping copies;
    for (Operation *op : llvm::make_first_range(savings))
      builder.clone(*op, copies);
    YieldOp::create(builder, once.getLoc(),
                    llvm::map_to_vector(kept, [&](Value v) { return copies.lookup(v); }));
    for (auto [value, result] : llvm::zip(kept, once.getResults()))
      Value(value).replaceAllUsesWith(result);
  }

  /// For each op on constants alone, the most that it or an op before it saves.
  llvm::MapVector<Operation *, double> savings;
  DenseSet<Operation *> staying;
};
} // namespace
} // namespace tgraph
