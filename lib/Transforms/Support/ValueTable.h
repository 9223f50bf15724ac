#ifndef TGRAPH_LIB_TRANSFORMS_SUPPORT_VALUETABLE_H
#define TGRAPH_LIB_TRANSFORMS_SUPPORT_VALUETABLE_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Finds an op without regions that computes the same as a given one, by hashing. An op may be
/// changed while it is in the table: it is then merely harder to find.
class ValueTable {
public:
  /// An equal op in the table, or null after adding `op`.
  Operation *findOrInsert(Operation *op);
  void erase(Operation *op);

private:
  DenseMap<unsigned, SmallVector<Operation *, 1>> buckets;
  DenseMap<Operation *, unsigned> hashes;
};

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SUPPORT_VALUETABLE_H
