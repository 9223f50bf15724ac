#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_FATALZEROS_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_FATALZEROS_H

#include "Transforms/Utils/Dependence.h"

namespace tgraph {

/// Some scalar divisors at whose zeros no element of any result of `body` is finite, such as the
/// norm that a vector is divided by. There is no derivative to lose at those.
DenseSet<Value> findFatalZeros(Block &body, const Dependence &activity);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_FATALZEROS_H
