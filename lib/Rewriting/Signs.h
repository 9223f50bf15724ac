#ifndef TGRAPH_LIB_REWRITING_SIGNS_H
#define TGRAPH_LIB_REWRITING_SIGNS_H

#include "tgraph/Dialect/TGraphOps.h"

namespace tgraph {

/// What is sure of the signs of floats, as long as nothing underflows or is NaN. It remembers its
/// answers, so no op may be erased while it is in use.
class Signs {
public:
  bool isPositive(Value value) { return find(value) == Bound::Positive; }
  bool isNonNegative(Value value) { return find(value) >= Bound::NonNegative; }
  /// For an exponential of the logarithm of what may be 0. Nothing after it may have been asked
  /// for.
  void allowZero(Value value) { known[value] = std::min(find(value), Bound::NonNegative); }

private:
  enum class Bound : uint8_t { None, NonNegative, Positive };

  Bound find(Value value);
  Bound derive(Value value) const;

  DenseMap<Value, Bound> known;
};

} // namespace tgraph

#endif // TGRAPH_LIB_REWRITING_SIGNS_H
