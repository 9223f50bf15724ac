// An infinite range is followed far beyond where its function has vanished. There a scale
// overflows, a probability rounds to 0, and a formula that is right elsewhere breaks down.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_FAROUT_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_FAROUT_H

#include "Variation.h"

namespace tgraph {

/// The function, whose derivatives are 0 where the finite terms of an exponent make it vanish.
/// Another term may be the logarithm of 0 there.
Formula callFarOut(const Variation &variation, const Parts &parameters, Formula point);

/// The function, or NaN where `isLenient` holds and it fails a check, or a solver in it does.
Formula callLeniently(const Variation &variation, const Parts &parameters, Formula point,
                      Formula isLenient);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_FAROUT_H
