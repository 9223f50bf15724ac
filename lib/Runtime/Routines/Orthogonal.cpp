// QR and singular value decompositions.

#include "Lapack.h"

namespace tgraph::runtime {

/// R, with Householder reflectors below it.
template <typename T>
static void qrFactor(Workspace &workspace, Matrix<T> a, bool pivots, Vector<T> scales,
                     Vector<int64_t> order) {
  order.forEach([](int64_t &entry, int64_t column, int64_t) { entry = column; });
  if (a.isEmpty())
    return;
  Matrix<T> factors = workspace.copy(a);
  Vector<int> columns = workspace.take<int>(a.columns);
  columns.fill(0);
  withWork<T>(workspace, [&](T *work, int64_t size, int *, int64_t) {
    return pivots ? lapack<"geqp3", T>(a.rows, a.columns, factors.data, a.rows, columns.data,
                                       scales.data, work, size)
                  : lapack<"geqrf", T>(a.rows, a.columns, factors.data, a.rows, scales.data, work,
                                       size);
  });
  a.assign(factors);
  if (pivots)
    order.forEach([&](int64_t &entry, int64_t column, int64_t) { entry = columns(column) - 1; });
}

/// The first columns of Q.
template <typename T>
static void qrBasis(Workspace &workspace, Matrix<T> factors, Vector<T> scales, Matrix<T> q) {
  require(scales.rows <= std::min(q.columns, factors.columns) && q.columns <= q.rows, "ValueError",
          "Q cannot have that many columns");
  if (q.isEmpty())
    return;
  Matrix<T> basis = workspace.take<T>(q.rows, q.columns);
  basis.forEach([&](T &entry, int64_t row, int64_t column) {
    entry = column < scales.rows ? factors(row, column) : 0;
  });
  scales = workspace.copy(scales);
  withWork<T>(workspace, [&](T *work, int64_t size, int *, int64_t) {
    return lapack<"orgqr", T>(q.rows, q.columns, scales.rows, basis.data, q.rows, scales.data, work,
                              size);
  });
  q.assign(basis);
}

/// `job` is LAPACK's. `u` and `vt` are in Fortran order.
template <typename T>
static void decompose(Workspace &workspace, char job, Matrix<T> a, Matrix<T> u, Vector<T> values,
                      Matrix<T> vt) {
  require(a.isFinite(), "LinAlgError", "SVD did not converge");
  a = workspace.copy(a);
  Vector<int> integers = workspace.take<int>(8 * values.rows);
  int info = withWork<T>(workspace, [&](T *work, int64_t size, int *, int64_t) {
    return lapack<"gesdd", T>(job, a.rows, a.columns, a.data, a.rows, values.data, u.data,
                              u.columnStride, vt.data, vt.columnStride, work, size, integers.data);
  });
  require(info == 0, "LinAlgError", "SVD did not converge");
}

template <typename T>
static void svd(Workspace &workspace, Matrix<T> a, Matrix<T> u, Vector<T> values, Matrix<T> vt) {
  bool isFull = u.columns == a.rows && vt.rows == a.columns;
  require(isFull || (u.columns == values.rows && vt.rows == values.rows), "ValueError",
          "the singular vectors must be all, or one for each value");
  if (a.isEmpty()) {
    for (Matrix<T> basis : {u, vt})
      basis.forEach([](T &entry, int64_t row, int64_t column) { entry = row == column; });
    return;
  }
  Matrix<T> left = workspace.take<T>(u.rows, u.columns);
  Matrix<T> right = workspace.take<T>(vt.rows, vt.columns);
  decompose(workspace, isFull ? 'A' : 'S', a, left, values, right);
  u.assign(left);
  vt.assign(right);
}

template <typename T>
static void singularValues(Workspace &workspace, Matrix<T> a, Vector<T> values) {
  Matrix<T> unused = workspace.take<T>(1);
  if (!a.isEmpty())
    decompose(workspace, 'N', a, unused, values, unused);
}

void addOrthogonalFactorisations(RoutineTable &table) {
  table.emplace_back("qr_factor", kKernels<qrFactor<float>, qrFactor<double>>);
  table.emplace_back("qr_basis", kKernels<qrBasis<float>, qrBasis<double>>);
  table.emplace_back("svd", kKernels<svd<float>, svd<double>>);
  table.emplace_back("singular_values", kKernels<singularValues<float>, singularValues<double>>);
}

} // namespace tgraph::runtime
