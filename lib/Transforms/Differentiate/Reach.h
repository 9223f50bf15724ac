#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REACH_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REACH_H

#include "Sweeps.h"
#include "Transforms/Utils/Formula.h"

namespace tgraph {

/// Which elements the results of a reverse sweep depend on. The others have a cotangent of 0 all
/// around the point: they are not read, lie in an arm that is not chosen, or meet a zero factor.
///
/// It goes along with the sweep, with weights that are never negative and so cannot cancel. Where
/// it cannot tell, it says that an element is reached, which at worst makes a slope NaN.
class CotangentReach {
public:
  /// `blank` is like the sweep, but has no cotangents.
  explicit CotangentReach(ReverseSweep blank) : tensors(std::move(blank)) {}

  /// Positive where `value` is reached. A scalar stands for a tensor full of it.
  Formula get(Value value);
  void add(Value value, Formula weight);
  /// Passes the weights of `op`'s results to its operands.
  void pull(Operation *op);

private:
  /// The weight that all elements have, and then the rest. Either may be null.
  std::array<Formula, 2> getParts(Value value);
  void pullThroughElements(Operation *op, Formula weight);
  void pullThroughDot(DotOp op, Formula weight);
  void pullThroughAny(Operation *op);

  /// These cost nothing to pass on, and most weights are of this kind.
  DenseMap<Value, Value> uniform;
  ReverseSweep tensors;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_REACH_H
