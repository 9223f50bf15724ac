// Each test of a bisection has twice the jumps of the last, and none of them matters. Only a run
// tells such a loop from one whose jumps are real.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_BISECTION_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_BISECTION_H

#include "Samples.h"

namespace tgraph {

struct Bisection {
  /// Runs a loop that has a choppy carry.
  static Bisection survey(const Omens &omens, ScanOp loop, Copies &copies);

  /// Whether a sample of a choppy omen is no further from 0 than the last steps have moved it.
  Formula isNoise(const Omen &omen, const Samples &u) const;

  /// Whether one of its tests closes in on 0 from both sides, or reaches it. If so, only its last
  /// step counts.
  Formula isFound;
  Formula steps;
  /// By how much each choppy omen of the body is then in doubt.
  DenseMap<const Omen *, Formula> noise = DenseMap<const Omen *, Formula>();
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_BISECTION_H
