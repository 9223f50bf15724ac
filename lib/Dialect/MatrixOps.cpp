#include "OpSupport.h"
#include "tgraph/Dialect/ArrayBuilder.h"

using namespace tgraph;
using runtime::Routine;

/// For an op on the last two axes of its tensors, which are all alike but for their extents.
static LogicalResult verifyMatrices(Operation *op, unsigned matrixOperands) {
  Type first = op->getOperandTypes()[0];
  if (getRank(first) < 2)
    return op->emitOpError() << "works on matrices, not on " << first;
  if (matrixOperands > 1 && failed(expectLike(op, "operand #1", op->getOperandTypes()[1], first)))
    return failure();
  return expectLike(op, "the result", op->getResultTypes()[0], first);
}

LogicalResult DotOp::verify() { return verifyMatrices(*this, 2); }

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

//===----------------------------------------------------------------------===//
// Routines
//===----------------------------------------------------------------------===//

Type tgraph::getArgumentElement(const Routine::Argument &argument, Type own) {
  return argument.element == 'T'
             ? own
             : IntegerType::get(own.getContext(), argument.element == 'b' ? 1 : 64);
}

Type tgraph::getOwnElement(const Routine &routine, ValueRange operands) {
  for (auto [operand, argument] : llvm::zip(operands, routine.operands))
    if (argument.element == 'T')
      return getElementType(operand);
  return IntegerType::get(operands[0].getContext(), 64);
}

std::optional<Routine::Element> RoutineOp::getKernelElement() {
  Type own = getOwnElement(getRoutine(), getInputs());
  Routine::Element element = own.isF32() ? Routine::F32 : Routine::F64;
  if (!isa<FloatType>(own)) {
    unsigned halvings = llvm::Log2_64(sizeof(int64_t) / getByteWidth(own));
    element = Routine::Element((isSigned(own) ? Routine::I64 : Routine::U64) + 2 * halvings);
  }
  return getRoutine().kernels[element] ? std::optional(element) : std::nullopt;
}

LogicalResult RoutineOp::verify() {
  const Routine *routine = runtime::findRoutine(getCallee());
  if (!routine) {
    InFlightDiagnostic error = emitOpError()
                               << "has no routine '" << getCallee() << "'; there are ";
    llvm::interleaveComma(runtime::getRoutines(), error,
                          [&](const Routine &known) { error << StringRef(known.name); });
    return error;
  }
  if (getNumOperands() != routine->operands.size() || getNumResults() != routine->results.size())
    return emitOpError() << "'" << getCallee() << "' has the signature "
                         << StringRef(routine->signature);
  Type own = getOwnElement(*routine, getInputs());
  if (!getKernelElement())
    return emitOpError() << "'" << getCallee() << "' does not work on " << own;

  unsigned batchRank = 0;
  for (auto [type, argument] : llvm::zip(getOperandTypes(), routine->operands))
    if (!argument.isExtent() && getRank(type) > argument.getCoreRank())
      batchRank = getRank(type) - argument.getCoreRank();
  for (auto [position, type, argument] : llvm::enumerate(getOperandTypes(), routine->operands)) {
    bool isShared = argument.isExtent() || (getRank(type) == argument.getCoreRank() &&
                                            std::cmp_not_equal(position, routine->updatedOperand));
    if (failed(expectArray(*this, "operand #" + Twine(position), type,
                           argument.getCoreRank() + (isShared ? 0 : batchRank),
                           getArgumentElement(argument, own))))
      return failure();
  }
  for (auto [position, type, argument] : llvm::enumerate(getResultTypes(), routine->results))
    if (failed(expectArray(*this, "result #" + Twine(position), type,
                           argument.getCoreRank() + batchRank, getArgumentElement(argument, own))))
      return failure();
  return success();
}

void RoutineOp::inferShapes(ShapeContext &shapes) {
  const Routine &routine = getRoutine();
  Shape batch;
  llvm::SmallDenseMap<char, Index> extents;
  for (auto [operand, argument] : llvm::zip(getInputs(), routine.operands)) {
    if (argument.isExtent()) {
      extents[argument.axes[0]] = shapes.checkedExtent(shapes.read(operand));
      continue;
    }
    unsigned batchRank = getRank(operand) - argument.getCoreRank();
    if (batch.empty())
      llvm::append_range(batch, llvm::drop_end(shapes.shapeOf(operand), argument.getCoreRank()));
    else if (batchRank > 0)
      shapes.unify(batch, operand);
    for (auto [axis, letter] : llvm::enumerate(argument.axes)) {
      auto [known, isNew] = extents.try_emplace(letter, shapes.extent(operand, batchRank + axis));
      if (!isNew)
        known->second = shapes.unify(known->second, operand, batchRank + axis);
    }
  }
  shapes.results.clear();
  for (const Routine::Argument &result : routine.results) {
    Shape &shape = shapes.results.emplace_back(batch);
    for (char letter : result.axes)
      shape.push_back(letter == 'p' ? shapes.min(extents.lookup('m'), extents.lookup('n'))
                                    : extents.lookup(letter));
  }
}
