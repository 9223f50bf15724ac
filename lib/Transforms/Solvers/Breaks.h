// Where a solver's function changes from one formula to another. A solver could step over such a
// place, and a derivative would not see it move.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_BREAKS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_BREAKS_H

#include "Pieces.h"

namespace tgraph {

/// The tests and kinks of a body whose first argument is a time.
class Breaks {
public:
  /// Only a time that `isBounded` can have all the breaks of a periodic function listed.
  Breaks(const Variation &variation, bool isBounded);

  /// Whether any lies at a time that is known beforehand, and whether such a time varies.
  bool hasTimes() const { return !foreseen.empty(); }
  bool doTimesVary() const { return isAnyVarying; }
  bool foresees(Operation *op) const { return foreseenOps.contains(op); }
  /// Those times, as one vector.
  Formula buildTimes(ArrayBuilder &arrays, const Parts &parameters, Formula from, Formula to) const;

  bool areAllForeseen() const { return others.empty(); }
  /// Whether any other may move. All that read the time do, if the times of the solver vary.
  bool hasUnforeseen(bool isTimeVarying) const { return !getWatched(isTimeVarying).empty(); }
  /// Whether those may be countless.
  bool mayBeStairs(bool isTimeVarying) const;
  /// Numbers that change only where one of those is passed.
  Parts buildPieces(const Parts &parameters, const Parts &arguments, bool isTimeVarying) const;

private:
  struct Reads {
    bool time = false, state = false, parameter = false;
    /// It is a number from outside the body, plus the time times another.
    bool isLine = true;
    /// If set, it is such a line in the result of this `mod`, and not in the time.
    Operation *cycle = nullptr;
    /// It may go to infinity, or come from the size of something.
    bool hasPole = false, hasSize = false;
  };

  struct Break {
    /// They are equal there. Null stands for 0.
    Value left, right;
    /// If set, it comes again whenever this op's first operand has gone on by a period.
    Operation *cycle;
  };

  bool isOuter(Operation *op) const { return op->getParentOp() == variation.op; }
  bool isCycle(Operation *op) const;
  Reads read(Value value) const;
  bool pass(Value from, BlockArgument to);
  void visit(Operation *op);
  void visitJumps(OdeOp op);
  void visitPoles(Operation *op);
  SmallVector<Operation *> getWatched(bool isTimeVarying) const;

  const Variation &variation;
  bool isBounded;
  DenseMap<Value, Reads> reads;
  SmallVector<Break> foreseen;
  DenseSet<Operation *> foreseenOps;
  /// With what decides where they are.
  llvm::MapVector<Operation *, Reads> others;
  bool isAnyVarying = false;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_BREAKS_H
