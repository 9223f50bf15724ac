// Calls to BLAS and LAPACK, whose functions take every argument by address.

#ifndef TGRAPH_LIB_RUNTIME_ROUTINES_LAPACK_H
#define TGRAPH_LIB_RUNTIME_ROUTINES_LAPACK_H

#include "../Vector/Kernels.h"
#include "Kernel.h"

#include <atomic>
#include <climits>
#include <functional>
#include <tuple>

namespace tgraph::runtime {

/// Raises if there is no such function.
void *findLapackFunction(const std::string &name);

/// While it lasts, the library that has `function` keeps off the cores that other processes use.
class FewerBlasThreads {
public:
  explicit FewerBlasThreads(void *function);
  FewerBlasThreads(const FewerBlasThreads &) = delete;
  FewerBlasThreads &operator=(const FewerBlasThreads &) = delete;
  ~FewerBlasThreads() {
    if (restore)
      restore();
  }

private:
  std::function<void()> restore;
};

/// A function's name without its letter for the element type.
struct LapackName {
  template <size_t Size>
  consteval LapackName(const char (&name)[Size]) {
    std::copy_n(name, Size, text.begin());
  }
  std::array<char, 8> text{};
};

template <typename Argument>
auto toFortranValue(Argument argument) {
  if constexpr (std::is_same_v<Argument, int64_t>) {
    require(argument <= INT_MAX, "ValueError", "the matrix is too large for LAPACK");
    return static_cast<int>(argument);
  } else {
    return argument;
  }
}

template <typename Value>
auto toFortranAddress(Value &&value) {
  if constexpr (std::is_pointer_v<std::remove_reference_t<Value>>)
    return value;
  else
    return &value;
}

template <LapackName Name, typename T, typename... Arguments>
void blas(Arguments... arguments) {
  // Not a guarded static: a resolver may wait for a lock that another caller holds.
  static std::atomic<void *> function;
  if (!function.load(std::memory_order_relaxed))
    function = findLapackFunction((sizeof(T) == 4 ? "s" : "d") + std::string(Name.text.data()));
  FewerBlasThreads guard(function.load());
  // Fortran expects the length of each character argument at the end.
  [](auto... addresses) {
    reinterpret_cast<void (*)(decltype(addresses)...)>(function.load())(addresses...);
  }(toFortranAddress(toFortranValue(arguments))..., 1L, 1L, 1L, 1L);
}

/// Returns `info`.
template <LapackName Name, typename T, typename... Arguments>
int lapack(Arguments... arguments) {
  int info = 0;
  blas<Name, T>(arguments..., &info);
  return info;
}

/// Runs `call(work, size, integerWork, integerSize)` once to ask for the sizes, and then for real.
template <typename T, typename Call>
int withWork(Workspace &workspace, Call call) {
  T wanted = 0;
  int wantedIntegers = 0;
  call(&wanted, int64_t{-1}, &wantedIntegers, int64_t{-1});
  // A float may have rounded the size down.
  auto size = static_cast<int64_t>(static_cast<double>(wanted) * (1 + 0x1p-22)) + 1;
  int64_t integers = std::max(wantedIntegers, 1);
  return call(workspace.take<T>(size).data, size, workspace.take<int>(integers).data, integers);
}

/// A matrix as BLAS takes it.
template <typename T>
struct BlasMatrix {
  /// Copies only if neither axis is contiguous.
  BlasMatrix(Workspace &workspace, Matrix<T> matrix) {
    auto isColumnMajor = [](Matrix<T> m) {
      return (m.rows == 1 || m.rowStride == 1) && (m.columns == 1 || m.columnStride >= m.rows);
    };
    if (!isColumnMajor(matrix)) {
      isTransposed = isColumnMajor(matrix.transposed());
      matrix = isTransposed ? matrix.transposed() : workspace.copy(matrix);
    }
    data = matrix.data;
    rows = matrix.rows;
    columns = matrix.columns;
    leading = columns == 1 ? rows : matrix.columnStride;
  }

  char getOperation() const { return isTransposed ? 'T' : 'N'; }

  /// These describe what is in memory, which is the transpose if `isTransposed`.
  T *data;
  int64_t rows, columns, leading;
  bool isTransposed = false;
};

/// What stands in for BLAS where it is slow.
template <typename T>
const MatrixKernels<T> &getOwnKernels() {
  static const VectorKernels &kernels = getHostKernels();
  return std::get<const MatrixKernels<T> &>(std::tie(kernels.floats, kernels.doubles));
}

/// `c += alpha * a @ b`, for a dense `c` in C order.
template <typename T>
void addProduct(Workspace &workspace, T alpha, Matrix<T> a, Matrix<T> b, Matrix<T> c);

/// Replaces a dense `b` in C order by `inverse(a) @ b`, or by NaN if `a` is singular.
template <typename T>
void solveGeneral(Workspace &workspace, Matrix<T> a, Matrix<T> b);

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_ROUTINES_LAPACK_H
