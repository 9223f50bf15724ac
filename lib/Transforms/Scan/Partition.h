#ifndef TGRAPH_LIB_TRANSFORMS_SCAN_PARTITION_H
#define TGRAPH_LIB_TRANSFORMS_SCAN_PARTITION_H

#include "llvm/ADT/ArrayRef.h"

#include <vector>

namespace tgraph {

struct LabelledEdge {
  unsigned from, label, to;
};

/// Splits the classes of nodes, numbered from 0, until the members of each have equally many edges
/// of each label into each class. Hopcroft's algorithm: an edge is looked at O(log n) times.
std::vector<unsigned> refinePartition(std::vector<unsigned> classOf,
                                      llvm::ArrayRef<LabelledEdge> edges);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SCAN_PARTITION_H
