#ifndef TGRAPH_CONVERSION_TOVECTOR_DIVISIONS_H
#define TGRAPH_CONVERSION_TOVECTOR_DIVISIONS_H

#include "VectorEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace tgraph {

/// An integer division on vectors, for which processors have no instruction.
class LaneDivision {
public:
  /// `op` is in the body of a `linalg.generic`. Work on its divisor alone is emitted here, which
  /// must be before the loops.
  LaneDivision(VectorEmitter &emit, arith::DivUIOp op);

  Value divide(VectorEmitter &emit, Value dividend, Value divisor) const;

private:
  arith::DivUIOp op;
  /// If every element has one divisor: for 64 bits its reciprocal, and otherwise the quotient of
  /// the largest dividend.
  Value inverse;
};

} // namespace tgraph

#endif // TGRAPH_CONVERSION_TOVECTOR_DIVISIONS_H
