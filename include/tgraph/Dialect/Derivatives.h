#ifndef TGRAPH_DIALECT_DERIVATIVES_H
#define TGRAPH_DIALECT_DERIVATIVES_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// Builds the body of a request from its arguments, and gives what it yields.
using RequestBody = function_ref<SmallVector<Value>(ValueRange)>;

// Each of these creates the op of its name, with inferred types.
JvpOp buildJvp(ArrayBuilder &arrays, ValueRange inputs, ValueRange tangents, RequestBody body);
VjpOp buildVjp(ArrayBuilder &arrays, ValueRange inputs, ValueRange cotangents, RequestBody body);
JacobianOp buildJacobian(ArrayBuilder &arrays, ValueRange inputs, Type element, RequestBody body);
/// A `tgraph.matrix_entries` around a `tgraph.jvp`.
MatrixEntriesOp buildSparseJacobian(ArrayBuilder &arrays, ValueRange inputs, Type element,
                                    RequestBody body);
BatchOp buildBatch(ArrayBuilder &arrays, ValueRange inputs, RequestBody body);
/// `pushforward` may be null.
CustomDerivativeOp buildCustomDerivative(ArrayBuilder &arrays, ValueRange values, ValueRange inputs,
                                         RequestBody pullback, RequestBody pushforward = {});

/// What a `DifferentiableOp` gets in forward mode. A tangent has its value's shape.
class Pushforward {
public:
  virtual ~Pushforward() = default;

  /// It stands after the op, so a rule may use the op's results.
  virtual ArrayBuilder &getBuilder() = 0;
  /// Null for an operand that does not vary.
  virtual Value getTangent(Value operand) = 0;
  /// A scalar stands for a tensor full of it.
  virtual void setTangent(Value result, Value tangent) = 0;
};

/// What a `DifferentiableOp` gets in reverse mode. A cotangent has its value's shape.
class Pullback {
public:
  virtual ~Pullback() = default;

  /// It stands after the op, so a rule may use the op's results.
  virtual ArrayBuilder &getBuilder() = 0;
  /// Null for a result that has no effect.
  virtual Value getCotangent(Value result) = 0;
  /// Whether an operand varies, and so wants a cotangent.
  virtual bool isActive(Value operand) = 0;
  /// A scalar stands for a tensor full of it. Any first axes that `operand` lacks are summed.
  virtual void addCotangent(Value operand, Value term) = 0;
  /// Does all the work of `op.pullBack`, by transposing what `op.pushForward` builds. That must
  /// not test the elements of its tangents.
  virtual void transpose(DifferentiableOp op) = 0;
};

} // namespace tgraph

#endif // TGRAPH_DIALECT_DERIVATIVES_H
