// Each product is written once, for any way to multiply two elements.

#ifndef TGRAPH_LIB_RUNTIME_SPARSE_PRODUCTS_H
#define TGRAPH_LIB_RUNTIME_SPARSE_PRODUCTS_H

#include "Lines.h"

namespace tgraph::runtime {

/// An absorbing product differs only where the plain one is NaN.
template <typename T, typename Run>
void runProduct(Matrix<T> out, bool isAbsorbing, Run run) {
  run([](T a, T b) { return a * b; });
  if constexpr (std::is_floating_point_v<T>)
    if (isAbsorbing && !out.isFinite())
      run([](T a, T b) { return a == 0 || b == 0 ? T{0} : a * b; });
}

template <typename T, typename Multiply>
void addMultiple(T *__restrict out, T weight, const T *__restrict row, int64_t count,
                 Multiply multiply) {
  for (int64_t j = 0; j < count; ++j)
    out[j] += multiply(weight, row[j]);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SPARSE_PRODUCTS_H
