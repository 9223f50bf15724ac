#ifndef TGRAPH_LIB_CONVERSION_TOLINALG_FORWARDING_H
#define TGRAPH_LIB_CONVERSION_TOLINALG_FORWARDING_H

#include "FunctionLowering.h"

namespace tgraph {

/// How a value passes from the end of a region to whatever comes next: a carry to the next step, or
/// a branch's value to the result. A scalar travels as an SSA value. So do a pointer and the
/// extents that may vary, handing over the memory. A small tensor is copied to a stack slot that
/// stays put.
struct Forwarding {
  /// The SSA values that stand for `buffer`.
  void pack(Emitter &emit, const Buffer &buffer, SmallVectorImpl<Value> &values) const;
  /// Undoes `pack` for a tensor or a handle, removing the values from the front of `values`.
  Buffer unpack(Emitter &emit, Type element, ValueRange &values) const;
  size_t countValues() const;
  /// Binds `value` to what arrives, which it removes from the front of `values`. A slot comes with
  /// ownership of kind `slotKind`.
  void receive(FunctionLowering &lowering, Value value, ValueRange &values,
               Storage::Kind slotKind) const;

  /// The extents that are the same for every sender; the others are unknown.
  Shape shape;
  std::optional<Buffer> slot = std::nullopt;
  bool isOnDevice = false;
};

inline Value popFront(ValueRange &values) {
  return std::exchange(values, values.drop_front()).front();
}

/// The extents that `value`'s type gives; the others are unknown.
Shape getStaticShape(Value value);

/// Sends each of a terminator's `values` through its forwarding, as if all at once.
SmallVector<Value> send(FunctionLowering &lowering, ArrayRef<Forwarding> forwardings,
                        ValueRange values);

} // namespace tgraph

#endif // TGRAPH_LIB_CONVERSION_TOLINALG_FORWARDING_H
