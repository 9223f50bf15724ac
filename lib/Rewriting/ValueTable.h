#ifndef TGRAPH_LIB_REWRITING_VALUETABLE_H
#define TGRAPH_LIB_REWRITING_VALUETABLE_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// Finds an op without regions that computes the same as a given one, by hashing. An op may be
/// changed while it is in the table: it is then merely harder to find.
class ValueTable {
public:
  explicit ValueTable(size_t expectedOps = 0) : ops(expectedOps), hashes(expectedOps) {}

  /// An equal op in the table, or null after adding `op`.
  Operation *findOrInsert(Operation *op);
  void erase(Operation *op);

private:
  /// Of two different ops with one hash, the second is simply never found.
  DenseMap<size_t, Operation *> ops;
  DenseMap<Operation *, size_t> hashes;
};

} // namespace tgraph

#endif // TGRAPH_LIB_REWRITING_VALUETABLE_H
