// A sum of logarithms is the logarithm of a product. The product is kept in twice the precision, so
// factors near 1 lose nothing, and a step that would take it out of range runs as it was written.

#ifndef TGRAPH_LIB_CONVERSION_TOVECTOR_SUMMEDLOGS_H
#define TGRAPH_LIB_CONVERSION_TOVECTOR_SUMMEDLOGS_H

#include "Nest.h"

namespace tgraph {

class SummedLogs {
public:
  /// The vector that stands for each value of the nest's body.
  using Vectors = DenseMap<Value, Value>;

  explicit SummedLogs(VectorEmitter &emit) : emit(emit) {}

  /// Finds the logarithms that only sums read, and adds the rest of each term to the body. Work on
  /// scalars is emitted here, which must be before the loops.
  void find(linalg::GenericOp nest, ArrayRef<Stream> streams);
  /// Whether `step` takes care of this op of the body.
  bool defers(Operation *op) const { return deferred.contains(op); }

  /// The loops carry these beside their accumulators.
  SmallVector<Value> start() const;
  size_t getStateSize() const { return 2 * products.size(); }
  /// Once the other ops have their vectors, gives those of the sums before and after the step, and
  /// returns the next state. `mask` may be null.
  SmallVector<Value> step(Vectors &vectors, ValueRange state, Value mask) const;
  /// The accumulator for the output `sum`, with the logarithms that `state` holds for it.
  Value settle(Value sum, Value accumulator, ValueRange state) const;

private:
  /// `scale * log`, where `condition` holds. Null stands for 1, and for true.
  struct Logarithm {
    Operation *log;
    Value scale = {}, condition = {};
    bool isNegated = false;
  };
  /// `rest` plus the logarithms. Null stands for 0.
  struct Form {
    Value rest;
    SmallVector<Logarithm, 2> logs;
  };
  struct Sum {
    Value old, yielded, rest;
  };
  struct Product : Logarithm {
    Value sum;
    /// A vector. The product must stay above it.
    Value floor;
  };

  Form combine(OpBuilder &inside, Operation *op, const DenseMap<Value, Form> &forms);
  Value getInvariant(Value value);
  Value number(double value) const { return emit.constant(emit.builder.getF64FloatAttr(value)); }

  VectorEmitter &emit;
  linalg::GenericOp nest;
  DenseMap<Value, Value> invariants;
  SetVector<Operation *> deferred;
  SmallVector<Sum> sums;
  SmallVector<Product> products;
};

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOVECTOR_SUMMEDLOGS_H
