// Code that is compiled once for each instruction set.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_KERNELS_H
#define TGRAPH_LIB_RUNTIME_VECTOR_KERNELS_H

#include <cstdint>

namespace tgraph::runtime {

/// A function of doubles. Every width gives the same bits.
struct VectorFunction {
  const char *name;
  /// For 1, 2, 4, 8 and 16 lanes. Null beyond the width of two registers.
  void *byWidth[5];
};

/// `y += alpha * a @ x` or `y += alpha * a.T @ x`, where only the rows of `a` have gaps.
template <typename T>
using VectorProduct = void (*)(T alpha, const T *a, int64_t rows, int64_t columns, int64_t stride,
                               const T *x, T *y);

/// A lower triangular matrix. Negative strides make one of an upper triangular matrix.
template <typename T>
struct Triangle {
  const T *data;
  int64_t order, rowStride, columnStride;
  bool hasUnitDiagonal;
};

/// `c += alpha * a @ b`, for at most `stripColumns` columns.
template <typename T>
struct StripProduct {
  T alpha;
  const T *a, *b;
  T *c;
  int64_t rows, inner, columns;
  int64_t aRowStride, aColumnStride, bRowStride, cRowStride;
  bool isAbsorbing;
};

template <typename T>
struct MatrixKernels {
  VectorProduct<T> plain, transposed;
  /// `b = inverse(a) @ b`, for `panelColumns` columns. `panel` is aligned room for a dense copy.
  void (*solvePanel)(Triangle<T> a, T *b, int64_t stride, T *panel);
  int64_t panelColumns;
  void (*addStrip)(const StripProduct<T> &strip);
  int64_t stripColumns;
  /// The target must have room for whole squares of `lanes`, and gets junk beyond the transpose.
  void (*transposePadded)(const T *source, int64_t rows, int64_t columns, int64_t stride, T *target,
                          int64_t targetStride);
  int64_t lanes;
  /// Those that are not zero, or -1 if any is not finite.
  int64_t (*countEntries)(const T *data, int64_t rows, int64_t columns, int64_t stride);
  /// Skips the zeros of `a`, one of whose strides is 1. It takes any number of columns.
  void (*addByEntries)(const StripProduct<T> &product);
};

/// For each column, the sum over the rows of `(high + low) * factors`.
struct ExactSums {
  /// `low` may be null.
  const double *high, *low, *factors;
  int64_t rows, columns, stride, factorStride;
  /// Whether each row has one factor for all columns.
  bool sharesFactors;
  /// Without `errors`, the sums include them.
  double *sums, *errors;
};

constexpr int kExtremeBlockBytes = 512;
using ExtremeFinder = int64_t (*)(const void *data, int64_t count);

struct VectorKernels {
  VectorFunction functions[21];
  MatrixKernels<float> floats;
  MatrixKernels<double> doubles;
  /// For the least and the greatest, and then in the order of `KernelElement`.
  ExtremeFinder findExtreme[2][10];
  void (*sumExactly)(const ExactSums &task);
};

const VectorKernels &getBaselineKernels();
const VectorKernels &getAvx2Kernels();
const VectorKernels &getAvx512Kernels();

enum class VectorIsa : uint8_t;
const VectorKernels &getKernels(VectorIsa isa);
const VectorKernels &getHostKernels();

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_KERNELS_H
