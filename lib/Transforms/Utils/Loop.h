#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_LOOP_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_LOOP_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// A scan taken apart into lists that can be edited, and then put together around the same body.
struct Loop {
  struct Sequence {
    Value tensor, row;
  };
  struct Carry {
    Value init, argument, next;
    bool isResizable = false;
    /// Null for a new entry, until `commit`.
    Value result = {};
  };
  struct Output {
    Value row, prefix;
    int64_t window = 0;
    Value result = {};
  };

  explicit Loop(ScanOp op);

  /// Returns the row that the body sees.
  Value addSequence(Value tensor);
  /// The caller sets `next`.
  Carry &addCarry(Value init, Type resizableType = {});

  /// Replaces the op, moving its body. What was taken off the lists must be unused by now.
  void commit();

  ScanOp op;
  Value steps, until;
  std::vector<Sequence> sequences;
  std::vector<Carry> carries;
  std::vector<Output> outputs;
};

/// The most elements that a rewrite may keep for the steps of a loop: 1 MB of f64.
constexpr int64_t kMaxStackedElements = 1 << 17;

/// For a carry that only adds up a term, that term.
Value getAccumulatedTerm(const Loop::Carry &carry);

/// Whether `op` is better done before the loop, on all steps at once. `isStacked` says which values
/// of the body can be had that way.
bool canWorkOnAllSteps(Operation *op, ScanOp scan, function_ref<bool(Value)> isStacked);

/// Whether the loop runs all its steps, and its rows have a shape before it starts.
bool canRunInBlocks(const Loop &loop);
/// Puts the loop inside another, which has it run `length` steps at a time. Returns the inner one.
ScanOp runInBlocks(Loop &loop, Value length);

/// `value`, raising as a scan does if `steps` is negative.
inline Value checkSteps(ArrayBuilder &arrays, Value value, Value steps) {
  return arrays.check(value, arrays.make<LeOp>(arrays.index(0), steps), "IndexError",
                      kNegativeSteps, steps);
}

inline bool isDefinedOutside(Value value, ScanOp scan) {
  return !scan.getRegion().isAncestor(value.getParentRegion());
}

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_LOOP_H
