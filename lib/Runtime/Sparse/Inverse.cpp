// The inverse on the pattern of the factor, by Takahashi's recurrences, a supernode at a time. For
// the rows [A B] of what is left of the matrix, let [G X] solve A [G X] = [I B]. If Z is the
// inverse right of those rows, then theirs is [G + X Z X', -X Z].
//
// Each matrix has a part for each subset of the directions of a derivative. The part of a product
// for one subset is a sum over the ways to split that in two.

#include "../Routines/Lapack.h"
#include "Plan.h"

#include <ranges>

namespace tgraph::runtime {

/// `c += alpha * a @ b`, where the rows of `c` may have gaps between them.
static void addBlock(Workspace &workspace, double alpha, Matrix<double> a, Matrix<double> b,
                     Matrix<double> c) {
  constexpr int64_t kMinWork = 256;
  if (std::min({c.rows, c.columns, a.columns}) > 1 && c.rows * c.columns * a.columns > kMinWork) {
    addProduct(workspace, alpha, a, b, c);
    return;
  }
  c.forEach([&](double &entry, int64_t row, int64_t column) {
    double sum = 0;
    for (int64_t k = 0; k < a.columns; ++k)
      sum += a(row, k) * b(k, column);
    entry += alpha * sum;
  });
}

static Matrix<double> getLeft(Matrix<double> panel) { return panel.getColumns(0, panel.rows); }
static Matrix<double> getRight(Matrix<double> panel) {
  return panel.getColumns(panel.rows, panel.columns);
}

static void mirrorUpper(Matrix<double> square) {
  for (int64_t row = 1; row < square.rows; ++row)
    for (int64_t column = 0; column < row; ++column)
      square(row, column) = square(column, row);
}

/// [G X], from the rows of the factor.
static void solvePanel(Matrix<double> factor, Matrix<double> out) {
  constexpr int64_t kMinBlockWidth = 8;
  int64_t width = out.rows;
  int64_t span = out.columns;
  if (width >= kMinBlockWidth) {
    std::copy_n(factor.data, width * span, out.data);
    if (span > width)
      blas<"trsm", double>('R', 'L', 'N', 'N', span - width, width, 1.0, factor.data, span,
                           &out(0, width), span);
    lapack<"potri", double>('L', width, out.data, span);
    mirrorUpper(getLeft(out));
    return;
  }
  for (int64_t row = width - 1; row >= 0; --row) {
    double inverse = 1 / factor(row, row);
    for (int64_t column = span - 1; column >= row; --column) {
      double rest = column >= width ? factor(row, column) : column == row ? inverse : 0;
      for (int64_t k = row + 1; k < width; ++k)
        rest -= factor(row, k) * out(k, column);
      out(row, column) = rest * inverse;
      if (column < width)
        out(column, row) = out(row, column);
    }
  }
}

namespace {
class Inversion {
public:
  Inversion(Workspace &workspace, const Plan &plan, double *factor, Matrix<double> changes);
  void read(Vector<double> out) const;

private:
  Matrix<double> getPanel(const Supernode &node, int part) const {
    return Plan::getPanel(node, &panels(0, part));
  }
  Matrix<double> getUpdate(const Supernode &node, int part) const {
    return Plan::getUpdate(node, &updates(0, part));
  }
  Matrix<double> getSpare(const Supernode &node, int part) const {
    return {&spares(0, part), node.width, node.getSpan(), node.getSpan(), 1};
  }
  void eliminate(const Supernode &node);
  void invert(const Supernode &node);
  void passDown(const Supernode &node, int part);

