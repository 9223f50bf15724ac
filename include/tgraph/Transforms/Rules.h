#ifndef TGRAPH_TRANSFORMS_RULES_H
#define TGRAPH_TRANSFORMS_RULES_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "mlir/IR/PatternMatch.h"
#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <map>
#include <set>
#include <variant>

namespace tgraph {

/// A set of rewrite patterns, each written as one function. Of those that match an op, the first
/// added wins. Rules may change static extents, so they need `simplify` as their driver.
class Rules {
public:
  explicit Rules(MLIRContext *context) : patterns(context) {}

  /// `rule` builds and returns a replacement for the op's result, or returns null, and then
  /// whatever it built is removed. For an element op, a scalar stands for a tensor full of it.
  template <typename Op>
  void add(StringRef name, Value (*rule)(Op, ArrayBuilder &)) {
    addFor<Op>(name, [rule](Operation *op, PatternRewriter &rewriter) {
      return replaceResult(op, rewriter,
                           [&](ArrayBuilder &arrays) { return rule(cast<Op>(op), arrays); });
    });
  }

  /// The same, for a rule that serves several ops.
  template <typename... Ops>
  void addForEach(StringRef name, Value (*rule)(Operation *, ArrayBuilder &)) {
    auto rewrite = [rule](Operation *op, PatternRewriter &rewriter) {
      return replaceResult(op, rewriter, [&](ArrayBuilder &arrays) { return rule(op, arrays); });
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
  static LogicalResult replaceResult(Operation *op, PatternRewriter &rewriter,
                                     function_ref<Value(ArrayBuilder &)> rule);

  RewritePatternSet patterns;
};

/// How often each rewrite fired. A pass that derives from this shows them in profiles.
struct RewriteCounts {
  virtual ~RewriteCounts() = default;
  /// Returns whether it fired at all.
  bool count(StringRef rewrite, size_t times = 1) {
    if (times == 0)
      return false;
    fired[rewrite.str()] += times;
    unverified.insert(rewrite.str());
    return true;
  }

  std::map<std::string, size_t> fired;
  /// What was counted since the last `simplify`, which verifies the result.
  std::set<std::string> unverified;
  /// Set, with an error that names the rewrite, by `simplify`. The pass must then fail.
  bool madeInvalidIR = false;
};

/// Sweeps forward over `root` until nothing changes. At each op it refines types, folds, merges the
/// op with an equal earlier one, and tries the patterns, so a pattern always sees operands that are
/// already simplified, and equal only if they are the same value. Returns whether anything changed.
///
/// It verifies each op that a pattern makes or retypes, and keeps the types that ops of other
/// dialects see. Patterns that undo each other are named in a remark and switched off.
bool simplify(Operation *root, const FrozenRewritePatternSet &patterns, RewriteCounts &counts);

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_RULES_H
