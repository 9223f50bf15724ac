// What the rules for linear algebra share.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MATRIXRULES_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MATRIXRULES_H

#include "Dialect/Utils/Matrices.h"
#include "Rules.h"

namespace tgraph {

void attachDeterminantRules(MLIRContext *context);

inline SmallVector<int64_t> getMatrixAxes(Value matrices) {
  return {getRank(matrices) - 2, getRank(matrices) - 1};
}

/// The distance from 1 to the next float of the type of `x`.
inline double getEpsilon(Value x) {
  int digits = cast<FloatType>(getElementType(x)).getFPMantissaWidth();
  return std::ldexp(1.0, 1 - digits);
}

/// The cotangent of the matrix, if its factor only goes into quadratic forms, solves and the log
/// determinant, as in a normal density. Otherwise null.
Formula pullThroughNormal(CholeskyOp op, ReverseSweep &sweep);

/// A full factor, raising unless it has only `count` columns. Any others are not unique.
Formula requireUnique(Formula basis, Value count);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_MATRIXRULES_H
