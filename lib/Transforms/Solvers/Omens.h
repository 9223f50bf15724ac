// A solver sees its function only at some points, and a pulse between them leaves no trace there.
// But a formula makes a pulse from something broad, as exp(-u * u) does from u. That is its omen.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENS_H

#include "Breaks.h"

namespace tgraph {

/// How far from 0 an exponent's function still changes.
constexpr double kEdgeWidth = 4;

/// How a value changes along a stretch.
struct Course {
  /// The nearest value that it is a line in. Null if it is constant.
  Value root;
  bool isCurved = false, isExponential = false, repeats = false;
  /// It comes from a loop that feeds a curve back in. Once that has converged, it is noise.
  bool isIterate = false;
  /// It hangs on tests of an iterate. In a bisection, each of those has twice the jumps of the
  /// last.
  bool isChoppy = false;

  Course join(const Course &other) const;
  bool operator==(const Course &) const = default;
};

struct Omen {
  enum class Role : uint8_t {
    /// Its function changes within a few units of 0, and hardly at all beyond.
    Exponent,
    /// Its function changes where it is 0.
    Threshold,
    Divisor,
    /// Its function repeats or looks up a table, so it may change by 1 at most.
    Phase,
    /// A whole number, which jumps.
    Count,
  };

  bool isCyclic() const { return role == Role::Phase || role == Role::Count; }
  /// Its value in one of the copies, which is finite or NaN.
  Formula sample(const Copies &copies, size_t point) const;

  Role role;
  /// The two values from which `build` makes it. The second may be null.
  Value first, second;
  Formula (*build)(Formula first, Formula second);
  /// There is one for each knot of a table.
  bool isKnot = false;
};

/// The values of a body that foretell its pulses, in the time or in the state.
class Omens {
public:
  Omens(const Variation &variation, const Breaks &breaks);

  /// Whether there are any in this block, or in one inside it.
  bool areIn(Block &block) const { return omens.contains(&block); }
  bool areIn(Operation *op) const;
  bool areInSeveralBlocks() const { return omens.size() > 1; }
  ArrayRef<Omen> get(Block &block) const { return omens.at(&block); }
  /// Whether the result of a solver's body has a factor of 0 at these points, which has omens of
  /// its own or is constant. Then its plain edges are of no account, and a likelihood has very
  /// many.
  Formula hasVanished(Block &block, const Copies &copies, ArrayRef<size_t> points) const;
  bool isPlainEdge(const Omen &omen) const {
    return omen.role == Omen::Role::Exponent && !getCourse(omen).isCurved;
  }
  Course getCourse(Value value) const { return courses.lookup(value); }
  Course getCourse(const Omen &omen) const;

  /// Whether a pulse could be made with no omen, as in a function that the host computes.
  bool haveGaps = false;
  /// Whether some come from a value that is found only to a tolerance.
  bool mayBeNoise = false;
  /// Whether their shapes may change along a stretch.
  bool mayBeRagged = false;

private:
  using List = SmallVector<Omen>;

  bool pass(Value from, BlockArgument to);
  void follow(Operation *op);
  bool isOpaque(Operation *op) const;
  void find(Block &block, DenseSet<Value> &watched);
  void find(Operation *op, bool feedsOmen, List &found) const;
  void findExponents(Value exponent, List &found) const;
  void findDivisors(Value divisor, List &found) const;

  const Variation &variation;
  const Breaks &breaks;
  DenseMap<Value, Course> courses;
  DenseMap<Block *, List> omens;
};

/// Whether anything inside `op` repeats.
bool hasWaves(Operation *op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_OMENS_H
