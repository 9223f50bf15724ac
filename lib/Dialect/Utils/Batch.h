#ifndef TGRAPH_LIB_DIALECT_UTILS_BATCH_H
#define TGRAPH_LIB_DIALECT_UTILS_BATCH_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "mlir/IR/IRMapping.h"

namespace tgraph {

/// Builds ops for many members at once, whose values are stacked along new first axes. A value that
/// all members share keeps its rank. Each op says how through `BatchableOp`.
class Batch {
public:
  Batch(ArrayBuilder &arrays, ValueRange extents) : arrays(arrays), extents(extents) {}

  unsigned getRank() const { return extents.size(); }

  /// `op` on these operands, each stacked or shared. No results if it cannot be batched on them.
  SmallVector<Value> build(Operation *op, ValueRange operands);
  /// Builds `op` on what `stacks` has for its operands, and adds its results to that. An operand
  /// that is not there is shared. Fails if the op cannot be batched on these.
  LogicalResult add(Operation *op, IRMapping &stacks);

  /// `stack`, which stands for `original`, with the batch's axes even if it is shared.
  Value spread(Value stack, Value original);
  /// Axes of a member, as axes of a stack.
  SmallVector<int64_t> shift(ArrayRef<int64_t> axes) const;
  /// The batch's own axes.
  SmallVector<int64_t> getAxes() const;

  ArrayBuilder &arrays;
  SmallVector<Value> extents;
};

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_BATCH_H
