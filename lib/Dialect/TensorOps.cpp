#include "OpSupport.h"
#include "tgraph/Dialect/Constants.h"

using namespace tgraph;

static LogicalResult verifyResultRank(Operation *op, size_t rank) {
  return expectArray(op, "the result", op->getResultTypes()[0], rank,
                     getElementType(op->getOperand(0)));
}

static LogicalResult verifyAxis(Operation *op, int64_t axis, unsigned rank) {
  if (axis >= 0 && std::cmp_less(axis, rank))
    return success();
  return op->emitOpError() << "axis " << axis << " is out of range for rank " << rank;
}

static LogicalResult verifyAxes(Operation *op, ArrayRef<int64_t> axes, unsigned rank) {
  if (llvm::any_of(axes, [&](int64_t axis) { return failed(verifyAxis(op, axis, rank)); }))
    return failure();
  if (std::ranges::adjacent_find(axes, std::greater_equal()) == axes.end())
    return success();
  return op->emitOpError() << "axes must increase, but are [" << axes << "]";
}

/// For ops that pair some axes of their input with extents.
static LogicalResult verifyAxisExtents(Operation *op, ArrayRef<int64_t> axes, ValueRange extents) {
  if (axes.size() != extents.size())
    return op->emitOpError() << "has " << axes.size() << " axes but " << extents.size()
                             << " extents";
  unsigned rank = getRank(op->getOperand(0));
  return failure(failed(verifyAxes(op, axes, rank)) || failed(verifyResultRank(op, rank)));
}

//===----------------------------------------------------------------------===//
// Ops that make a tensor
//===----------------------------------------------------------------------===//

OpFoldResult ConstantOp::fold(FoldAdaptor) { return getValue(); }

LogicalResult ConstantOp::verify() {
  if (!isa<IntegerAttr, FloatAttr, DenseIntOrFPElementsAttr, DenseResourceElementsAttr>(getValue()))
    return emitOpError("value must be a number, dense elements or a dense resource");
  if (!getStaticSize(getShape(getType())))
    return emitOpError() << "cannot have the shape of " << getType();
  return success();
}

void ConstantOp::getAsmResultNames(OpAsmSetValueNameFn setName) {
  std::optional<int64_t> integer = matchInteger(getResult());
  if (integer && isBool(getType()))
    setName(getResult(), *integer ? "true" : "false");
  else
    setName(getResult(), integer ? "c" + std::to_string(*integer) : "cst");
}

LogicalResult AllocOp::verify() {
  if (getRank(getFill()) > 0)
    return emitOpError() << "fills with a scalar, not with " << getFill().getType();
  return verifyResultRank(*this, getExtents().size());
}

void AllocOp::inferShapes(ShapeContext &shapes) {
  Shape shape;
  for (Value extent : getExtents())
    shape.push_back(shapes.checkedExtent(shapes.read(extent)));
  shapes.results = {shape};
}

void IotaOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {{shapes.checkedExtent(shapes.read(getLength()))}};
}

LogicalResult MakeVectorOp::verify() {
  Type element = getElementType(getResult());
  for (auto [position, type] : llvm::enumerate(getElements().getTypes()))
    if (failed(expectArray(*this, "element #" + Twine(position), type, 0, element)))
      return failure();
  return expectArray(*this, "the result", getType(), 1, element);
}

void MakeVectorOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {{static_cast<int64_t>(getElements().size())}};
}

//===----------------------------------------------------------------------===//
// Ops that rearrange a tensor
//===----------------------------------------------------------------------===//

ParseResult tgraph::parseAxisOrder(OpAsmParser &parser, DenseI64ArrayAttr &order) {
  SmallVector<int64_t> axes;
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::Square, [&]() -> ParseResult {
        int64_t &axis = axes.emplace_back(DimShuffleOp::kNewAxis);
        return succeeded(parser.parseOptionalKeyword("x")) ? success() : parser.parseInteger(axis);
      }))
    return failure();
  order = parser.getBuilder().getDenseI64ArrayAttr(axes);
  return success();
}

void tgraph::printAxisOrder(OpAsmPrinter &printer, Operation *, ArrayRef<int64_t> order) {
  printer << '[';
  llvm::interleaveComma(order, printer, [&](int64_t axis) {
    printer << (axis == DimShuffleOp::kNewAxis ? "x" : std::to_string(axis));
  });
  printer << ']';
}