  Workspace &workspace;
  const Plan &plan;
  double *factor;
  int parts;
  /// Each has a column for each part.
  Matrix<double> panels{}, updates{}, spares{};
};
} // namespace

static void forEachSubset(int set, auto visit) {
  for (int subset = set; subset > 0; subset = (subset - 1) & set)
    visit(subset, set ^ subset);
  visit(0, set);
}

Inversion::Inversion(Workspace &workspace, const Plan &plan, double *factor, Matrix<double> changes)
    : workspace(workspace), plan(plan), factor(factor), parts(1 << changes.rows) {
  int64_t largest = 0;
  for (const Supernode &node : plan.nodes)
    largest = std::max(largest, node.width * node.getSpan());
  panels = workspace.take<double>(plan.header.factorSize, parts);
  updates = workspace.take<double>(plan.header.scratchSize, parts);
  spares = workspace.take<double>(largest, parts);
  for (unsigned part = 1; std::cmp_less(part, parts); ++part) {
    int64_t row = std::countr_zero(part);
    if (std::has_single_bit(part))
      plan.assemble(changes.getRows(row, row + 1).transposed(), &panels(0, part));
    else
      std::fill_n(&panels(0, part), panels.rows, 0);
  }
  for (const Supernode &node : plan.nodes) {
    solvePanel(Plan::getPanel(node, factor), getPanel(node, 0));
    if (parts > 1)
      eliminate(node);
  }
  for (const Supernode &node : std::views::reverse(plan.nodes))
    invert(node);
}

/// The derivatives of [G X] and of the update. The spares keep [A B].
void Inversion::eliminate(const Supernode &node) {
  Matrix<double> own = Plan::getPanel(node, factor);
  for (int part = 1; part < parts; ++part) {
    plan.collect(node, &panels(0, part), &updates(0, part));
    getSpare(node, part).assign(getPanel(node, part));
    mirrorUpper(getLeft(getSpare(node, part)));
  }
  Matrix<double> residual = getSpare(node, 0);
  for (int part = 1; part < parts; ++part) {
    residual.assign(getSpare(node, part));
    getLeft(residual).fill(0);
    forEachSubset(part, [&](int first, int second) {
      if (first > 0)
        addBlock(workspace, -1, getLeft(getSpare(node, first)), getPanel(node, second), residual);
    });
    getPanel(node, part).fill(0);
    addBlock(workspace, 1, getLeft(getPanel(node, 0)), residual, getPanel(node, part));
  }
  // Left of its diagonal, the factor's block is zero.
  Matrix<double> coupling = getRight(getSpare(node, 0));
  coupling.fill(0);
  addBlock(workspace, 1, getLeft(own).transposed(), getRight(own), coupling);
  for (int part = 1; part < parts; ++part)
    forEachSubset(part, [&](int first, int second) {
      addBlock(workspace, -1, getRight(getSpare(node, first)).transposed(),
               getRight(getPanel(node, second)), getUpdate(node, part));
    });
}

/// The node's update has Z by now. A part needs only those before it, so the last goes first.
void Inversion::invert(const Supernode &node) {
  for (int part = 0; part < parts; ++part) {
    Matrix<double> right = getRight(getSpare(node, part));
    right.fill(0);
    forEachSubset(part, [&](int first, int second) {
      addBlock(workspace, -1, getRight(getPanel(node, first)), getUpdate(node, second), right);
    });
  }
  for (int part = parts - 1; part >= 0; --part) {
    Matrix<double> panel = getPanel(node, part);
    forEachSubset(part, [&](int first, int second) {
      addBlock(workspace, -1, getRight(getSpare(node, first)),
               getRight(getPanel(node, second)).transposed(), getLeft(panel));
    });
    getRight(panel).assign(getRight(getSpare(node, part)));
    passDown(node, part);
  }
}

void Inversion::passDown(const Supernode &node, int part) {
  Matrix<double> panel = getPanel(node, part);
  Matrix<double> update = getUpdate(node, part);
  for (int64_t number = node.lastChild; number >= 0; number = plan.nodes[number].olderSibling) {
    const Supernode &child = plan.nodes[number];
    const int64_t *sources = plan.inParent + child.list;
    Matrix<double> to = getUpdate(child, part);
    for (int64_t row = 0; row < child.rest; ++row) {
      int64_t skipped = sources[row] < node.width ? 0 : node.width;
      const double *from = &(skipped ? update : panel)(sources[row] - skipped);
      for (int64_t column = row; column < child.rest; ++column)
        to(row, column) = to(column, row) = from[sources[column] - skipped];
    }
  }
}

void Inversion::read(Vector<double> out) const {
  for (int64_t k = 0; k < out.rows; ++k)
    out(k) = panels(plan.slots[k] >> 1, parts - 1);
}

static void invertByPlan(Workspace &workspace, Vector<int64_t> array, Vector<double> factor,
                         Matrix<double> changes, Vector<double> out) {
  constexpr int64_t kMaxChanges = 8;
  Plan plan(array);
  Plan::requireLength(out.rows, plan.header.entries);
  require(changes.rows <= kMaxChanges, "ValueError", "the derivative's order is above 8");
  if (factor.isEmpty() || std::isnan(factor(0)))
    out.fill(NAN);
  else
    Inversion(workspace, plan, plan.getData(factor), changes).read(out);
}

void addSparseInverse(RoutineTable &table) {
  table.emplace_back("planned_inverse", kDoubleKernel<invertByPlan>);
}

} // namespace tgraph::runtime
