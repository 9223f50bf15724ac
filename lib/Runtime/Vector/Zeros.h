// Products in which one factor is held as a dense matrix, and is mostly zeros.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_ZEROS_H
#define TGRAPH_LIB_RUNTIME_VECTOR_ZEROS_H

#include "Strips.h"

namespace tgraph::runtime {

/// `visit` gets each register of a line and its position. The last is filled up with zeros.
template <typename T>
TGRAPH_INLINE void forEachRegister(const T *line, int64_t length, auto visit) {
  constexpr int kLanes = kWidth<Register<T>>;
  int64_t first = 0;
  for (; first + kLanes <= length; first += kLanes)
    visit(loadLanes(line + first), first);
  if (first < length)
    visit(__builtin_masked_load(maskFirst<T>(length - first), line + first, Register<T>(0)), first);
}

template <typename T>
static int64_t countEntries(const T *data, int64_t rows, int64_t columns, int64_t stride) {
  using Counts = decltype(Register<T>() != 0);
  int64_t total = 0;
  Counts areWild = 0;
  for (int64_t row = 0; row < rows; ++row) {
    Counts counts = 0;
    forEachRegister(data + row * stride, columns, [&](Register<T> lanes, int64_t) {
      counts -= lanes != 0;
      areWild |= ~(magnitude(lanes) < static_cast<T>(kInfinity));
    });
    total += __builtin_reduce_add(counts);
  }
  return any(areWild) ? -1 : total;
}

template <typename T>
static void addByEntries(const StripProduct<T> &given) {
  constexpr int kLanes = kWidth<Register<T>>;
  // A copy, which no store to the result can change.
  const StripProduct<T> product = given;
  auto addEntry = [&](int64_t row, int64_t k, T entry) {
    T *c = product.c + row * product.cRowStride;
    const T *b = product.b + k * product.bRowStride;
    T weight = product.alpha * entry;
    int64_t column = 0;
    for (; column + kLanes <= product.columns; column += kLanes)
      storeFirst<T, kLanes>(c + column,
                            mulAdd(loadLanes(b + column), weight, loadLanes(c + column)), kLanes);
#pragma clang loop vectorize(disable) unroll(disable)
    for (; column < product.columns; ++column)
      c[column] += weight * b[column];
  };
  bool isByRows = product.aColumnStride == 1;
  for (int64_t line = 0; line < (isByRows ? product.rows : product.inner); ++line) {
    const T *entries = product.a + line * (isByRows ? product.aRowStride : product.aColumnStride);
    forEachRegister(
        entries, isByRows ? product.inner : product.rows, [&](Register<T> lanes, int64_t first) {
          if (!any(lanes != 0)) [[likely]]
            return;
#pragma clang loop unroll(disable)
          for (int lane = 0; lane < kLanes; ++lane)
            if (lanes[lane] != 0)
              addEntry(isByRows ? line : first + lane, isByRows ? first + lane : line, lanes[lane]);
        });
  }
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_ZEROS_H
