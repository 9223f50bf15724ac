#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_QUADRATURE_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_QUADRATURE_H

#include "Jet.h"

namespace tgraph {

/// Integrals of some arrays. The first is a function's own, and the others are derivatives.
struct Estimate {
  Parts values, errors;
  /// Of the absolute values.
  Parts sizes;
};

struct Tolerance {
  /// What error each element of the estimate may have.
  Parts allow(const Estimate &estimate) const;
  Formula isMetBy(const Estimate &estimate) const;

  double rtol, atol;
};

using Integrand = function_ref<Parts(Formula place)>;

/// One panel of Gauss and Kronrod's rule.
Estimate integratePanel(Integrand integrand, Formula left, Formula width);

/// As shares of a panel: its ends, its outermost points, and a few between those.
SmallVector<double> listStretchEnds();

/// The integral over [0, 1], plus `known`, by panels that halve until they are good. The callbacks
/// get a panel's left and width. `onPanel` is told of each good one, and may assign to `watched`.
Estimate integrateAdaptively(Integrand integrand, const Estimate &known, Tolerance tolerance,
                             int64_t maxPanels, const Variables &watched,
                             function_ref<Formula(Formula, Formula)> mayHidePulse,
                             function_ref<void(Formula, Formula)> onPanel);

/// Whether the integrand was 0 wherever it was tried.
inline Formula isBlank(const Estimate &estimate) { return isEqual(sumParts(estimate.sizes), 0); }

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_QUADRATURE_H
