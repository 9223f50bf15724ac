// The branches, loops, batches, derivatives and other solvers inside a solver's function. A pulse
// or a jump may be made in any of them.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_INSIDE_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_INSIDE_H

#include "Variation.h"

namespace tgraph {

/// Those blocks of `op` that `Copies` can enter.
SmallVector<Block *, 2> getInnerBlocks(Operation *op);

/// Whether `op` runs its body all over a range, so that no one run stands for it.
inline bool hasRange(Operation *op) { return isa<IntegrateOp, OdeOp>(op); }

/// Visits each op, after those inside it unless it is a solver. `pass` hands what is known of a
/// value to a block's argument, and says whether that was news. A loop is visited again until there
/// is none.
void spreadFacts(Block &block, function_ref<void(Operation *)> visit,
                 function_ref<bool(Value from, BlockArgument to)> pass);

/// The range of an inner solver. Either end may be infinite.
struct InnerRange {
  /// The point at a place from 0 to 1. It keeps off the ends, where the function may be undefined.
  Formula locate(Formula place) const;
  Formula isFinite() const { return isFiniteNumber(high - low); }
  /// A finite end, or else 0.
  Formula getOrigin() const;
  /// The place of that.
  Formula getOriginPlace() const;

  Formula low, high;
};

/// Where in an inner solver's range the copies are, from 0 to 1.
struct Track {
  /// At the two ends of the outer solver's stretch.
  Formula first, last;
  /// By how much they may be off.
  Formula doubt;
};

/// Copies of a solver's function at several points of a stretch, which run in step.
class Copies {
public:
  using Inspector = function_ref<void(Block &)>;

  Copies(ArrayBuilder &arrays, const Variation &variation, const Parts &parameters,
         ArrayRef<double> shares, function_ref<Parts(double share)> getArguments);

  /// Adds a twin of each end. Whatever is only found to a tolerance is a little off in a twin,
  /// which so tells noise from signal.
  void addTwins();
  size_t getTwin(bool isLast) const { return points.size() - (isLast ? 1 : 2); }
  /// The copy at one end, alone.
  Copies getEnd(bool isLast) const;
  bool isSingle() const { return points.size() == 1; }
  ArrayBuilder &getArrays() const { return arrays; }

  /// A value of the body, or of a block that has been entered. Null gives null.
  Formula get(size_t point, Value value) const;
  /// Whether the copies take different arms.
  Formula partWays(IfElseOp op) const;
  /// Those that all copies have.
  Formula countRows(Value stack) const;
  InnerRange getRange(size_t point, Operation *op) const;

  /// Runs the blocks of `op` again, as far as all copies go the same way, and calls `inspect` at
  /// the end of each. That may assign the `variables`.
  void enter(Operation *op, const Variables &variables, Inspector inspect);
  /// As `enter`. Gives whether some copies have steps left that matter.
  Formula enterLoop(ScanOp loop, Variables variables, Inspector inspect);
  /// Runs the body of an op that has a range.
  void runAlong(Operation *op, const Track &track);
  void runAtReading(OdeOp op, Formula reading);

  /// Whether a loop's carry may be found only to a tolerance.
  std::function<bool(Value)> isIterate = [](Value) { return false; };

private:
  struct Point {
    IRMapping values;
    double share;
    bool isTwin = false;
  };

  explicit Copies(ArrayBuilder &arrays) : arrays(arrays) {}

  const Point &findEnd(bool isLast) const;
  void run(Block &block);
  /// Whether an iterate has hardly changed in this step.
  Formula hasSettled(ScanOp loop) const;
  void bindRows(ValueRange arguments, ValueRange stacks, Formula position);
  /// What `combine` makes of the copies of `value`.
  Formula fold(Value value, Formula (*combine)(Formula, Formula)) const;

  ArrayBuilder &arrays;
  SmallVector<Point, 0> points;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_INSIDE_H
