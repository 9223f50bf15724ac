// An equation can make a burst from a slope that has no omens, as z' = z * z does. An outer solver
// must not step over the times or parameters for which a reading catches that. Once it has been
// passed, it leaves its mark on what the inner solver has done so far.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_TRAVEL_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_TRAVEL_H

#include "Samples.h"

namespace tgraph {

/// The state in each step, as in `Step`. Each has a row for each step.
struct Curves {
  Formula before, after, c0, c1, c2;
};

/// Several running totals for each element of the state, each with a row for each step.
Parts keepLedgers(const Curves &curves, double rtol, Formula atol);

/// From samples of the ledgers at the readings, stacked along a first axis.
Formula mayHideBurst(const Samples &ledgers);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_TRAVEL_H
