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

  void follow(Operation *op);
  void findOmens(Operation *op);
  void findDivisors(Value divisor);
  Course getCourse(const Omen &omen) const;

  const Variation &variation;
  const Breaks &breaks;
  DenseMap<Value, Course> courses;
  SmallVector<Omen> omens;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_PULSES_H
