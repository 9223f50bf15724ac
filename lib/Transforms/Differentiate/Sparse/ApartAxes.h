#ifndef TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPARSE_APARTAXES_H
#define TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPARSE_APARTAXES_H

#include "Transforms/Utils/Dependence.h"

namespace tgraph {

/// For each input and result of an op, the axis that runs through it. The op does not mix the
/// positions along those.
using ApartAxis = DenseMap<Value, int64_t>;

/// Every such axis that is found for the values in `linear`, of which `op` reads `inputs`.
SmallVector<ApartAxis, 2> findApartAxes(Operation *op, ArrayRef<Value> inputs,
                                        const Dependence &linear);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_DIFFERENTIATE_SPARSE_APARTAXES_H
