// A step of Newton's method need not be exact, and a factor with much fill costs as much as many
// iterations of conjugate gradients. So those come first, for as long as the factor would take.

#include "Plan.h"

namespace tgraph::runtime {

/// From rough times in nanoseconds.
static int64_t countAffordableIterations(const Plan::Header &sizes) {
  int64_t factoring = sizes.multiplications / 8 + 6 * sizes.factorSize + 20 * sizes.nodes;
  return factoring / (sizes.entries / 2 + 6 * sizes.order + 1);
}

namespace {
/// The matrix, scaled to have ones on its diagonal.
struct ScaledRows {
  ScaledRows(Workspace &workspace, Vector<double> entries, Vector<int64_t> rows,
             Vector<int64_t> across, Vector<double> scales)
      : lines(workspace, scales.rows, rows), values(workspace.take<double>(rows.rows).data),
        columns(workspace.take<int32_t>(rows.rows).data) {
    for (int64_t k = 0; k < rows.rows; ++k) {
      int64_t entry = lines.members[k];
      values[k] = entries(entry) * scales(rows(entry)) * scales(across(entry));
      columns[k] = static_cast<int32_t>(across(entry));
    }
  }

  double multiplyRow(int64_t row, const double *x) const {
    std::array<double, 4> sums{};
    int64_t k = lines.starts[row];
    int64_t end = lines.starts[row + 1];
    for (; k + 4 <= end; k += 4)
      for (int64_t part = 0; part < 4; ++part)
        sums[part] += values[k + part] * x[columns[k + part]];
    for (; k < end; ++k)
      sums[0] += values[k] * x[columns[k]];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
  }

  Lines lines;
  double *values;
  int32_t *columns;
};
} // namespace

/// Replaces `slope` by the step, unless the iterations run out or meet negative curvature.
static bool iterate(Workspace &workspace, const ScaledRows &matrix, Vector<double> scales,
                    Vector<double> slope, int64_t iterations) {
  int64_t order = slope.rows;
  Matrix<double> vectors = workspace.take<double>(order, 4);
  auto [step, residual, direction, image] =
      std::array{&vectors(0, 0), &vectors(0, 1), &vectors(0, 2), &vectors(0, 3)};
  double size = 0;
  for (int64_t k = 0; k < order; ++k) {
    step[k] = 0;
    direction[k] = residual[k] = slope(k) * scales(k);
    size += residual[k] * residual[k];
  }
  // An error as small as the square of the slope keeps the convergence quadratic.
  double goal = size * std::clamp(size / static_cast<double>(order), 1e-8, 1e-2);
  for (; !(size <= goal); --iterations) {
    double curvature = 0;
    for (int64_t k = 0; k < order; ++k) {
      image[k] = matrix.multiplyRow(k, direction);
      curvature += direction[k] * image[k];
    }
    if (iterations == 0 || !(curvature > 0))
      return false;
    double length = size / curvature;
    double earlier = std::exchange(size, 0);
    for (int64_t k = 0; k < order; ++k) {
      step[k] += length * direction[k];
      residual[k] -= length * image[k];
      size += residual[k] * residual[k];
    }
    double kept = size / earlier;
    for (int64_t k = 0; k < order; ++k)
      direction[k] = residual[k] + kept * direction[k];
  }
  for (int64_t k = 0; k < order; ++k)
    slope(k) = step[k] * scales(k);
  return true;
}

static bool solveByIterations(Workspace &workspace, Vector<double> values, Vector<int64_t> rows,
                              Vector<int64_t> columns, Vector<double> slope, int64_t iterations) {
  Vector<double> scales = workspace.take<double>(slope.rows);
  scales.fill(0);
  for (int64_t k = 0; k < values.rows; ++k)
    if (checkedIndex(rows(k), slope.rows) == checkedIndex(columns(k), slope.rows))
      scales(rows(k)) += values(k);
  scales.forEach([](double &scale, int64_t, int64_t) { scale = 1 / std::sqrt(scale); });
  return scales.isFinite() &&
         iterate(workspace, {workspace, values, rows, columns, scales}, scales, slope, iterations);
}

/// Makes each entry of the diagonal positive, and then larger by this share.
static void raiseDiagonal(const Plan &plan, double *matrix, double share) {
  for (const Supernode &node : plan.nodes) {
    for (int64_t row = 0; row < node.width; ++row) {
      double &entry = Plan::getPanel(node, matrix)(row, row);
      entry = (entry == 0 ? 1 : std::abs(entry)) * (1 + share);
    }
  }
}

static void descendByPlan(Workspace &workspace, Vector<int64_t> array, Vector<double> values,
                          Vector<int64_t> rows, Vector<int64_t> columns, Vector<double> slope) {
  constexpr int64_t kMinIterations = 12;
  constexpr int kMaxAttempts = 32;
  Plan plan(array);
  int64_t iterations = countAffordableIterations(plan.header);
  if (iterations >= kMinIterations && slope.rows <= INT32_MAX &&
      solveByIterations(workspace, values, rows, columns, slope, iterations))
    return;
  double *factor = workspace.take<double>(plan.header.factorSize).data;
  double *scratch = workspace.take<double>(plan.header.scratchSize).data;
  for (int attempt = 0; attempt < kMaxAttempts && (attempt != 1 || values.isFinite()); ++attempt) {
    plan.assemble(values, factor);
    if (attempt > 0)
      raiseDiagonal(plan, factor, 1e-3 * std::pow(4, attempt));
    if (factorInPlace(plan, factor, scratch)) {
      solveWithPlan(workspace, plan, factor, slope, /*isHalf=*/false);
      return;
    }
    workspace.poll();
  }
  slope.fill(NAN);
}

void addSparseDescent(RoutineTable &table) {
  table.emplace_back("planned_descent", kDoubleKernel<descendByPlan>);
}

} // namespace tgraph::runtime
