// Normal draws with a sparse precision matrix.

#include "Lapack.h"

#include <numeric>

namespace tgraph::runtime {

/// The place of each node in a breadth-first order, which keeps neighbours close, after Cuthill and
/// McKee.
static std::vector<int64_t> findNarrowOrder(Vector<int64_t> rows, Vector<int64_t> columns,
                                            int64_t count) {
  std::vector<std::vector<int64_t>> neighbours(count);
  for (int64_t k = 0; k < rows.rows; ++k) {
    require(std::min(rows(k), columns(k)) >= 0 && std::max(rows(k), columns(k)) < count,
            "IndexError", "an entry is outside the matrix");
    neighbours[rows(k)].push_back(columns(k));
  }
  std::vector<int64_t> starts(count), places(count, -1), queue;
  std::iota(starts.begin(), starts.end(), 0);
  std::ranges::stable_sort(starts, {}, [&](int64_t node) { return neighbours[node].size(); });
  auto reach = [&](int64_t node) {
    if (places[node] < 0) {
      places[node] = std::ssize(queue);
      queue.push_back(node);
    }
  };
  size_t next = 0;
  for (int64_t start : starts)
    for (reach(start); next < queue.size(); ++next)
      std::ranges::for_each(neighbours[queue[next]], reach);
  return places;
}

/// Turns each row of standard normals into a draw whose precision is the symmetric matrix with
/// these entries. Entries at one position add up.
template <typename T>
static void correlate(Workspace &workspace, Vector<T> values, Vector<int64_t> rows,
                      Vector<int64_t> columns, Matrix<T> draws) {
  if (draws.isEmpty())
    return;
  int64_t order = draws.columns, width = 0;
  std::vector<int64_t> places = findNarrowOrder(rows, columns, order);
  for (int64_t k = 0; k < rows.rows; ++k)
    width = std::max(width, places[rows(k)] - places[columns(k)]);
  Matrix<T> bands = workspace.take<T>(width + 1, order);
  bands.fill(0);
  for (int64_t k = 0; k < rows.rows; ++k)
    if (int64_t below = places[rows(k)] - places[columns(k)]; below >= 0)
      bands(below, places[columns(k)]) += values(k);
  require(lapack<"pbtrf", T>('L', order, width, bands.data, width + 1) == 0, "LinAlgError",
          "the precision matrix is not positive definite");
  Matrix<T> solved = workspace.copy(draws.transposed());
  lapack<"tbtrs", T>('L', 'T', 'N', order, width, draws.rows, bands.data, width + 1, solved.data,
                     order);
  draws.forEach([&](T &entry, int64_t draw, int64_t node) { entry = solved(places[node], draw); });
}

void addSparseCholesky(RoutineTable &table) {
  table.emplace_back("sparse_correlate", kKernels<correlate<float>, correlate<double>>);
}

} // namespace tgraph::runtime
