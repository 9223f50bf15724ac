#include "tgraph/Transforms/Rules.h"
#include "TypePins.h"

using namespace tgraph;

namespace {
class FunctionPattern : public RewritePattern {
public:
  using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;

  FunctionPattern(StringRef opName, PatternBenefit benefit, MLIRContext *context, Rewrite rewrite)
      : RewritePattern(opName, benefit, context), rewrite(std::move(rewrite)) {}
  FunctionPattern(TypeID interface, PatternBenefit benefit, MLIRContext *context, Rewrite rewrite)
      : RewritePattern(MatchInterfaceOpTypeTag(), interface, benefit, context),
        rewrite(std::move(rewrite)) {}

  LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
    return rewrite(op, rewriter);
  }

private:
  Rewrite rewrite;
};
} // namespace

void Rules::addPattern(StringRef name, std::variant<StringRef, TypeID> root, Rewrite rewrite) {
  constexpr size_t kFirstBenefit = 10000;
  PatternBenefit benefit = kFirstBenefit - patterns.getNativePatterns().size();
  auto create = [&](auto key) {
    return std::make_unique<FunctionPattern>(key, benefit, patterns.getContext(),
                                             std::move(rewrite));
  };
  std::unique_ptr<FunctionPattern> pattern = std::visit(create, root);
  pattern->setDebugName(name);
  patterns.add(std::move(pattern));
}

LogicalResult Rules::replaceResult(Operation *op, PatternRewriter &rewriter,
                                   function_ref<Value(ArrayBuilder &)> rule) {
  Operation *previous = op->getPrevNode();
  ArrayBuilder arrays(rewriter, op->getLoc());
  Value replacement = rule(arrays);
  if (!replacement) {
    while (op->getPrevNode() != previous)
      rewriter.eraseOp(op->getPrevNode());
    return failure();
  }
  if (getRank(replacement) < getRank(op->getResult(0)))
    replacement = arrays.fillLike(
        replacement, *llvm::find_if(op->getOperands(), [](Value v) { return getRank(v) > 0; }));
  // Only tgraph's ops take a scalar for a rank-0 tensor.
  if (Type type = op->getResultTypes()[0]; isa<TensorType>(replacement.getType()) &&
                                           haveSameRankAndElements(replacement.getType(), type) &&
                                           !isa<TensorType>(type) &&
                                           llvm::any_of(op->getUsers(), TypePins::isForeign))
    replacement = arrays.shapeCast(replacement, type);
  rewriter.replaceOp(op, replacement);
  return success();
}
