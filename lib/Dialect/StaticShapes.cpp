// What can be said about shapes at compile time.

#include "tgraph/Dialect/ArrayBuilder.h"
#include "tgraph/Runtime/Messages.h"

namespace tgraph {

namespace {
/// Evaluates a shape rule on static types, and keeps the first requirement that cannot hold.
class StaticContext : public ShapeContext {
public:
  /// Validity must not depend on which operands happen to be constants.
  enum class Operands : uint8_t { Opaque, Constant };

  StaticContext(ShapedOp op, Operands operands) : op(op), operands(operands) {
    op.inferShapes(*this);
    for (auto [result, shape] : llvm::zip(op->getResults(), results))
      for (auto [axis, length] : llvm::enumerate(shape))
        unify(length, result, axis);
  }

  Index read(Value scalar) override { return operands == Operands::Constant ? scalar : Index(); }

  void require(Index condition, const Complaint &complaint) override {
    if (!condition.is(0) || problem)
      return;
    std::string culprit;
    if (auto result = dyn_cast_if_present<OpResult>(complaint.offender);
        result && result.getOwner() == op)
      culprit = "result #" + std::to_string(result.getResultNumber()) + ": ";
    else if (auto found = llvm::find(op->getOperands(), complaint.offender);
             found != op->operand_end())
      culprit = "operand #" + std::to_string(found - op->operand_begin()) + ": ";
    problem = culprit + runtime::formatMessage(complaint.message.str(),
                                               complaint.first.getConstant().value_or(0),
                                               complaint.second.getConstant().value_or(0));
  }

