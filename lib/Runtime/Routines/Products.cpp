// Dense products, and convolution.

#include "Lapack.h"

#include <numeric>

namespace tgraph::runtime {

// benchmarks/own_code/compare.py measures our kernels beside the library's.

/// Below this many multiplications, a call to BLAS costs more than it saves.
static constexpr double kMinBlasWork = 200;
/// Larger products with a vector go to BLAS, which has threads. A tile is smaller.
static constexpr int64_t kMaxOwnVectorProduct = 1 << 17;
/// BLAS is slow on sums of fewer terms.
static constexpr int64_t kMinStrip = 40;
/// In a smaller product, the zeros take as long to find as to multiply.
static constexpr int64_t kMinSparseSide = 32;
/// An entry of a sparse factor costs as much as this many of a dense one.
static constexpr int64_t kSparseEntryCost = 8;
/// With more in a row, the threads of BLAS could make up for the zeros.
static constexpr int64_t kMaxRowEntries = 8;

template <typename T>
static Vector<T> withPositiveStride(Workspace &workspace, Vector<T> vector) {
  return vector.rowStride > 0 ? vector : workspace.copy(vector);
}

/// `y += alpha * a @ x`.
template <typename T>
static void addVectorProduct(Workspace &workspace, T alpha, Matrix<T> a, Vector<T> x, T *y) {
  bool isPlain = a.columnStride == 1;
  if (a.rows * a.columns > kMaxOwnVectorProduct || (!isPlain && a.rowStride != 1)) {
    BlasMatrix<T> matrix(workspace, a);
    x = withPositiveStride(workspace, x);
    blas<"gemv", T>(matrix.getOperation(), matrix.rows, matrix.columns, alpha, matrix.data,
                    matrix.leading, x.data, x.rowStride, T{1}, y, 1);
    return;
  }
  const MatrixKernels<T> &products = getOwnKernels<T>();
  Matrix<T> rows = isPlain ? a : a.transposed();
  (isPlain ? products.plain
           : products.transposed)(alpha, rows.data, rows.rows, rows.columns, rows.rowStride,
                                  (x.rowStride == 1 ? x : workspace.copy(x)).data, y);
}

template <typename T>
static void addBlasProduct(Workspace &workspace, T alpha, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  // BLAS sees the transpose of a matrix in C order.
  BlasMatrix<T> left(workspace, b.transposed());
  BlasMatrix<T> right(workspace, a.transposed());
  blas<"gemm", T>(left.getOperation(), right.getOperation(), c.columns, c.rows, a.columns, alpha,
                  left.data, left.leading, right.data, right.leading, T{1}, c.data, c.rowStride);
}

/// Whether one thread, and a strip of `b` that stays in cache, beat a call of BLAS.
template <typename T>
static bool isNarrow(Matrix<T> a, Matrix<T> c) {
  constexpr int64_t kMaxSide = 64;
  constexpr int64_t kMaxInner = 8192;
  constexpr double kMaxWork = 1 << 21;
  return c.rows > 1 && c.columns >= 4 && a.columns > 0 && c.columnStride == 1 &&
         a.columns <= kMaxInner && std::min({c.rows, c.columns, a.columns}) <= kMaxSide &&
         static_cast<double>(c.rows) * c.columns * a.columns <= kMaxWork;
}

/// A copy of a matrix whose columns are dense, with dense rows.
template <typename T>
static Matrix<T> copyByRows(Workspace &workspace, Matrix<T> matrix) {
  const MatrixKernels<T> &kernels = getOwnKernels<T>();
  auto pad = [&](int64_t extent) { return (extent + kernels.lanes - 1) & -kernels.lanes; };
  Matrix<T> copy = workspace.take<T>(pad(matrix.columns), pad(matrix.rows)).transposed();
  kernels.transposePadded(matrix.data, matrix.columns, matrix.rows, matrix.columnStride, copy.data,
                          copy.rowStride);
  return copy.getRows(0, matrix.rows).getColumns(0, matrix.columns);
}

template <typename T>
static void addNarrowProduct(Workspace &workspace, T alpha, Matrix<T> a, Matrix<T> b, Matrix<T> c,
                             bool isAbsorbing) {
  const MatrixKernels<T> &kernels = getOwnKernels<T>();
  if (b.columnStride != 1)
    b = b.rowStride == 1 ? copyByRows(workspace, b) : withDenseRows(workspace, b);
  for (int64_t first = 0; first < c.columns; first += kernels.stripColumns)
    kernels.addStrip({alpha, a.data, &b(0, first), &c(0, first), c.rows, a.columns,
                      std::min(kernels.stripColumns, c.columns - first), a.rowStride,
                      a.columnStride, b.rowStride, c.rowStride, isAbsorbing});
}

/// Those that are not zero, or -1 if any is not finite or neither stride is 1.
template <typename T>
static int64_t countEntries(Matrix<T> matrix) {
  Matrix<T> rows = matrix.columnStride == 1 ? matrix : matrix.transposed();
  return rows.columnStride == 1
             ? getOwnKernels<T>().countEntries(rows.data, rows.rows, rows.columns, rows.rowStride)
             : -1;
}

/// Whether `sparse` is so, and its zeros would make NaN of nothing in `other`.
template <typename T>
static bool paysToSkipZeros(Matrix<T> sparse, Matrix<T> other) {
  int64_t most = std::min(sparse.columns / kSparseEntryCost, kMaxRowEntries);
  // A transition matrix often has its first row full.
  for (int64_t column = 0, count = 0; column < sparse.columns; ++column)
    if (sparse(sparse.rows / 2, column) != 0 && ++count > most)
      return false;
  int64_t count = countEntries(sparse);
  return count >= 0 && count <= most * sparse.rows && countEntries(other) >= 0;
}

/// Skips the zeros of a factor that has few other entries, as those of a filter have. Returns
/// whether there was one.
template <typename T>
static bool addProductIfSparse(Workspace &workspace, T alpha, Matrix<T> a, Matrix<T> b,
                               Matrix<T> c) {
  auto add = [&](Matrix<T> sparse, Matrix<T> dense, Matrix<T> total) {
    dense = dense.columnStride == 1 ? dense : copyByRows(workspace, dense);
    getOwnKernels<T>().addByEntries({alpha, sparse.data, dense.data, total.data, total.rows,
                                     sparse.columns, total.columns, sparse.rowStride,
                                     sparse.columnStride, dense.rowStride, total.rowStride, false});
  };
  if (std::min({c.rows, c.columns, a.columns}) < kMinSparseSide || c.columnStride != 1)
    return false;
  if (paysToSkipZeros(a, b)) {
    add(a, b, c);
    return true;
  }
  if (!paysToSkipZeros(b.transposed(), a))
    return false;
  Matrix<T> product = workspace.take<T>(c.rows, c.columns);
  std::fill_n(product.data, c.rows * c.columns, 0);
  add(b.transposed(), a.transposed(), product.transposed());
  product = copyByRows(workspace, product);
  for (int64_t row = 0; row < c.rows; ++row)
    addRow(&c(row), T{1}, &product(row), c.columns);
  return true;
}

/// The first row that is not all zeros, and the one after the last.
template <typename T>
static std::pair<int64_t, int64_t> findNonzeroRows(Matrix<T> matrix) {
  int64_t first = matrix.countLeadingZeroRows();
  return {first,
          first == matrix.rows ? first : matrix.rows - matrix.upsideDown().countLeadingZeroRows()};
}

template <typename T>
static bool looksTriangular(Matrix<T> matrix) {
  auto hasEmptyCorner = [](Matrix<T> m) {
    return m.getColumns(m.columns / 2, m.columns).countLeadingZeroRows() >= m.rows / 2;
  };
  return matrix.rows == matrix.columns &&
         (hasEmptyCorner(matrix) || hasEmptyCorner(matrix.transposed()));
}

/// Sums a few strips of terms, each over only the rows and columns where it is not zero.
template <typename T>
static void addProductInStrips(Workspace &workspace, T alpha, Matrix<T> a, Matrix<T> b,
                               Matrix<T> c) {
  int64_t width = std::max(kMinStrip, a.columns / 8);
  for (int64_t first = 0; first < a.columns; first += width) {
    int64_t end = std::min(first + width, a.columns);
    auto [top, bottom] = findNonzeroRows(a.getColumns(first, end));
    auto [left, right] = findNonzeroRows(b.getRows(first, end).transposed());
    if (top < bottom && left < right)
      addBlasProduct(workspace, alpha, a.getColumns(first, end).getRows(top, bottom),
                     b.getRows(first, end).getColumns(left, right),
                     c.getRows(top, bottom).getColumns(left, right));
  }
}

template <typename T>
static bool isTransposeOf(Matrix<T> a, Matrix<T> b) {
  return a.data == b.data && a.rows == b.columns && a.rowStride == b.columnStride &&
         a.columnStride == b.rowStride;
}

/// `c += alpha * a @ a.T` for a finite `a`. Each band of rows goes as far as the diagonal, and over
/// only the terms that are not zero in it.
template <typename T>
static void addSymmetricProduct(Workspace &workspace, T alpha, Matrix<T> a, Matrix<T> c) {
  constexpr int64_t kMinBand = 48;
  int64_t height = std::max(kMinBand, c.rows / 12);
  for (int64_t top = 0; top < c.rows; top += height) {
    Workspace own(workspace.getContext());
    int64_t bottom = std::min(top + height, c.rows);
    auto [first, end] = findNonzeroRows(a.getRows(top, bottom).transposed());
    Matrix<T> terms = a.getColumns(first, end);
    Matrix<T> band = own.take<T>(bottom, bottom - top).transposed();
    std::fill_n(band.data, band.rows * band.columns, 0);
    Matrix<T> left = terms.getRows(top, bottom);
    Matrix<T> right = terms.getRows(0, bottom).transposed();
    if (isNarrow(left, band))
      addNarrowProduct(own, alpha, left, right, band, /*isAbsorbing=*/false);
    else if (first < end)
      addBlasProduct(own, alpha, left, right, band);
    for (int64_t row = top; row < bottom; ++row)
      addRow(&c(row), T{1}, &band(row - top), bottom);
    Matrix<T> mirrored = copyByRows(own, band.getColumns(0, top).transposed());
    for (int64_t row = 0; row < top; ++row)
      addRow(&c(row, top), T{1}, &mirrored(row), bottom - top);
  }
}

template <typename T>
void addProduct(Workspace &workspace, T alpha, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  if (static_cast<double>(c.rows) * c.columns * a.columns < kMinBlasWork) {
    c.forEach([&](T &entry, int64_t row, int64_t column) {
      T sum = 0;
      for (int64_t k = 0; k < a.columns; ++k)
        sum += a(row, k) * b(k, column);
      entry += alpha * sum;
    });
  } else if (c.rows == 1 || c.columns == 1) {
    addVectorProduct(workspace, alpha, c.columns == 1 ? a : b.transposed(),
                     c.columns == 1 ? b : a.transposed(), c.data);
  } else if (addProductIfSparse(workspace, alpha, a, b, c)) {
    return;
  } else if (isNarrow(a, c)) {
    addNarrowProduct(workspace, alpha, a, b, c, /*isAbsorbing=*/false);
  } else if (a.columns == 1 && a.isFinite() && b.isFinite()) {
    // ger skips a zero factor, which would hide the NaN of 0 * inf.
    Vector<T> x = withPositiveStride(workspace, b.transposed());
    Vector<T> y = withPositiveStride(workspace, a);
    blas<"ger", T>(c.columns, c.rows, alpha, x.data, x.rowStride, y.data, y.rowStride, c.data,
                   c.columns);
  } else if (isTransposeOf(a, b) && c.rows >= 3 * kMinStrip && a.columns >= kMinStrip &&
             c.columnStride == 1 && a.isFinite()) {
    addSymmetricProduct(workspace, alpha, a, c);
  } else if (std::min({c.rows, c.columns, a.columns}) >= 3 * kMinStrip &&
             (looksTriangular(a) || looksTriangular(b)) && a.isFinite() && b.isFinite()) {
    addProductInStrips(workspace, alpha, a, b, c);
  } else {
    addBlasProduct(workspace, alpha, a, b, c);
  }
}
template void addProduct(Workspace &, float, Matrix<float>, Matrix<float>, Matrix<float>);
template void addProduct(Workspace &, double, Matrix<double>, Matrix<double>, Matrix<double>);

/// `c = alpha * product + beta * c`, where `accumulate(scale, out)` adds the scaled product.
template <typename T, typename Accumulate>
static void scaleAndAdd(Workspace &workspace, T alpha, T beta, Matrix<T> c, Accumulate accumulate) {
  if (beta != 1)
    for (T &entry : std::span(c.data, c.rows * c.columns))
      entry *= beta;
  if (std::isnormal(alpha)) {
    accumulate(alpha, c);
    return;
  }
  // BLAS takes a zero alpha to mean that the product is not wanted, even if it holds NaN.
  Matrix<T> product = workspace.take<T>(c.columns, c.rows).transposed();
  product.fill(0);
  accumulate(T{1}, product);
  c.forEach([&](T &entry, int64_t row, int64_t column) { entry += alpha * product(row, column); });
}

template <typename T>
static void gemm(Workspace &workspace, T alpha, T beta, Matrix<T> c, Matrix<T> a, Matrix<T> b) {
  scaleAndAdd(workspace, alpha, beta, c,
              [&](T scale, Matrix<T> out) { addProduct(workspace, scale, a, b, out); });
}

/// A product in which a zero times anything is zero. That differs only where the plain one is NaN.
template <typename T>
static void absorbingGemm(Workspace &workspace, T alpha, T beta, Matrix<T> c, Matrix<T> a,
                          Matrix<T> b) {
  if (isNarrow(a, c)) {
    scaleAndAdd(workspace, alpha, beta, c, [&](T scale, Matrix<T> out) {
      if (!addProductIfSparse(workspace, scale, a, b, out))
        addNarrowProduct(workspace, scale, a, b, out, /*isAbsorbing=*/true);
    });
    return;
  }
  bool areFactorsSmaller = a.columns * (c.rows + c.columns) < 2 * c.rows * c.columns;
  if (areFactorsSmaller && a.isFinite() && b.isFinite()) {
    gemm(workspace, alpha, beta, c, a, b);
    return;
  }
  Matrix<T> product = workspace.take<T>(c.columns, c.rows).transposed();
  product.fill(0);
  addProduct(workspace, T{1}, a, b, product);
  if (!product.isFinite()) {
    product.forEach([&](T &entry, int64_t row, int64_t column) {
      if (!std::isnan(entry))
        return;
      entry = 0;
      for (int64_t k = 0; k < a.columns && !std::isnan(entry); ++k)
        if (a(row, k) != 0 && b(k, column) != 0)
          entry += a(row, k) * b(k, column);
    });
  }
  for (int64_t k = 0; k < c.rows * c.columns; ++k)
    c.data[k] = alpha * product.data[k] + beta * c.data[k];
}

/// With several partial sums, which the C++ compiler puts in vectors.
template <typename T>
static T sumProducts(const T *a, const T *b, int64_t count) {
  constexpr int64_t kParts = 8;
  std::array<T, kParts> parts{};
  int64_t k = 0;
  for (; k + kParts <= count; k += kParts)
    for (int64_t part = 0; part < kParts; ++part)
      parts[part] += a[k + part] * b[k + part];
  T sum = std::accumulate(parts.begin(), parts.end(), T{0});
  for (; k < count; ++k)
    sum += a[k] * b[k];
  return sum;
}

/// The middle of the full convolution, as much of it as `c` has room for.
template <typename T>
static void convolve(Workspace &workspace, T alpha, T beta, Matrix<T> c, Matrix<T> signal,
                     Matrix<T> kernel) {
  if (kernel.columns > signal.columns)
    std::swap(signal, kernel);
  signal = withDenseRows(workspace, signal);
  int64_t top = (signal.rows + kernel.rows - 1 - c.rows) / 2;
  int64_t left = (signal.columns + kernel.columns - 1 - c.columns) / 2;
  auto addByTaps = [&](T scale, T *out, const T *samples, int64_t i) {
    for (int64_t j = 0; j < kernel.columns; ++j) {
      int64_t first = std::max<int64_t>(j - left, 0);
      int64_t end = std::min(c.columns, signal.columns + j - left);
      if (first < end)
        addRow(out + first, scale * kernel(i, j), samples + first + left - j, end - first);
    }
  };
  // The gradient for a short kernel has few results, each with many taps.
  bool hasFewResults = c.columns < kernel.columns;
  Matrix<T> reversed = hasFewResults ? workspace.copy(kernel.transposed().upsideDown()) : kernel;
  auto addByResults = [&](T scale, T *out, const T *samples, int64_t i) {
    for (int64_t column = 0; column < c.columns; ++column) {
      int64_t shift = column + left - (kernel.columns - 1);
      int64_t first = std::max<int64_t>(-shift, 0);
      int64_t end = std::min(kernel.columns, signal.columns - shift);
      if (first < end)
        out[column] +=
            scale * sumProducts(&reversed(first, i), samples + shift + first, end - first);
    }
  };
  scaleAndAdd(workspace, alpha, beta, c, [&](T scale, Matrix<T> out) {
    for (int64_t row = 0; row < out.rows; ++row) {
      int64_t endTap = std::min(kernel.rows, row + top + 1);
      for (int64_t i = std::max<int64_t>(row + top - signal.rows + 1, 0); i < endTap; ++i) {
        if (hasFewResults)
          addByResults(scale, &out(row), &signal(row + top - i), i);
        else
          addByTaps(scale, &out(row), &signal(row + top - i), i);
      }
    }
  });
}

void addProducts(RoutineTable &table) {
  // Unsigned arithmetic serves both kinds of integer, and wraps.
  table.emplace_back("gemm", kKernels<gemm<float>, gemm<double>>);
  table.emplace_back("absorbing_gemm", kKernels<absorbingGemm<float>, absorbingGemm<double>>);
  table.emplace_back(
      "convolve",
      kKernels<convolve<float>, convolve<double>, convolve<uint64_t>, convolve<uint64_t>>);
}

} // namespace tgraph::runtime
