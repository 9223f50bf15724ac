#include "OpSupport.h"

using namespace tgraph;

ReductionAttr ElemwiseOp::getReduction(unsigned result) {
  ArrayRef<ReductionAttr> reductions = getReductions().value_or(ArrayRef<ReductionAttr>());
  unsigned mapped = getNumResults() - reductions.size();
  return result < mapped ? ReductionAttr() : reductions[result - mapped];
}

SmallVector<Value> ElemwiseOp::getMappedInputs() {
  SmallVector<Value> inputs;
  for (auto [position, input] : llvm::enumerate(getInputs()))
    if (!isTable(position))
      inputs.push_back(input);
  return inputs;
}

OpOperand *ElemwiseOp::getUpdatedTable(unsigned result) {
  Value yielded = getBody()->back().getOperand(result);
  if (getRank(yielded) == 0)
    return nullptr;
  auto write = yielded.getDefiningOp<IncSubtensorOp>();
  return &getOperation()->getOpOperand(
      cast<BlockArgument>(write ? write.getInput() : yielded).getArgNumber());
}

/// Whether `access` reads or adds to a table in the way that the op's description allows.
template <typename Op>
static bool isTableAccess(ElemwiseOp op, Op access) {
  if (!isa<BlockArgument>(access.getInput()) || access.getBounds().size() != 1 ||
      !access.getLayout().equals({kIndexPart}))
    return false;
  auto index = dyn_cast<BlockArgument>(access.getBounds()[0]);
  if (!index || getRank(op.getInputs()[index.getArgNumber()]) == 0)
    return false;
  if constexpr (std::is_same_v<Op, IncSubtensorOp>)
    return access.getUpdate() == Update::Add && access.getInput().hasOneUse() &&
           access->hasOneUse() && isa<YieldOp>(*access->user_begin());
  return true;
}

static LogicalResult verifyScalarBody(ElemwiseOp op) {
  for (Operation &inner : op.getBody()->without_terminator()) {
    bool isAllowed =
        isa<ElementOp, ConstantOp>(inner) && llvm::all_of(inner.getResultTypes(), isElementType);
    if (auto read = dyn_cast<SubtensorOp>(inner))
      isAllowed = isTableAccess(op, read);
    else if (auto write = dyn_cast<IncSubtensorOp>(inner))
      isAllowed = isTableAccess(op, write);
    if (!isAllowed)
      return op.emitOpError() << "may hold only element ops and constants on scalars, and accesses "
                              << "to tables, but holds '" << inner.getName() << "'";
  }
  for (BlockArgument table : op.getBody()->getArguments())
    if (getRank(table) > 0 && !table.hasOneUse() &&
        llvm::any_of(table.getUsers(), llvm::IsaPred<YieldOp>))
      return op.emitOpError("may not use a table that it yields");
  auto yield = dyn_cast<YieldOp>(op.getBody()->back());
  if (!yield || yield.getNumOperands() != op.getNumResults())
    return op.emitOpError() << "must yield one value for each of its " << op.getNumResults()
                            << " results";
  return success();
}

LogicalResult ElemwiseOp::verify() {
  if (getBody()->getNumArguments() != getInputs().size())
    return emitOpError() << "has " << getInputs().size() << " operands, but its body takes "
                         << getBody()->getNumArguments();
  unsigned rank = 0;
  for (Value input : getMappedInputs())
    rank = std::max(rank, getRank(input));
  if (rank == 0)
    return emitOpError("needs a tensor operand with at least one axis");
  for (auto [position, input, argument] : llvm::enumerate(getInputs(), getBody()->getArguments())) {
    std::string role = "operand #" + std::to_string(position);
    if (isTable(position) && (getRank(argument) != 1 || !isFloat(argument)))
      return emitOpError() << role << " is a table, so it must be a vector of floats";
    if (failed(isTable(position) ? expectLike(*this, role, input.getType(), argument.getType())
                                 : expectArray(*this, role, input.getType(),
                                               getRank(input) ? rank : 0, argument.getType())))
      return failure();
  }
  if (getReductions() && getReductions()->size() > getNumResults())
    return emitOpError("has more reductions than results");
  if (failed(verifyScalarBody(*this)))
    return failure();

  for (auto [position, type, element] :
       llvm::enumerate(getResultTypes(), getBody()->back().getOperandTypes())) {
    std::string role = "result #" + std::to_string(position);
    ReductionAttr reduction = getReduction(position);
    if (getRank(element) > 0 && reduction)
      return emitOpError() << role << " is a table, which cannot be reduced";
    if (failed(reduction ? verifyReduction(*this, reduction, rank, element, role, type)
                         : expectArray(*this, role, type, getRank(element) ? 1 : rank,
                                       getElementType(element))))
      return failure();
  }
  return success();
}

void ElemwiseOp::inferShapes(ShapeContext &shapes) {
  Shape shape = unifyOperands(getMappedInputs(), shapes);
  shapes.results.clear();
  for (unsigned result : llvm::seq(getNumResults())) {
    OpOperand *table = getUpdatedTable(result);
    shapes.results.push_back(table ? shapes.shapeOf(table->get())
                                   : dropAxes(shape, getReduction(result)));
  }
}
