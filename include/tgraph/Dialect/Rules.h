#ifndef TGRAPH_DIALECT_RULES_H
#define TGRAPH_DIALECT_RULES_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <variant>

namespace tgraph {

/// A set of rewrite patterns, each written as one function. Of those that match an op, the first
/// added wins. A replacement may have other static extents than the op. `simplify` lets the users
/// see those, and under any other driver a `tgraph.shape_cast` keeps the type that they had.
class Rules {
public:
  /// With `onlyRoot`, the set takes only the rules for the op of that name.
  explicit Rules(MLIRContext *context, StringRef onlyRoot = {})
      : patterns(context), onlyRoot(onlyRoot) {}

  /// `rule` builds and returns a replacement for the op's result, or returns null, and then
  /// whatever it built is removed. For an element op, a scalar stands for a tensor full of it.
  /// `needs` says what the rule looks for. It is the reason for a failure, unless the rule gives
  /// one through `ArrayBuilder::refuse`.
  template <typename Op>
  void add(StringRef name, Value (*rule)(Op, ArrayBuilder &), StringLiteral needs = "") {
    addFor<Op>(name, [=](Operation *op, PatternRewriter &rewriter) {
      return replaceResult(op, rewriter, needs,
                           [&](ArrayBuilder &arrays) { return rule(cast<Op>(op), arrays); });
    });
  }

  /// The same, for a rule that serves several ops.
  template <typename... Ops>
  void addForEach(StringRef name, Value (*rule)(Operation *, ArrayBuilder &),
                  StringLiteral needs = "") {
    auto rewrite = [=](Operation *op, PatternRewriter &rewriter) {
      return replaceResult(op, rewriter, needs,
                           [&](ArrayBuilder &arrays) { return rule(op, arrays); });
    };
    (addFor<Ops>(name, rewrite), ...);
  }

  /// An ordinary pattern, for an op with several results.
  template <typename Op>
  void add(StringRef name, LogicalResult (*rule)(Op, PatternRewriter &)) {
    addFor<Op>(name, [rule](Operation *op, PatternRewriter &rewriter) {
      return rule(cast<Op>(op), rewriter);
    });
  }

  FrozenRewritePatternSet freeze() { return std::move(patterns); }
  /// For a driver other than `simplify`.
  void moveTo(RewritePatternSet &set);

private:
  using Rewrite = std::function<LogicalResult(Operation *, PatternRewriter &)>;

  template <typename Op>
  void addFor(StringRef name, Rewrite rewrite) {
    if constexpr (requires { Op::getOperationName(); })
      addPattern(name, Op::getOperationName(), std::move(rewrite));
    else
      addPattern(name, Op::getInterfaceID(), std::move(rewrite));
  }
  void addPattern(StringRef name, std::variant<StringRef, TypeID> root, Rewrite rewrite);
  static LogicalResult replaceResult(Operation *op, PatternRewriter &rewriter, StringLiteral needs,
                                     function_ref<Value(ArrayBuilder &)> rule);

  RewritePatternSet patterns;
  StringRef onlyRoot;
  /// Counts those that `onlyRoot` left out too, so that a rule has one benefit in every set.
  unsigned offered = 0;
};

} // namespace tgraph

#endif // TGRAPH_DIALECT_RULES_H
