// Work on patterns alone.

#include "Lines.h"

namespace tgraph::runtime {

static void mergePositions(Workspace &workspace, Vector<int64_t> rows, Vector<int64_t> columns,
                           int64_t height, int64_t width, Vector<int64_t> mergedRows,
                           Vector<int64_t> mergedColumns, Vector<int64_t> places,
                           Vector<int64_t> count) {
  // With far more rows than entries, neighbours share a line.
  int shift = std::bit_width<uint64_t>(std::max<int64_t>(height, 0) / (4 * rows.rows + 1));
  int64_t lineCount = (std::max<int64_t>(height, 0) >> shift) + 1;
  Lines lines(workspace, lineCount, rows.rows,
              [&](int64_t k) { return checkedIndex(rows(k), height) >> shift; });
  mergedRows.fill(0);
  mergedColumns.fill(0);
  std::vector<std::array<int64_t, 3>> sorted;
  int64_t last = -1;
  for (int64_t line = 0; line < lineCount; ++line) {
    sorted.clear();
    for (int64_t k : lines[line])
      sorted.push_back({rows(k), checkedIndex(columns(k), std::max<int64_t>(width, 0)), k});
    std::ranges::sort(sorted);
    for (auto [row, column, k] : sorted) {
      last += last < 0 || mergedRows(last) != row || mergedColumns(last) != column;
      mergedRows(last) = row;
      mergedColumns(last) = column;
      places(k) = last;
    }
  }
  count(0) = last + 1;
}

static void findProductPositions(Workspace &workspace, Vector<int64_t> leftRows,
                                 Vector<int64_t> leftColumns, Vector<int64_t> rightRows,
                                 Vector<int64_t> rightColumns, Vector<int64_t> rows,
                                 Vector<int64_t> columns, Vector<int64_t> count) {
  constexpr int64_t kRowsBetweenPolls = 1024;
  int64_t height = findExtent({leftRows});
  Lines left(workspace, height, leftRows);
  Lines right(workspace, findExtent({leftColumns, rightRows}), rightRows);
  Vector<int64_t> lastRows = workspace.take<int64_t>(findExtent({rightColumns}));
  lastRows.fill(-1);
  rows.fill(0);
  columns.fill(0);
  count(0) = 0;
  std::vector<int64_t> found;
  for (int64_t row = 0; row < height; ++row) {
    if (row % kRowsBetweenPolls == 0)
      workspace.poll();
    found.clear();
    for (int64_t a : left[row])
      for (int64_t b : right[leftColumns(a)])
        if (std::exchange(lastRows(rightColumns(b)), row) != row)
          found.push_back(rightColumns(b));
    if (count(0) < rows.rows)
      std::ranges::sort(found);
    for (int64_t k = 0; k < std::min<int64_t>(std::ssize(found), rows.rows - count(0)); ++k) {
      rows(count(0) + k) = row;
      columns(count(0) + k) = found[k];
    }
    count(0) += std::ssize(found);
  }
}

void addSparsePositions(RoutineTable &table) {
  table.emplace_back("merge_positions", kIntegerKernels<mergePositions>);
  table.emplace_back("product_positions", kIntegerKernels<findProductPositions>);
}

} // namespace tgraph::runtime
