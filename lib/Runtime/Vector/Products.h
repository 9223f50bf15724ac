// Products of a matrix and a vector. BLAS has much to do before it starts, which shows on short
// rows and on the few rows of a tile.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_PRODUCTS_H
#define TGRAPH_LIB_RUNTIME_VECTOR_PRODUCTS_H

#include "Lanes.h"

namespace tgraph::runtime {

constexpr int kRowsAtOnce = 4;

template <typename T>
using Register = Lanes<T, kRegisterBytes / sizeof(T)>;

template <typename T>
TGRAPH_INLINE Register<T> loadLanes(const T *data) {
  Register<T> lanes;
  __builtin_memcpy(&lanes, data, sizeof(lanes));
  return lanes;
}

template <typename T, int Width>
TGRAPH_INLINE T sumLanes(Lanes<T, Width> lanes) {
  if constexpr (Width == 2)
    return lanes[0] + lanes[1];
  else
    return sumLanes<T, Width / 2>(lanes.lo + lanes.hi);
}

template <typename T, int Rows>
TGRAPH_INLINE void addRowProducts(T alpha, const T *a, int64_t columns, int64_t stride, const T *x,
                                  T *y) {
  constexpr int kLanes = kWidth<Register<T>>;
  Register<T> sums[Rows] = {};
  int64_t column = 0;
  if constexpr (Rows == 1) {
    // A lone sum would wait for itself.
    Register<T> parts[kRowsAtOnce] = {};
    while (column + int64_t{kRowsAtOnce} * kLanes <= columns)
#pragma unroll
      for (Register<T> &part : parts) {
        part = mulAdd(loadLanes(a + column), loadLanes(x + column), part);
        column += kLanes;
      }
    for (Register<T> part : parts)
      sums[0] += part;
  }
  for (; column + kLanes <= columns; column += kLanes)
#pragma unroll
    for (int row = 0; row < Rows; ++row)
      sums[row] = mulAdd(loadLanes(a + row * stride + column), loadLanes(x + column), sums[row]);
  T totals[Rows];
#pragma unroll
  for (int row = 0; row < Rows; ++row)
    totals[row] = sumLanes<T, kLanes>(sums[row]);
#pragma clang loop vectorize(disable) unroll(disable)
  for (; column < columns; ++column)
#pragma unroll
    for (int row = 0; row < Rows; ++row)
      totals[row] += a[row * stride + column] * x[column];
#pragma unroll
  for (int row = 0; row < Rows; ++row)
    y[row] += alpha * totals[row];
}

template <typename T, int Rows>
TGRAPH_INLINE void addWeightedRows(T alpha, const T *a, int64_t columns, int64_t stride, const T *x,
                                   T *y) {
  constexpr int kLanes = kWidth<Register<T>>;
  T weights[Rows];
#pragma unroll
  for (int row = 0; row < Rows; ++row)
    weights[row] = alpha * x[row];
  int64_t column = 0;
  for (; column + kLanes <= columns; column += kLanes) {
    Register<T> sum = 0;
#pragma unroll
    for (int row = 0; row < Rows; ++row)
      sum = mulAdd(loadLanes(a + row * stride + column), weights[row], sum);
    sum += loadLanes(y + column);
    __builtin_memcpy(y + column, &sum, sizeof(sum));
  }
#pragma clang loop vectorize(disable) unroll(disable)
  for (; column < columns; ++column) {
    T sum = 0;
#pragma unroll
    for (int row = 0; row < Rows; ++row)
      sum += a[row * stride + column] * weights[row];
    y[column] += sum;
  }
}

template <typename T>
static void multiplyPlain(T alpha, const T *a, int64_t rows, int64_t columns, int64_t stride,
                          const T *x, T *y) {
  // Short rows go by too quickly for the processor to fetch ahead across pages.
  constexpr int64_t kAheadBytes = 4096;
  int64_t row = 0;
  for (; row + kRowsAtOnce <= rows; row += kRowsAtOnce) {
    if (int64_t bytes = kRowsAtOnce * stride * sizeof(T); bytes <= kAheadBytes)
      for (int64_t offset = 0; offset < bytes; offset += 64)
        __builtin_prefetch(reinterpret_cast<const char *>(a + row * stride) + kAheadBytes + offset);
    addRowProducts<T, kRowsAtOnce>(alpha, a + row * stride, columns, stride, x, y + row);
  }
  for (; row < rows; ++row)
    addRowProducts<T, 1>(alpha, a + row * stride, columns, stride, x, y + row);
}

template <typename T>
static void multiplyTransposed(T alpha, const T *a, int64_t rows, int64_t columns, int64_t stride,
                               const T *x, T *y) {
  // In a gradient this follows the plain product, whose last rows are still in the cache. Short
  // rows go forwards, which is how the processor fetches ahead.
  constexpr int64_t kPageBytes = 4096;
  bool goesBackwards = columns * sizeof(T) >= kPageBytes;
  int64_t whole = rows - rows % kRowsAtOnce;
  for (int64_t done = 0; done < whole; done += kRowsAtOnce) {
    int64_t row = goesBackwards ? whole - kRowsAtOnce - done : done;
    addWeightedRows<T, kRowsAtOnce>(alpha, a + row * stride, columns, stride, x + row, y);
  }
  for (int64_t row = whole; row < rows; ++row)
    addWeightedRows<T, 1>(alpha, a + row * stride, columns, stride, x + row, y);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_PRODUCTS_H
