// Transposes, a square of registers at a time.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_TRANSPOSES_H
#define TGRAPH_LIB_RUNTIME_VECTOR_TRANSPOSES_H

#include "Strips.h"

#include <utility>

namespace tgraph::runtime {

/// The lanes of `a` and `b` in turn, from the lane `First` on.
template <int First, typename V, int... Lane>
TGRAPH_INLINE V interleave(V a, V b, std::integer_sequence<int, Lane...>) {
  return __builtin_shufflevector(a, b, (First + Lane / 2 + Lane % 2 * kWidth<V>)...);
}

template <typename V>
TGRAPH_INLINE void transposeSquare(V (&rows)[kWidth<V>]) {
  constexpr int kHalf = kWidth<V> / 2;
  constexpr auto kLanes = std::make_integer_sequence<int, kWidth<V>>();
#pragma unroll
  for (int round = 1; round < kWidth<V>; round *= 2) {
    V mixed[kWidth<V>];
#pragma unroll
    for (int64_t row = 0; row < kHalf; ++row) {
      mixed[2 * row] = interleave<0>(rows[row], rows[row + kHalf], kLanes);
      mixed[2 * row + 1] = interleave<kHalf>(rows[row], rows[row + kHalf], kLanes);
    }
    __builtin_memcpy(rows, mixed, sizeof(mixed));
  }
}

template <typename T>
static void transposePadded(const T *source, int64_t rows, int64_t columns, int64_t stride,
                            T *target, int64_t targetStride) {
  constexpr int kLanes = kWidth<Register<T>>;
  for (int64_t left = 0; left < columns; left += kLanes) {
    Mask<T> isInside = maskFirst<T>(columns - left);
    for (int64_t top = 0; top < rows; top += kLanes) {
      Register<T> square[kLanes];
#pragma unroll
      for (int row = 0; row < kLanes; ++row)
        square[row] = __builtin_masked_load(
            isInside, source + (top + row < rows ? top + row : top) * stride + left,
            Register<T>(0));
      transposeSquare(square);
#pragma unroll
      for (int row = 0; row < kLanes; ++row)
        __builtin_memcpy(target + (left + row) * targetStride + top, &square[row],
                         sizeof(square[0]));
    }
  }
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_TRANSPOSES_H
