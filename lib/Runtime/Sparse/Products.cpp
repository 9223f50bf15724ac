// Products with matrices that are lists of entries.

#include "Products.h"

#include "../Routines/Lapack.h"

namespace tgraph::runtime {

template <typename T, bool IsAbsorbing>
static void sparseDot(Workspace &workspace, Vector<T> values, Vector<int64_t> rows,
                      Vector<int64_t> columns, Matrix<T> dense, Matrix<T> out) {
  dense = withDenseRows(workspace, dense);
  runProduct(out, IsAbsorbing, [=](auto multiply) {
    std::fill_n(out.data, out.rows * out.columns, 0);
    for (int64_t k = 0; k < values.rows;) {
      int64_t row = checkedIndex(rows(k), out.rows);
      auto getRow = [&] { return &dense(checkedIndex(columns(k), dense.rows)); };
      if (out.columns != 1) {
        addMultiple(&out(row), values(k), getRow(), out.columns, multiply);
        ++k;
        continue;
      }
      // Entries often come row by row, and a sum in memory would wait for itself.
      T sum = 0;
      for (; k < values.rows && rows(k) == row; ++k)
        sum += multiply(values(k), *getRow());
      out(row) += sum;
    }
  });
}

/// `(a @ b.T)[rows, columns]`.
template <typename T, bool IsAbsorbing>
static void sampledDot(Workspace &, Vector<int64_t> rows, Vector<int64_t> columns, Matrix<T> a,
                       Matrix<T> b, Vector<T> out) {
  runProduct(out, IsAbsorbing, [=](auto multiply) {
    for (int64_t k = 0; k < out.rows; ++k) {
      int64_t row = checkedIndex(rows(k), a.rows);
      int64_t column = checkedIndex(columns(k), b.rows);
      T sum = 0;
      for (int64_t j = 0; j < a.columns; ++j)
        sum += multiply(a(row, j), b(column, j));
      out(k) = sum;
    }
  });
}

template <typename T>
static Matrix<T> makeDense(Workspace &workspace, Vector<T> values, Vector<int64_t> rows,
                           Vector<int64_t> columns, int64_t height, int64_t width) {
  Matrix<T> dense = workspace.take<T>(width, height).transposed();
  std::fill_n(dense.data, height * width, 0);
  for (int64_t k = 0; k < values.rows; ++k)
    dense(rows(k), columns(k)) += values(k);
  return dense;
}

/// A row at a time, after Gustavson (1978).
template <typename T, bool IsAbsorbing>
static void sparseProduct(Workspace &workspace, Vector<T> left, Vector<int64_t> leftRows,
                          Vector<int64_t> leftColumns, Vector<T> right, Vector<int64_t> rightRows,
                          Vector<int64_t> rightColumns, Vector<int64_t> rows,
                          Vector<int64_t> columns, Vector<T> out) {
  int64_t height = findExtent({leftRows, rows});
  int64_t inner = findExtent({leftColumns, rightRows});
  int64_t width = findExtent({rightColumns, columns});
  // A basis of splines, or a dense prior, makes matrices for which BLAS is ten times as fast.
  auto isFull = [](Vector<T> entries, int64_t a, int64_t b) {
    return a <= 4 * entries.rows / (b + 1);
  };
  if constexpr (std::is_floating_point_v<T>) {
    if (isFull(left, height, inner) && isFull(right, inner, width) && isFull(out, height, width) &&
        left.isFinite() && right.isFinite()) {
      Matrix<T> product = makeDense(workspace, out.getRows(0, 0), rows, columns, height, width);
      addProduct(workspace, T{1}, makeDense(workspace, left, leftRows, leftColumns, height, inner),
                 makeDense(workspace, right, rightRows, rightColumns, inner, width), product);
      for (int64_t k = 0; k < out.rows; ++k)
        out(k) = product(rows(k), columns(k));
      return;
    }
  }
  Lines wanted(workspace, height, rows);
  Lines lefts(workspace, height, leftRows);
  Lines rights(workspace, inner, rightRows);
  Vector<T> sums = workspace.take<T>(width);
  T *values = workspace.take<T>(right.rows).data;
  int64_t *across = workspace.take<int64_t>(right.rows).data;
  for (int64_t k = 0; k < right.rows; ++k) {
    values[k] = right(rights.members[k]);
    across[k] = rightColumns(rights.members[k]);
  }
  sums.fill(0);
  runProduct(out, IsAbsorbing, [&](auto multiply) {
    for (int64_t row = 0; row < height; ++row) {
      if (wanted[row].empty())
        continue;
      for (int64_t k : wanted[row])
        sums.data[columns(k)] = 0;
      for (int64_t a : lefts[row]) {
        T factor = left(a);
        int64_t end = rights.starts[leftColumns(a) + 1];
        for (int64_t b = rights.starts[leftColumns(a)]; b < end; ++b)
          sums.data[across[b]] += multiply(factor, values[b]);
      }
      for (int64_t k : wanted[row])
        out(k) = sums.data[columns(k)];
    }
  });
}

// Unsigned arithmetic serves both kinds of integer, and wraps.
template <bool Absorbs>
static void addSparseProducts(RoutineTable &table, std::array<const char *, 3> names) {
  table.emplace_back(names[0], kKernels<sparseDot<float, Absorbs>, sparseDot<double, Absorbs>,
                                        sparseDot<uint64_t, false>, sparseDot<uint64_t, false>>);
  table.emplace_back(names[1], kKernels<sampledDot<float, Absorbs>, sampledDot<double, Absorbs>,
                                        sampledDot<uint64_t, false>, sampledDot<uint64_t, false>>);
  table.emplace_back(names[2],
                     kKernels<sparseProduct<float, Absorbs>, sparseProduct<double, Absorbs>,
                              sparseProduct<uint64_t, false>, sparseProduct<uint64_t, false>>);
}

void addSparseProducts(RoutineTable &table) {
  addSparseProducts<false>(table, {"sparse_dot", "sampled_dot", "sparse_product"});
  addSparseProducts<true>(
      table, {"absorbing_sparse_dot", "absorbing_sampled_dot", "absorbing_sparse_product"});
}

} // namespace tgraph::runtime
