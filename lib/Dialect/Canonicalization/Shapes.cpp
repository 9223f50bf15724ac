// A driver that keeps types wraps a replacement in a `tgraph.shape_cast`. These patterns take such
// casts towards the ops that need them, and so pass static extents on.

#include "Families.h"

namespace tgraph {

/// The input of a cast that only forgets something of it, and otherwise null.
static Value getBetterKnown(Value value) {
  auto cast = value.getDefiningOp<ShapeCastOp>();
  if (!cast)
    return {};
  auto isImplied = [](int64_t own, int64_t source) { return own == kDynamic || own == source; };
  // Some operands must be scalars, but none must be a tensor of rank 0.
  bool forgets = isa<TensorType>(cast.getType()) &&
                 llvm::equal(getShape(value), getShape(cast.getInput()), isImplied);
  return forgets ? cast.getInput() : Value();
}

static LogicalResult refineExtents(ShapedOp op, PatternRewriter &rewriter) {
  if (op->getNumRegions() > 0 || op->hasTrait<OpTrait::IsTerminator>())
    return rewriter.notifyMatchFailure(op, "the types of a region's values would have to follow");
  SmallVector<Value> operands = op->getOperands();
  SmallVector<Type> types(op->getResultTypes());
  rewriter.startOpModification(op);
  for (OpOperand &operand : op->getOpOperands())
    if (Value source = getBetterKnown(operand.get()))
      operand.set(source);
  // Such an op must stay valid, and raise when it runs.
  if (contradictsShapeRule(op))
    op->setOperands(operands);
  if (!refineTypes(rewriter, op) && llvm::equal(operands, op->getOperands())) {
    rewriter.cancelOpModification(op);
    return rewriter.notifyMatchFailure(op, "no operand shows a further static extent");
  }
  rewriter.finalizeOpModification(op);
  rewriter.setInsertionPointAfter(op);
  for (auto [result, type] : llvm::zip(op->getResults(), types)) {
    if (result.getType() == type)
      continue;
    auto cast = ShapeCastOp::create(rewriter, op.getLoc(), type, result);
    rewriter.replaceAllUsesExcept(result, cast, cast);
  }
  return success();
}

static Value extentFromOperands(DimOp op, ArrayBuilder &arrays) {
  Value input = op.getInput();
  if (Value source = getShapeSource(input))
    return arrays.dim(source, op.getAxis() + getRank(source) - getRank(input));
  auto producer = input.getDefiningOp<ShapedOp>();
  if (!producer)
    return {};
  EmittingShapeContext shapes(arrays.builder, op.getLoc());
  producer.inferShapes(shapes);
  Index extent = shapes.results[cast<OpResult>(input).getResultNumber()][op.getAxis()];
  return extent.isKnown() ? shapes.materialize(extent) : Value();
}

void addShapeRules(Rules &rules) {
  rules.add("refine-extents", refineExtents);
  rules.add("extent-from-operands", extentFromOperands, "an op whose shape rule gives this extent");
}

} // namespace tgraph
