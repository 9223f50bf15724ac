// A look at the data, for the cost model alone. Compiled code serves any data of the same types.

#ifndef TGRAPH_TRANSFORMS_DATA_CENSUS_H
#define TGRAPH_TRANSFORMS_DATA_CENSUS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// The length of a tensor's first axis, from its type or from a sample of the data behind it.
std::optional<int64_t> estimateRows(Value tensor);

/// How many of the `rows` rows of some fixed tensors differ in at least one of them. All do, as far
/// as it knows, if there is no sample to look at.
double estimateDistinctRows(ArrayRef<Value> keys, int64_t rows);

/// The share of a fixed matrix's elements that are not zero. All are, if there is no sample.
double estimateNonzeroShare(Value matrix);

/// The most elements along any axis of the fixed argument that `tensor` is a view of.
std::optional<int64_t> findSampledLength(Value tensor);

} // namespace tgraph

#endif // TGRAPH_TRANSFORMS_DATA_CENSUS_H
