// The partial derivatives of element ops, written in element ops. Both modes use them.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SLOPES_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SLOPES_H

#include "Formula.h"

namespace tgraph {

/// An element op's operands `x` and its result `y`.
struct Point {
  SmallVector<Formula, 3> x;
  Formula y;
};

/// Gives the derivative in the operand at `by`, or null if there is none.
using Slope = Formula (*)(const Point &point, unsigned by);

/// For the element op with this mnemonic, or null.
Slope findElementarySlope(StringRef mnemonic);
Slope findSpecialSlope(StringRef mnemonic);

/// A `Slope` from a function of the one operand and the result.
template <auto Function>
Formula ofOne(const Point &point, unsigned) {
  return Function(point.x[0], point.y);
}

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SLOPES_H
