#ifndef TGRAPH_RUNTIME_VECTOR_EXTREMES_H
#define TGRAPH_RUNTIME_VECTOR_EXTREMES_H

#include "Kernels.h"
#include "Lanes.h"

namespace tgraph::runtime {

/// Among the whole blocks, the start of the one that has the first extreme element or NaN.
template <typename T, bool IsMaximum>
static int64_t findExtremeBlock(const void *data, int64_t count) {
  using V = Lanes<T, kRegisterBytes / sizeof(T)>;
  constexpr int kBlock = kExtremeBlockBytes / sizeof(T);
  const T *values = static_cast<const T *>(data);
  auto beats = [](auto a, auto b) { return IsMaximum ? !(a <= b) : !(a >= b); };
  T best = values[0];
  int64_t found = 0;
  auto isNumber = [](auto x) { return x == x; }; // NOLINT(misc-redundant-expression)
  for (int64_t first = 0; first + kBlock <= count && isNumber(best); first += kBlock) {
    decltype(V() < V()) wins = 0;
    V block[kBlock / kWidth<V>];
    __builtin_memcpy(block, values + first, sizeof(block));
    for (V lanes : block)
      wins |= beats(lanes, V(best));
    if (!any(wins))
      continue;
    V extremes = block[0];
    for (V lanes : block)
      extremes = beats(lanes, extremes) && isNumber(extremes) ? lanes : extremes;
    for (int lane = 0; lane < kWidth<V> && isNumber(best); ++lane)
      best = beats(extremes[lane], best) ? extremes[lane] : best;
    found = first;
  }
  return found;
}

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_VECTOR_EXTREMES_H
