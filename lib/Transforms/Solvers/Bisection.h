// Each test of a bisection has twice the jumps of the last, and none of them matters. Only a run
// tells such a loop from one whose jumps are real.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_BISECTION_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_BISECTION_H

#include "Samples.h"

namespace tgraph {

class Bisection {
public:
  /// Runs a loop that has a choppy carry.
  Bisection(const Omens &omens, ScanOp loop, Copies &copies, const Bisection *outer);

  /// Where the samples of a choppy omen tell of nothing, for this loop or one around it.
  Formula isIdle(const Omen &omen, const Samples &u) const;

  /// Whether one of its tests closes in on 0 from both sides, or reaches it.
  Formula isFound;
  Formula steps;
  /// The steps that the copies have begun. Whoever enters the loop counts them.
  Formula step;

private:
  /// How a choppy omen of the body ends.
  struct Ending {
    Formula closesIn;
    /// By how much the last steps leave it in doubt.
    Formula noise;
  };

  ScanOp loop;
  const Bisection *outer;
  DenseMap<const Omen *, Ending> endings;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_BISECTION_H
