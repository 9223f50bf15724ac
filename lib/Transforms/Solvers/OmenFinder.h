#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENFINDER_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENFINDER_H

#include "Omen.h"

namespace tgraph {

/// The rules that give an op its omens.
class OmenFinder {
public:
  OmenFinder(Operation *op, const Courses &courses) : op(op), courses(courses) {}

  void findCycles(Uses uses);
  void findTables(bool isInInnerSolver);
  void findThresholds(bool areMixed);
  void findEdges(bool isInInnerSolver);
  void findPoles();
  void findInnerBursts();

  // These are in MatrixOmens.cpp.
  void findSingularMatrices();
  void findSwaps();
  void findCloseEigenvalues();

  SmallVector<Omen> found;

private:
  using Role = Omen::Role;
  using Builder = decltype(Omen::build);

  static Formula takeFirst(const Parts &x) { return x[0]; }

  /// `build` is a line in the inputs, unless it `bends`.
  void add(Role role, ValueRange inputs, Builder build = takeFirst, bool bends = false);
  void addCurve(Role role, ValueRange inputs, Builder build) {
    add(role, inputs, std::move(build), /*bends=*/true);
  }
  void addExponent(Value exponent);
  void addDivisor(Value divisor);

  Operation *op;
  const Courses &courses;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENFINDER_H
