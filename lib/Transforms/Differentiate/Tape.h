#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_TAPE_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_TAPE_H

#include "Transforms/Utils/Loop.h"

namespace tgraph {

/// What a loop keeps of each step, so that another can go through the steps backwards. It keeps all
/// that might be wanted, and the phase `scan` drops what was not.
class Tape {
public:
  Tape() = default;
  /// Puts a copy of the loop that keeps these things after it, and moves the users to the copy.
  explicit Tape(ScanOp scan);

  /// How many steps ran.
  Value count;
  /// Each has a row for each step, in order.
  SmallVector<Value> sequences;

  /// The carries at the start of `step`, given that step's row of each sequence.
  SmallVector<Value> readCarries(ArrayBuilder &arrays, Value step, ValueRange rows) const;
  /// Values of the body that need not be computed again, and the sequence that has each.
  SmallVector<std::pair<Value, unsigned>> values;

private:
  /// A generator or the like is kept in a list. An array that changes shape is padded, and its
  /// extents are the sequences that follow its own.
  struct Carry {
    Value list = {};
    unsigned sequence = 0;
    unsigned paddedAxes = 0;
  };
  SmallVector<Carry> carries;
};

/// The values of a loop's body that cost more to compute than to keep, and can be stacked.
SmallVector<Value> findCostlyValues(ScanOp scan);

/// Splits a loop in two, one inside the other, if its tape would be large. Reverse mode then keeps
/// the state at the start of each block of steps, and the tape of one block.
bool addCheckpoints(ScanOp scan, int64_t maxTapeBytes);

/// A copy of the loop, just before it, that also counts its steps. Gives that count.
Value countSteps(ScanOp scan);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_TAPE_H
