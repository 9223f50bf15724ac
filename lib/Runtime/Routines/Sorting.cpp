// Sorting and searching, in NumPy's order: NaN comes last.

#include "../Vector/Kernels.h"
#include "Kernel.h"

#include <numeric>

namespace tgraph::runtime {

template <typename T>
static bool precedes(T a, T b) {
  return a < b || (std::isnan(b) && !std::isnan(a));
}

template <typename T>
static void sort(Workspace &, Vector<T> values) {
  T *numbersEnd = std::partition(values.data, values.data + values.rows,
                                 [](T value) { return !std::isnan(value); });
  std::sort(values.data, numbersEnd);
}

/// Orders rows as words in a dictionary, and keeps equal ones in their order.
template <typename T>
static void argsortRows(Workspace &workspace, Matrix<T> rows, Vector<int64_t> order) {
  struct Entry {
    T first;
    int64_t row;
  };
  std::span entries(workspace.take<Entry>(rows.rows).data, rows.rows);
  for (int64_t row = 0; row < rows.rows; ++row)
    entries[row] = {rows.columns > 0 ? rows(row) : T{0}, row};
  std::ranges::sort(entries, [&](Entry a, Entry b) {
    for (int64_t column = 1;; ++column) {
      if (precedes(a.first, b.first) || precedes(b.first, a.first))
        return precedes(a.first, b.first);
      if (column >= rows.columns)
        return a.row < b.row;
      a.first = rows(a.row, column);
      b.first = rows(b.row, column);
    }
  });
  std::ranges::transform(entries, order.data, &Entry::row);
}

/// Its position in `KernelElement`.
template <typename T>
static constexpr int kElementOf =
    std::is_floating_point_v<T> ? sizeof(T) / 8
                                : 8 - 2 * std::countr_zero(sizeof(T)) + std::is_unsigned_v<T>;

/// The first of the greatest or of the least, or the first NaN.
template <bool IsMaximum, typename T>
static int64_t locateExtreme(Vector<T> values) {
  require(values.rows > 0, "ValueError", "attempt to get argmax of an empty sequence");
  if (values.rowStride == 1 && values.rows * sizeof(T) >= kExtremeBlockBytes)
    return getHostKernels().findExtreme[IsMaximum][kElementOf<T>](values.data, values.rows);
  int64_t best = 0;
  T extreme = values(0);
  for (int64_t k = 0; k < values.rows; ++k) {
    if (IsMaximum ? values(k) <= extreme : values(k) >= extreme) [[likely]]
      continue;
    best = k;
    extreme = values(k);
    if (std::isnan(extreme))
      break;
  }
  return best;
}

template <typename T>
static void argmax(Workspace &, Vector<T> values, Vector<int64_t> position) {
  position(0) = locateExtreme<true>(values);
}

template <typename T>
static void argmin(Workspace &, Vector<T> values, Vector<int64_t> position) {
  position(0) = locateExtreme<false>(values);
}

template <typename T>
static void searchSorted(Workspace &, Vector<T> sorted, Vector<T> keys, bool afterEqual,
                         Vector<int64_t> positions) {
  for (int64_t k = 0; k < keys.rows; ++k) {
    int64_t low = 0;
    for (int64_t high = sorted.rows; low < high;) {
      int64_t middle = std::midpoint(low, high);
      if (afterEqual ? !precedes(keys(k), sorted(middle)) : precedes(sorted(middle), keys(k)))
        low = middle + 1;
      else
        high = middle;
    }
    positions(k) = low;
  }
}

/// Each position, as often as its count says. With counts of 0 and 1 this is `nonzero`.
template <typename T>
static void repeatPositions(Workspace &, Vector<T> counts, Vector<int64_t> positions) {
  constexpr const char *kProblem = "repeats must not be negative, and must add up to the length";
  int64_t filled = 0;
  for (int64_t k = 0; k < counts.rows; ++k) {
    require(std::cmp_greater_equal(counts(k), 0) &&
                std::cmp_less_equal(counts(k), positions.rows - filled),
            "ValueError", kProblem);
    std::fill_n(positions.data + filled, counts(k), k);
    filled += counts(k);
  }
  require(filled == positions.rows, "ValueError", kProblem);
}

void addSorting(RoutineTable &table) {
  table.emplace_back("sort", TGRAPH_FOR_ALL(sort));
  table.emplace_back("argsort_rows", TGRAPH_FOR_ALL(argsortRows));
  table.emplace_back("argmax", TGRAPH_FOR_ALL(argmax));
  table.emplace_back("argmin", TGRAPH_FOR_ALL(argmin));
  table.emplace_back("search_sorted", TGRAPH_FOR_ALL(searchSorted));
  table.emplace_back("repeat_positions", kIntegerKernels<TGRAPH_FOR_INTEGERS(repeatPositions)>);
}

} // namespace tgraph::runtime
