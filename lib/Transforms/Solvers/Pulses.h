// A few samples of an omen tell whether a stretch of a solver's range may hide a pulse.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_PULSES_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_PULSES_H

#include "Omens.h"

namespace tgraph {

/// As a share of an interval. What still looks like a pulse in so short a stretch is a jump or a
/// pole.
constexpr double kNarrowestPulse = 0x1p-44;

class Findings;

class Pulses {
public:
  Pulses(const Variation &variation, const Breaks &breaks)
      : variation(variation), omens(variation, breaks) {}

  bool haveOmens() const { return omens.areIn(variation.getBody()); }
  /// If so, the solver can only keep its points close together.
  bool mayComeUnforetold() const { return omens.haveGaps; }

  struct Stretch {
    /// The body's arguments, at a share of the way.
    function_ref<Parts(double)> getArguments;
    /// If the solver has no point at one of its ends, then even one jump or kink may go unseen.
    Formula isOpen;
    Formula isInBoundedRange;
  };
  struct Verdict {
    Formula mayHidePulse;
    /// One of the pulses that come again and again.
    Formula mayHideTrain;
    /// It has a jump or a kink.
    Formula isRough;
    /// It is 0 for a known reason.
    Formula hasVanished;
  };
  Verdict judge(const Parts &parameters, const Stretch &stretch) const;
  /// Calls `visit` with a share of the way at which a pulse of each train is at its height. That
  /// may assign the `variables`.
  void visitTrains(const Parts &parameters, function_ref<Parts(Formula share)> getArguments,
                   const Variables &variables, function_ref<void(Formula share)> visit) const;

private:
  struct Setting;

  void inspect(Block &block, Copies &copies, const Setting &setting, Findings &findings) const;
  void inspectInside(Operation *op, Copies &copies, const Setting &setting,
                     Findings &findings) const;
  void inspectLoop(ScanOp loop, Copies &copies, const Setting &setting, Findings &findings) const;

  const Variation &variation;
  Omens omens;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_PULSES_H
