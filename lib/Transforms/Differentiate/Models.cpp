#include "Models.h"

#include "tgraph/Dialect/Derivatives.h"

namespace tgraph {

Value getModel(Operation *op) {
  auto custom = dyn_cast_if_present<CustomDerivativeOp>(op);
  if (!custom || custom.getNumOperands() != 2 || custom.getNumResults() != 1)
    return {};
  auto isIdentity = [](Region &rule) {
    return !rule.empty() && rule.front().back().getOperand(0) == rule.getArgument(1);
  };
  return llvm::all_of(op->getRegions(), isIdentity) ? custom.getInputs()[0] : Value();
}

Models::Models(Block &body, ArrayRef<Value> alsoVarying)
    : body(body), activity(findActivity(body, alsoVarying)), builder(body.getParentOp()),
      arrays(builder, body.getParentOp()->getLoc()) {
  body.walk([&](Operation *op) {
    if (llvm::any_of(op->getResults(), [&](Value result) { return activity.contains(result); }))
      ops.push_back(op);
  });
}

ArrayBuilder &Models::before(Operation *op) {
  builder.setInsertionPoint(op);
  arrays.location = op->getLoc();
  return arrays;
}

ArrayBuilder &Models::after(Value value) {
  builder.setInsertionPointAfterValue(value);
  arrays.location = value.getLoc();
  return arrays;
}

Formula Models::getLost(Formula like) {
  if (!lost)
    lost.emplace(arrays, &body.front());
  return apply<SinOp>(lost->get(like, /*causes=*/{}));
}

void Models::add(Value value, Value model) { models[value] = model; }

size_t Models::apply() {
  auto identity = [](ValueRange arguments) { return SmallVector<Value>{arguments[1]}; };
  SmallVector<Operation *> carriers;
  for (auto [value, model] : models) {
    Value whole = after(value).fillLike(model, value);
    carriers.push_back(buildCustomDerivative(
        arrays, value, arrays.shapeCast(whole, value.getType()), identity, identity));
  }
  for (Operation *carrier : carriers)
    carrier->getOperand(0).replaceUsesWithIf(carrier->getResult(0), [&](OpOperand &use) {
      return use.getOwner() != carrier && !isa<DimOp>(use.getOwner());
    });
  return models.size();
}

} // namespace tgraph
