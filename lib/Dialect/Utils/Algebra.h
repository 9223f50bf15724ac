// Sums and products read as wholes, whatever tree of ops spells them. The IR keeps its own order of
// evaluation, and so its rounding, until a rule gains something by rebuilding.

#ifndef TGRAPH_LIB_DIALECT_UTILS_ALGEBRA_H
#define TGRAPH_LIB_DIALECT_UTILS_ALGEBRA_H

#include "Views.h"

namespace tgraph {

/// How far a sum or a product is read. A pattern reads what is near, so that a pass over a long
/// chain stays linear. `simplifyLongChains` finds the places where reading the whole would matter.
enum class Reach : uint8_t { Near, Whole };

/// A sum or a product that has no more operands in all is read whole, whatever the reach.
constexpr unsigned kNearOperands = 32;

/// `scale / divisor * (product of numerators) / (product of denominators)`, for floats.
struct Product {
  /// Looks through mul, div and neg ops, and views.
  static Product of(const Viewed &value, Reach reach = Reach::Near);
  /// Far cheaper than `of`, and false only if no factor of `op` comes from a wanted op.
  static bool mayHaveFactor(Operation *op, function_ref<bool(Operation *)> isWanted);

  /// A scalar if all factors are. `like` gives the element type.
  Value build(ArrayBuilder &arrays, Value like) const;

  double getCoefficient() const { return scale / divisor; }
  /// The one factor, if this is `coefficient` times it.
  Viewed getMultipleOf(double coefficient) const;
  /// Nulls the factors that are on both sides, and returns whether there were any.
  bool cancel();
  bool hasSameFactors(const Product &other) const;

  double scale = 1;
  double divisor = 1;
  SmallVector<Viewed, 4> numerators = {};
  SmallVector<Viewed, 4> denominators = {};
  /// How many constants and negations went into the coefficient.
  unsigned constants = 0;
};

/// `constant + (sum of weight * value)`, for floats.
struct Sum {
  struct Term {
    Viewed value;
    double weight;
  };

  /// Looks through add, sub and neg ops, multiplications by a constant, and views.
  static Sum of(const Viewed &value, Reach reach = Reach::Near);

  Value build(ArrayBuilder &arrays, Value like) const;

  /// Moves the weights of equal terms to the first of them, and returns whether any came to 0.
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
bool areOpposite(const Viewed &a, const Viewed &b);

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

inline Viewed getSquared(const Viewed &value) {
  bool isSquare = value.is<MulOp>() && value.getOp()->getNumOperands() == 2 &&
                  value.getOperand(0) == value.getOperand(1);
  return isSquare ? value.getOperand(0) : Viewed();
}

/// How the sign of an op's floats follows from its operands'. The op may be null.
ElementFacts::Sign getSignRule(Operation *op);

/// Whether the op that gives `value` never gives a negative float. It suits a pattern, which may
/// not keep a `ValueFacts`.
inline bool isMagnitude(Value value) {
  using enum ElementFacts::Sign;
  return isFloat(value) &&
         (llvm::is_contained({Positive, Magnitude}, getSignRule(value.getDefiningOp())) ||
          getSquared(value));
}

/// Removes the first of `factors` for which `match` gives something, and returns that.
template <typename Match>
auto takeFactor(SmallVectorImpl<Viewed> &factors, Match match) {
  for (Viewed &factor : factors) {
    if (auto matched = std::invoke(match, factor)) {
      factors.erase(&factor);
      return matched;
    }
  }
  return std::invoke_result_t<Match, Viewed>();
}

} // namespace tgraph

#endif // TGRAPH_LIB_DIALECT_UTILS_ALGEBRA_H
