#ifndef TGRAPH_LIB_ANALYSIS_VALUEFACTS_H
#define TGRAPH_LIB_ANALYSIS_VALUEFACTS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// What is sure of floats, as long as nothing overflows or underflows. It remembers its answers, so
/// no op may be erased while it is in use.
class ValueFacts {
public:
  /// Each of these two holds of every element that is not NaN.
  bool isPositive(Value value) { return findSign(value) == Bound::Positive; }
  bool isNonNegative(Value value) { return findSign(value) >= Bound::NonNegative; }
  /// Whether this operand of an element op is away from all its poles, and inside its domain.
  bool avoidsPoles(OpOperand &operand);
  /// Whether `value` is neither NaN nor infinite, if no argument is.
  bool isFinite(Value value);

  /// For an exponential of the logarithm of what may be 0. Nothing after it may have been asked
  /// for.
  void allowZero(Value value) { signs[value] = std::min(findSign(value), Bound::NonNegative); }
  /// `value` is as finite as `original`, which it replaces.
  void inherit(Value original, Value value) {
    bool isOriginalFinite = isFinite(original);
    finite[value] = isOriginalFinite;
  }

private:
  enum class Bound : uint8_t { None, NonNegative, Positive };

  Bound findSign(Value value);
  Bound deriveSign(Value value) const;
  bool keepsFinite(Operation *op);

  DenseMap<Value, Bound> signs;
  DenseMap<Value, bool> finite;
};

} // namespace tgraph

#endif // TGRAPH_LIB_ANALYSIS_VALUEFACTS_H
