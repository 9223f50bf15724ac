// The loops that look for a root or a minimum.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_SEARCH_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_SEARCH_H

#include "Linearization.h"

namespace tgraph {

struct SearchLimits {
  double rtol, atol;
  int64_t maxSteps;
};

struct Found {
  Parts point;
  Formula converged;
};

using ScalarFunction = function_ref<Formula(Formula)>;

/// Powell's dogleg.
Found findRoot(PartsFunction function, const Parts &start, SearchLimits limits);
/// Chandrupatla's method.
Found findRootBetween(ScalarFunction function, Formula a, Formula b, SearchLimits limits);
/// Line searches from a vector, along the directions of `method`.
Found descend(ScalarFunction objective, Formula start, SearchMethod method, SearchLimits limits);
/// Brent's method, within two bounds. It gives a bound itself if that is best.
Found minimizeBetween(ScalarFunction objective, Formula low, Formula high, SearchLimits limits);
/// The same in a bracket, which is given as three points or is looked for from two.
Found minimizeDownhill(ScalarFunction objective, const Parts &points, SearchLimits limits);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_SEARCH_H
