#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_SAMPLES_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_SAMPLES_H

#include "Omens.h"

namespace tgraph {

/// An omen at the two ends of a stretch, and a hair inside each.
struct Samples {
  static constexpr double kHair = 0x1p-20;
  static constexpr std::array kShares{0.0, kHair, 1 - kHair, 1.0};
  /// The copies that are at the two ends.
  static constexpr std::array<size_t, 2> kEnds{0, 3};

  /// Those of all the copies that `take` reads.
  static SmallVector<double> listShares(const Omens &omens);
  /// `differ` is set if the copies' arrays are not of one size.
  static Samples take(const Omens &omens, const Omen &omen, const Copies &copies, Formula &differ);
  /// With 0 in those elements, which then tell of nothing.
  Samples without(Formula isDropped) const;
  Samples map(function_ref<Formula(Formula)> change) const;

  Formula crosses() const { return abs(apply<SignOp>(last) - apply<SignOp>(first)) > 0; }
  /// Where a line would cross.
  Formula getShare() const { return first / (first - last); }
  /// How near it is known to come to 0.
  Formula getLeast() const { return dropWhere(crosses(), lesser(abs(first), abs(last))); }
  /// The greater change over a hair. That of a staircase is 0.
  Formula getSteepest() const;

  /// Whether it changes by more than `reach`, or would at an end's slope.
  Formula goesBeyond(Formula reach) const;
  /// Whether it turns round in between, and may go further than `reach` on the way.
  Formula turnsBeyond(Formula reach) const;
  /// If it is level at an end, it may have turned, unless it has come to rest at 0.
  Formula mayTurnBeyond(Formula reach) const;
  /// Whether it is an exponent that passes where its function changes, with a long stride.
  Formula hidesEdge() const;
  /// Whether it is a logarithm that may dip in between.
  Formula mayDip() const;
  /// Whether it is positive, and would reach 0 in between at an end's slope.
  Formula mayClose() const;
  /// Whether it would do so from both ends at about one place, as the size of a line does.
  Formula bouncesOnce() const;
  /// Whether its size falls away steeply or has vanished at both ends.
  Formula mayPeak() const;
  /// Whether it changes by `reach` more than its ends' slopes explain.
  Formula leapsBeyond(Formula reach) const;

  // These are for what follows an inner equation.

  /// Its change over each third.
  std::array<Formula, 3> getGains() const { return {early - first, late - early, last - late}; }
  /// By how much those differ.
  Formula getBend() const;
  /// With the slopes of a parabola, where those over a hair are only the equation's error.
  Samples steadied() const;

  Formula first, second, third, last;
  /// Only a determinant has this, two hairs from the first.
  Formula further;
  /// Only what follows an inner equation has these, at a third of the way and at two.
  Formula early, late;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_SAMPLES_H
