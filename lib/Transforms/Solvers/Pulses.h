// A solver sees its function only at some points, and a pulse between them leaves no trace there.
// But a formula makes a pulse from something broad, as exp(-u * u) does from u, and a few samples
// of that tell where the pulse is.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_PULSES_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_PULSES_H

#include "Breaks.h"

namespace tgraph {

/// As a share of an interval. What still looks like a pulse in so short a stretch is a jump or a
/// pole.
constexpr double kNarrowestPulse = 0x1p-44;

/// The values of a body that foretell its pulses, in the time or in the state.
class Pulses {
public:
  Pulses(const Variation &variation, const Breaks &breaks);

  bool arePossible() const { return !omens.empty(); }
  struct Stretch {
    /// The body's arguments, at a share of the way.
    function_ref<Parts(double)> getArguments;
    /// If the solver has no point at one of its ends, then even one jump or kink may go unseen.
    Formula isOpen;
    /// What repeats for ever cannot all be found.
    Formula isInBoundedRange;
  };
  Formula mayHide(const Parts &parameters, const Stretch &stretch) const;

private:
  /// How a value changes along a stretch.
  struct Course {
    /// The nearest value that it is a line in. Null if it is constant.
    Value root;
    bool isCurved = false, isExponential = false, repeats = false;
    /// It comes from a loop that feeds a curve back in. Once that has converged, it is noise.
    bool isIterate = false;

    Course join(const Course &other) const;
    bool operator==(const Course &) const = default;
  };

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

  struct Omen {
    Role role;
    /// The two values from which `build` makes it. The second may be null.
    Value first, second;
    Formula (*build)(Formula first, Formula second);
  };

  using Omens = SmallVector<Omen>;
  struct Findings;

  bool pass(Value from, BlockArgument to);
  void follow(Operation *op);
  bool mayForetell(Operation *op) const;
  void findOmens(Block &block, DenseSet<Value> &watched);
  void findOmens(Operation *op, Omens &found) const;
  void findDivisors(Value divisor, Omens &found) const;
  Course getCourse(const Omen &omen) const;
  void inspect(Block &block, Copies &copies, const Stretch &stretch, Findings &findings) const;

  const Variation &variation;
  const Breaks &breaks;
  DenseMap<Value, Course> courses;
  /// A block has an entry if it has omens, or if a block inside it has.
  DenseMap<Block *, Omens> omens;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_PULSES_H
