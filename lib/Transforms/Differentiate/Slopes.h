// The partial derivatives of element ops, written in element ops. Both modes use them.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SLOPES_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SLOPES_H

#include "Transforms/Utils/Formula.h"

namespace tgraph {

/// An element op's operands `x` and its result `y`.
struct Point {
  /// Null, for a rule that has no derivative to give.
  Formula refuse(StringRef reason) const {
    refusal = reason;
    return y.with(Value());
  }

  SmallVector<Formula, 3> x;
  Formula y;
  /// Of the first k + 1 operands, and of the last k + 1, as far as they have been needed.
  mutable std::array<SmallVector<Formula>, 2> partialProducts = {};
  mutable StringRef refusal = {};
};

/// A link of the chain rule: `change` times the derivative in the operand at `by`, where any zero
/// absorbs.
using Link = Formula (*)(const Point &point, unsigned by, Formula change);

struct ElementFunction {
  /// The op of tgraph's that computes it, if there is one.
  TypeID op;
  Link link;
};

/// Null for any op but tgraph's element ops, and the functions of floats in `arith` and `math`.
const ElementFunction *findElementFunction(OperationName name);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SLOPES_H
