// Sums and products read as wholes, whatever tree of ops spells them. The IR keeps its own order of
// evaluation, and so its rounding, until a rule gains something by rebuilding.

#ifndef TGRAPH_LIB_TRANSFORMS_SUPPORT_ALGEBRA_H
#define TGRAPH_LIB_TRANSFORMS_SUPPORT_ALGEBRA_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// `scale / divisor * (product of numerators) / (product of denominators)`, for floats.
struct Product {
  /// Looks through a bounded number of mul, div and neg ops.
  static Product of(Value value);

  /// A scalar if all factors are. `like` gives the element type.
  Value build(ArrayBuilder &arrays, Value like) const;

  double getCoefficient() const { return scale / divisor; }
  /// The one factor, if this is `coefficient` times it.
  Value getMultipleOf(double coefficient) const;
  /// Removes factors that are on both sides, and returns whether there were any.
  bool cancel();
  bool hasSameFactors(const Product &other) const;

  double scale = 1;
  double divisor = 1;
  SmallVector<Value, 4> numerators = {};
  SmallVector<Value, 4> denominators = {};
  /// How many constants and negations went into the coefficient.
  unsigned constants = 0;
};

/// `constant + (sum of weight * value)`, for floats.
struct Sum {
  struct Term {
    Value value;
    double weight;
  };

  /// Looks through a bounded number of add, sub and neg ops, and multiplications by a constant.
  static Sum of(Value value);

  Value build(ArrayBuilder &arrays, Value like) const;

  /// Adds up terms with the same value, and returns whether any of them cancelled.
  bool cancel();

  double constant = 0;
  SmallVector<Term, 4> terms = {};
  unsigned constants = 0;
};

/// `constant + (sum of weight * value)` for an i64 scalar or tensor. Exact, because all of it
/// wraps.
struct LinearForm {
  static LinearForm of(Value value);
  Value build(ArrayBuilder &arrays) const;

  void add(const LinearForm &other, int64_t weight);
  /// How many ops `build` makes.
  unsigned countOps() const;
  /// Whether this is a sum of sizes, and so neither negative nor near overflow.
  bool isSize() const;

  int64_t constant = 0;
  SmallVector<std::pair<Value, int64_t>, 4> terms = {};
  /// How many ops `of` looked through.
  unsigned opsRead = 0;
};

/// Whether `a` is `-b`, as spelled.
bool areOpposite(Value a, Value b);

/// The operand of a `Op`, or null if `value` is something else.
template <typename Op>
Value getOperandOf(Value value) {
  auto op = value ? value.getDefiningOp<Op>() : Op();
  return op ? op->getOperand(0) : Value();
}

/// `x` if `value` is `x * x`, and otherwise null.
inline Value getSquared(Value value) {
  auto mul = value.getDefiningOp<MulOp>();
  return mul && mul.getNumOperands() == 2 && mul.getOperand(0) == mul.getOperand(1)
             ? mul.getOperand(0)
             : Value();
}

/// Whether the op that gives `value` never gives a negative float.
inline bool isMagnitude(Value value) {
  return isFloat(value) &&
         (isa_and_present<AbsOp, ExpOp, SigmoidOp, SoftplusOp>(value.getDefiningOp()) ||
          getSquared(value));
}

/// Removes the first of `factors` for which `match` gives a value, and returns that value.
Value takeFactor(SmallVectorImpl<Value> &factors, function_ref<Value(Value)> match);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_SUPPORT_ALGEBRA_H
