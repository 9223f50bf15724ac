// For any b, the rows of A and those of its QR factor R give one sum of squares: |A b| = |R b|.
//
// Large offsets and nearly collinear columns make R b cancel. So R is kept in twice the precision,
// and taken from the Cholesky factor of A'A. That squares the cancellation, so a column that is
// nearly a mix of earlier ones is factored again with that mix taken off.

#include "../Vector/Kernels.h"
#include "DoubleDouble.h"
#include "Groups.h"

#include <optional>
#include <ranges>

namespace tgraph::runtime {

static constexpr int64_t kGramBlockRows = 256;
/// What is left of a column's sum of squares is rounding error, if it is less than this share.
static constexpr double kNegligibleShare = 1e-30;
/// Below this share, what is left has fewer digits than a double.
static constexpr double kDoubtfulShare = 1e-14;
static constexpr double kNegligibleMix = 1e-20;

namespace {
/// A, whose rows may each have a scale. Rounding those products would lose what they cancel to.
struct Design {
  DoubleDouble operator()(int64_t row, int64_t column) const {
    DoubleDouble entry{data(row, column)};
    if (!rowScales)
      return entry;
    double scale = (*rowScales)(row);
    return std::isfinite(entry.high * scale) ? entry * DoubleDouble{scale}
                                             : DoubleDouble{entry.high * scale};
  }

  Matrix<double> data;
  std::optional<Vector<double>> rowScales;
};

/// Finds R for some rows of A. Its columns are scaled by powers of two, so that nothing overflows.
class Factoriser {
public:
  Factoriser(Workspace &workspace, Design design)
      : order(design.data.columns), factor(workspace.take<DoubleDouble>(order, order)),
        scales(workspace.take<double>(order)), workspace(workspace), design(design),
        sums(workspace.take<double>(order, 2)), mixes(workspace.take<double>(order, order)),
        highs(workspace.take<double>(order, kGramBlockRows).transposed()),
        lows(workspace.take<double>(order, kGramBlockRows).transposed()),
        pivots(workspace.take<int64_t>(order)), solution(workspace.take<DoubleDouble>(order)) {}

  /// Sets the scales, and returns a row that is not finite if there is one. NaN comes first.
  std::optional<int64_t> measure(Vector<int64_t> rows) const;
  /// Returns how many rows R has. Those that are not zero come first.
  int64_t run(Vector<int64_t> rows);

  int64_t order;
  Matrix<DoubleDouble> factor;
  Vector<double> scales;

private:
  void loadBlock(Vector<int64_t> rows) const;
  void formGram(Vector<int64_t> rows) const;
  int64_t factorise(bool findsMixes);
  void findMix(int64_t column, int64_t rank);

