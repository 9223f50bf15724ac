#include "Cost.h"

#include "Dialect/Utils/Views.h"

double tgraph::estimateElementCost(Operation *op) {
  // Before AVX-512, each lane of such a conversion takes an instruction.
  if (isa<CastOp>(op))
    return getElementType(op->getOperand(0)).isInteger(64) && isFloat(op->getResult(0))
               ? kMemoryCost
               : kArithmeticCost;
  if (isa<ElemwiseOp>(op->getParentOp()) && isa<SubtensorOp, IncSubtensorOp>(op))
    return 0.5;
  if (isa<ConstantOp, YieldOp, DimOp, ShapeOp>(op) || isView(op))
    return 0;
  if (auto routine = dyn_cast<RoutineOp>(op); routine && routine.is(RoutineKind::Grouping))
    return 10;
  if (auto routine = dyn_cast<RoutineOp>(op); routine && routine.is(RoutineKind::Pattern))
    return 100;
  auto element = dyn_cast<ElementOp>(op);
  return element ? element.getFacts().cost : 0.25;
}

double tgraph::estimateCost(Operation *op, double dynamicLength) {
  double elements = 0;
  for (Type type : llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes())) {
    double size = 1;
    for (int64_t extent : getShape(type))
      size *= extent == kDynamic ? dynamicLength : static_cast<double>(extent);
    elements = std::max(elements, size);
  }
  return elements * estimateElementCost(op);
}
