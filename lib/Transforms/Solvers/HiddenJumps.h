// A derivative does not see a jump move. So where one is no break, the solver must refuse.

#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_HIDDENJUMPS_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_HIDDENJUMPS_H

#include "Breaks.h"

namespace tgraph {

/// A step or a panel. Each function takes a share of the way.
struct JumpSearch {
  const Variation &variation;
  const Breaks &breaks;
  const Parts &parameters;
  bool isTimeVarying;
  /// Those of the body.
  function_ref<Parts(Formula)> getArguments;
  /// What must not jump by more than `floor`.
  function_ref<Parts(Formula)> getValues;
  Formula floor;
};

/// The share of the way at which the pieces change and the values jump, or else NaN.
Formula findJump(const JumpSearch &search);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_HIDDENJUMPS_H
