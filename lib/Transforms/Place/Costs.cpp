#include "Costs.h"

#include "Analysis/Cost.h"
#include "Analysis/Device/Sides.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

/// Whoever asks for a GPU has large arrays.
static constexpr double kGuessedSize = 1e6;
/// Of the device over one core, in arithmetic and in memory alike.
static constexpr double kSpeedUp = 100;
/// For each byte, from memory that is not pinned.
static constexpr double kBusCost = 0.1;
/// For each multiplication of a large product or factorisation on the host.
static constexpr double kBlasCost = 0.05;
/// For each index that the host sorts.
static constexpr double kSortCost = 5;
/// For each step of a thread, which waits for the one before.
static constexpr double kStepCost = 100;

static double estimateSize(Value value) {
  double size = 1;
  for (int64_t extent : getShape(value))
    size *= extent == kDynamic ? 1 : static_cast<double>(extent);
  return llvm::is_contained(getShape(value), kDynamic) ? size * kGuessedSize : size;
}

static double estimateLength(int64_t extent) {
  return extent == kDynamic ? kGuessedLength : static_cast<double>(extent);
}

static double estimateSteps(ScanOp scan) {
  return std::max(estimateLength(matchInteger(scan.getSteps()).value_or(kDynamic)), 1.0);
}

double tgraph::estimateRuns(Block *block) {
  double runs = 1;
  for (Operation *op = block->getParentOp(); op; op = op->getParentOp())
    if (auto scan = dyn_cast<ScanOp>(op))
      runs *= estimateSteps(scan);
  return runs;
}

double tgraph::estimateTransfer(Value tensor) {
  return kLatency + kBusCost * estimateSize(tensor) * getByteWidth(getElementType(tensor));
}

SmallVector<std::pair<Value, bool>> tgraph::findIndices(Operation *op) {
  SmallVector<std::pair<Value, bool>> indices;
  if (isa<GatherOp, ScatterOp>(op))
    for (Value index : op->getOperands().drop_front(isa<GatherOp>(op) ? 1 : 2))
      indices.emplace_back(index, isa<ScatterOp>(op));
  if (auto fused = dyn_cast<ElemwiseOp>(op))
    for (Operation &access : *fused.getBody())
      if (isa<SubtensorOp, IncSubtensorOp>(access))
        indices.emplace_back(
            op->getOperand(cast<BlockArgument>(access.getOperands().back()).getArgNumber()),
            isa<IncSubtensorOp>(access));
  return indices;
}

bool tgraph::combinesIndices(Operation *op) {
  return isa<ScatterOp>(op) && cast<ScatterOp>(op).getIndices().size() > 1;
}

static double estimateLibraryWork(RoutineOp op) {
  double result = estimateSize(op.getResult(0));
  if (op.is(RoutineKind::Convolve))
    return result *
           std::min(
               {estimateSize(op.getOperand(3)), estimateSize(op.getOperand(4)), kGuessedLength}) *
           kProductCost;
  Value matrix = op.getOperand(op.is(RoutineKind::Gemm) ? 3 : 0);
  double streamed = std::max(estimateSize(matrix), estimateSize(op.getOperands().back()));
  return std::max(result * estimateLength(getShape(matrix).back()) * kBlasCost,
                  streamed * kProductCost);
}

static double estimateWork(Operation *op) {
  if (auto routine = dyn_cast<RoutineOp>(op))
    return estimateLibraryWork(routine);
  if (isView(op))
    return 0;
  // A read or a write of a part touches only that part.
  double elements = isa<IncSubtensorOp, ScatterOp>(op) ? estimateSize(op->getOperands()[1]) : 0;
  for (Value value : llvm::concat<Value>(op->getOperands(), op->getResults()))
    if (!isa<IncSubtensorOp>(op) && !(isa<GatherOp>(op) && value == op->getOperand(0)))
      elements = std::max(elements, estimateSize(value));
  double each = kMemoryCost;
  op->walk([&](Operation *inner) { each += estimateElementCost(inner); });
  return elements * each;
}

SideCosts tgraph::estimateSides(Operation *op) {
  if (auto scan = dyn_cast<ScanOp>(op)) {
    double step = 0;
    for (Operation &inner : scan.getBody()->without_terminator())
      step += estimateWork(&inner);
    return {0, kLaunchCost + estimateSteps(scan) * std::max(step / kSpeedUp, kStepCost)};
  }
  double work = estimateWork(op);
  SideCosts costs{work, work / kSpeedUp};
  // A routine is several kernels.
  if (work > 0)
    costs.device += (isa<RoutineOp>(op) ? 10 : 1) * kLaunchCost;
  if (llvm::any_of(op->getResults(), [](Value result) { return getRank(result) == 0; }))
    costs.device += kLatency;
  for (auto [indices, isWritten] : findIndices(op)) {
    bool stays = outlivesCall(getUnwidened(indices));
    if (!stays)
      costs.device += kLatency;
    if (isWritten && (!stays || combinesIndices(op)))
      costs.device += 2 * estimateTransfer(indices) + kSortCost * estimateSize(indices);
  }
  return costs;
}
