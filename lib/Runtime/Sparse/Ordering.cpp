#include "Plan.h"

#include <Eigen/OrderingMethods>

void tgraph::runtime::findPlaces(Vector<int64_t> rows, Vector<int64_t> columns,
                                 Vector<int64_t> places) {
  int64_t order = places.rows;
  std::vector<Eigen::Triplet<float, int64_t>> entries;
  entries.reserve(rows.rows + order);
  for (int64_t k = 0; k < rows.rows; ++k)
    entries.emplace_back(checkedIndex(rows(k), order), checkedIndex(columns(k), order), 1);
  if (order == 0)
    return;
  // Eigen takes a row with no diagonal for a dense one.
  for (int64_t k = 0; k < order; ++k)
    entries.emplace_back(k, k, 1);
  Eigen::SparseMatrix<float, Eigen::ColMajor, int64_t> pattern(order, order);
  pattern.setFromTriplets(entries.begin(), entries.end());
  Eigen::AMDOrdering<int64_t>::PermutationType sequence;
  Eigen::AMDOrdering<int64_t>()(pattern, sequence);
  for (int64_t place = 0; place < order; ++place)
    places(sequence.indices()[place]) = place;
}
