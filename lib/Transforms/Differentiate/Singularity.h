// What a pole makes of a value.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SINGULARITY_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SINGULARITY_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// The slowest way in which a value may become infinite, as the distance d to a pole vanishes.
enum class Growth : uint8_t {
  Slow,
  /// As log(d).
  Logarithm,
  /// As its square.
  SquaredLogarithm,
  /// As a power of 1 / d.
  Power,
  Bounded,
};

struct Singularity {
  explicit operator bool() const { return isRough || growth != Growth::Bounded; }
  bool operator==(const Singularity &) const = default;
  Singularity operator|(const Singularity &other) const {
    return {isRough || other.isRough, std::min(growth, other.growth)};
  }

  /// Whether it may have an infinite slope where it is finite.
  bool isRough = false;
  Growth growth = Growth::Bounded;
};

/// What such a pole makes of the result.
Singularity describe(ElementFacts::Pole pole);

/// Whether the slope in this operand is constant, but for kinks and other factors.
bool isLinearIn(Operation *op, unsigned operand);
/// The least growth of this operand at which the op's slope vanishes faster than any power of d.
Growth getFlatGrowth(Operation *op, unsigned operand);
/// That of the op's result, from that of this operand.
Growth growThrough(Operation *op, unsigned operand, Growth growth);
/// Whether the op may be finite at this infinite operand, with a slope that still counts.
bool meetsInfinity(Operation *op, unsigned operand, Singularity own);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SINGULARITY_H
