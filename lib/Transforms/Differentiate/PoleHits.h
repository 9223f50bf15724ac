#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_POLEHITS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_POLEHITS_H

#include "Formula.h"

namespace tgraph {

/// Which elements come from a pole at this very point. An infinite derivative anywhere else is an
/// overflow, which the underflow of a later slope may rightly absorb.
class PoleHits {
public:
  /// Bools for an operand with `Hazard::Singular`. Where it cannot tell, it says true.
  Formula get(ArrayBuilder &arrays, Value value);

private:
  Value derive(ArrayBuilder &arrays, Value value) const;

  DenseMap<Value, Value> hits;
};

/// Where the slope of an element op in this operand is infinite, although the operand is finite.
Formula isAtPole(ArrayBuilder &arrays, Operation *op, unsigned operand);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_POLEHITS_H