LogicalResult DimShuffleOp::verify() {
  for (int64_t axis : getOrder()) {
    if (axis == kNewAxis)
      continue;
    if (failed(verifyAxis(*this, axis, getRank(getInput()))))
      return failure();
    if (llvm::count(getOrder(), axis) > 1)
      return emitOpError() << "uses axis " << axis << " twice";
  }
  return verifyResultRank(*this, getOrder().size());
}

void DimShuffleOp::inferShapes(ShapeContext &shapes) {
  for (unsigned axis : llvm::seq(getRank(getInput())))
    if (!llvm::is_contained(getOrder(), axis))
      shapes.unify(1, getInput(), axis);
  Shape shape;
  for (int64_t axis : getOrder())
    shape.push_back(axis == kNewAxis ? 1 : shapes.extent(getInput(), axis));
  shapes.results = {shape};
}

LogicalResult BroadcastOp::verify() { return verifyAxisExtents(*this, getAxes(), getExtents()); }

void BroadcastOp::inferShapes(ShapeContext &shapes) {
  Shape shape = shapes.shapeOf(getInput());
  for (auto [axis, operand] : llvm::zip(getAxes(), getExtents())) {
    Index extent = shapes.checkedExtent(shapes.read(operand));
    if (!shape[axis].is(1))
      shapes.require(shapes.either(shapes.equal(shape[axis], 1), shapes.equal(shape[axis], extent)),
                     {"ValueError",
                      "cannot broadcast axis " + Twine(axis) + " from length {0} to {1}",
                      shape[axis], extent});
    if (shape[axis].getConstant().value_or(1) == 1)
      shape[axis] = extent;
  }
  shapes.results = {shape};
}

LogicalResult ReshapeOp::verify() { return verifyResultRank(*this, getExtents().size()); }

void ReshapeOp::inferShapes(ShapeContext &shapes) {
  Index size = shapes.sizeOf(shapes.shapeOf(getInput()));
  Shape shape;
  Index givenSize = 1;
  Index missing = 0;
  for (Value operand : getExtents()) {
    Index extent = shape.emplace_back(shapes.read(operand));
    Index isMissing = shapes.less(extent, 0);
    givenSize = shapes.mul(givenSize, shapes.select(isMissing, 1, extent));
    missing = shapes.add(missing, shapes.select(isMissing, 1, 0));
  }
  if (!missing.is(0)) {
    shapes.require(shapes.lessEqual(missing, shapes.min(givenSize, 1)),
                   {"ValueError", "cannot reshape: the unknown dimension is ambiguous"});
    Index rest = shapes.floorDiv(size, givenSize);
    for (Index &extent : shape)
      extent = shapes.select(shapes.less(extent, 0), rest, extent);
  }

  // Dividing, unlike multiplying, cannot be fooled by overflow.
  Index newSize = shapes.sizeOf(shape);
  Index fits = shapes.equal(size, newSize);
  if (shape.size() > 1) {
    Index room = size;
    Index isEmpty = 0;
    for (Index extent : shape) {
      room = shapes.floorDiv(room, extent);
      isEmpty = shapes.either(isEmpty, shapes.equal(extent, 0));
    }
    fits = shapes.both(fits, shapes.either(isEmpty, shapes.equal(room, 1)));
  }
  shapes.require(fits,
                 {"ValueError", "cannot reshape an array of size {0} into a shape of size {1}",
                  size, newSize});
  shapes.results = {shape};
}

LogicalResult JoinOp::verify() {
  if (getInputs().empty())
    return emitOpError("needs at least one input");
  for (auto [position, type] : llvm::enumerate(getInputs().getTypes()))
    if (failed(expectLike(*this, "input #" + Twine(position), type, getType())))
      return failure();
  return verifyAxis(*this, getAxisAttr().getInt(), getRank(getType()));
}

void JoinOp::inferShapes(ShapeContext &shapes) {
  Shape shape = shapes.shapeOf(getInputs()[0]);
  for (Value input : getInputs().drop_front())
    for (auto [axis, extent] : llvm::enumerate(shape))
      extent = axis == getAxis() ? shapes.add(extent, shapes.extent(input, axis))
                                 : shapes.unify(extent, input, axis);
  shapes.results = {shape};
}

//===----------------------------------------------------------------------===//
// Ops about shapes
//===----------------------------------------------------------------------===//

