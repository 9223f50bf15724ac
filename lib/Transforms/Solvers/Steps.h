// One step of a differential equation, by each of two methods.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_STEPS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_STEPS_H

#include "Jet.h"

namespace tgraph {

/// A place in an interval. The time is strictly inside that, so that a test on it takes one side.
struct Moment {
  Formula fraction, time;
};

/// An equation on one interval. The state's first `baseSize` parts depend only on each other.
struct Flow {
  Moment getMoment(Formula fraction) const;

  /// It is also asked about the first `baseSize` parts alone.
  std::function<Parts(const Moment &, const Parts &state)> slope;
  Formula begin, end;
  /// The equation's own start, before which the slope need not be defined.
  Formula origin;
  /// What makes a slope one by the fraction.
  Formula pace;
  size_t baseSize;
  /// If so, no slope reads the other parts. Otherwise the state is a jet.
  bool hasQuadratures;
  bool isLarge;
};

struct Step {
  Parts state, error;
  /// Between its ends, the state is `a + s * (b - a + (1 - s) * (c0 + s * (c1 + s * c2)))`.
  std::array<Parts, 3> curve = {};
  /// A bound on the step's length times the fastest rate of decay. Only a stiff step has one.
  Value stiffness = {};
  /// What a stiff step's matrix makes of a push on each element of the base. Elements that feed
  /// each other are negative there just if they grow too fast for the step.
  Parts response = {};
};

/// Tsitouras's pair of orders 5 and 4.
Step stepExplicitly(const Flow &flow, Formula fraction, Formula length, const Parts &state);
/// Steinebach's Rosenbrock method Rodas5P, of the same orders, with the exact Jacobian.
Step stepStiffly(const Flow &flow, Formula fraction, Formula length, const Parts &state);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_STEPS_H
