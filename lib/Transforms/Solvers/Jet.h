#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_JET_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_JET_H

#include "Notation.h"

namespace tgraph {

/// Some arrays with their derivatives, in blocks that each have a part for each array. The second
/// half of a jet has the tangents of the first, which is a jet too. A tangent with one more axis
/// than its array has a column there for each of many directions.
using Jet = SmallVector<Parts, 2>;
using PartsFunction = function_ref<Parts(const Parts &)>;

/// The jet of `function`'s results, at this jet of its arguments.
Jet lift(PartsFunction function, ArrayRef<Parts> arguments);

/// The parts of all blocks in a row, and the way back.
Parts flatten(ArrayRef<Parts> jet);
Jet toJet(ArrayRef<Formula> parts, size_t blocks);
/// Each block of `first`, followed by that of `second`, for as many blocks as `second` has.
Jet concatenate(ArrayRef<Parts> first, ArrayRef<Parts> second);
/// Removes the last `count` parts of each block, and gives them.
Jet takeLast(Jet &jet, size_t count);

/// One row of each part.
Jet readRows(const Jet &jet, Formula position);

/// The gradient in `points` of `function`'s results, weighted by `weights`.
Parts pullBack(PartsFunction function, const Parts &points, const Parts &weights);
/// The Jacobian of a function from a vector to a vector.
Formula getJacobian(function_ref<Formula(Formula)> function, Formula point);

/// Runs `build`, whose results no derivative will pass through, and marks its requests so.
void buildOutermost(ArrayBuilder &arrays, function_ref<void()> build);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_JET_H