  std::optional<std::string> problem;

private:
  Operation *op;
  Operands operands;
};
} // namespace

LogicalResult verifyShapes(Operation *op) {
  StaticContext shapes(cast<ShapedOp>(op), StaticContext::Operands::Opaque);
  return shapes.problem ? op->emitOpError(*shapes.problem) : success();
}

bool contradictsShapeRule(Operation *op) {
  return StaticContext(cast<ShapedOp>(op), StaticContext::Operands::Opaque).problem.has_value();
}

/// Fills in the extents that `value`'s type lacks.
static bool refine(Value value, function_ref<int64_t(unsigned axis)> getExtent) {
  SmallVector<int64_t, 4> shape(getShape(value));
  for (auto [axis, extent] : llvm::enumerate(shape))
    if (extent == kDynamic)
      extent = getExtent(axis);
  if (shape == getShape(value))
    return false;
  value.setType(getArrayType(shape, getElementType(value)));
  return true;
}

static bool refineArguments(ScanOp scan) {
  bool changed = false;
  for (auto [row, sequence] : llvm::zip(scan.getSequenceArgs(), scan.getSequences())) {
    Type type = getRowType(sequence.getType());
    changed |= row.getType() != type;
    row.setType(type);
  }
  for (auto [carry, result] : llvm::zip(scan.getCarryArgs(), scan.getFinalCarries())) {
    changed |= carry.getType() != result.getType();
    carry.setType(result.getType());
  }
  return changed;
}

static void forgetOperandExtents(OpBuilder &builder, Operation *op) {
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPoint(op);
  for (OpOperand &operand : op->getOpOperands()) {
    Value value = operand.get();
    Type type = getDynamicArrayType(getRank(value), getElementType(value));
    if (getRank(value) > 0 && type != value.getType())
      operand.set(ShapeCastOp::create(builder, op->getLoc(), type, value));
  }
}

/// A rule may also be contradicted by what a region yields, or by the results' own types.
static void forgetExtents(OpBuilder &builder, ShapedOp op) {
  forgetOperandExtents(builder, op);
  for (Region &region : op->getRegions())
    if (!region.empty() && region.front().mightHaveTerminator())
      forgetOperandExtents(builder, region.front().getTerminator());
  if (contradictsShapeRule(op))
    for (Value result : op->getResults())
      result.setType(getDynamicArrayType(getRank(result), getElementType(result)));
}

static bool refineRequest(Operation *request) {
  bool changed = false;
  for (auto [argument, input] :
       llvm::zip(request->getRegion(0).getArguments(), request->getOperands())) {
    // A batch's argument is a row.
    ArrayRef<int64_t> shape = getShape(input).take_back(getRank(argument));
    changed |= shape.size() == getRank(argument) &&
               refine(argument, [&](unsigned axis) { return shape[axis]; });
  }
  return changed;
}

bool refineTypes(OpBuilder &builder, Operation *op) {
  // Most ops of a large graph are on scalars, so this test comes first and is kept plain.
  bool hasTensor = false;
  for (Value operand : op->getOperands())
    hasTensor |= getRank(operand) > 0;
  for (Value result : op->getResults())
    hasTensor |= getRank(result) > 0;
  auto shaped = hasTensor ? dyn_cast<ShapedOp>(op) : ShapedOp();
  if (!shaped)
    return hasTensor && op->hasTrait<Request>() && refineRequest(op);

  bool changed = false;
  StaticContext shapes(shaped, StaticContext::Operands::Constant);
  if (shapes.problem) {
    changed = contradictsShapeRule(op);
    if (changed)
      forgetExtents(builder, shaped);
  } else if (!isa<ShapeCastOp>(op)) {
    for (auto [result, shape] : llvm::zip(op->getResults(), shapes.results))
      changed |= refine(result, [&](unsigned axis) {
        int64_t extent = shape[axis].getConstant().value_or(-1);
        return extent < 0 ? kDynamic : extent;
      });
  }
  if (auto scan = dyn_cast<ScanOp>(op))
    changed |= refineArguments(scan);
  if (op->hasTrait<Solver>())
    changed |= refine(op->getRegion(0).getArguments().back(),
                      [&](unsigned axis) { return getShape(op->getOperand(0))[axis]; });
  return changed;
}

Value getShapeSource(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *owner = argument ? argument.getOwner()->getParentOp() : nullptr;
  if (owner && owner->hasTrait<Request>())
    return owner->getOperand(argument.getArgNumber());
  if (owner && owner->hasTrait<Solver>())
    return argument == argument.getOwner()->getArguments().back() ? owner->getOperand(0) : Value();
  auto scan = argument ? dyn_cast_if_present<ScanOp>(argument.getOwner()->getParentOp()) : ScanOp();
  if (!scan || argument == scan.getStepIndex())
    return {};
  unsigned position = argument.getArgNumber() - 1;
  if (position < scan.getSequences().size())
    return scan.getSequences()[position];
  position -= scan.getSequences().size();
  return scan.getResizable()[position] ? Value() : scan.getInits()[position];
}

/// One step towards where an extent comes from, or unknown if it is computed.
static Index traceOnce(Value tensor, unsigned axis) {
  if (Value source = getShapeSource(tensor))
    return Index::extentOf(source, axis + getRank(source) - getRank(tensor));
  auto op = tensor.getDefiningOp<ShapedOp>();
  if (!op)
    return {};
  ShapeContext shapes;
  op.inferShapes(shapes);
  return shapes.results[cast<OpResult>(tensor).getResultNumber()][axis];
}

Index traceExtent(Value tensor, unsigned axis) {
  constexpr unsigned kMaxSteps = 12;
  Index extent = Index::extentOf(tensor, axis);
  for (unsigned step = 0; step < kMaxSteps && extent.getTensor(); ++step) {
    Index earlier = traceOnce(extent.getTensor(), extent.getAxis());
    if (auto dim = earlier.getScalar() ? earlier.getScalar().getDefiningOp<DimOp>() : DimOp())
      earlier = Index::extentOf(dim.getInput(), dim.getAxis());
    if (!earlier.isKnown())
      break;
    extent = earlier;
  }
  return extent;
}

Index traceScalar(Value scalar) {
  auto dim = scalar.getDefiningOp<DimOp>();
  return dim ? traceExtent(dim.getInput(), dim.getAxis()) : scalar;
}

} // namespace tgraph
