#ifndef TGRAPH_LIB_CONVERSION_TOVECTOR_NEST_H
#define TGRAPH_LIB_CONVERSION_TOVECTOR_NEST_H

#include "VectorEmitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace tgraph {

/// One memref operand of a nest, at some point in the loops.
struct Stream {
  BlockArgument element;
  /// A pointer to the current element.
  Value data;
  /// For each loop, an i64; null where the operand does not move.
  SmallVector<Value, 4> strides;
  /// For an output, what the body gives it.
  Value yielded = {};
  /// For an output that is reduced in registers, the op that does so.
  Operation *combiner = nullptr;
};

/// A `linalg.generic` as pointers and strides.
struct Nest {
  /// Whether `op` has memrefs of tgraph's element types, permutations for maps, and a body whose
  /// every op has a vector form.
  static bool canDescribe(linalg::GenericOp op);
  /// Emits whatever it takes to read the memrefs' layouts.
  Nest(linalg::GenericOp op, VectorEmitter &emit);

  /// For each loop, an i64.
  SmallVector<Value> extents;
  SmallVector<Stream> streams;
};

std::optional<int64_t> getConstant(Value value);
/// A copy outside the nest of a value of its body, or null if that varies.
Value hoistScalar(OpBuilder &builder, linalg::GenericOp nest, Value value, int depth = 0);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOVECTOR_NEST_H
