// An element op gives the same elements whether a view comes before it or after. So a rule can read
// a formula through any views, and apply them to the parts that it keeps.

#ifndef TGRAPH_LIB_DIALECT_UTILS_VIEWS_H
#define TGRAPH_LIB_DIALECT_UTILS_VIEWS_H

#include "tgraph/Dialect/ArrayBuilder.h"

#include "llvm/ADT/TinyPtrVector.h"

namespace tgraph {

// Traits.h says what these mean. The op may be null.
inline bool movesElements(Operation *op) { return op && op->hasTrait<MovesElements>(); }
inline bool isView(Operation *op) { return op && op->hasTrait<NeedsNoMemory>(); }
inline bool arrangesAxes(Operation *op) { return op && op->hasTrait<ArrangesAxes>(); }
inline bool keepsElementsInPlace(Operation *op) {
  return op && op->hasTrait<KeepsElementsInPlace>();
}

/// A view that costs nothing to repeat. A check needs its condition.
inline bool isFreeView(Operation *op) { return isView(op) && !isa<CheckOp>(op); }

inline bool isFloatCast(Operation *op) {
  return isa_and_present<CastOp>(op) && isFloat(op->getOperand(0)) && isFloat(op->getResult(0));
}

/// `op`, which has one result and no region, on other operands. An element op may change its rank.
/// Any other keeps it, and gives elements of its first operand's type.
Value rebuild(ArrayBuilder &arrays, Operation *op, ValueRange operands);

/// `op` with `transform` applied to each tensor operand.
inline Value liftThrough(ArrayBuilder &arrays, Operation *op,
                         function_ref<Value(Value)> transform) {
  return rebuild(arrays, op, llvm::map_to_vector(op->getOperands(), [&](Value operand) {
                   return getRank(operand) > 0 ? transform(operand) : operand;
                 }));
}

/// The scalar that every element of `value` equals, or null.
Value getSplat(Value value);
inline bool isZeros(Value value) { return getSplat(value) && matchScalar(getSplat(value)) == 0; }

/// `first` if `vector` is `first`, `first + 1` and so on.
std::optional<int64_t> getCountingStart(Value vector);

/// Moves the elements of `input` as `move` does its own. A scalar that stands for a tensor stays.
Value replay(ArrayBuilder &arrays, Operation *move, Value input);

/// A value, as the op that computed its elements and the views and exact casts that came after.
class Viewed {
public:
  Viewed() = default;
  Viewed(Value value) : Viewed(value, {}) {}

  explicit operator bool() const { return static_cast<bool>(source); }
  Value getSource() const { return source; }
  Operation *getOp() const { return sourceOp; }
  /// Outermost first.
  ArrayRef<Operation *> getViews() const { return views; }

  template <typename... Ops>
  bool is() const {
    return isa_and_present<Ops...>(getOp());
  }
  /// `value`, which is a scalar or has the source's shape, under the same views.
  Viewed withSource(Value value) const { return {value, views}; }
  Viewed getOperand(unsigned position) const;
  /// The operand of an `Op`, or null if the source is something else.
  template <typename Op>
  Viewed getOperandOf() const {
    return is<Op>() ? getOperand(0) : Viewed();
  }

  /// The number that every element equals, if the source is a scalar constant.
  std::optional<double> getNumber() const;
  bool isScalar() const { return getRank(views.empty() ? source : views[0]->getResult(0)) == 0; }
  /// Whether the views leave each element at its place in C order.
  bool keepsOrder() const;

  /// A scalar if all elements are one scalar's.
  Value build(ArrayBuilder &arrays) const;

  /// Whether two parts of one formula, which therefore have one shape, have the same elements.
  bool operator==(const Viewed &other) const {
    return source == other.source && (getViews() == other.getViews() || hasEquivalentViews(other));
  }
  friend llvm::hash_code hash_value(const Viewed &value); // NOLINT(readability-identifier-naming)

private:
  Viewed(Value value, llvm::TinyPtrVector<Operation *> outer);
  bool hasEquivalentViews(const Viewed &other) const;

  Value source;
  Operation *sourceOp = nullptr;
  llvm::TinyPtrVector<Operation *> views;
};

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_VIEWS_H
