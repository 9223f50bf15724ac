#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_FORMULA_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_FORMULA_H

#include "tgraph/Dialect/ArrayBuilder.h"

namespace tgraph {

/// An array that builds ops under C++'s operators, so that a rule reads as it does on paper. A null
/// one is a derivative of zero, which the linear functions here pass on without building anything.
class Formula {
public:
  Formula(ArrayBuilder &arrays, Value value) : arrays(&arrays), value(value) {}

  operator Value() const { return value; }
  explicit operator bool() const { return static_cast<bool>(value); }

  Formula with(Value other) const { return {*arrays, other}; }
  Formula with(double number) const { return with(arrays->number(number, value)); }
  /// `build(value)`, or null for null.
  Formula map(function_ref<Value(Value)> build) const { return value ? with(build(value)) : *this; }

  ArrayBuilder *arrays;
  Value value;
};

/// An element op on formulas and numbers. The numbers take the type of the last formula.
template <typename Op, typename... Operands>
Formula apply(const Operands &...operands) {
  const Formula *model = nullptr;
  auto note = [&]<typename T>(const T &operand) {
    if constexpr (std::is_same_v<T, Formula>)
      model = &operand;
  };
  (note(operands), ...);
  return model->with(model->arrays->make<Op>(model->with(operands).value...));
}

Formula operator+(Formula a, Formula b);
Formula operator-(Formula a, Formula b);
Formula operator-(Formula x);
inline Formula operator*(Formula a, Formula b) { return apply<MulOp>(a, b); }
inline Formula operator/(Formula a, Formula b) { return apply<DivOp>(a, b); }
inline Formula operator+(Formula a, double b) { return apply<AddOp>(a, b); }
inline Formula operator-(Formula a, double b) { return apply<SubOp>(a, b); }
inline Formula operator-(double a, Formula b) { return apply<SubOp>(a, b); }
inline Formula operator*(double a, Formula b) { return b ? apply<MulOp>(a, b) : b; }
inline Formula operator/(double a, Formula b) { return apply<DivOp>(a, b); }

/// A link of the chain rule: a product in which a zero absorbs anything. Hazards.h says where that
/// would be wrong.
Formula chain(Formula a, Formula b);
inline Formula isFiniteNumber(Formula x) { return apply<LtOp>(apply<AbsOp>(x), INFINITY); }
/// `x`, as a constant for every derivative.
Formula fixed(Formula x);
/// `x` where `condition` holds, and 0 elsewhere.
Formula keepWhere(Formula condition, Formula x);
/// `x` where `condition` does not hold.
Formula dropWhere(Formula condition, Formula x);

/// Whether any of these bools holds.
Formula anyOf(Formula truths);
/// The place of each element of `x` in C order, in float64.
Formula getPositions(Formula x);
/// As for any other sum, float32 adds up in float64.
Formula sumAlong(Formula x, ArrayRef<int64_t> axes);
/// `x`, which lacks these axes of `like`, repeated along them.
Formula spreadAlong(Formula x, ArrayRef<int64_t> axes, Value like);

//===----------------------------------------------------------------------===//
// Matrices, in the last two axes
//===----------------------------------------------------------------------===//

/// `x`, repeated along any first axes of `like` that it lacks.
Formula withBatchOf(Formula x, Value like);
Formula transposed(Formula x);
/// An absorbing product.
Formula matmul(Formula a, Formula b);
/// The part where the column is at most, or at least, `offset` past the row.
Formula tril(Formula x, int64_t offset = 0);
Formula triu(Formula x, int64_t offset = 0);
/// Bools of the shape of `like`.
Formula isOnDiagonal(Formula like);
/// The symmetric matrix that one triangle of `x` stands for.
Formula mirror(Formula x, bool isLower);
Formula getDiagonal(Formula x);
/// A matrix of the shape of `like` whose rows are all `vector`, or whose columns are.
Formula asRows(Formula vector, Value like);
Formula asColumns(Formula vector, Value like);
/// The extent of an axis, counted from the end.
Value getLength(Formula x, unsigned fromEnd = 0);
/// `x`, cut or padded with zeros so that its last axes have these extents.
Formula fit(Formula x, ValueRange extents);
/// `x[..., order, :]` for the axis at `position`, where `order` has all the axes before that.
Formula takeAlong(Formula x, Value order, unsigned position);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_FORMULA_H
