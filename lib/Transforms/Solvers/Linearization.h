#ifndef TGRAPH_LIB_TRANSFORMS_SOLVERS_LINEARIZATION_H
#define TGRAPH_LIB_TRANSFORMS_SOLVERS_LINEARIZATION_H

#include "Jet.h"

namespace tgraph {

/// A function's values at a point, with its Jacobian there. The point is one vector, or a few
/// scalars, whose algebra is written out so that a batch of them fills vector lanes.
class Linearization {
public:
  Linearization(PartsFunction function, const Parts &point);

  Parts multiply(const Parts &x, bool isTransposed = false) const;
  /// NaN or infinite if the matrix is singular. Each side may have a further axis.
  Parts solve(const Parts &sides, bool isTransposed = false) const;
  Parts getColumnNorms() const;
  Formula getLogDeterminant() const;
  /// Makes the matrix `diagonal * I + factor * J`.
  void shift(double diagonal, Formula factor);

  Parts values;
  /// The matrix, or its entries by columns.
  Parts entries;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SOLVERS_LINEARIZATION_H
