#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MEMBERS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MEMBERS_H

#include "Dialect/Utils/Batch.h"

namespace tgraph {

/// The members of a batch, side by side along the first axis of each stack or along the last.
class Members {
public:
  Members(ArrayBuilder &arrays, Value count, bool areLast)
      : count(count), areLast(areLast), arrays(arrays), leading(arrays, count) {}

  /// As `Batch::build`.
  SmallVector<Value> build(Operation *op, ValueRange operands);
  /// `stack`, which stands for `original`, with the members' axis even if it is shared.
  Value spread(Value stack, Value original);
  Type getStackType(Type member);
  /// A view of a stack with the members along its first axis, and the way back from that.
  Value moveFirst(Value stack);
  Value moveBack(Value stack);

  Value count;
  bool areLast;

private:
  Value buildLast(Operation *op, ValueRange operands);
  Value buildLast(DotOp op, Value lhs, Value rhs);
  Value widen(Operation *op, ValueRange operands);
  Value repeatScalars(Value scalars, ValueRange extents);
  Value mapColumns(Value stack, function_ref<Value(Value)> map);

  ArrayBuilder &arrays;
  Batch leading;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MEMBERS_H
