#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_TRACE_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_TRACE_H

#include "Forwarding.h"

namespace tgraph {

/// The memory of one stacked output of a scan. If its size is known before the loop, it is
/// allocated there. Otherwise it is loop state, and whenever it is full the rows that still matter
/// move to a new block.
class Trace {
public:
  /// Emits what goes before the loop. `prefix` may be null, and `window` 0.
  Trace(FunctionLowering &emit, Value output, Value prefix, int64_t window, Index steps,
        bool mayStopEarly);

  void packStart(SmallVectorImpl<Value> &state) { pack({start.buffer, prefixRows}, state); }

  /// Whether the output is complete before any step, because its rows have no elements.
  Index needsNoSteps() const {
    return moves ? 0 : emit.isEmpty(ArrayRef(start.buffer.shape).drop_front());
  }

  /// Stores one step's row, taking this trace's part from `state` and adding it to `next`.
  void append(Value row, Value step, ValueRange &state, SmallVectorImpl<Value> &next);

  /// Binds the output, taking this trace's part from the loop's final `state`.
  void finish(ValueRange &state);

private:
  struct Rows {
    /// Its first extent is the capacity.
    Buffer buffer;
    Index count;
  };

  void pack(const Rows &rows, SmallVectorImpl<Value> &state);
  Rows unpack(ValueRange &state);
  Rows makeRoom(const Rows &rows, Value step);
  Rows moveLast(const Rows &rows, Index kept, Index capacity);

  FunctionLowering &emit;
  Value output;
  int64_t window;
  Index steps;
  bool mayStopEarly;
  /// Has the row extents that are known before the loop.
  Forwarding forwarding;
  Index prefixRows;
  bool moves;
  Allocation start;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_TRACE_H
