// Cholesky and LU factorisations, and the solves that use them. As in PyTensor, a matrix that
// cannot be factored or solved with gives NaN, except in an inverse.

#include "Lapack.h"

namespace tgraph::runtime {

// benchmarks/own_code/compare.py measures our kernels beside the library's.

/// Up to this order, plain loops beat a call to LAPACK.
static constexpr int64_t kMaxSmallOrder = 12;
/// Of a small system. With fewer, most of a panel would be padding.
static constexpr int64_t kMinPanelColumns = 5;
/// With more multiplications than this, the threads of BLAS make up for its slower solves.
static constexpr double kMaxPanelWork = 7e7;

template <typename T>
static bool factorSmall(Matrix<T> a) {
  // By columns, since the entries of one do not wait for each other.
  for (int64_t column = 0; column < a.rows; ++column) {
    for (int64_t row = column; row < a.rows; ++row) {
      T rest = a(row, column);
      for (int64_t k = 0; k < column; ++k)
        rest -= a(row, k) * a(column, k);
      if (column == row && !(rest > 0))
        return false;
      a(row, column) = column == row ? std::sqrt(rest) : rest / a(column, column);
    }
  }
  return true;
}

/// A few rows at a time: left of the diagonal, they solve a system with the factor so far.
template <typename T>
static bool factorInPanels(Workspace &workspace, Matrix<T> a) {
  const MatrixKernels<T> &kernels = getOwnKernels<T>();
  Matrix<T> panel = workspace.take<T>(kernels.panelColumns, a.rows).transposed();
  panel.fill(0);
  for (int64_t first = 0; first < a.rows; first += panel.columns) {
    Matrix<T> rows = a.getRows(first, std::min(first + panel.columns, a.rows));
    Matrix<T> left = rows.getColumns(0, first);
    Matrix<T> corner = rows.getColumns(first, first + rows.rows);
    Matrix<T> solved = panel.getRows(0, first).getColumns(0, rows.rows);
    solved.assign(left.transposed());
    kernels.solvePanel({a.data, first, a.rowStride, a.columnStride, /*hasUnitDiagonal=*/false},
                       panel.data, panel.rowStride, panel.data);
    left.assign(solved.transposed());
    addProduct(workspace, T{-1}, left, solved, corner);
    if (!factorSmall(corner))
      return false;
  }
  return true;
}

template <typename T>
static void cholesky(Workspace &workspace, Matrix<T> a) {
  int64_t order = a.rows;
  bool succeeded = order <= kMaxSmallOrder ? factorSmall(a)
                   : std::pow(order, 3) <= 3 * kMaxPanelWork
                       ? factorInPanels(workspace, a)
                       : lapack<"potrf", T>('U', order, a.data, order) == 0 &&
                             !std::isnan(a(order - 1, order - 1));
  if (!succeeded) {
    a.fill(NAN);
    return;
  }
  for (int64_t row = 0; row + 1 < order; ++row)
    std::fill_n(&a(row, row + 1), order - row - 1, 0);
}

template <typename T>
static bool hasZeroOnDiagonal(Matrix<T> a) {
  for (int64_t k = 0; k < std::min(a.rows, a.columns); ++k)
    if (a(k, k) == 0)
      return true;
  return false;
}

/// Zeros at the top of a column stay zeros, so a triangular `b` takes a third of the work.
template <typename T>
static void solveLowerInPanels(Workspace &workspace, Matrix<T> a, Matrix<T> b,
                               bool hasUnitDiagonal) {
  const MatrixKernels<T> &kernels = getOwnKernels<T>();
  Matrix<T> panel = workspace.take<T>(kernels.panelColumns, b.rows).transposed();
  bool maySkipZeros = (b(0, 0) == 0 || b(0, b.columns - 1) == 0) && a.isFinite();
  for (int64_t first = 0; first < b.columns; first += panel.columns) {
    Matrix<T> part = b.getColumns(first, std::min(first + panel.columns, b.columns));
    int64_t top = maySkipZeros ? part.countLeadingZeroRows() : 0;
    if (top == b.rows)
      continue;
    part = part.getRows(top, b.rows);
    Triangle<T> rest{&a(top, top), part.rows, a.rowStride, a.columnStride, hasUnitDiagonal};
    if (part.columns == panel.columns) {
      kernels.solvePanel(rest, part.data, part.rowStride, panel.data);
      continue;
    }
    panel.fill(0);
    panel.getRows(0, part.rows).getColumns(0, part.columns).assign(part);
    kernels.solvePanel(rest, panel.data, panel.rowStride, panel.data);
    part.assign(panel);
  }
}

template <typename T>
static bool looksLower(Matrix<T> b) {
  return b.rows == b.columns &&
         b.getColumns(b.columns - 1, b.columns).countLeadingZeroRows() + 1 >= b.rows;
}

template <typename T, bool IsLower, bool HasUnitDiagonal>
static void solveTriangular(Workspace &workspace, Matrix<T> a, Matrix<T> b) {
  int64_t order = a.rows;
  if (b.isEmpty() || (!HasUnitDiagonal && hasZeroOnDiagonal(a))) {
    b.fill(NAN);
    return;
  }
  if (order > 2 && b.columns >= (order <= 2 * kMaxSmallOrder ? kMinPanelColumns : kMaxSmallOrder) &&
      static_cast<double>(order) * order * b.columns <=
          (IsLower && looksLower(b) ? 3 : 1) * kMaxPanelWork) {
    solveLowerInPanels(workspace,
                       IsLower ? a : a.upsideDown().transposed().upsideDown().transposed(),
                       IsLower ? b : b.upsideDown(), HasUnitDiagonal);
    return;
  }
  if (order * b.columns > kMaxSmallOrder * 4 && order > 2) {
    // BLAS sees the transpose of `b`, so it solves from the right.
    BlasMatrix<T> matrix(workspace, a);
    char side = IsLower != matrix.isTransposed ? 'L' : 'U';
    char diagonal = HasUnitDiagonal ? 'U' : 'N';
    if (b.columns == 1)
      blas<"trsv", T>(side, matrix.getOperation(), diagonal, order, matrix.data, matrix.leading,
                      b.data, 1);
    else
      blas<"trsm", T>('R', side, matrix.isTransposed ? 'N' : 'T', diagonal, b.columns, order, T{1},
                      matrix.data, matrix.leading, b.data, b.columns);
    return;
  }
  for (int64_t step = 0; step < order; ++step) {
    int64_t row = IsLower ? step : order - 1 - step;
    int64_t firstKnown = IsLower ? 0 : row + 1;
    for (int64_t column = 0; column < b.columns; ++column) {
      T rest = b(row, column);
      for (int64_t k = firstKnown; k < firstKnown + step; ++k)
        rest -= a(row, k) * b(k, column);
      b(row, column) = HasUnitDiagonal ? rest : rest / a(row, row);
    }
  }
}

template <typename T>
static void luFactor(Workspace &workspace, Matrix<T> a, Vector<int64_t> pivots) {
  if (a.isEmpty())
    return;
  Matrix<T> factors = workspace.copy(a);
  Vector<int> swaps = workspace.take<int>(pivots.rows);
  lapack<"getrf", T>(a.rows, a.columns, factors.data, a.rows, swaps.data);
  a.assign(factors);
  for (int64_t k = 0; k < pivots.rows; ++k)
    pivots(k) = swaps(k) - 1;
}

/// Swaps each row of `b` in turn with the one that `pivots` names, or undoes that.
template <typename T>
static void swapRows(Vector<int64_t> pivots, Matrix<T> b, bool undo) {
  require(pivots.rows <= b.rows, "IndexError", "there are more pivots than rows");
  for (int64_t step = 0; step < pivots.rows; ++step) {
    int64_t row = undo ? pivots.rows - 1 - step : step;
    require(pivots(row) >= 0 && pivots(row) < b.rows, "IndexError", "a pivot is out of bounds");
    for (int64_t column = 0; column < b.columns; ++column)
      std::swap(b(row, column), b(pivots(row), column));
  }
}

static void applyPivots(Workspace &, Vector<int64_t> pivots, Vector<int64_t> permutation) {
  permutation.forEach([](int64_t &entry, int64_t row, int64_t) { entry = row; });
  swapRows(pivots, permutation, /*undo=*/false);
}

template <typename T>
static void luSolve(Workspace &workspace, Matrix<T> lu, Vector<int64_t> pivots, Matrix<T> b) {
  swapRows(pivots, b, /*undo=*/false);
  solveTriangular<T, true, true>(workspace, lu, b);
  solveTriangular<T, false, false>(workspace, lu, b);
}

template <typename T>
static void luSolveTransposed(Workspace &workspace, Matrix<T> lu, Vector<int64_t> pivots,
                              Matrix<T> b) {
  solveTriangular<T, true, false>(workspace, lu.transposed(), b);
  solveTriangular<T, false, true>(workspace, lu.transposed(), b);
  swapRows(pivots, b, /*undo=*/true);
}

template <typename T>
void solveGeneral(Workspace &workspace, Matrix<T> a, Matrix<T> b) {
  Vector<int64_t> pivots = workspace.take<int64_t>(a.rows);
  luFactor(workspace, a, pivots);
  luSolve(workspace, a, pivots, b);
}
template void solveGeneral(Workspace &, Matrix<float>, Matrix<float>);
template void solveGeneral(Workspace &, Matrix<double>, Matrix<double>);

template <typename T>
static void luInverse(Workspace &workspace, Matrix<T> lu, Vector<int64_t> pivots, Matrix<T> out) {
  require(lu.rows == lu.columns, "LinAlgError", "the last two axes of the array must be square");
  require(!hasZeroOnDiagonal(lu), "LinAlgError", "Singular matrix");
  out.forEach([](T &entry, int64_t row, int64_t column) { entry = row == column; });
  luSolve(workspace, lu, pivots, out);
}

template <typename T>
static void luSlogdet(Workspace &, Matrix<T> lu, Vector<int64_t> pivots, Vector<T> sign,
                      Vector<T> log) {
  bool isSingular = hasZeroOnDiagonal(lu);
  sign(0) = isSingular ? 0 : 1;
  log(0) = isSingular ? -INFINITY : 0;
  for (int64_t k = 0; k < lu.rows && !isSingular; ++k) {
    sign(0) *= (lu(k, k) < 0) != (pivots(k) != k) ? -1 : 1;
    log(0) += std::log(std::abs(lu(k, k)));
  }
}

static void requireBands(int64_t order, int64_t beside, int64_t secondBeside) {
  require(beside == std::max<int64_t>(order - 1, 0) &&
              secondBeside == std::max<int64_t>(order - 2, 0),
          "ValueError", "the lengths of the diagonals do not match");
}

/// Pivots count from 1, as SciPy leaves them.
template <typename T>
static void tridiagonalFactor(Workspace &workspace, Vector<T> below, Vector<T> diagonal,
                              Vector<T> above, Vector<T> lower, Vector<T> middle, Vector<T> upper,
                              Vector<T> second, Vector<int64_t> pivots) {
  requireBands(diagonal.rows, below.rows, second.rows);
  lower.assign(below);
  middle.assign(diagonal);
  upper.assign(above);
  Vector<int> swaps = workspace.take<int>(pivots.rows);
  lapack<"gttrf", T>(diagonal.rows, lower.data, middle.data, upper.data, second.data, swaps.data);
  pivots.assign(swaps);
}

template <typename T>
static void tridiagonalSolve(Workspace &workspace, Vector<T> lower, Vector<T> middle,
                             Vector<T> upper, Vector<T> second, Vector<int64_t> pivots, Matrix<T> b,
                             bool isTransposed) {
  requireBands(middle.rows, lower.rows, second.rows);
  if (b.isEmpty())
    return;
  Vector<int> swaps = workspace.take<int>(pivots.rows);
  pivots.forEach([&](int64_t pivot, int64_t row, int64_t) {
    require(pivot == row + 1 || pivot == std::min(row + 2, b.rows), "IndexError",
            "a pivot is out of bounds");
  });
  swaps.assign(pivots);
  Matrix<T> x = workspace.copy(b);
  lapack<"gttrs", T>(isTransposed ? 'T' : 'N', b.rows, b.columns, workspace.copy(lower).data,
                     workspace.copy(middle).data, workspace.copy(upper).data,
                     workspace.copy(second).data, swaps.data, x.data, b.rows);
  b.assign(x);
}

template <bool IsLower, bool HasUnitDiagonal>
static void addTriangularSolver(RoutineTable &table, std::string_view name) {
  table.emplace_back(name, kKernels<solveTriangular<float, IsLower, HasUnitDiagonal>,
                                    solveTriangular<double, IsLower, HasUnitDiagonal>>);
}

void addSolvers(RoutineTable &table) {
  table.emplace_back("cholesky", kKernels<cholesky<float>, cholesky<double>>);
  addTriangularSolver<true, false>(table, "solve_lower");
  addTriangularSolver<false, false>(table, "solve_upper");
  addTriangularSolver<true, true>(table, "solve_unit_lower");
  addTriangularSolver<false, true>(table, "solve_unit_upper");
  table.emplace_back("lu_factor", kKernels<luFactor<float>, luFactor<double>>);
  table.emplace_back("lu_solve", kKernels<luSolve<float>, luSolve<double>>);
  table.emplace_back("lu_solve_transposed",
                     kKernels<luSolveTransposed<float>, luSolveTransposed<double>>);
  table.emplace_back("lu_inverse", kKernels<luInverse<float>, luInverse<double>>);
  table.emplace_back("lu_slogdet", kKernels<luSlogdet<float>, luSlogdet<double>>);
  table.emplace_back("apply_pivots", kIntegerKernels<applyPivots>);
  table.emplace_back("tridiagonal_factor",
                     kKernels<tridiagonalFactor<float>, tridiagonalFactor<double>>);
  table.emplace_back("tridiagonal_solve",
                     kKernels<tridiagonalSolve<float>, tridiagonalSolve<double>>);
}

} // namespace tgraph::runtime
