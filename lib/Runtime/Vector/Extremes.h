#ifndef TGRAPH_RUNTIME_VECTOR_EXTREMES_H
#define TGRAPH_RUNTIME_VECTOR_EXTREMES_H

#include "Kernels.h"
#include "Lanes.h"

namespace tgraph::runtime {

/// The position of the first extreme element or NaN, among at least a block of them.
template <typename T, bool IsMaximum>
static int64_t findExtreme(const void *data, int64_t count) {
  using V = Lanes<T, kRegisterBytes / sizeof(T)>;
  constexpr int kBlock = kExtremeBlockBytes / sizeof(T);
  const T *values = static_cast<const T *>(data);
  auto beats = [](auto a, auto b) { return IsMaximum ? a > b : a < b; };
  auto isNan = [](auto x) { return x != x; }; // NOLINT(misc-redundant-expression)
  auto load = [&](int64_t first) {
    V lanes;
    __builtin_memcpy(&lanes, values + first, sizeof(lanes));
    return lanes;
  };
  auto findFrom = [&](int64_t position, auto matches) {
    while (!any(matches(load(position))))
      position += kWidth<V>;
    while (!matches(values[position]))
      ++position;
    return position;
  };

  T best = values[0];
  int64_t found = 0;
  for (int64_t next = 0; next < count; next += kBlock) {
    // The last block overlaps the one before it.
    int64_t first = next + kBlock <= count ? next : count - kBlock;
    V extremes = load(first);
    auto nans = isNan(extremes);
#pragma unroll
    for (int offset = kWidth<V>; offset < kBlock; offset += kWidth<V>) {
      V lanes = load(first + offset);
      nans |= isNan(lanes);
      extremes = beats(lanes, extremes) ? lanes : extremes;
    }
    if (!any(nans | beats(extremes, V(best))))
      continue;
    if (any(nans))
      return findFrom(first, isNan);
    best = IsMaximum ? __builtin_reduce_max(extremes) : __builtin_reduce_min(extremes);
    found = first;
  }
  return findFrom(found, [&](auto x) { return x == best; });
}

} // namespace tgraph::runtime

#endif // TGRAPH_RUNTIME_VECTOR_EXTREMES_H
