#include "OpSupport.h"

using namespace tgraph;

/// For an op on the last two axes of its tensors, which are all alike but for their extents.
static LogicalResult verifyMatrices(Operation *op, unsigned matrixOperands) {
  Type first = op->getOperandTypes()[0];
  if (getRank(first) < 2)
    return op->emitOpError() << "works on matrices, not on " << first;
  if (matrixOperands > 1 && failed(expectLike(op, "operand #1", op->getOperandTypes()[1], first)))
    return failure();
  return expectLike(op, "the result", op->getResultTypes()[0], first);
}

LogicalResult DotOp::verify() {
  if (getAbsorbing() && !isFloat(getLhs()))
    return emitOpError() << "is absorbing only on floats, not on " << getElementType(getLhs());
  return verifyMatrices(*this, 2);
}

void DotOp::inferShapes(ShapeContext &shapes) {
  Shape shape = shapes.shapeOf(getLhs());
  unsigned last = shape.size() - 1;
  shapes.unify(MutableArrayRef(shape).drop_back(2), getRhs());
  shapes.unify(shape[last], getRhs(), last - 1);
  shape[last] = shapes.extent(getRhs(), last);
  shapes.results = {shape};
}

LogicalResult ConvolveOp::verify() { return verifyMatrices(*this, 2); }

void ConvolveOp::inferShapes(ShapeContext &shapes) {
  Shape shape = shapes.shapeOf(getLhs());
  shapes.unify(MutableArrayRef(shape).drop_back(2), getRhs());
  Index isFull = shapes.read(getFull());
  Index lhsFits = 1;
  Index rhsFits = 1;
  for (unsigned axis : llvm::seq<unsigned>(shape.size() - 2, shape.size())) {
    Index a = shape[axis];
    Index b = shapes.extent(getRhs(), axis);
    shapes.require(shapes.less(0, shapes.min(a, b)),
                   {"ValueError", "cannot convolve an empty array"});
    lhsFits = shapes.both(lhsFits, shapes.lessEqual(a, b));
    rhsFits = shapes.both(rhsFits, shapes.lessEqual(b, a));
    Index inside = shapes.add(shapes.sub(shapes.max(a, b), shapes.min(a, b)), 1);
    shape[axis] = shapes.max(shapes.select(isFull, shapes.sub(shapes.add(a, b), 1), inside), 0);
  }
  shapes.require(shapes.either(isFull, shapes.either(lhsFits, rhsFits)),
                 {"ValueError", "in a valid convolution, one array must fit inside the other"});
  shapes.results = {shape};
}

LogicalResult AssumeOp::verify() { return verifyMatrices(*this, 1); }

void AssumeOp::inferShapes(ShapeContext &shapes) { shapes.results = {shapes.shapeOf(getInput())}; }
