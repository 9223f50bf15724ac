// Branches, and the ops that bring rules of their own.

#include "Rules.h"

namespace tgraph {

static void pushThroughBranch(IfElseOp op, ForwardSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  auto active = llvm::filter_to_vector(op->getResults(), [&](Value result) {
    return sweep.isActive(result) && isArrayType(result.getType());
  });
  for (unsigned region : {0, 1}) {
    YieldOp yield = op.getYield(region);
    sweep.run(*yield->getBlock());
    arrays.builder.setInsertionPoint(yield);
    for (OpResult result : active)
      yield.getValuesMutable().append(
          sweep.getTangentOrZeros(yield.getOperand(result.getResultNumber())));
  }

  arrays.builder.setInsertionPoint(op);
  SmallVector<Type> types(op.getResultTypes());
  llvm::append_range(types, llvm::map_range(active, std::mem_fn(&Value::getType)));
  auto both = IfElseOp::create(arrays.builder, op.getLoc(), types, op.getCondition());
  both.getThenRegion().takeBody(op.getThenRegion());
  both.getElseRegion().takeBody(op.getElseRegion());
  // A new value may have the address of an erased one.
  for (Value result : both.getResults())
    sweep.setTangent(result, {});
  for (auto [result, tangent] : llvm::zip(active, both.getResults().take_back(active.size())))
    sweep.setTangent(both.getResult(result.getResultNumber()), tangent);
  op->replaceAllUsesWith(both.getResults().drop_back(active.size()));
  op.erase();
}

/// The branch's own work is done again inside, since it may raise if it runs anywhere else.
static void pullThroughBranch(IfElseOp op, ReverseSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  auto captures = llvm::filter_to_vector(getCaptures(op), [&](Value capture) {
    return sweep.isActive(capture) && isArrayType(capture.getType());
  });
  auto weights = llvm::map_to_vector(op.getResults(),
                                     [&](Value result) { return sweep.getCotangent(result); });
  auto reaches = llvm::map_to_vector(op.getResults(), [&](Value result) {
    return isFloat(result) ? sweep.getReach(result) : Value();
  });
  auto starts = llvm::map_to_vector(captures, [&](Value capture) { return sweep.take(capture); });

  auto pullThrough = [&](Region &region) {
    SmallVector<Value> ends = copyBlock(arrays, region.front(), ValueRange());
    for (auto [end, weight] : llvm::zip(ends, weights))
      end = weight ? end : Value();
    ReverseSweep inner(sweep, ends, [&](Value value) { return sweep.isActive(value); });
    for (auto [capture, start] : llvm::zip(captures, starts))
      inner.resume(capture, start);
    for (auto [end, weight, reach] : llvm::zip(ends, weights, reaches))
      inner.seed(end, weight, reach);
    inner.run();
    return llvm::map_to_vector(captures, [&](Value capture) { return inner.takeOrZeros(capture); });
  };
  ResultRange totals = arrays.ifElse(
      op.getCondition(), [&] { return pullThrough(op.getThenRegion()); },
      [&] { return pullThrough(op.getElseRegion()); });
  for (auto [capture, total] : llvm::zip(captures, totals))
    sweep.resume(capture, arrays.shapeCast(total, capture.getType()));
}

//===----------------------------------------------------------------------===//
// Markers
//===----------------------------------------------------------------------===//

/// One of the op's regions, on its results and these derivatives.
static SmallVector<Value> applyRule(ArrayBuilder &arrays, Region &rule, ValueRange derivatives) {
  SmallVector<Value> arguments = rule.getParentOp()->getResults();
  llvm::append_range(arguments, derivatives);
  return copyBlock(arrays, rule.front(), arguments);
}

static void pushThroughCustom(CustomDerivativeOp op, ForwardSweep &sweep) {
  ArrayBuilder &arrays = sweep.arrays;
  auto given = llvm::map_to_vector(op.getInputs(), [&](Value input) {
    return op.getPushforward().empty() ? sweep.getTangent(input) : sweep.getTangentOrZeros(input);
  });
  auto pullBack = [&](ValueRange weights) { return applyRule(arrays, op.getPullback(), weights); };
  SmallVector<Value> tangents = op.getPushforward().empty()
                                    ? applyTranspose(sweep, op.getResults(), pullBack, given)
                                    : applyRule(arrays, op.getPushforward(), given);
  for (auto [result, tangent] : llvm::zip(op.getResults(), tangents))
    sweep.setTangent(result, tangent);
}

static void pullThroughCustom(CustomDerivativeOp op, ReverseSweep &sweep) {
  auto weights =
      llvm::map_to_vector(op.getResults(), [&](Value result) { return sweep.takeOrZeros(result); });
  for (auto [input, term] :
       llvm::zip(op.getInputs(), applyRule(sweep.arrays, op.getPullback(), weights)))
    sweep.addCotangent(input, term);
}

static void refuseMarked(NoDerivativeOp op, Sweep &sweep) { sweep.refuse(op, op.getReason()); }

static void refuseDraw(RandomOp op, Sweep &sweep) {
  sweep.refuse(op, "write the draw as a function of its parameters and of a draw that has none");
}

void attachBranchRules(MLIRContext *context) {
  attach<IfElseOp, pushThroughBranch, pullThroughBranch>(context);
  attach<CustomDerivativeOp, pushThroughCustom, pullThroughCustom>(context);
  attach<NoDerivativeOp, refuseMarked, refuseMarked>(context);
  attach<RandomOp, refuseDraw, refuseDraw>(context);
}

} // namespace tgraph
