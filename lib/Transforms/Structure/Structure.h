#ifndef TGRAPH_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H
#define TGRAPH_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H

#include "tgraph/Transforms/Rules.h"

namespace tgraph {

/// What the few ops before `matrices` show of their last two axes.
Structure getStructure(Value matrices);

inline bool has(Structure known, Structure wanted) { return bitEnumContainsAll(known, wanted); }
inline bool isTriangular(Structure known) {
  return bitEnumContainsAny(known, Structure::Lower | Structure::Upper);
}
inline bool isDiagonal(Structure known) { return has(known, Structure::Lower | Structure::Upper); }

/// `x` if `value` is `x` with its last two axes swapped, and otherwise null.
Value getTransposed(Value value);

/// The op that gives `value`, if it calls this routine.
inline RoutineOp matchRoutine(Value value, StringRef name) {
  auto op = value.getDefiningOp<RoutineOp>();
  return op && op.getCallee() == name ? op : RoutineOp();
}

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_STRUCTURE_STRUCTURE_H
