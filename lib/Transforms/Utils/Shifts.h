// Taking the largest exponent off all of them keeps a sum of exponentials in range.

#ifndef TGRAPH_LIB_TRANSFORMS_UTILS_SHIFTS_H
#define TGRAPH_LIB_TRANSFORMS_UTILS_SHIFTS_H

#include "Dialect/Utils/Algebra.h"

namespace tgraph {

/// Exponents from which their own maximum was taken. Any other number, even another maximum, may
/// leave them all out of range.
struct Shift {
  /// Matches `x - max(x, axes)`, where an infinite maximum may have been replaced.
  static std::optional<Shift> of(Value exponents, ArrayRef<int64_t> axes);
  /// Matches `a - max(a, b, ...)`, `b - max(a, b, ...)` and so on.
  static std::optional<Shift> of(ValueRange exponents);

  SmallVector<Value, 2> unshifted;
  /// It has the shape of the sum.
  Value amount;
};

/// `sums`, which lack these axes of `like`, repeated along them.
Value spread(ArrayBuilder &arrays, Value sums, ArrayRef<int64_t> axes, Value like);

/// Whether `value` is a value of the shape of `sums` that `spread` could have made from them.
bool isSpread(const Viewed &value, ArrayRef<int64_t> axes);

/// The shift for exponents whose maximum is `largest`: that, or 0 where it is infinite.
Value unlessInfinite(ArrayBuilder &arrays, Value largest);

/// `a - b`, which is 0 for equal infinities.
Value getGap(ArrayBuilder &arrays, Value a, Value b);

} // namespace tgraph

#endif // TGRAPH_LIB_TRANSFORMS_UTILS_SHIFTS_H