  Workspace &workspace;
  Design design;
  /// A column of `mixes` has the multiples of earlier columns that are taken off that one.
  Matrix<double> sums, mixes, highs, lows;
  std::vector<int64_t> mixed;
  /// The column in which each row of R starts.
  Vector<int64_t> pivots;
  Vector<DoubleDouble> solution;
};
} // namespace

std::optional<int64_t> Factoriser::measure(Vector<int64_t> rows) const {
  std::optional<int64_t> infinite;
  for (int64_t column = 0; column < order; ++column) {
    double largest = std::numeric_limits<double>::min();
    for (int64_t k = 0; k < rows.rows; ++k) {
      double size = std::abs(design(rows(k), column).high);
      if (std::isnan(size))
        return rows(k);
      if (std::isinf(size))
        infinite = rows(k);
      largest = std::max(largest, size);
    }
    scales(column) = infinite ? 1 : std::ldexp(1.0, -std::ilogb(largest));
    workspace.poll();
  }
  return infinite;
}

void Factoriser::loadBlock(Vector<int64_t> rows) const {
  for (int64_t column = 0; column < order; ++column) {
    for (int64_t k = 0; k < rows.rows; ++k) {
      DoubleDouble entry = design(rows(k), column);
      highs(k, column) = entry.high * scales(column);
      lows(k, column) = entry.low * scales(column);
    }
  }
  // Backwards, so that each reads the earlier columns as they were.
  for (int64_t column : mixed | std::views::reverse) {
    for (int64_t k = 0; k < rows.rows; ++k) {
      DoubleDouble rest{highs(k, column), lows(k, column)};
      for (int64_t earlier = 0; earlier < column; ++earlier)
        if (double mix = mixes(earlier, column); mix != 0)
          rest = rest - DoubleDouble{highs(k, earlier), lows(k, earlier)} * DoubleDouble{mix};
      highs(k, column) = rest.high;
      lows(k, column) = rest.low;
    }
  }
}

void Factoriser::formGram(Vector<int64_t> rows) const {
  factor.fill({});
  bool hasLows = design.rowScales || !mixed.empty();
  for (int64_t first = 0; first < rows.rows; first += kGramBlockRows) {
    int64_t count = std::min(kGramBlockRows, rows.rows - first);
    loadBlock(rows.getRows(first, first + count));
    auto addProducts = [&](int64_t row, const double *low, Matrix<double> factors) {
      getHostKernels().sumExactly({&highs(0, row), low, &factors(0, row), count, order - row, order,
                                   order, /*sharesFactors=*/true, &sums(row, 0), &sums(row, 1)});
      for (int64_t column = row; column < order; ++column)
        factor(row, column) =
            factor(row, column) + DoubleDouble::sum(sums(column, 0), sums(column, 1));
    };
    for (int64_t row = 0; row < order; ++row) {
      addProducts(row, hasLows ? &lows(0, row) : nullptr, highs);
      if (hasLows)
        addProducts(row, nullptr, lows);
    }
    workspace.poll();
  }
}

/// Solves with the `rank` rows of R that are known so far.
void Factoriser::findMix(int64_t column, int64_t rank) {
  mixes.getColumns(column, column + 1).fill(0);
  for (int64_t row = rank - 1; row >= 0; --row) {
    DoubleDouble rest = factor(row, column);
    for (int64_t later = row + 1; later < rank; ++later)
      rest = rest - factor(row, pivots(later)) * solution(later);
    solution(row) = rest / factor(row, pivots(row));
    // A multiple that is only rounding error would take time, and gain nothing.
    if (std::abs(solution(row).high) > kNegligibleMix)
      mixes(pivots(row), column) = solution(row).high;
  }
  mixed.push_back(column);
}

int64_t Factoriser::factorise(bool findsMixes) {
  int64_t rank = 0;
  for (int64_t row = 0; row < order; ++row) {
    double whole = factor(row, row).high;
    for (int64_t column = row; column < order; ++column)
      for (int64_t earlier = 0; earlier < rank; ++earlier)
        factor(row, column) = factor(row, column) - factor(earlier, row) * factor(earlier, column);
    if (findsMixes && factor(row, row).high < kDoubtfulShare * whole)
      findMix(row, rank);
    if (factor(row, row).high <= kNegligibleShare * whole)
      continue;
    DoubleDouble pivot = factor(row, row).sqrt();
    for (int64_t column = 0; column < order; ++column)
      factor(rank, column) = column < row ? DoubleDouble() : factor(row, column) / pivot;
    pivots(rank++) = row;
  }
  factor.getRows(rank, order).fill({});
  return rank;
}

int64_t Factoriser::run(Vector<int64_t> rows) {
  mixed.clear();
  formGram(rows);
  int64_t rank = factorise(/*findsMixes=*/true);
  if (mixed.empty())
    return rank;
  formGram(rows);
  rank = factorise(/*findsMixes=*/false);
  for (int64_t column : mixed)
    for (int64_t row = 0; row < rank; ++row)
      for (int64_t earlier = 0; earlier < column; ++earlier)
        factor(row, column) =
            factor(row, column) + factor(row, earlier) * DoubleDouble{mixes(earlier, column)};
  return rank;
}

/// Gives each group at most as many rows as there are columns, and a lone group just that many.
/// With their weights, they have the group's size and its sum of squares. The results hold R
/// transposed, and `members` has one of each group's own rows.
static void factorDesign(Workspace &workspace, Vector<int64_t> labels, Design design,
                         Matrix<double> high, Matrix<double> low, Vector<int64_t> members,
                         Vector<double> weights, Vector<int64_t> count) {
  Grouping groups(workspace, labels);
  Factoriser factoriser(workspace, design);
  int64_t order = factoriser.order;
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
    addRow(row, weight, [&](int64_t column) { return design(row, column); });
  };

  for (int64_t group = 0; group < groups.count; ++group) {
    Vector<int64_t> rows = groups.getRows(group);
    if (rows.rows <= order) {
      rows.forEach([&](int64_t row, int64_t, int64_t) { copyRow(row, 1); });
      continue;
    }
    std::optional<int64_t> notFinite = factoriser.measure(rows);
    int64_t kept = notFinite ? 1 : std::max<int64_t>(factoriser.run(rows), 1);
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

static void factorGroups(Workspace &workspace, Vector<int64_t> labels, Matrix<double> columns,
                         Matrix<double> high, Matrix<double> low, Vector<int64_t> members,
                         Vector<double> weights, Vector<int64_t> count) {
  factorDesign(workspace, labels, {columns.transposed(), std::nullopt}, high, low, members, weights,
               count);
}

static void factorScaledGroups(Workspace &workspace, Vector<int64_t> labels, Matrix<double> columns,
                               Vector<double> scales, Matrix<double> high, Matrix<double> low,
                               Vector<int64_t> members, Vector<double> weights,
                               Vector<int64_t> count) {
  factorDesign(workspace, labels, {columns.transposed(), scales}, high, low, members, weights,
               count);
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
  table.emplace_back("factor_scaled_groups", kDoubleKernel<factorScaledGroups>);
  table.emplace_back("combine_exactly", kDoubleKernel<combineExactly>);
}

} // namespace tgraph::runtime
