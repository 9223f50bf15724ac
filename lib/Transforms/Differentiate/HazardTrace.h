#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_HAZARDTRACE_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_HAZARDTRACE_H

#include "Hazards.h"
#include "Transforms/Utils/Formula.h"

namespace tgraph {

class Sweep;

/// Which elements come from a pole, or from a steep zero, at this very point. An infinite
/// derivative anywhere else is an overflow, which the underflow of a later slope may rightly
/// absorb.
class HazardTrace {
public:
  /// It starts at operands with `source`, and goes through those with `path`.
  HazardTrace(Hazard source, Hazard path) : source(source), path(path) {}

  /// Bools for an operand with `path`. Where it cannot tell, it says true.
  Formula get(Sweep &sweep, Value value);

private:
  bool isTraced(Value value) const;
  Value derive(Sweep &sweep, Value value) const;

  Hazard source, path;
  DenseMap<Value, Value> hits;
};

/// Where the slope of an element op in this operand is infinite, although the operand is finite.
Formula isAtPole(Sweep &sweep, Operation *op, unsigned operand);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_HAZARDTRACE_H
