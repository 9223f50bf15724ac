// `tgraph.lookup` and `tgraph.accumulate`, on scalars and on vectors.

#ifndef TGRAPH_LIB_CONVERSION_TOVECTOR_TABLES_H
#define TGRAPH_LIB_CONVERSION_TOVECTOR_TABLES_H

#include "VectorEmitter.h"

namespace tgraph {

/// Every lane of `index` must be in range, masked or not.
Value emitLookup(VectorEmitter &emit, LookupOp op, Value index);

void emitScalarAccumulate(VectorEmitter &emit, AccumulateOp op, Value index, Value term);

/// The terms that a vector loop has met for one index and not yet added to the table. While the
/// index stays the same, as it does in sorted data, they stay in a register.
struct PendingSum {
  static PendingSum start(VectorEmitter &emit, AccumulateOp op);
  /// `mask` may be null.
  PendingSum add(VectorEmitter &emit, AccumulateOp op, Value indices, Value terms,
                 Value mask) const;
  void flush(VectorEmitter &emit, AccumulateOp op) const;

  Value index;
  Value lanes;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOVECTOR_TABLES_H
