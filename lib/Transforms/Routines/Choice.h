#ifndef TGRAPH_LIB_TRANSFORMS_ROUTINES_CHOICE_H
#define TGRAPH_LIB_TRANSFORMS_ROUTINES_CHOICE_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

using Results = SmallVector<Value, 2>;

/// A routine, where the operand that it overwrites may lack the batch of the others.
Results call(ArrayBuilder &arrays, StringRef name, SmallVector<Value> operands);

/// Nothing, unless the op is on a sparse matrix and needs more than its signature's routine.
Results chooseSparseRoutines(ArrayBuilder &arrays, CoreOp op);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_ROUTINES_CHOICE_H
