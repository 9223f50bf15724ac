// Triangular solves with a few columns at a time, which then stay in registers and in the first
// cache.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_PANELS_H
#define TGRAPH_LIB_RUNTIME_VECTOR_PANELS_H

#include "Kernels.h"
#include "Products.h"

namespace tgraph::runtime {

/// As many sums as sixteen registers have room for.
constexpr int kPanelRows = 5;
constexpr int kPanelRegisters = 2;

template <typename T>
constexpr int kPanelColumns = kPanelRegisters * kWidth<Register<T>>;

template <typename T>
TGRAPH_INLINE void subtractRow(Register<T> *rest, T factor, const Register<T> *known) {
#pragma unroll
  for (int part = 0; part < kPanelRegisters; ++part)
    rest[part] = mulAdd(Register<T>(-factor), known[part], rest[part]);
}

template <typename T, int Rows>
TGRAPH_INLINE void solveRows(const Triangle<T> &a, int64_t first,
                             Register<T> (*panel)[kPanelRegisters], T *b, int64_t stride) {
  const T *factors = a.data + first * a.rowStride;
  Register<T> rest[Rows][kPanelRegisters];
#pragma unroll
  for (int row = 0; row < Rows; ++row)
    __builtin_memcpy(rest[row], b + (first + row) * stride, sizeof(rest[row]));
  for (int64_t known = 0; known < first; ++known, factors += a.columnStride)
#pragma unroll
    for (int row = 0; row < Rows; ++row)
      subtractRow(rest[row], factors[row * a.rowStride], panel[known]);
#pragma unroll
  for (int row = 0; row < Rows; ++row, factors += a.rowStride) {
#pragma unroll
    for (int known = 0; known < row; ++known)
      subtractRow(rest[row], factors[known * a.columnStride], rest[known]);
    T diagonal = a.hasUnitDiagonal ? 1 : factors[row * a.columnStride];
#pragma unroll
    for (int part = 0; part < kPanelRegisters; ++part)
      panel[first + row][part] = rest[row][part] /= diagonal;
    __builtin_memcpy(b + (first + row) * stride, rest[row], sizeof(rest[row]));
  }
}

template <typename T>
static void solvePanel(Triangle<T> a, T *b, int64_t stride, T *panel) {
  auto *rows = reinterpret_cast<Register<T>(*)[kPanelRegisters]>(panel);
  int64_t row = 0;
  for (; row + kPanelRows <= a.order; row += kPanelRows)
    solveRows<T, kPanelRows>(a, row, rows, b, stride);
  for (; row < a.order; ++row)
    solveRows<T, 1>(a, row, rows, b, stride);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_PANELS_H
