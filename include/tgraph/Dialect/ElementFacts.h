#ifndef TGRAPH_DIALECT_ELEMENTFACTS_H
#define TGRAPH_DIALECT_ELEMENTFACTS_H

#include "tgraph/Dialect/Types.h"

namespace tgraph {

struct Lanes;

/// What passes may know of an element op. Its record in ElementOps.td gives every field.
struct ElementFacts {
  /// Of a float result, as long as nothing underflows or is NaN.
  enum class Sign : uint8_t {
    Any,
    Positive,
    /// Never negative, and positive if the operand is.
    Magnitude,
    /// Positive if all float operands are, and not negative if none is.
    Least,
    /// The same, and one positive operand is enough if no other is negative.
    Sum,
    /// Positive if any operand is, and not negative if any is not.
    Greatest,
    /// That of the first operand, if it is not negative.
    First,
  };

  /// The worst that the function does at a finite point, as the distance d to it vanishes.
  enum class Pole : uint8_t {
    /// It is finite everywhere, and so is its slope.
    None,
    /// It stays finite, as sqrt(d) does, but its slope does not.
    Root,
    /// It is infinite, as log(d) is.
    Logarithm,
    /// As a power of 1 / d.
    Power,
    /// More slowly than a logarithm.
    Slow,
    Any,
  };

  /// Where an operand must be for the result to be at a pole, or NaN.
  enum class Place : uint8_t { Anywhere, UpToZero, BelowZero };

  /// The slope in each operand.
  enum class Slope : uint8_t {
    /// It is 0 wherever it exists.
    None,
    /// It does not depend on that operand, but for kinks.
    Constant,
    /// It is not 0 where the operands are finite.
    NonZero,
    Any,
  };

  /// The size of the result, as that of an operand grows without bound.
  enum class Growth : uint8_t { Bounded, Logarithm, Power, Linear, Square, Exponential, Any };

  /// How fast the result nears a finite limit at an infinite operand. Where there are several of
  /// unlike roles, the last two are claimed of the last operand only.
  enum class Settling : uint8_t { Never, Any, Exponential, Gaussian };

  /// In nanoseconds for each element of a vector loop. benchmarks/element_costs.py checks it.
  double cost;
  Sign sign;
  Pole pole;
  Place poleAt;
  Slope slope;
  Growth growth;
  Settling settling;
  /// Whether a GPU has code for it.
  bool onDevice;
  /// The runtime's function that computes it: one of the C library's, or the one whose symbol is
  /// this after `tgraph_`. Empty if `compute` does.
  StringLiteral function;
  Lanes (*compute)(ArrayRef<Lanes> operands, Type result);
};

} // namespace tgraph

#endif // TGRAPH_DIALECT_ELEMENTFACTS_H
