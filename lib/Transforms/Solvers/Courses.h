// How each value of a solver's function changes as the solver's own variables do.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_COURSES_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_COURSES_H

#include "Breaks.h"

namespace tgraph {

/// A product of this depth may be far narrower than its factors.
constexpr unsigned kDeepProduct = 4;

struct Course {
  /// The nearest value that it is a line in. Null if it is constant.
  Value root;
  bool isCurved = false, isExponential = false, repeats = false;
  /// It comes from a loop that feeds a curve back in. Once that has converged, it is noise.
  bool isIterate = false;
  /// It hangs on tests of an iterate. In a bisection, each has twice the jumps of the last.
  bool isChoppy = false;
  bool followsJump = false;
  /// It comes from an equation's state, which may turn round within a step.
  bool followsState = false;
  /// It comes from an inner equation, whose error may change at random over a hair.
  bool followsEquation = false;
  /// How often its degree has doubled, up to `kDeepProduct`.
  unsigned doublings = 0;

  bool mayTurn() const { return isCurved || followsState; }
  Course join(const Course &other) const;
  bool operator==(const Course &) const = default;
};

class Courses {
public:
  explicit Courses(Block &body);

  bool moves(Value value) const { return courses.contains(value); }
  Course get(Value value) const { return courses.lookup(value); }
  /// All that holds of any of them, with the root of the highest rank.
  Course get(ValueRange values) const;
  /// Whether a shape may change too.
  bool mayBeRagged() const { return isAnyRagged; }

private:
  bool pass(Value from, BlockArgument to);
  void follow(Operation *op);

  DenseMap<Value, Course> courses;
  bool isAnyRagged = false;
};

bool isRounding(Operation *op);
/// Whether `op` multiplies moving values by each other.
bool multipliesCurves(Operation *op, const Courses &courses);
/// Whether `op` turns a float into a place in a table.
bool givesPosition(Operation *op);
/// The operand in which `op` repeats, or null.
Value getPhase(Operation *op);
/// The operands away from whose 0 `op` levels off or soars.
ValueRange getExponents(Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_COURSES_H
