#include "Analysis/Cost.h"
#include "Analysis/FixedData.h"
#include "Dialect/Utils/Remarks.h"
#include "Dialect/Utils/Views.h"
#include "Patterns.h"
#include "Transforms/Utils/Branches/Branches.h"
#include "Transforms/Utils/Phase.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {
#define GEN_PASS_DEF_PRECOMPUTEPASS
#include "tgraph/Transforms/Passes.h.inc"

static constexpr int64_t kMaxKeptBytes = 64 << 20;
/// In nanoseconds. Less is not worth a function of its own.
static constexpr double kMinSaving = 500;

/// One unknown extent is taken to be that of the data. A value may be as large as they are.
static bool fitsInMemory(Value value, int64_t dataSize) {
  SmallVector<int64_t> shape(getShape(value));
  if (auto *unknown = llvm::find(shape, kDynamic); unknown != shape.end())
    *unknown = 1;
  return getStaticSize(shape).value_or(INT64_MAX) <=
         std::max(dataSize, kMaxKeptBytes / getByteWidth(getElementType(value)));
}

/// The rows that stand for the groups of a data set, which would take long to find again.
static bool isNoLargerThanItsData(Value value) {
  auto gather = value.getDefiningOp<GatherOp>();
  return value.getDefiningOp<RoutineOp>() ? !getStaticSize(getShape(value))
                                          : gather && getShape(value)[0] == kDynamic;
}

/// The nanoseconds by which the op takes longer than reading its results would.
static double estimateSaving(Operation *op) {
  if (auto loop = dyn_cast<ScanOp>(op))
    return kMemoryCost *
           static_cast<double>(matchInteger(loop.getSteps()).value_or(kGuessedLength));
  // Sorting and the like take several passes.
  constexpr double kRoutinePasses = 4;
  if (isa<RoutineOp>(op))
    return kRoutinePasses * estimateCost(op, kGuessedLength);
  bool isCheaperThanMemory = isa<ElementOp>(op) && estimateElementCost(op) < kMemoryCost;
  return isCheaperThanMemory ? 0 : estimateCost(op, kGuessedLength);
}

namespace {
struct PrecomputePass : RulePass<impl::PrecomputePassBase<PrecomputePass>, addNoRules> {
  void transform() override {
    placeLazyOps(getOperation());
    // Only an entry point has a context to keep the results in.
    if (keepsSignature(getOperation()))
      return;
    findConstantOps();
    SmallVector<Value> kept = findKeptValues();
    if (count("precomputed-value", kept.size())) {
      moveToOnce(kept);
      applyRules();
    }
    if (count("remembered-pattern", rememberPatterns(getOperation().front())))
      applyRules();
  }

  void findConstantOps() {
    savings.clear();
    dataSize = 0;
    for (Operation *op : FixedData(getOperation(), /*takesLoops=*/true).ops) {
      if (op->getParentOp() != getOperation())
        continue;
      double saving = estimateSaving(op);
      for (Value operand : getInputs(op)) {
        saving = std::max(saving, savings.lookup(operand.getDefiningOp()));
        if (isa<BlockArgument>(operand) || operand.getDefiningOp<ConstantOp>())
          dataSize = std::max(dataSize, getStaticSize(getShape(operand)).value_or(0));
      }
      savings[op] = saving;
    }
  }

  /// The last costly constants on the way to the ops that must run at each call. Those are in the
  /// function's own block, so they raise on the first call only if they always did.
  SmallVector<Value> findKeptValues() {
    SmallVector<Value> kept;
    for (auto &[op, saving] : llvm::reverse(savings)) {
      auto runsEachCall = [&](Operation *inner) {
        Operation *user = getOperation().front().findAncestorOpInBlock(*inner);
        return !savings.contains(user) || staying.contains(user);
      };
      for (Value result : op->getResults()) {
        if (llvm::none_of(result.getUsers(), runsEachCall))
          continue;
        // Keeping a view would cost memory.
        bool isWorthKeeping = !isa<ConstantOp>(op) && !isFreeView(op) && saving >= kMinSaving;
        if (isWorthKeeping && (fitsInMemory(result, dataSize) || isNoLargerThanItsData(result))) {
          kept.push_back(result);
          continue;
        }
        staying.insert(op);
        if (isWorthKeeping)
          remarkLimit(op, "a constant that may take more than " + Twine(kMaxKeptBytes >> 20) +
                              " MB is computed at every call");
      }
    }
    staying.clear();
    return kept;
  }

  /// Copies every constant op. Those that are not needed are then dead.
  void moveToOnce(ArrayRef<Value> kept) {
    auto builder = OpBuilder::atBlockBegin(&getOperation().front());
    SetVector<Value> inputs;
    for (Operation *op : llvm::make_first_range(savings))
      inputs.insert_range(llvm::filter_to_vector(getInputs(op), llvm::IsaPred<BlockArgument>));
    auto once = OnceOp::create(builder, kept[0].getLoc(), ValueRange(kept).getTypes(),
                               inputs.getArrayRef(), /*whileSame=*/false);
    Block *body = builder.createBlock(&once.getRegion());
    IRMapping copies;
    for (Value input : inputs)
      copies.map(input, body->addArgument(input.getType(), input.getLoc()));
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
  /// The elements of the largest fixed array that is read.
  int64_t dataSize = 0;
};
} // namespace
} // namespace tgraph
