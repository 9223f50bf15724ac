// What a few runs of a slope tell about the growth of some small elements. They take differences,
// since a slope need not have a derivative.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_GROWTHRATES_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_GROWTHRATES_H

#include "Steps.h"

namespace tgraph {

struct Probe {
  const Flow &flow;
  Moment moment;
  Parts state;
  /// The elements in question, and a change of each that is small, but far above rounding.
  Parts areChosen, units;
};

/// The rates of those that make each other grow, and 0 for the others. What flows in from elsewhere
/// does not count, since it dilutes an error. Adds the runs of the slope to `cost`.
Parts findSteadyRates(const Probe &probe, Formula &cost);

/// Each element's free swing about the probe's state, as if it had one mode.
struct Swings {
  /// They are NaN where there is no swing, and for all if any element is driven from elsewhere.
  Parts frequencies;
  Parts dampings;
  /// How its orbit lies. If that stays the same, only the damping changes its size.
  Parts shapes;
};

Swings findSwings(const Probe &probe);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_GROWTHRATES_H
