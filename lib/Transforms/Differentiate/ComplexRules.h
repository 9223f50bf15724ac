// The poles of complex functions, for the analyses that know those of real ones.

#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_COMPLEXRULES_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_COMPLEXRULES_H

#include "Transforms/Utils/Formula.h"

namespace tgraph {

/// Such an op keeps its elements apart, and has a real and an imaginary result.
inline bool isComplexFunction(Operation *op) { return isa<ComplexUnaryOp, ComplexBinaryOp>(op); }

/// Whether the slope in the complex number that has this part is infinite anywhere.
bool hasComplexPole(OpOperand &part);

/// Where that is.
Formula isAtComplexPole(ArrayBuilder &arrays, Operation *op, unsigned part);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_COMPLEXRULES_H
