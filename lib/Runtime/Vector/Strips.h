// Products of small or narrow matrices, a strip of columns at a time. BLAS would wake its threads
// for these, and has no product in which a zero absorbs.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_STRIPS_H
#define TGRAPH_LIB_RUNTIME_VECTOR_STRIPS_H

#include "Kernels.h"
#include "Products.h"

namespace tgraph::runtime {

/// With these, the sums of a block fill three quarters of the registers.
constexpr int kStripRows = 6;
constexpr int kStripRegisters = kRegisterBytes == 64 ? 4 : 2;

template <typename T>
using Mask = Lanes<bool, kWidth<Register<T>>>;

template <typename T>
TGRAPH_INLINE Mask<T> maskFirst(int64_t count) {
  Register<T> lanes;
  for (int lane = 0; lane < kWidth<Register<T>>; ++lane)
    lanes[lane] = lane;
  return __builtin_convertvector(lanes < static_cast<T>(count), Mask<T>);
}

/// In halves, quarters and so on, since AMD's processors are slow at a masked store of AVX2.
template <typename T, int Width>
TGRAPH_INLINE void storeFirst(T *target, Lanes<T, Width> lanes, int64_t count) {
  if constexpr (sizeof(lanes) == 64) {
    __builtin_masked_store(maskFirst<T>(count), lanes, target);
  } else if (count == Width) {
    __builtin_memcpy(target, &lanes, sizeof(lanes));
  } else if constexpr (Width == 2) {
    *target = lanes[0];
  } else if (constexpr int kHalf = Width / 2; count > kHalf) {
    storeFirst<T, kHalf>(target, lanes.lo, kHalf);
    storeFirst<T, kHalf>(target + kHalf, lanes.hi, count - kHalf);
  } else {
    storeFirst<T, kHalf>(target, lanes.lo, count);
  }
}

template <typename T, int Rows, int Registers, bool IsAbsorbing>
TGRAPH_INLINE void sumBlock(const StripProduct<T> &strip, const T *a, Mask<T> last,
                            Register<T> (&sums)[Rows][Registers]) {
  constexpr int kLanes = kWidth<Register<T>>;
  for (int row = 0; row < Rows; ++row)
    for (int part = 0; part < Registers; ++part)
      sums[row][part] = 0;
  for (int64_t k = 0; k < strip.inner; ++k) {
#pragma unroll
    for (int row = 0; row < Rows; ++row) {
      Register<T> left = a[row * strip.aRowStride + k * strip.aColumnStride];
#pragma unroll
      for (int part = 0; part < Registers; ++part) {
        const T *b = strip.b + k * strip.bRowStride + part * kLanes;
        Register<T> right =
            part < Registers - 1 ? loadLanes(b) : __builtin_masked_load(last, b, Register<T>(0));
        Register<T> sum = mulAdd(left, right, sums[row][part]);
        sums[row][part] = IsAbsorbing ? (left == 0 || right == 0 ? sums[row][part] : sum) : sum;
      }
    }
  }
}

template <typename T, int Rows, int Registers>
TGRAPH_INLINE void addBlock(const StripProduct<T> &strip, int64_t first, Mask<T> last) {
  constexpr int kLanes = kWidth<Register<T>>;
  const T *a = strip.a + first * strip.aRowStride;
  Register<T> sums[Rows][Registers];
  sumBlock<T, Rows, Registers, false>(strip, a, last, sums);
  if (strip.isAbsorbing) {
    Register<T> total = 0;
    for (int row = 0; row < Rows; ++row)
      for (int part = 0; part < Registers; ++part)
        total += sums[row][part];
    // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
    if (any(total != total)) [[unlikely]]
      sumBlock<T, Rows, Registers, true>(strip, a, last, sums);
  }

  // All the loads come first. One that overlaps a partial store, as that of the next short row
  // does, would wait for it to reach the cache.
  auto locate = [&](int row, int part) {
    return strip.c + (first + row) * strip.cRowStride + part * kLanes;
  };
#pragma unroll
  for (int row = 0; row < Rows; ++row)
#pragma unroll
    for (int part = 0; part < Registers; ++part)
      sums[row][part] = mulAdd(
          sums[row][part], strip.alpha,
          __builtin_masked_load(part == Registers - 1 ? last : Mask<T>(true), locate(row, part)));
#pragma unroll
  for (int row = 0; row < Rows; ++row)
#pragma unroll
    for (int part = 0; part < Registers; ++part)
      storeFirst<T, kLanes>(locate(row, part), sums[row][part],
                            part == Registers - 1 ? strip.columns - part * kLanes : kLanes);
}

template <typename T, int Registers = kStripRegisters>
static void addStrip(const StripProduct<T> &given) {
  if constexpr (Registers > 1) {
    if (given.columns <= (Registers - 1) * kWidth<Register<T>>) {
      addStrip<T, Registers - 1>(given);
      return;
    }
  }
  // A copy, which no store to the result can change.
  const StripProduct<T> strip = given;
  Mask<T> last = maskFirst<T>(strip.columns - (Registers - 1) * kWidth<Register<T>>);
  int64_t row = 0;
  for (; row + kStripRows <= strip.rows; row += kStripRows)
    addBlock<T, kStripRows, Registers>(strip, row, last);
  for (; row + 2 <= strip.rows; row += 2)
    addBlock<T, 2, Registers>(strip, row, last);
  if (row < strip.rows)
    addBlock<T, 1, Registers>(strip, row, last);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_STRIPS_H