LogicalResult DimOp::verify() {
  return verifyAxis(*this, getAxisAttr().getInt(), getRank(getInput()));
}

OpFoldResult DimOp::fold(FoldAdaptor) {
  int64_t extent = getShape(getInput())[getAxis()];
  return extent == kDynamic ? Attribute() : IntegerAttr::get(getType(), extent);
}

void ShapeOp::inferShapes(ShapeContext &shapes) { shapes.results = {{getRank(getInput())}}; }

LogicalResult SpecifyShapeOp::verify() { return verifyAxisExtents(*this, getAxes(), getExtents()); }

void SpecifyShapeOp::inferShapes(ShapeContext &shapes) {
  Shape shape = shapes.shapeOf(getInput());
  for (auto [axis, operand] : llvm::zip(getAxes(), getExtents())) {
    Index expected = shapes.read(operand);
    shapes.requireExtent(shape[axis], expected, axis, getInput(), getException());
    if (!shape[axis].getConstant())
      shape[axis] = shapes.max(expected, 0);
  }
  shapes.results = {shape};
}

LogicalResult ShapeHintOp::verify() {
  return verifyAxisExtents(*this, llvm::to_vector(llvm::seq<int64_t>(getRank(getInput()))),
                           getExtents());
}

void ShapeHintOp::inferShapes(ShapeContext &shapes) {
  Shape shape = shapes.shapeOf(getInput());
  for (auto [extent, hint] : llvm::zip(shape, getExtents()))
    if (!extent.getConstant())
      extent = shapes.max(shapes.read(hint), 0);
  shapes.results = {shape};
}

LogicalResult ShapeCastOp::verify() { return verifyResultRank(*this, getRank(getInput())); }

void ShapeCastOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getInput())};
}

OpFoldResult ShapeCastOp::fold(FoldAdaptor) {
  return getInput().getType() == getType() ? getInput() : Value();
}

//===----------------------------------------------------------------------===//
// Ops that compute
//===----------------------------------------------------------------------===//

LogicalResult tgraph::verifyReduction(Operation *op, ReductionAttr reduction, unsigned rank,
                                      Type element, const Twine &role, Type result) {
  ArrayRef<int64_t> axes = reduction.getAxes();
  if (axes.empty())
    return op->emitOpError() << role << " is reduced over no axis";
  if (reduction.getCombiner() >= Combiner::And && isa<FloatType>(element))
    return op->emitOpError() << "cannot reduce " << element << " with '"
                             << stringifyCombiner(reduction.getCombiner()) << "'";
  return failure(failed(verifyAxes(op, axes, rank)) ||
                 failed(expectArray(op, role, result, rank - axes.size(), element)));
}

Shape tgraph::dropAxes(ArrayRef<Index> shape, ReductionAttr reduction) {
  Shape kept;
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (!reduction || !llvm::is_contained(reduction.getAxes(), axis))
      kept.push_back(extent);
  return kept;
}

LogicalResult CumulateOp::verify() {
  Type element = getElementType(getInput());
  auto total = ReductionAttr::get(getContext(), getCombiner(), static_cast<int64_t>(getAxis()));
  return failure(failed(verifyReduction(*this, total, getRank(getInput()), element, "the total",
                                        getDynamicArrayType(getRank(getInput()) - 1, element))) ||
                 failed(expectLike(*this, "the result", getType(), getInput().getType())));
}

void CumulateOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {shapes.shapeOf(getInput())};
}

LogicalResult ReduceOp::verify() {
  return verifyReduction(*this, getReduction(), getRank(getInput()), getElementType(getInput()),
                         "the result", getType());
}

void ReduceOp::inferShapes(ShapeContext &shapes) {
  shapes.results = {dropAxes(shapes.shapeOf(getInput()), getReduction())};
}

LogicalResult ViewOp::verify() {
  if (std::cmp_equal(getExtents().size(), getType().getRank()))
    return success();
  return emitOpError() << "has " << getExtents().size() << " extents for " << getType();
}

LogicalResult PackedOp::verify() {
  OperationName function(("tgraph." + getFunction()).str(), getContext());
  if (!function.hasInterface<ElementOp>() || !function.hasTrait<OpTrait::OneOperand>())
    return emitOpError() << "has no function '" << getFunction() << "' of one operand";
  if (getNumOperands() >= 2 && getNumOperands() == getNumResults())
    return success();
  return emitOpError("needs two or more operands, and a result for each");
}
