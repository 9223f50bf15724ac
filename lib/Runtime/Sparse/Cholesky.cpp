// The factor, and what is computed from it row by row. One that failed is all NaN.

#include "../Routines/Lapack.h"
#include "Plan.h"

#include <numbers>
#include <ranges>

namespace tgraph::runtime {

void Plan::assemble(Vector<double> values, double *factor) const {
  requireLength(values.rows, header.entries);
  std::fill_n(factor, header.factorSize, 0);
  constexpr std::array kShares = {0.5, 1.0};
  for (int64_t k = 0; k < values.rows; ++k)
    factor[slots[k] >> 1] += kShares[slots[k] & 1] * values(k);
}

void Plan::collect(const Supernode &node, double *factor, double *scratch) const {
  Matrix<double> panel = getPanel(node, factor);
  Matrix<double> update = getUpdate(node, scratch);
  if (node.rest == 1)
    *update.data = 0;
  else
    std::fill_n(update.data, node.rest * node.rest, 0);
  for (int64_t number = node.lastChild; number >= 0; number = nodes[number].olderSibling) {
    const Supernode &child = nodes[number];
    const int64_t *targets = inParent + child.list;
    for (int64_t row = 0; row < child.rest; ++row) {
      const double *from = &getUpdate(child, scratch)(row);
      int64_t skipped = targets[row] < node.width ? 0 : node.width;
      double *to = &(skipped ? update : panel)(targets[row] - skipped);
      for (int64_t column = row; column < child.rest; ++column)
        to[targets[column] - skipped] += from[column];
    }
  }
}

static bool eliminateByRows(Matrix<double> panel, Matrix<double> update) {
  int64_t width = panel.rows;
  int64_t span = panel.columns;
  for (int64_t step = 0; step < width; ++step) {
    double *pivots = &panel(step);
    if (!(pivots[step] > 0))
      return false;
    // The next pivot need not wait for the root.
    double inverse = 1 / pivots[step];
    for (int64_t row = step + 1; row < span; ++row) {
      double *to = row < width ? &panel(row, row) : &update(row - width, row - width);
      double share = pivots[row] * inverse;
#pragma clang loop unroll(disable) interleave(disable)
      for (int64_t k = 0; k < span - row; ++k)
        to[k] -= share * pivots[row + k];
    }
    double scale = std::sqrt(inverse);
#pragma clang loop unroll(disable) vectorize(disable)
    for (int64_t k = step; k < span; ++k)
      pivots[k] *= scale;
  }
  return true;
}

/// LAPACK sees the transposes, which are lower triangles.
static bool eliminateInBlocks(Matrix<double> panel, Matrix<double> update) {
  int64_t width = panel.rows;
  int64_t span = panel.columns;
  if (lapack<"potrf", double>('L', width, panel.data, span) != 0)
    return false;
  if (int64_t rest = update.rows; rest > 0) {
    double *right = &panel(0, width);
    blas<"trsm", double>('R', 'L', 'T', 'N', rest, width, 1.0, panel.data, span, right, span);
    blas<"syrk", double>('L', 'N', rest, width, -1.0, right, span, 1.0, update.data, rest);
  }
  return true;
}

bool factorInPlace(const Plan &plan, double *factor, double *scratch) {
  constexpr int64_t kMinBlockWork = 4000;
  return std::ranges::all_of(plan.nodes, [&](const Supernode &node) {
    plan.collect(node, factor, scratch);
    Matrix<double> panel = Plan::getPanel(node, factor);
    Matrix<double> update = Plan::getUpdate(node, scratch);
    bool isSmall = node.width == 1 || node.width * panel.columns * panel.columns < kMinBlockWork;
    return (isSmall ? eliminateByRows(panel, update) : eliminateInBlocks(panel, update)) &&
           std::isfinite(panel(node.width - 1, node.width - 1));
  });
}

static void solveDown(const Plan &plan, const double *factor, double *x) {
  for (const Supernode &node : plan.nodes) {
    const int64_t *columns = plan.columns + node.list;
    double *own = x + node.first;
    for (int64_t row = 0; row < node.width; ++row) {
      const double *line = factor + node.panel + row * node.getSpan();
      double known = own[row] *= 1 / line[row];
      for (int64_t k = row + 1; k < node.width; ++k)
        own[k] -= known * line[k];
      for (int64_t k = 0; k < node.rest; ++k)
        x[columns[k]] -= known * line[node.width + k];
    }
  }
}

static void solveUp(const Plan &plan, const double *factor, double *x) {
  for (const Supernode &node : std::views::reverse(plan.nodes)) {
    const int64_t *columns = plan.columns + node.list;
    double *own = x + node.first;
    for (int64_t row = node.width - 1; row >= 0; --row) {
      const double *line = factor + node.panel + row * node.getSpan();
      double rest = own[row];
      for (int64_t k = 0; k < node.rest; ++k)
        rest -= line[node.width + k] * x[columns[k]];
      for (int64_t k = node.width - 1; k > row; --k)
        rest -= line[k] * own[k];
      own[row] = rest * (1 / line[row]);
    }
  }
}

void solveWithPlan(Workspace &workspace, const Plan &plan, const double *factor, Matrix<double> rhs,
                   bool isHalf) {
  Plan::requireLength(rhs.rows, plan.header.order);
  double *x = workspace.take<double>(rhs.rows).data;
  for (int64_t column = 0; column < rhs.columns; ++column) {
    if (column > 0)
      workspace.poll();
    for (int64_t row = 0; row < rhs.rows; ++row)
      x[plan.places[row]] = rhs(row, column);
    if (!isHalf)
      solveDown(plan, factor, x);
    solveUp(plan, factor, x);
    for (int64_t row = 0; row < rhs.rows; ++row)
      rhs(row, column) = x[plan.places[row]];
  }
}

static bool tryToFactor(Workspace &workspace, const Plan &plan, Vector<double> values,
                        double *factor) {
  plan.assemble(values, factor);
  return factorInPlace(plan, factor, workspace.take<double>(plan.header.scratchSize).data);
}

static void factorByPlan(Workspace &workspace, Vector<int64_t> array, Vector<double> values,
                         Vector<double> factor) {
  Plan plan(array);
  if (!tryToFactor(workspace, plan, values, plan.getData(factor)))
    factor.fill(NAN);
}

static void solveByPlan(Workspace &workspace, Vector<int64_t> array, Vector<double> factor,
                        Matrix<double> rhs, bool isHalf) {
  Plan plan(array);
  solveWithPlan(workspace, plan, plan.getData(factor), rhs, isHalf);
}

static void findLogDeterminant(Workspace &, Vector<int64_t> array, Vector<double> factor,
                               Vector<double> out) {
  Plan plan(array);
  double *data = plan.getData(factor);
  // A pivot is a root, so the product of two is in range. One logarithm then serves many.
  constexpr double kLargest = 1e140;
  double product = 1;
  int64_t doublings = 0;
  for (const Supernode &node : plan.nodes) {
    for (int64_t row = 0; row < node.width; ++row) {
      product *= Plan::getPanel(node, data)(row, row);
      if (product > kLargest || product < 1 / kLargest) {
        int exponent = 0;
        product = std::frexp(product, &exponent);
        doublings += exponent;
      }
    }
  }
  out(0) = 2 * (std::log(product) + std::numbers::ln2 * static_cast<double>(doublings));
}

/// All the steps at once, for a pattern that has no plan yet.
template <typename T>
static void correlate(Workspace &workspace, Vector<T> values, Vector<int64_t> rows,
                      Vector<int64_t> columns, Matrix<T> draws) {
  if (draws.isEmpty())
    return;
  Vector<int64_t> places = workspace.take<int64_t>(draws.columns);
  findPlaces(rows, columns, places);
  std::vector<int64_t> array = makePlan(workspace, rows, columns, places);
  Plan plan({array.data(), std::ssize(array), 1, 1, 1});
  Vector<double> wide = workspace.take<double>(values.rows);
  wide.assign(values);
  double *factor = workspace.take<double>(plan.header.factorSize).data;
  require(tryToFactor(workspace, plan, wide, factor), "LinAlgError",
          "the precision matrix is not positive definite");
  Matrix<double> solved = workspace.take<double>(draws.columns, draws.rows);
  solved.assign(draws.transposed());
  solveWithPlan(workspace, plan, factor, solved, /*isHalf=*/true);
  draws.assign(solved.transposed());
}

void addSparseCholesky(RoutineTable &table) {
  table.emplace_back("planned_factor", kDoubleKernel<factorByPlan>);
  table.emplace_back("planned_solve", kDoubleKernel<solveByPlan>);
  table.emplace_back("planned_logdet", kDoubleKernel<findLogDeterminant>);
  table.emplace_back("sparse_correlate", kKernels<correlate<float>, correlate<double>>);
}

} // namespace tgraph::runtime
