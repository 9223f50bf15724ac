#include "Lapack.h"

namespace tgraph::runtime {

template <typename T>
static T getOneNorm(Matrix<T> a) {
  T largest = 0;
  for (int64_t column = 0; column < a.columns; ++column) {
    T sum = 0;
    for (int64_t row = 0; row < a.rows; ++row)
      sum += std::abs(a(row, column));
    largest = std::max(largest, sum);
  }
  return largest;
}

/// Scaling and squaring with the [13/13] Padé approximant (Higham, 2005).
template <typename T>
static void expm(Workspace &workspace, Matrix<T> a) {
  constexpr int kDegree = 13;
  constexpr double kLargestNorm = 5.371920351148152;
  T norm = getOneNorm(a);
  if (!a.isFinite() || std::isinf(norm)) {
    a.fill(NAN);
    return;
  }
  int squarings = norm > kLargestNorm ? std::ilogb(norm / kLargestNorm) + 1 : 0;
  a.forEach([&](T &entry, int64_t, int64_t) { entry = std::ldexp(entry, -squarings); });

  auto make = [&] { return workspace.take<T>(a.rows, a.rows).transposed(); };
  auto multiply = [&](Matrix<T> left, Matrix<T> right, Matrix<T> out) {
    out.fill(0);
    addProduct(workspace, T{1}, left, right, out);
    return out;
  };
  std::array<double, kDegree + 1> weights = {1};
  for (int k = 1; k <= kDegree; ++k)
    weights[k] = weights[k - 1] * (kDegree + 1 - k) / (k * (2 * kDegree + 1 - k));

  Matrix<T> second = multiply(a, a, make());
  Matrix<T> fourth = multiply(second, second, make());
  Matrix<T> sixth = multiply(second, fourth, make());
  // The sum of weights[first + k] * a^k over even k.
  auto series = [&](int first) {
    auto combine = [&](int offset, int64_t row, int64_t column) {
      return weights[offset + 2] * second(row, column) + weights[offset + 4] * fourth(row, column) +
             weights[offset + 6] * sixth(row, column);
    };
    Matrix<T> high = make();
    high.forEach(
        [&](T &entry, int64_t row, int64_t column) { entry = combine(first + 6, row, column); });
    Matrix<T> sum = multiply(sixth, high, make());
    sum.forEach([&](T &entry, int64_t row, int64_t column) {
      entry += combine(first, row, column) + (row == column ? weights[first] : 0);
    });
    return sum;
  };
  Matrix<T> even = series(0);
  Matrix<T> odd = multiply(a, series(1), make());
  even.forEach([&](T &entry, int64_t row, int64_t column) {
    a(row, column) = entry + odd(row, column);
    entry -= odd(row, column);
  });
  solveGeneral(workspace, even, a);
  for (int step = 0; step < squarings; ++step)
    a.assign(multiply(a, a, odd));
}

void addMatrixFunctions(RoutineTable &table) {
  table.emplace_back("expm", "*T(n,n) -> T(n,n)", kKernels<expm<float>, expm<double>>);
}

} // namespace tgraph::runtime
