#ifndef TGRAPH_DIALECT_LOWERING_H
#define TGRAPH_DIALECT_LOWERING_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// What a `LowerableOp` gets while its function is lowered. It emits ops of `arith`, `math`, `scf`,
/// `memref` and `linalg`, and tgraph's element ops on scalars. It must give every result, through
/// `allocate` or `setScalar`, and must not write to an operand or let a memref outlive the op.
class Lowering {
public:
  virtual ~Lowering() = default;

  /// It stands where the op's code goes.
  virtual OpBuilder &getBuilder() = 0;

  /// The value of an operand of rank 0.
  virtual Value getScalar(Value operand) = 0;
  /// The elements of any other, which may have any strides.
  virtual Value getMemRef(Value operand) = 0;
  /// The length of one of an operand's axes, as an i64.
  virtual Value getExtent(Value operand, unsigned axis) = 0;

  /// Gives a result of rank 0.
  virtual void setScalar(Value result, Value scalar) = 0;
  /// A memref, not yet filled, for any other. `extents` has an i64 for each axis.
  virtual Value allocate(Value result, ValueRange extents) = 0;

  /// Ends the call with this Python exception unless `condition`, an i1, holds.
  virtual void raiseUnless(Value condition, StringRef exception, StringRef message) = 0;
};

} // namespace tgraph

#endif // TGRAPH_DIALECT_LOWERING_H
