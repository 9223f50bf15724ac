// Small steps that the functions in `tgraph::numpy` share.

#ifndef TGRAPH_LIB_IMPORT_CONVENIENCES_H
#define TGRAPH_LIB_IMPORT_CONVENIENCES_H

#include "tgraph/Import/ArrayFunctions.h"

namespace tgraph::numpy {

SmallVector<int64_t> getAxes(Value array);
/// `f32` if all of `arrays` are, and otherwise `f64`.
Type getFloatType(ValueRange arrays);
Value asFloat(GraphBuilder &graph, Value array);
Value all(GraphBuilder &graph, Value conditions);
Value any(GraphBuilder &graph, Value conditions);
Value isZero(GraphBuilder &graph, Value array);
/// `value`, or an error unless all of `conditions` hold.
Value require(GraphBuilder &graph, Value value, Value conditions, StringRef exception,
              StringRef message);

Value multiplyExtents(GraphBuilder &graph, ValueRange extents);
Value ravel(GraphBuilder &graph, Value array);
Value moveAxis(GraphBuilder &graph, Value array, int64_t from, int64_t to);
/// `array`, repeated along a new axis of `like`.
Value repeatAlong(GraphBuilder &graph, Value array, Value like, int64_t axis);
/// The symmetric matrix that the lower triangle stands for.
Value mirrorLower(GraphBuilder &graph, Value matrix);

} // namespace tgraph::numpy

#endif // TGRAPH_LIB_IMPORT_CONVENIENCES_H
