#include "Replace.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/TypeUtilities.h"

using namespace tgraph;

bool tgraph::needsExactTypes(Operation *op) {
  return !isa_and_present<TGraphDialect>(op->getDialect()) &&
         !isa<func::FuncOp, func::ReturnOp>(op);
}

Value tgraph::adaptReplacement(PatternRewriter &rewriter, Value old, Value replacement) {
  Type type = old.getType();
  if (replacement.getType() == type || !haveSameRankAndElements(replacement.getType(), type))
    return replacement;
  // That driver pins the tensors of other dialects' ops, but not their scalars.
  if (dynamic_cast<RefiningRewriter *>(&rewriter) &&
      (isa<TensorType>(type) || llvm::none_of(old.getUsers(), needsExactTypes)))
    return replacement;
  // Static extents that contradict the declared ones are forgotten first, so that the cast raises.
  if (failed(verifyCompatibleShape(getShape(replacement), getShape(type))))
    replacement =
        ShapeCastOp::create(rewriter, old.getLoc(),
                            getDynamicArrayType(getRank(type), getElementType(type)), replacement);
  return ShapeCastOp::create(rewriter, old.getLoc(), type, replacement);
}

void tgraph::replaceAdapting(PatternRewriter &rewriter, Operation *op, ValueRange replacements) {
  rewriter.setInsertionPoint(op);
  SmallVector<Value, 2> adapted;
  for (auto [old, replacement] : llvm::zip(op->getResults(), replacements))
    adapted.push_back(adaptReplacement(rewriter, old, replacement));
  rewriter.replaceOp(op, adapted);
}

LogicalResult tgraph::replaceIfBuilt(PatternRewriter &rewriter, Operation *op, StringLiteral needs,
                                     function_ref<SmallVector<Value, 2>(ArrayBuilder &)> build) {
  Operation *previous = op->getPrevNode();
  OpBuilder unheard(op);
  ArrayBuilder arrays(unheard, op->getLoc());
  SmallVector<Value, 2> replacements = build(arrays);
  if (replacements.empty()) {
    while (op->getPrevNode() != previous)
      op->getPrevNode()->erase();
    return rewriter.notifyMatchFailure(op, [&](Diagnostic &reason) {
      if (arrays.refusal.empty())
        reason << "it needs " << (needs.empty() ? "something else" : needs);
      else
        reason << arrays.refusal;
    });
  }
  if (OpBuilder::Listener *listener = rewriter.getListener())
    for (Operation *built = previous ? previous->getNextNode() : &op->getBlock()->front();
         built != op; built = built->getNextNode())
      built->walk([&](Operation *inner) { listener->notifyOperationInserted(inner, {}); });
  replaceAdapting(rewriter, op, replacements);
  return success();
}
