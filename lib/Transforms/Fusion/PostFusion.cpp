#include "../Support/RulePass.h"

namespace tgraph {
#define GEN_PASS_DEF_POSTFUSIONPASS
#include "tgraph/Transforms/Passes.h.inc"

static LogicalResult inlineScalarConstants(ElemwiseOp op, PatternRewriter &rewriter) {
  BitVector inlined(op.getNumOperands());
  rewriter.setInsertionPointToStart(op.getBody());
  for (auto [input, argument] : llvm::zip(op.getInputs(), op.getBody()->getArguments())) {
    std::optional<Numbers> number = getRank(input) == 0 ? readNumbers(input) : std::nullopt;
    if (!number)
      continue;
    rewriter.replaceAllUsesWith(
        argument,
        ArrayBuilder(rewriter, op.getLoc()).constant(argument.getType(), number->front()));
    inlined.set(argument.getArgNumber());
  }
  if (inlined.none())
    return rewriter.notifyMatchFailure(op, "no operand is a scalar constant");
  rewriter.modifyOpInPlace(op, [&] {
    op->eraseOperands(inlined);
    op.getBody()->eraseArguments(inlined);
  });
  return success();
}

static void addPostFusionRules(Rules &rules) {
  rules.add("inline-scalar-constants", inlineScalarConstants);
}

namespace {
struct PostFusionPass
    : RulePass<impl::PostFusionPassBase<PostFusionPass>, addPostFusionRules, ElemwiseOp> {};
} // namespace
} // namespace tgraph
