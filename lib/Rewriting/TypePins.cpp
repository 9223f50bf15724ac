#include "tgraph/Rewriting/TypePins.h"

#include "Dialect/Utils/Replace.h"

using namespace tgraph;

bool TypePins::isPin(Operation *op) {
  return isa_and_present<ShapeCastOp>(op) && llvm::any_of(op->getUsers(), needsExactTypes);
}

TypePins::TypePins(Operation *root) : root(root) {
  root->walk([&](Operation *op) {
    if (op == root || !needsExactTypes(op))
      return;
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      if (!isa<TensorType>(value.getType()) || !isArrayType(value.getType()) ||
          isPin(value.getDefiningOp()))
        continue;
      OpBuilder builder(op);
      operand.set(ShapeCastOp::create(builder, op->getLoc(), value.getType(), value));
      hasPinned = true;
    }
  });
}

TypePins::~TypePins() {
  if (!hasPinned)
    return;
  root->walk([](ShapeCastOp pin) {
    if (pin.getInput().getType() == pin.getType()) {
      pin.replaceAllUsesWith(pin.getInput());
      pin.erase();
    }
  });
}
