#include "tgraph/Dialect/Rules.h"
#include "Dialect/Utils/Replace.h"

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
  constexpr unsigned kFirstBenefit = 10000;
  PatternBenefit benefit = kFirstBenefit - offered++;
  if (!onlyRoot.empty()) {
    const TypeID *interface = std::get_if<TypeID>(&root);
    if (interface ? !OperationName(onlyRoot, patterns.getContext()).hasInterface(*interface)
                  : std::get<StringRef>(root) != onlyRoot)
      return;
    root = onlyRoot;
  }
  auto create = [&](auto key) {
    return std::make_unique<FunctionPattern>(key, benefit, patterns.getContext(),
                                             std::move(rewrite));
  };
  std::unique_ptr<FunctionPattern> pattern = std::visit(create, root);
  pattern->setDebugName(name);
  patterns.add(std::move(pattern));
}

void Rules::moveTo(RewritePatternSet &set) {
  for (std::unique_ptr<RewritePattern> &pattern : std::exchange(patterns.getNativePatterns(), {}))
    set.add(std::move(pattern));
}

LogicalResult Rules::replaceResult(Operation *op, PatternRewriter &rewriter, StringLiteral needs,
                                   function_ref<Value(ArrayBuilder &)> rule) {
  if (isa<SubtensorOp, IncSubtensorOp>(op) && isa<ElemwiseOp>(op->getParentOp()))
    return rewriter.notifyMatchFailure(op, "an access to a table must keep its form");
  return replaceIfBuilt(rewriter, op, needs, [&](ArrayBuilder &arrays) -> SmallVector<Value, 2> {
    Value replacement = rule(arrays);
    if (!replacement)
      return {};
    if (getRank(replacement) < getRank(op->getResult(0)))
      replacement = arrays.fillLike(
          replacement, *llvm::find_if(op->getOperands(), [](Value v) { return getRank(v) > 0; }));
    return {replacement};
  });
}
