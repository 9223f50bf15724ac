#ifndef TGRAPH_LIB_DIALECT_UTILS_REPLACE_H
#define TGRAPH_LIB_DIALECT_UTILS_REPLACE_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "mlir/IR/PatternMatch.h"

namespace tgraph {

/// The rewriter of a driver that revisits the users of a value whose static extents have changed.
class RefiningRewriter : public PatternRewriter {
public:
  using PatternRewriter::PatternRewriter;
};

/// Whether `op` needs its operands' types kept even under such a driver. A return gets them back
/// from its function's signature.
bool needsExactTypes(Operation *op);

/// `replacement`, cast to the type of `old` unless the driver and the users can do without that.
Value adaptReplacement(PatternRewriter &rewriter, Value old, Value replacement);

/// `replaceOp`, for values that may have other static extents than the results.
void replaceAdapting(PatternRewriter &rewriter, Operation *op, ValueRange replacements);

/// Replaces `op` by what `build` gives. If that is nothing, whatever it built is removed, and the
/// driver hears only that the op did not match, and why.
LogicalResult replaceIfBuilt(PatternRewriter &rewriter, Operation *op, StringLiteral needs,
                             function_ref<SmallVector<Value, 2>(ArrayBuilder &)> build);

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_REPLACE_H
