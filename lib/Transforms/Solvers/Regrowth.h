// An absolute tolerance is right for an element that has died away, but not if it grows back by
// itself, as an epidemic does after a deep trough. Its error then grows with it. So the equation is
// solved again, and follows that element with no absolute tolerance.
//
// The same goes for the derivatives of an element that is exactly at rest. One that moves keeps the
// steps short enough for them.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_REGROWTH_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_REGROWTH_H

#include "Integrator.h"

namespace tgraph {

/// What one sweep learns about the elements of the flow's base. An element has sunk where its
/// `atol` outweighs its `rtol` by far.
class Regrowth {
public:
  struct Attempt {
    const Flow &flow;
    /// The `atols` are those that would hold if nothing were followed.
    const Parts &before, &after, &atols;
    /// The `fraction` is where it starts.
    Formula fraction, length;
  };

  struct Outcome {
    double rtol;
    Formula atol, isAccepted, isStiff;
    /// As in `Step`, or zeros.
    const Parts &response;
  };

  Regrowth(const Parts &areFollowed, ArrayBuilder &arrays);
  /// The logarithm of how much each may have grown by itself while it had sunk.
  Parts getGrowth() const;
  /// With `least` for those that are followed.
  Parts getAtols(const Attempt &step, double least = kTiny) const;
  /// The state after the step, in which nothing has faded to 0. That could not be seen to grow.
  Parts keepTraces(const Attempt &step) const;
  /// Gives whether one that is followed may have grown back from too little for a float.
  Formula watch(const Attempt &step, const Outcome &outcome);

private:
  /// A dear probe stands for several steps, so that a long front does not slow the solver by much.
  struct Schedule {
    /// The runs of the slope that it may spend, and the time that its next probe stands for.
    Formula credit, unprobed;
  };

  size_t countWatched(const Attempt &step) const;
  void probe(Parts &growth, const Attempt &step, const Parts &areSunk, const Parts &areRinging,
             const Outcome &outcome);

  Parts areFollowed;
  /// For each, the growth, and in how many steps it has swung through 0 and has fallen while it had
  /// sunk. A loop carries one vector at less cost than many.
  Formula record;
  Formula hasAnyRung;
  /// For all that have sunk, and for those near the top, which are few and will soon have left.
  Schedule deep, shallow;
  Variables schedules{deep.credit, deep.unprobed, shallow.credit, shallow.unprobed};

public:
  /// All that `watch` changes.
  Variables variables{record, hasAnyRung, schedules};
};

/// Solves once.
using Sweep = function_ref<Solution(Regrowth &)>;

/// Sweeps until all that grows back has been followed. `blank` has the types of a solution's
/// `ends`, and their number of rows unless that is 0 and they `areResizable`.
Solution followTroughs(const Equation &equation, const Parts &blank, bool areResizable,
                       Sweep sweep);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_REGROWTH_H
