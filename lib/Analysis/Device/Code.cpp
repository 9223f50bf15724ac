#include "Code.h"

#include "Dialect/Utils/Views.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace tgraph;

/// A kernel has 4 kB of parameters. Some of those are for its extents.
static constexpr int64_t kMaxParameters = 440;

/// The device's maths functions take only floats.
static bool callsKnownFunctions(Operation *root) {
  auto stopAtUnknown = [](ElementOp op) {
    const ElementFacts &facts = op.getFacts();
    return WalkResult(success(facts.onDevice && (facts.compute || isFloat(op->getResult(0)))));
  };
  return !root->walk(stopAtUnknown).wasInterrupted();
}

/// A tensor takes a pointer and its strides.
static int64_t countParameters(ValueRange values) {
  int64_t count = 0;
  for (Value value : values)
    count += 1 + getRank(value);
  return count;
}

static bool hasFewParameters(ScanOp scan) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(scan.getRegion(), captured);
  return countParameters(captured.getArrayRef()) + countParameters(scan.getOperands()) +
             2 * countParameters(scan.getResults()) <=
         kMaxParameters;
}

bool tgraph::touchesTensors(Operation *op) {
  return llvm::any_of(llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
                      [](Type type) { return getRank(type) > 0; });
}

bool tgraph::hasDeviceCode(Operation *op) {
  if (!touchesTensors(op))
    return false;
  if (auto routine = dyn_cast<RoutineOp>(op))
    return routine.getFacts().onDevice && isFloat(routine.getResult(0));
  if (auto scan = dyn_cast<ScanOp>(op))
    return runsByMembers(scan) && hasFewParameters(scan) && callsKnownFunctions(op);
  if (isa<ElementOp, ElemwiseOp>(op))
    return countParameters(op->getOperands()) + 2 * countParameters(op->getResults()) <=
               kMaxParameters &&
           callsKnownFunctions(op);
  return isa<ReduceOp, DotOp, JoinOp, IotaOp, IncSubtensorOp, ScatterOp>(op) ||
         (movesElements(op) && !isa<AllocOp>(op));
}
