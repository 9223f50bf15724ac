// Code that is compiled once for each instruction set.

#ifndef TGRAPH_LIB_RUNTIME_VECTOR_KERNELS_H
#define TGRAPH_LIB_RUNTIME_VECTOR_KERNELS_H

#include <cstdint>

namespace tgraph::runtime {

/// A function of doubles. Every width gives the same bits.
struct VectorFunction {
  const char *name;
  /// For 1, 2, 4 and 8 lanes. Null beyond the width of two registers.
  void *byWidth[4];
};

/// `y += alpha * a @ x` or `y += alpha * a.T @ x`, where only the rows of `a` have gaps.
template <typename T>
using VectorProduct = void (*)(T alpha, const T *a, int64_t rows, int64_t columns, int64_t stride,
                               const T *x, T *y);

template <typename T>
struct VectorProducts {
  VectorProduct<T> plain, transposed;
};

struct VectorKernels {
  VectorFunction functions[10];
  VectorProducts<float> floats;
  VectorProducts<double> doubles;
};

const VectorKernels &getBaselineKernels();
const VectorKernels &getAvx2Kernels();
const VectorKernels &getAvx512Kernels();
const VectorKernels &getHostKernels();

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_VECTOR_KERNELS_H
