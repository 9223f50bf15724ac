#include "OpSupport.h"

using namespace tgraph;

/// Returns the rank of the subtensor.
static FailureOr<unsigned> verifyLayout(Operation *op, ArrayRef<int8_t> layout, ValueRange bounds) {
  unsigned rank = getRank(op->getOperand(0));
  if (layout.size() > rank)
    return op->emitOpError() << "has " << layout.size() << " subscripts for an input of rank "
                             << rank;
  size_t expectedBounds = 0;
  for (auto [axis, parts] : llvm::enumerate(layout)) {
    if (parts != kIndexPart && (parts & ~(kStartPart | kStopPart | kStepPart)))
      return op->emitOpError() << "subscript #" << axis << " is neither an index nor a slice";
    expectedBounds += llvm::popcount(static_cast<uint8_t>(parts));
  }
  if (bounds.size() != expectedBounds)
    return op->emitOpError() << "has " << bounds.size() << " bounds, but its layout needs "
                             << expectedBounds;
  return rank - static_cast<unsigned>(llvm::count(layout, kIndexPart));
}

static Shape inferSubtensorShape(ShapeContext &shapes, Value input,
                                 ArrayRef<Subscript> subscripts) {
  Shape shape;
  for (auto [axis, subscript] : llvm::enumerate(subscripts)) {
    Progression positions = resolveSubscript(shapes, subscript, shapes.extent(input, axis));
    if (!subscript.index)
      shape.push_back(positions.count);
  }
  return shape;
}

/// Returns the rank of the gathered array.
static FailureOr<unsigned> verifyIndices(Operation *op, ValueRange indices) {
  unsigned rank = getRank(op->getOperand(0));
  if (indices.empty() || indices.size() > rank)
    return op->emitOpError() << "needs between 1 and " << rank << " index arrays, but has "
                             << indices.size();
  Type i64 = IntegerType::get(op->getContext(), 64);
  for (auto [position, type] : llvm::enumerate(indices.getTypes()))
    if (failed(expectArray(op, "index array #" + Twine(position), type, getRank(indices[0]), i64)))
      return failure();
  return getRank(indices[0]) + rank - static_cast<unsigned>(indices.size());
}

static Shape inferGatheredShape(ShapeContext &shapes, Value input, ValueRange indices) {
  Shape shape = unifyOperands(indices, shapes);
  llvm::append_range(shape, llvm::drop_begin(shapes.shapeOf(input), indices.size()));
  return shape;
}

static LogicalResult verifyRead(Operation *op, FailureOr<unsigned> rank) {
  return failure(failed(rank) || failed(expectArray(op, "the result", op->getResultTypes()[0],
                                                    *rank, getElementType(op->getOperand(0)))));
}

static LogicalResult verifyWrite(Operation *op, Value value, FailureOr<unsigned> rank) {
  Type input = op->getOperandTypes()[0];
  return failure(failed(rank) ||
                 failed(expectArray(op, "the value", value.getType(), getRank(value) ? *rank : 0,
                                    getElementType(input))) ||
                 failed(expectLike(op, "the result", op->getResultTypes()[0], input)));
}

static void inferWrite(ShapeContext &shapes, Value input, Value value, Shape &&written) {
  if (getRank(value) > 0)
    shapes.unify(written, value);
  shapes.results = {shapes.shapeOf(input)};
}

LogicalResult SubtensorOp::verify() {
  return verifyRead(*this, verifyLayout(*this, getLayout(), getBounds()));
}

void SubtensorOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {inferSubtensorShape(shapes, getInput(), getSubscripts())};
}

LogicalResult IncSubtensorOp::verify() {
  return verifyWrite(*this, getValue(), verifyLayout(*this, getLayout(), getBounds()));
}

void IncSubtensorOp::inferShapes(ShapeContext &shapes) {
  inferWrite(shapes, getInput(), getValue(),
             inferSubtensorShape(shapes, getInput(), getSubscripts()));
}

LogicalResult GatherOp::verify() { return verifyRead(*this, verifyIndices(*this, getIndices())); }

void GatherOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {inferGatheredShape(shapes, getInput(), getIndices())};
}

LogicalResult ScatterOp::verify() {
  return verifyWrite(*this, getValue(), verifyIndices(*this, getIndices()));
}

void ScatterOp::inferShapes(ShapeContext &shapes) {
  inferWrite(shapes, getInput(), getValue(), inferGatheredShape(shapes, getInput(), getIndices()));
}
