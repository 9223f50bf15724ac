// `traceAxis` for each op that keeps some axes apart.

#include "Utils/Axes.h"
#include "OpSupport.h"

using namespace tgraph;

using Trace = std::optional<AxisSources>;

Trace tgraph::traceAxis(Operation *op, int64_t axis) {
  auto batchable = dyn_cast<BatchableOp>(op);
  return batchable ? batchable.traceAxis(axis) : std::nullopt;
}

std::optional<int64_t> tgraph::followAxis(OpOperand &operand, int64_t axis) {
  Operation *op = operand.getOwner();
  for (int64_t own : llvm::seq(getRank(op->getResult(0))))
    if (Trace sources = traceAxis(op, own);
        sources && (*sources)[operand.getOperandNumber()] == axis)
      return own;
  return std::nullopt;
}

OpOperand *tgraph::findLengthOperand(Operation *op, int64_t axis) {
  return TypeSwitch<Operation *, OpOperand *>(op)
      .Case([&](AllocOp fill) { return &fill.getExtentsMutable()[axis]; })
      .Case<BroadcastOp, SpecifyShapeOp>([&](auto sizing) {
        const int64_t *found = llvm::find(sizing.getAxes(), axis);
        return found == sizing.getAxes().end()
                   ? nullptr
                   : &sizing.getExtentsMutable()[found - sizing.getAxes().begin()];
      })
      .Default([](Operation *) { return nullptr; });
}

Trace tgraph::traceEachTensor(Operation *op, int64_t axis) {
  return llvm::map_to_vector<4>(op->getOperands(), [&](Value operand) {
    return getRank(operand) > 0 ? std::optional(axis) : std::nullopt;
  });
}

/// Only the first operand runs along the result.
static Trace fromFirst(Operation *op, int64_t source) {
  AxisSources sources(op->getNumOperands());
  sources[0] = source;
  return sources;
}

/// For an op that drops these axes, which are in increasing order.
static Trace skipDropped(Operation *op, ArrayRef<int64_t> dropped, int64_t axis) {
  for (int64_t gone : dropped)
    axis += gone <= axis;
  return fromFirst(op, axis);
}

static Trace unlessMixed(Operation *op, ArrayRef<int64_t> mixed, int64_t axis) {
  return llvm::is_contained(mixed, axis) ? std::nullopt : traceEachTensor(op, axis);
}

Trace AllocOp::traceAxis(int64_t) { return AxisSources(getNumOperands()); }
Trace CheckOp::traceAxis(int64_t axis) { return fromFirst(*this, axis); }
Trace SpecifyShapeOp::traceAxis(int64_t axis) { return fromFirst(*this, axis); }

/// A static extent would hold the op to all positions.
Trace ShapeCastOp::traceAxis(int64_t axis) {
  return getShape(getType())[axis] == kDynamic ? fromFirst(*this, axis) : std::nullopt;
}

Trace DimShuffleOp::traceAxis(int64_t axis) {
  return getOrder()[axis] == kNewAxis ? std::nullopt : fromFirst(*this, getOrder()[axis]);
}

Trace BroadcastOp::traceAxis(int64_t axis) {
  if (!llvm::is_contained(getAxes(), axis))
    return fromFirst(*this, axis);
  // An axis that may have its full length already is neither followed nor read whole.
  return getShape(getInput())[axis] == 1 ? Trace(AxisSources(getNumOperands())) : std::nullopt;
}

Trace SubtensorOp::traceAxis(int64_t axis) {
  for (auto [source, subscript] : llvm::enumerate(getSubscripts()))
    if (!subscript.index && axis-- == 0)
      return subscript.isWhole() ? fromFirst(*this, static_cast<int64_t>(source)) : std::nullopt;
  return std::nullopt;
}

Trace GatherOp::traceAxis(int64_t axis) {
  int64_t indexRank = getRank(getIndices()[0]);
  if (axis >= indexRank)
    return fromFirst(*this, axis - indexRank + std::ssize(getIndices()));
  AxisSources sources(getNumOperands(), axis);
  sources[0] = std::nullopt;
  return sources;
}

Trace DotOp::traceAxis(int64_t axis) {
  int64_t column = getRank(getType()) - 1;
  return AxisSources{axis == column ? std::nullopt : std::optional(axis),
                     axis == column - 1 ? std::nullopt : std::optional(axis)};
}

Trace JoinOp::traceAxis(int64_t axis) {
  return unlessMixed(*this, static_cast<int64_t>(getAxis()), axis);
}
Trace CumulateOp::traceAxis(int64_t axis) {
  return unlessMixed(*this, static_cast<int64_t>(getAxis()), axis);
}
Trace SoftmaxOp::traceAxis(int64_t axis) { return unlessMixed(*this, getAxes(), axis); }
Trace LogSoftmaxOp::traceAxis(int64_t axis) { return unlessMixed(*this, getAxes(), axis); }
Trace ReduceOp::traceAxis(int64_t axis) { return skipDropped(*this, getAxes(), axis); }
Trace LogSumExpOp::traceAxis(int64_t axis) { return skipDropped(*this, getAxes(), axis); }
