#ifndef TGRAPH_LIB_DIALECT_UTILS_EXTENTS_H
#define TGRAPH_LIB_DIALECT_UTILS_EXTENTS_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// Rewrites each `tgraph.dim` in terms of values whose extents no rule gives, such as arguments.
/// Reads each op's shape rule at most once. Returns whether it replaced any.
bool resolveExtents(Operation *root);

/// Whether the scalar `extent` is sure to be the length of this axis.
inline bool isExtentOf(Value extent, Value tensor, unsigned axis) {
  return traceScalar(extent).isSameAs(traceExtent(tensor, axis));
}

/// Whether static extents and constants show that `op`'s shape rule holds.
bool isSureToSucceed(Operation *op);

/// Whether the static extents of `op`'s results follow from its operands, and so need no check.
bool hasImpliedExtents(Operation *op);

/// The shapes of `op`'s results, which are good only for telling known extents from unknown ones.
SmallVector<Shape, 1> sketchShapes(Operation *op);

/// Whether `op` is sure to give its results, given the memory for them.
bool cannotRaise(Operation *op);

/// `value`, raising wherever `op`'s shape rule would. For rules that remove `op`.
Value keepChecks(ArrayBuilder &arrays, Operation *op, Value value);

/// A stand-in for `op` that has its shape and checks, and is filled with the scalar `fill`.
Value replaceWithFill(ArrayBuilder &arrays, Operation *op, Value fill);

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_EXTENTS_H
