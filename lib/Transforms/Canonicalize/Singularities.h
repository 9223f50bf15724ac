#ifndef TGRAPH_LIB_TRANSFORMS_CANONICALIZE_SINGULARITIES_H
#define TGRAPH_LIB_TRANSFORMS_CANONICALIZE_SINGULARITIES_H

#include "Rewriting/Signs.h"

namespace tgraph {

/// Which floats may be NaN or infinite although the arguments are finite and nothing overflows:
/// those that come from a logarithm, a root, a division and the like.
class Singularities {
public:
  /// Ops must be visited after those that give their operands.
  void visit(Operation *op);
  /// `value` stands for `original` from now on.
  void copy(Value original, Value value);

  bool isSingular(Value value) const { return singular.contains(value); }
  bool isSingularDivisor(Value value) { return isSingular(value) || !signs.isPositive(value); }

private:
  bool hasPole(Operation *op);

  DenseSet<Value> singular;
  Signs signs;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_CANONICALIZE_SINGULARITIES_H
