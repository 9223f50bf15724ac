// An absolute tolerance is right for an element that has died away, but not if it grows back by
// itself, as an epidemic does after a deep trough. Its error then grows with it. So the equation is
// solved again, and follows that element with no absolute tolerance.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_REGROWTH_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_REGROWTH_H

#include "Integrator.h"

namespace tgraph {

/// The logarithm of how much an error may swell.
constexpr double kMostRegrowth = 1;

/// The mean rate in a step, by the fraction, at which the elements that `areSunk` make each other
/// grow. What flows in from the others does not count, since it dilutes an error.
Parts measureRegrowth(const Flow &flow, Chord chord, const Parts &areSunk, const Parts &atols);

/// Solves once, and also gives the logarithm of each element's regrowth.
using Sweep = function_ref<std::pair<Solution, Parts>(const Parts &areFollowed)>;

/// Sweeps until all that grows back has been followed. `blank` has the types of a solution's
/// `ends`, and their number of rows unless that is 0 and they `areResizable`.
Solution followTroughs(const Equation &equation, const Parts &blank, bool areResizable,
                       Sweep sweep);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_REGROWTH_H
