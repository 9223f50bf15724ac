// What the routines are written with.

#ifndef TGRAPH_LIB_RUNTIME_ROUTINES_KERNEL_H
#define TGRAPH_LIB_RUNTIME_ROUTINES_KERNEL_H

#include "tgraph/Runtime/Context.h"
#include "tgraph/Runtime/Routines.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tgraph::runtime {

/// Ends a routine. `tgraph_routine` catches it.
struct RoutineFailure {
  const char *exception;
  std::string message;
};

inline void require(bool condition, const char *exception, const char *message) {
  if (!condition)
    throw RoutineFailure{exception, message};
}

/// A `View` that knows its element type. Results are dense, in C order.
template <typename T>
struct Matrix {
  T &operator()(int64_t row, int64_t column = 0) const {
    return data[row * rowStride + column * columnStride];
  }
  Matrix transposed() const { return {data, columns, rows, columnStride, rowStride}; }
  Matrix getRows(int64_t first, int64_t end) const {
    return {data + first * rowStride, end - first, columns, rowStride, columnStride};
  }
  Matrix getColumns(int64_t first, int64_t end) const {
    return transposed().getRows(first, end).transposed();
  }
  Matrix upsideDown() const {
    return {&(*this)(rows - 1), rows, columns, -rowStride, columnStride};
  }
  bool isEmpty() const { return rows == 0 || columns == 0; }

  template <typename Visitor>
  void forEach(Visitor visit) const {
    for (int64_t row = 0; row < rows && columns > 0; ++row)
      for (int64_t column = 0; column < columns; ++column)
        visit((*this)(row, column), row, column);
  }
  void fill(T value) const {
    forEach([&](T &entry, int64_t, int64_t) { entry = value; });
  }
  /// Copies the top left corner of `source`.
  template <typename Source>
  void assign(Matrix<Source> source) const {
    if (columns == 1) {
      for (int64_t row = 0; row < rows; ++row)
        (*this)(row) = source(row);
      return;
    }
    forEach([&](T &entry, int64_t row, int64_t column) { entry = source(row, column); });
  }
  bool isFinite() const {
    if (rows > 1 && (columns == 1 || std::abs(rowStride) < std::abs(columnStride)))
      return transposed().isFinite();
    // Integers, and a unit stride, let the C++ compiler use vectors.
    using Bits = std::conditional_t<sizeof(T) == sizeof(uint64_t), uint64_t, uint32_t>;
    Bits nans = 0;
    auto test = [&](const T *row, auto stride) {
      for (int64_t column = 0; column < columns; ++column)
        nans |= std::bit_cast<Bits>(row[column * stride] * 0);
    };
    for (int64_t row = 0; row < rows && columns > 0; ++row)
      columnStride == 1 ? test(&(*this)(row), std::true_type()) : test(&(*this)(row), columnStride);
    return std::bit_cast<T>(nans) == 0;
  }
  int64_t countLeadingZeroRows() const {
    for (int64_t row = 0; row < rows && columns > 0; ++row)
      for (int64_t column = 0; column < columns; ++column)
        if ((*this)(row, column) != 0)
          return row;
    return rows;
  }

  T *data;
  int64_t rows, columns, rowStride, columnStride;
};

template <typename T>
using Vector = Matrix<T>;

/// Scratch memory from the call's arena, which lasts until the routine returns.
class Workspace {
public:
  explicit Workspace(Context &context) : context(context) {}
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  ~Workspace();

  /// Uninitialised, in Fortran order.
  template <typename T>
  Matrix<T> take(int64_t rows, int64_t columns = 1) {
    return {static_cast<T *>(allocate(rows, columns, sizeof(T))), rows, columns, 1,
            std::max<int64_t>(rows, 1)};
  }
  template <typename T>
  Matrix<T> copy(Matrix<T> source) {
    Matrix<T> copied = take<T>(source.rows, source.columns);
    copied.assign(source);
    return copied;
  }

  /// For a workspace that ends sooner.
  Context &getContext() const { return context; }

