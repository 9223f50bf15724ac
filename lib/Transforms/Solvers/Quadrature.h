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

/// Whether its errors are within that share of its terms.
Formula isExplainedBy(const Estimate &estimate, Formula rounding);

using Integrand = function_ref<Parts(Formula place)>;

/// One panel of Gauss and Kronrod's rule.
Estimate integratePanel(Integrand integrand, Formula left, Formula width);

/// As shares of a panel: its ends, its outermost points, and a few between those.
SmallVector<double> listStretchEnds();

/// Between neighbours among a panel's points, which `getPoint` gives for each share of it.
Formula findWidestGap(ArrayBuilder &arrays, function_ref<Formula(Formula share)> getPoint);

/// What a panel's points do not tell.
struct Doubts {
  Formula mayHidePulse;
  /// Part of a train that has no end.
  Formula mayHideTrain;
  /// It is not known to be 0 all over.
  Formula mayHaveArea;
};

/// Each callback gets a panel's left and its width.
struct PanelWatch {
  function_ref<Doubts(Formula, Formula)> findDoubts;
  /// Raises `heights` to those of the trains in it.
  function_ref<void(Formula, Formula, Parts &heights)> measureTrains;
  /// It is told of each good one, and may assign the `variables`.
  function_ref<void(Formula, Formula)> onTaken;
  Variables variables;
  int64_t minPanels, maxPanels;
};

/// The integral over [0, 1], plus `known`, by panels that halve until they are good.
Estimate integrateAdaptively(Integrand integrand, const Estimate &known, Tolerance tolerance,
                             const PanelWatch &watch);

/// Whether the integrand was 0 wherever it was tried.
inline Formula isBlank(const Estimate &estimate) { return isEqual(sumParts(estimate.sizes), 0); }

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_QUADRATURE_H
