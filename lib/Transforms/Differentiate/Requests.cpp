// The two products with a Jacobian. Each sweeps its body where it stands, and then moves it out.

#include "Requests.h"

#include "Sweeps.h"

using namespace tgraph;

static Value requireShapeOf(ArrayBuilder &arrays, Value derivative, Value like) {
  return arrays.specifyShape(derivative, llvm::to_vector(llvm::seq<int64_t>(getRank(like))),
                             arrays.dims(like), "ValueError");
}

/// Moves the body before its op, and gives what it yields and then `derivatives`.
static SmallVector<Value> inlineBody(ArrayBuilder &arrays, Block &body, ValueRange derivatives) {
  Operation *op = body.getParentOp();
  auto yield = cast<YieldOp>(body.back());
  yield.getValuesMutable().append(derivatives);
  arrays.builder.setInsertionPoint(op);
  for (auto [argument, input] : llvm::zip(body.getArguments(), op->getOperands()))
    argument.replaceAllUsesWith(arrays.shapeCast(input, argument.getType()));
  op->getBlock()->getOperations().splice(op->getIterator(), body.getOperations(), body.begin(),
                                         yield->getIterator());
  return yield.getValues();
}

FailureOr<SmallVector<Value>> tgraph::expandRequest(ArrayBuilder &arrays, JvpOp op) {
  Block &body = *op.getBody();
  Operation *yield = body.getTerminator();
  Dependence activity = findActivity(body);
  auto isActive = [&](Value value) { return activity.contains(value); };
  bool hasFailed = false;
  ForwardSweep sweep({arrays, hasFailed, op}, isActive);
  for (auto [argument, input, tangent] :
       llvm::zip(body.getArguments(), op.getInputs(), op.getTangents()))
    sweep.setTangent(argument, requireShapeOf(arrays, tangent, input));
  sweep.run(body);
  if (hasFailed)
    return failure();
  arrays.builder.setInsertionPoint(yield);
  return inlineBody(arrays, body, llvm::map_to_vector(yield->getOperands(), [&](Value result) {
                      return sweep.getTangentOrZeros(result);
                    }));
}

FailureOr<SmallVector<Value>> tgraph::expandRequest(ArrayBuilder &arrays, VjpOp op) {
  Block &body = *op.getBody();
  Operation *yield = body.getTerminator();
  arrays.builder.setInsertionPoint(yield);
  bool hasFailed = false;
  // An input whose gradient nothing reads need not have one.
  ResultRange gradients = op.getResults().take_back(body.getNumArguments());
  ReverseSweep sweep({arrays, hasFailed, op}, yield->getOperands(), [&](Value value) {
    auto argument = dyn_cast<BlockArgument>(value);
    return argument && argument.getOwner() == &body &&
           !gradients[argument.getArgNumber()].use_empty();
  });
  for (auto [result, cotangent] : llvm::zip(yield->getOperands(), op.getCotangents())) {
    Value fitted = requireShapeOf(arrays, cotangent, result);
    sweep.seed(result, fitted, isFloat(result) ? arrays.make<AbsOp>(fitted) : Value());
  }
  sweep.isPastStrongPole = arrays.truth(false);
  sweep.run();
  if (hasFailed)
    return failure();
  return inlineBody(arrays, body, llvm::map_to_vector(body.getArguments(), [&](Value argument) {
                      return sweep.takeOrZeros(argument);
                    }));
}