  /// Ends the routine if the host wants the call stopped.
  void poll() const {
    require(!context.host || context.host->poll(context), "InterruptedError",
            "the call was stopped");
  }

private:
  void *allocate(int64_t rows, int64_t columns, int64_t width);

  Context &context;
  /// Each block starts with the address of the one before.
  void *last = nullptr;
};

/// `out[j] += weight * row[j]`, in a form that the C++ compiler vectorises.
template <typename T>
void addRow(T *__restrict out, T weight, const T *__restrict row, int64_t count) {
  for (int64_t j = 0; j < count; ++j)
    out[j] += weight * row[j];
}

template <typename T>
Matrix<T> withDenseRows(Workspace &workspace, Matrix<T> matrix) {
  bool isDense = matrix.columnStride == 1 || matrix.columns == 1;
  return isDense ? matrix : workspace.copy(matrix.transposed()).transposed();
}

template <typename Parameter>
Parameter fromView(const View &view) {
  if constexpr (std::is_arithmetic_v<Parameter>)
    return *static_cast<Parameter *>(view.data);
  else
    return {static_cast<decltype(Parameter::data)>(view.data), view.rows, view.columns,
            view.rowStride, view.columnStride};
}

template <typename... Parameters>
void callOnViews(void (*function)(Workspace &, Parameters...), Workspace &workspace,
                 const View *views) {
  [&]<size_t... Positions>(std::index_sequence<Positions...>) {
    function(workspace, fromView<Parameters>(views[Positions])...);
  }(std::index_sequence_for<Parameters...>());
}

template <typename... Parameters>
constexpr int countViews(void (*)(Workspace &, Parameters...)) {
  return sizeof...(Parameters);
}

template <auto Function>
constexpr Kernel kKernel =
    [](Workspace &workspace, const View *views) { callOnViews(Function, workspace, views); };

/// Kernels from functions that take a workspace and then matrices and scalars, in the order of
/// `KernelElement`.
template <auto... Functions>
constexpr KernelSet::Kernels kKernels = {{kKernel<Functions>...},
                                         std::max({countViews(Functions)...})};

/// The same from `I64` on.
template <auto... Functions>
constexpr KernelSet::Kernels kIntegerKernels = {{nullptr, nullptr, kKernel<Functions>...},
                                                kKernels<Functions...>.viewCount};

template <auto Function>
constexpr KernelSet::Kernels kDoubleKernel = {{nullptr, kKernel<Function>}, countViews(Function)};

// These read an array as it is stored: a wider copy would cost more than the search.
// NOLINTBEGIN(bugprone-macro-parentheses): the name of a template cannot have them.
#define TGRAPH_FOR_INTEGERS(function)                                                              \
  function<int64_t>, function<uint64_t>, function<int32_t>, function<uint32_t>, function<int16_t>, \
      function<uint16_t>, function<int8_t>, function<uint8_t>
#define TGRAPH_FOR_ALL(function)                                                                   \
  kKernels<function<float>, function<double>, TGRAPH_FOR_INTEGERS(function)>
// NOLINTEND(bugprone-macro-parentheses)

using RoutineTable = std::vector<KernelSet>;
void addProducts(RoutineTable &table);
void addSolvers(RoutineTable &table);
void addOrthogonalFactorisations(RoutineTable &table);
void addSpectralFactorisations(RoutineTable &table);
void addMatrixFunctions(RoutineTable &table);
void addSparseProducts(RoutineTable &table);
void addCompressedProducts(RoutineTable &table);
void addSparsePositions(RoutineTable &table);
void addSparsePlans(RoutineTable &table);
void addSparseCholesky(RoutineTable &table);
void addSparseInverse(RoutineTable &table);
void addSparseDescent(RoutineTable &table);
void addFourierTransforms(RoutineTable &table);
void addChains(RoutineTable &table);
void addGroups(RoutineTable &table);
void addSquareSums(RoutineTable &table);
void addSorting(RoutineTable &table);
void addComplexFunctions(RoutineTable &table);

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_ROUTINES_KERNEL_H
