#ifndef TGRAPH_LIB_TRANSFORMS_ADOPT_ADOPTER_H
#define TGRAPH_LIB_TRANSFORMS_ADOPT_ADOPTER_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// Builds tgraph's ops just before one of upstream's. tgraph has no `index`, so such a value passes
/// through its ops as an i64.
class Adopter {
public:
  explicit Adopter(Operation *op) : builder(op), arrays(builder, op->getLoc()) {}

  Value convert(Value value, Type type);
  Value toOwn(Value value) {
    return value.getType().isIndex() ? convert(value, builder.getI64Type()) : value;
  }
  SmallVector<Value> toOwn(ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) { return toOwn(value); });
  }

  OpBuilder builder;
  ArrayBuilder arrays;
};

// Each of these gives the results of an op that `isAdoptable`, up to `Adopter::convert`.
SmallVector<Value> adoptControlFlow(Adopter &adopter, Operation *op);
SmallVector<Value> adoptMaths(Adopter &adopter, Operation *op);
Value adoptTensorOp(Adopter &adopter, Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_ADOPT_ADOPTER_H
