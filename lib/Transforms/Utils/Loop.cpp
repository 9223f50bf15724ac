#include "Loop.h"

#include "Dialect/Utils/Extents.h"
#include "Dialect/Utils/Views.h"

using namespace tgraph;

Loop::Loop(ScanOp op) : op(op), steps(op.getSteps()) {
  // Untyped accessors, because an operand that is about to be dropped may be null.
  NextOp next = op.getNext();
  ValueRange given = next->getOperands();
  if (given.size() > op.getNumResults())
    until = given.back();
  for (auto [tensor, row] : llvm::zip(op.getSequences(), op.getSequenceArgs()))
    sequences.push_back({tensor, row});
  for (auto [init, argument, value, isResizable, result] :
       llvm::zip(op.getInits(), op.getCarryArgs(), given, op.getResizable(), op.getFinalCarries()))
    carries.push_back({init, argument, value, isResizable, result});
  for (auto [row, prefix, window, result] :
       llvm::zip(given.drop_front(carries.size()), op.getOutputPrefixes(), op.getWindows(),
                 op.getOutputs()))
    outputs.push_back({row, prefix, window, result});
}

Value Loop::addSequence(Value tensor) {
  return sequences
      .emplace_back(tensor, op.getBody()->addArgument(getRowType(tensor.getType()), op.getLoc()))
      .row;
}

Loop::Carry &Loop::addCarry(Value init, Type resizableType) {
  Value argument =
      op.getBody()->addArgument(resizableType ? resizableType : init.getType(), op.getLoc());
  return carries.emplace_back(init, argument, Value(), static_cast<bool>(resizableType));
}

void Loop::commit() {
  ScanOperands operands{steps, llvm::map_to_vector(sequences, std::mem_fn(&Sequence::tensor))};
  for (const Carry &carry : carries)
    operands.carries.push_back({carry.init, carry.isResizable ? carry.argument.getType() : Type()});
  for (const Output &output : outputs)
    operands.outputs.push_back({output.row.getType(), output.prefix, output.window});
  OpBuilder builder(op);
  ScanOp rebuilt = ArrayBuilder(builder, op.getLoc()).scan(operands);

  op.getNext().erase();
  rebuilt.getBody()->getOperations().splice(rebuilt.getBody()->end(),
                                            op.getBody()->getOperations());
  builder.setInsertionPointToEnd(rebuilt.getBody());
  NextOp::create(builder, op.getLoc(), llvm::map_to_vector(carries, std::mem_fn(&Carry::next)),
                 llvm::map_to_vector(outputs, std::mem_fn(&Output::row)), until);

  auto replace = [](Value &old, Value replacement) {
    if (old)
      old.replaceAllUsesWith(replacement);
    old = replacement;
  };
  op.getStepIndex().replaceAllUsesWith(rebuilt.getStepIndex());
  for (auto [sequence, row] : llvm::zip(sequences, rebuilt.getSequenceArgs()))
    replace(sequence.row, row);
  for (auto [carry, argument, result] :
       llvm::zip(carries, rebuilt.getCarryArgs(), rebuilt.getFinalCarries())) {
    replace(carry.argument, argument);
    replace(carry.result, result);
  }
  for (auto [output, result] : llvm::zip(outputs, rebuilt.getOutputs()))
    replace(output.result, result);
  // Some of these may have been arguments of the old body.
  NextOp next = rebuilt.getNext();
  until = next.getUntil();
  for (auto [carry, value] : llvm::zip(carries, next.getCarries()))
    carry.next = value;
  for (auto [output, row] : llvm::zip(outputs, next.getRows()))
    output.row = row;
  std::exchange(op, rebuilt).erase();
  refineTypes(builder, op);
}

Value tgraph::getAccumulatedTerm(const Loop::Carry &carry) {
  auto sum = carry.next.getDefiningOp<AddOp>();
  if (!sum || sum.getNumOperands() != 2 || !sum->hasOneUse() || !carry.argument.hasOneUse() ||
      !llvm::is_contained(sum.getInputs(), carry.argument))
    return {};
  return sum.getOperand(sum.getOperand(0) == carry.argument ? 1 : 0);
}

/// A longer row already fills vectors inside the loop.
static bool isShortRow(Value value) {
  constexpr int64_t kMaxRowElements = 16;
  return getStaticSize(getShape(value)).value_or(INT64_MAX) <= kMaxRowElements;
}

bool tgraph::canWorkOnAllSteps(Operation *op, ScanOp scan, function_ref<bool(Value)> isStacked) {
  auto isReady = [&](Value operand) {
    return isShortRow(operand) && (isStacked(operand) || isDefinedOutside(operand, scan));
  };
  return (isa<ElementOp, ReduceOp>(op) || arrangesAxes(op)) && isShortRow(op->getResult(0)) &&
         llvm::all_of(op->getOperands(), isReady) && llvm::any_of(op->getOperands(), isStacked) &&
         isSureToSucceed(op);
}
