#include "OpSupport.h"

using namespace tgraph;

static ReductionAttr getSum(MLIRContext *context, ArrayRef<int64_t> axes) {
  return ReductionAttr::get(context, Combiner::Add, axes);
}

/// `total` is the type of the sum along the op's axes.
template <typename Op>
static LogicalResult verifySum(Op op, Type total) {
  Type element = getElementType(op.getInput());
  if (!isFloat(op.getInput()))
    return op.emitOpError() << "works on floats, not on " << element;
  return verifyReduction(op, getSum(op.getContext(), op.getAxes()), getRank(op.getInput()), element,
                         "the result", total);
}

template <typename Op>
static LogicalResult verifyShares(Op op) {
  size_t rank = getRank(op.getInput());
  size_t kept = rank - std::min(rank, op.getAxes().size());
  if (failed(verifySum(op, getDynamicArrayType(kept, getElementType(op.getInput())))))
    return failure();
  return expectLike(op, "the result", op.getType(), op.getInput().getType());
}

LogicalResult LogSumExpOp::verify() { return verifySum(*this, getType()); }
LogicalResult SoftmaxOp::verify() { return verifyShares(*this); }
LogicalResult LogSoftmaxOp::verify() { return verifyShares(*this); }

void LogSumExpOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {dropAxes(shapes.shapeOf(getInput()), getSum(getContext(), getAxes()))};
}

void SoftmaxOp::inferShapes(ShapeContext &shapes) { shapes.results = {shapes.shapeOf(getInput())}; }

void LogSoftmaxOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getInput())};
}
