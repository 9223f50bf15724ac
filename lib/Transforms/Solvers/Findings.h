// What the samples of each kind of omen say about a stretch, alone and together.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_FINDINGS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_FINDINGS_H

#include "Pulses.h"
#include "Samples.h"

#include "llvm/ADT/MapVector.h"

namespace tgraph {

/// Two thresholds of one element may be the ends of a window.
class Windows {
public:
  /// Whether an element has crossed the thresholds so far at different places. Without their
  /// extents, two arrays are known to match only if they have one `root`.
  Formula add(Value root, const Samples &u);

private:
  using Key = std::pair<Value, Type>;
  /// The earliest share of the way, and the latest.
  llvm::MapVector<Key, Parts> ranges;
};

class Findings {
public:
  /// One run of a block.
  struct Scene {
    const Pulses::Stretch &stretch;
    /// Trains do not count here.
    Formula isFarOut;
    Formula hasVanished;
    /// Whether all the omens are here, and keep their shapes.
    bool isWhole;
    Windows windows = {};
  };

  explicit Findings(ArrayBuilder &arrays) : arrays(arrays) {}

  Variables getVariables();
  void add(const Omen &omen, const Samples &u, Scene &scene);
  Pulses::Verdict conclude(Formula hasVanished) const;

private:
  void include(const Omen &omen, Formula hides, const Scene &scene);
  void addCrossings(const Omen &omen, const Samples &u, Scene &scene);
  void addGaps(const Omen &omen, Samples u, Scene &scene);

  ArrayBuilder &arrays;

public:
  Formula mayHide = makeFlag(arrays, false);
  /// The copies take different arms, or different numbers of steps.
  Formula partWays = mayHide;
  /// Its jumps are too many to follow, but they may not be too small to matter.
  Formula hasBisection = mayHide;

private:
  Formula mayHideTrain = mayHide;
  /// The share of the way at which the first threshold is crossed, or NaN.
  Formula crossing = makeReal(arrays, NAN);
  /// Something is crossed that comes again and again.
  Formula isInTrain = mayHide;
  /// A count may start an omen afresh, as with the time since a dose. Then the ends say little.
  Formula hasCounted = mayHide, isMoving = mayHide;
  /// A gap that bounces once may have closed twice, if a kink went into it.
  Formula omensCrossed = makeReal(arrays, 0), hasSwap = mayHide;
  /// An omen that follows a jump need not go on as it began, nor end as it came.
  Formula crossesJump = mayHide, mayRestart = mayHide;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_FINDINGS_H
