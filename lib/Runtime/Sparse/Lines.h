#ifndef TGRAPH_LIB_RUNTIME_SPARSE_LINES_H
#define TGRAPH_LIB_RUNTIME_SPARSE_LINES_H

#include "../Routines/Kernel.h"

#include <numeric>
#include <span>

namespace tgraph::runtime {

inline int64_t checkedIndex(int64_t index, int64_t extent) {
  require(static_cast<uint64_t>(index) < static_cast<uint64_t>(extent), "IndexError",
          "a sparse index is out of bounds");
  return index;
}

/// The least extent that has room for all these indices.
inline int64_t findExtent(std::initializer_list<Vector<int64_t>> lists) {
  int64_t extent = 0;
  for (Vector<int64_t> indices : lists)
    for (int64_t k = 0; k < indices.rows; ++k)
      extent = std::max(extent, checkedIndex(indices(k), INT64_MAX / 2) + 1);
  return extent;
}

/// Some entries, grouped by their rows or by their columns. Each line keeps their order.
struct Lines {
  /// `getLine` must give less than `count`.
  template <typename GetLine>
  Lines(Workspace &workspace, int64_t count, int64_t entries, GetLine getLine)
      : starts(workspace.take<int64_t>(count + 2).data),
        members(workspace.take<int64_t>(entries).data) {
    std::fill_n(starts, count + 2, 0);
    for (int64_t k = 0; k < entries; ++k)
      ++starts[getLine(k) + 2];
    std::partial_sum(starts, starts + count + 2, starts);
    for (int64_t k = 0; k < entries; ++k)
      members[starts[getLine(k) + 1]++] = k;
  }
  Lines(Workspace &workspace, int64_t count, Vector<int64_t> lines)
      : Lines(workspace, count, lines.rows, lines) {}

  std::span<int64_t> operator[](int64_t line) const {
    return {members + starts[line], members + starts[line + 1]};
  }

  int64_t *starts, *members;
};

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SPARSE_LINES_H
