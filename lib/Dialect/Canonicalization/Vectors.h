#ifndef TGRAPH_LIB_DIALECT_CANONICALIZATION_VECTORS_H
#define TGRAPH_LIB_DIALECT_CANONICALIZATION_VECTORS_H

#include "tgraph/Dialect/Rules.h"

namespace tgraph {

/// Whether `value` is a vector whose elements exist as scalars, or are constants.
bool isVectorOfScalars(Value value);
Value getVectorElement(ArrayBuilder &arrays, Value vector, int64_t position);

/// Reads, joins and reductions of such vectors.
void addVectorRules(Rules &rules);

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_CANONICALIZATION_VECTORS_H
