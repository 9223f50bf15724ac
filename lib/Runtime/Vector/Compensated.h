// Sums of products that carry their rounding errors along, and so have twice the precision.

#ifndef TGRAPH_RUNTIME_VECTOR_COMPENSATED_H
#define TGRAPH_RUNTIME_VECTOR_COMPENSATED_H

#include "Kernels.h"
#include "Products.h"

namespace tgraph::runtime {

/// What rounding took from `product`, which is `a * b`.
template <typename V>
TGRAPH_INLINE V getProductError(V a, V b, V product) {
  if constexpr (kFusesProducts)
    return __builtin_elementwise_fma(a, b, -product);
  // Halves of 26 bits have exact products.
  auto getHead = [](V x) { return x * 0x8000001p0 - (x * 0x8000001p0 - x); };
  V aHead = getHead(a);
  V bHead = getHead(b);
  return aHead * bHead - product + aHead * (b - bHead) + (a - aHead) * bHead +
         (a - aHead) * (b - bHead);
}

template <typename V>
TGRAPH_INLINE V loadAs(const double *data) {
  V lanes;
  __builtin_memcpy(&lanes, data, sizeof(lanes));
  return lanes;
}

template <typename V>
TGRAPH_INLINE void sumColumnsAt(const ExactSums &task, int64_t column) {
  V sum{};
  V error{};
  for (int64_t row = 0; row < task.rows; ++row) {
    const double *factors = task.factors + row * task.factorStride;
    V factor = task.sharesFactors ? V(*factors) : loadAs<V>(factors + column);
    V entry = loadAs<V>(task.high + row * task.stride + column);
    V product = entry * factor;
    V lost = getProductError(entry, factor, product);
    if (task.low)
      lost += loadAs<V>(task.low + row * task.stride + column) * factor;
    V next = sum + product;
    V added = next - sum;
    error += sum - (next - added) + (product - added) + lost;
    sum = next;
  }
  error = magnitude(error) < kInfinity ? error : V{};
  if (task.errors)
    __builtin_memcpy(task.errors + column, &error, sizeof(error));
  else
    sum += error;
  __builtin_memcpy(task.sums + column, &sum, sizeof(sum));
}

/// The last vector overlaps the one before.
template <int Width>
TGRAPH_INLINE void sumColumnsBy(const ExactSums &task) {
  if (task.columns < Width) {
    if constexpr (Width > 1)
      sumColumnsBy<Width / 2>(task);
    return;
  }
  for (int64_t column = 0; column < task.columns - Width; column += Width)
    sumColumnsAt<Lanes<double, Width>>(task, column);
  sumColumnsAt<Lanes<double, Width>>(task, task.columns - Width);
}

static void sumExactly(const ExactSums &task) { sumColumnsBy<kWidth<Register<double>>>(task); }

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_VECTOR_COMPENSATED_H
