// For any b, the rows of A and those of its QR factor R give one sum of squares: |A b| = |R b|.
//
// Large offsets and nearly collinear columns make R b cancel. So R is kept in twice the precision,
// and at that precision it can be taken from the Cholesky factor of A'A.

#include "../Vector/Kernels.h"
#include "DoubleDouble.h"
#include "Groups.h"

#include <optional>

namespace tgraph::runtime {

static constexpr int64_t kGramBlockRows = 256;
/// What is left of a column's sum of squares is rounding error, if it is less than this share.
static constexpr double kNegligibleShare = 1e-30;

namespace {
/// Finds R for some rows of A. Its columns are scaled by powers of two, so that nothing overflows.
class Factoriser {
public:
  Factoriser(Workspace &workspace, Matrix<double> data)
      : data(data), order(data.columns), factor(workspace.take<DoubleDouble>(order, order)),
        scales(workspace.take<double>(order)), sums(workspace.take<double>(order, 2)),
        block(workspace.take<double>(order, kGramBlockRows).transposed()) {}

  /// Sets the scales, and returns a row that is not finite if there is one. NaN comes first.
  std::optional<int64_t> measure(Vector<int64_t> rows) const;
  void formGram(Vector<int64_t> rows) const;
  /// Returns how many rows it has. Those that are not zero come first.
  int64_t factorise() const;

  Matrix<double> data;
  int64_t order;
  Matrix<DoubleDouble> factor;
  Vector<double> scales;

private:
  Matrix<double> sums, block;
};
} // namespace

std::optional<int64_t> Factoriser::measure(Vector<int64_t> rows) const {
  std::optional<int64_t> infinite;
  for (int64_t column = 0; column < order; ++column) {
    double largest = std::numeric_limits<double>::min();
    for (int64_t k = 0; k < rows.rows; ++k) {
      double size = std::abs(data(rows(k), column));
      if (std::isnan(size))
        return rows(k);
      if (std::isinf(size))
        infinite = rows(k);
      largest = std::max(largest, size);
    }
    scales(column) = infinite ? 1 : std::ldexp(1.0, -std::ilogb(largest));
  }
  return infinite;
}

void Factoriser::formGram(Vector<int64_t> rows) const {
  factor.fill({});
  for (int64_t first = 0; first < rows.rows; first += kGramBlockRows) {
    int64_t count = std::min(kGramBlockRows, rows.rows - first);
    for (int64_t column = 0; column < order; ++column)
      for (int64_t k = 0; k < count; ++k)
        block(k, column) = data(rows(first + k), column) * scales(column);
    for (int64_t row = 0; row < order; ++row) {
      const double *rest = &block(0, row);
      getHostKernels().sumExactly({rest, nullptr, rest, count, order - row, order, order,
                                   /*sharesFactors=*/true, &sums(row, 0), &sums(row, 1)});
      for (int64_t column = row; column < order; ++column)
        factor(row, column) =
            factor(row, column) + DoubleDouble::sum(sums(column, 0), sums(column, 1));
    }
  }
}

int64_t Factoriser::factorise() const {
  int64_t rank = 0;
  for (int64_t row = 0; row < order; ++row) {
    double whole = factor(row, row).high;
    for (int64_t column = row; column < order; ++column)
      for (int64_t earlier = 0; earlier < rank; ++earlier)
        factor(row, column) = factor(row, column) - factor(earlier, row) * factor(earlier, column);
    if (factor(row, row).high <= kNegligibleShare * whole)
      continue;
    DoubleDouble pivot = factor(row, row).sqrt();
    for (int64_t column = 0; column < order; ++column)
      factor(rank, column) = column < row ? DoubleDouble() : factor(row, column) / pivot;
    ++rank;
  }
  factor.getRows(rank, order).fill({});
  return rank;
}

/// Gives each group at most as many rows as there are columns, and a lone group just that many.
/// With their weights, they have the group's size and its sum of squares. The arrays hold A and R
/// transposed, and `members` has one of each group's own rows.
static void factorGroups(Workspace &workspace, Vector<int64_t> labels, Matrix<double> columns,
                         Matrix<double> high, Matrix<double> low, Vector<int64_t> members,
                         Vector<double> weights, Vector<int64_t> count) {
  Grouping groups(workspace, labels);
  Factoriser factoriser(workspace, columns.transposed());
  int64_t order = columns.rows;
  for (Matrix<double> result : {high, low, weights})
    result.fill(0);
  members.fill(0);
  count(0) = 0;
  auto addRow = [&](int64_t member, double weight, auto getEntry) {
    require(count(0) < members.rows, "ValueError", "the groups' factors have too little room");
    for (int64_t column = 0; column < order; ++column) {
      DoubleDouble entry = getEntry(column);
      high(column, count(0)) = entry.high;
      low(column, count(0)) = entry.low;
    }
    members(count(0)) = member;
    weights(count(0)++) = weight;
  };
  auto copyRow = [&](int64_t row, double weight) {
    addRow(row, weight, [&](int64_t column) { return DoubleDouble{columns(column, row)}; });
  };

  for (int64_t group = 0; group < groups.count; ++group) {
    Vector<int64_t> rows = groups.getRows(group);
    if (rows.rows <= order) {
      rows.forEach([&](int64_t row, int64_t, int64_t) { copyRow(row, 1); });
      continue;
    }
    std::optional<int64_t> notFinite = factoriser.measure(rows);
    int64_t kept = 1;
    if (!notFinite) {
      factoriser.formGram(rows);
      kept = std::max(factoriser.factorise(), kept);
    }
    kept = groups.count == 1 ? order : std::min(kept, order);
    double weight = static_cast<double>(rows.rows) / static_cast<double>(kept);
    DoubleDouble shrink = DoubleDouble{1} / DoubleDouble{weight}.sqrt();
    for (int64_t row = 0; row < kept; ++row) {
      if (notFinite) {
        copyRow(*notFinite, weight);
        continue;
      }
      addRow(rows(0), weight, [&](int64_t column) {
        DoubleDouble entry = factoriser.factor(row, column) * shrink;
        return DoubleDouble{entry.high / factoriser.scales(column),
                            entry.low / factoriser.scales(column)};
      });
    }
  }
}

/// The sum down each column of `(high + low) * factors`, rounded once.
static void combineExactly(Workspace &workspace, Matrix<double> high, Matrix<double> low,
                           Matrix<double> factors, Vector<double> sums) {
  auto copyByRows = [&](Matrix<double> matrix) {
    return workspace.copy(matrix.transposed()).transposed();
  };
  if (high.columnStride != 1 || low.columnStride != 1 || high.rowStride != low.rowStride) {
    high = copyByRows(high);
    low = copyByRows(low);
  }
  if (factors.columnStride != 0 && factors.columnStride != 1)
    factors = copyByRows(factors);
  getHostKernels().sumExactly({high.data, low.data, factors.data, high.rows, high.columns,
                               high.rowStride, factors.rowStride, factors.columnStride == 0,
                               sums.data, nullptr});
}

void addSquareSums(RoutineTable &table) {
  table.emplace_back("factor_groups", kDoubleKernel<factorGroups>);
  table.emplace_back("combine_exactly", kDoubleKernel<combineExactly>);
}

} // namespace tgraph::runtime
