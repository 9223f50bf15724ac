// The matrix exponential, by scaling and squaring with the [13/13] Padé approximant (Higham, 2005).
// Each squaring doubles the error, so where the norm asks for many, Al-Mohy and Higham (2009) show
// how to do with fewer.

#include "Lapack.h"

namespace tgraph::runtime {

static constexpr int kDegree = 13;
/// Up to this many squarings lose less than it would cost to avoid them.
static constexpr int kHarmlessSquarings = 3;

/// Infinite if an entry is not finite.
template <typename T>
static double getOneNorm(Matrix<T> a) {
  double largest = 0;
  for (int64_t column = 0; column < a.columns; ++column) {
    double sum = 0;
    for (int64_t row = 0; row < a.rows; ++row)
      sum += std::abs(a(row, column));
    largest = std::isnan(sum) ? INFINITY : std::max(largest, sum);
  }
  return largest;
}

template <typename T>
static bool isUpperTriangular(Matrix<T> a) {
  for (int64_t row = 1; row < a.rows; ++row)
    for (int64_t column = 0; column < row; ++column)
      if (a(row, column) != 0)
        return false;
  return true;
}

template <typename T>
static void halve(Matrix<T> a, int times) {
  for (int step = 0; times > 0; times -= step) {
    // A larger step would make the factor underflow.
    step = std::min(times, -std::numeric_limits<T>::min_exponent);
    T factor = std::ldexp(T{1}, -step);
    a.forEach([&](T &entry, int64_t, int64_t) { entry *= factor; });
  }
}

static int countHalvings(double size, double limit) {
  return size > limit ? std::ilogb(size / limit) + 1 : 0;
}

namespace {
template <typename T>
class MatrixExponential {
public:
  /// `a` is dense, in C order, and finite.
  MatrixExponential(Workspace &workspace, Matrix<T> a) : workspace(workspace), a(a) {}
  /// Replaces `a` by its exponential.
  void run(double norm);

private:
  Matrix<T> make() { return workspace.take<T>(a.rows, a.rows).transposed(); }
  Matrix<T> multiply(Matrix<T> left, Matrix<T> right, Matrix<T> out) {
    out.fill(0);
    addProduct(workspace, T{1}, left, right, out);
    return out;
  }
  void findPowers();
  int countSquaringsFromPowers(double norm);
  double getLogNormOfAbsolutePower(int power);
  Matrix<T> sumAlternateTerms(int first);
  void restoreBands(Matrix<T> bands, int halvings);

  Workspace &workspace;
  Matrix<T> a;
  Matrix<T> second = make(), fourth = make(), sixth = make();
};
} // namespace

static constexpr auto kWeights = [] {
  std::array<double, kDegree + 1> weights = {1};
  for (int k = 1; k <= kDegree; ++k)
    weights[k] = weights[k - 1] * (kDegree + 1 - k) / (k * (2 * kDegree + 1 - k));
  return weights;
}();

template <typename T>
void MatrixExponential<T>::findPowers() {
  multiply(a, a, second);
  multiply(second, second, fourth);
  multiply(second, fourth, sixth);
}

/// The base 2 logarithm of the norm of `abs(a)` to this power.
template <typename T>
double MatrixExponential<T>::getLogNormOfAbsolutePower(int power) {
  Vector<double> sums = workspace.take<double>(a.rows);
  Vector<double> next = workspace.take<double>(a.rows);
  sums.fill(1);
  double log = 0;
  for (int step = 0; step < power && std::isfinite(log); ++step) {
    next.fill(0);
    a.forEach(
        [&](T entry, int64_t row, int64_t column) { next(column) += sums(row) * std::abs(entry); });
    double largest = *std::max_element(next.data, next.data + next.rows);
    sums.forEach([&](double &sum, int64_t row, int64_t) { sum = next(row) / largest; });
    log += std::log2(largest);
  }
  return log;
}

/// The powers of a matrix that is far from normal may be much smaller than its norm suggests.
template <typename T>
int MatrixExponential<T>::countSquaringsFromPowers(double norm) {
  constexpr double kLargestRoot = 4.25;
  // The base 2 logarithm of the first coefficient in the error of the approximant.
  constexpr double kLogCoefficient = -116.45;
  auto getRoot = [](Matrix<T> power, int degree) {
    return std::pow(getOneNorm(power), 1.0 / degree);
  };
  double byFourth = getRoot(fourth, 4);
  double bySixth = getRoot(sixth, 6);
  double root = std::max(byFourth, bySixth);
  if (root > kLargestRoot && bySixth < 0.75 * byFourth) {
    Matrix<T> power = make();
    double byEighth = getRoot(multiply(fourth, fourth, power), 8);
    double byTenth = getRoot(multiply(fourth, sixth, power), 10);
    root = std::min(root, std::max(byEighth, std::min(bySixth, byTenth)));
  }
  if (root * (1 << kHarmlessSquarings) > norm)
    return INT_MAX;
  // Powers that are small only by cancellation still have large rounding errors.
  double logError = kLogCoefficient + getLogNormOfAbsolutePower(2 * kDegree + 1) - std::log2(norm);
  double needed = std::ceil((logError + std::numeric_limits<T>::digits) / (2 * kDegree));
  return std::max(countHalvings(root, kLargestRoot),
                  static_cast<int>(std::clamp(needed, 0.0, 1e4)));
}

/// The sum of `kWeights[first + k] * a^k` over even k.
template <typename T>
Matrix<T> MatrixExponential<T>::sumAlternateTerms(int first) {
  auto combine = [&](int offset, int64_t row, int64_t column) {
    return kWeights[offset + 2] * second(row, column) + kWeights[offset + 4] * fourth(row, column) +
           kWeights[offset + 6] * sixth(row, column);
  };
  Matrix<T> high = make();
  high.forEach(
      [&](T &entry, int64_t row, int64_t column) { entry = combine(first + 6, row, column); });
  Matrix<T> sum = multiply(sixth, high, make());
  sum.forEach([&](T &entry, int64_t row, int64_t column) {
    entry += combine(first, row, column) + (row == column ? kWeights[first] : 0);
  });
  return sum;
}

/// The diagonal of the exponential of a triangular matrix, and the band above it, have closed
/// forms. `bands` has those of the matrix, as its two columns.
template <typename T>
void MatrixExponential<T>::restoreBands(Matrix<T> bands, int halvings) {
  auto get = [&](int64_t row, int64_t band) {
    return std::ldexp(double{bands(row, band)}, -halvings);
  };
  for (int64_t row = 0; row < a.rows; ++row) {
    a(row, row) = std::exp(get(row, 0));
    if (row + 1 == a.rows || bands(row, 1) == 0)
      continue;
    double distance = std::abs(get(row, 0) - get(row + 1, 0));
    a(row, row + 1) = get(row, 1) * (distance == 0 ? 1 : -std::expm1(-distance) / distance) *
                      std::exp(std::max(get(row, 0), get(row + 1, 0)));
  }
}

template <typename T>
void MatrixExponential<T>::run(double norm) {
  constexpr double kLargestNorm = 5.371920351148152;
  int squarings = countHalvings(norm, kLargestNorm);
  bool isLarge = squarings > kHarmlessSquarings;
  Matrix<T> bands = workspace.take<T>(isLarge && isUpperTriangular(a) ? a.rows : 0, 2);
  bands.forEach([&](T &entry, int64_t row, int64_t band) {
    entry = row + band < a.rows ? a(row, row + band) : 0;
  });

  findPowers();
  bool arePowersFinite = !isLarge || sixth.isFinite();
  if (isLarge && arePowersFinite)
    squarings = std::min(squarings, countSquaringsFromPowers(norm));
  halve(a, squarings);
  if (arePowersFinite) {
    halve(second, 2 * squarings);
    halve(fourth, 4 * squarings);
    halve(sixth, 6 * squarings);
  } else {
    findPowers();
  }

  Matrix<T> even = sumAlternateTerms(0);
  Matrix<T> odd = multiply(a, sumAlternateTerms(1), make());
  even.forEach([&](T &entry, int64_t row, int64_t column) {
    a(row, column) = entry + odd(row, column);
    entry -= odd(row, column);
  });
  solveGeneral(workspace, even, a);
  for (int halvings = squarings; halvings >= 0; --halvings) {
    if (!bands.isEmpty())
      restoreBands(bands, halvings);
    if (halvings > 0)
      a.assign(multiply(a, a, odd));
  }
}

template <typename T>
static void expm(Workspace &workspace, Matrix<T> a) {
  bool isLower = isUpperTriangular(a.transposed());
  if (isLower && isUpperTriangular(a)) {
    for (int64_t k = 0; k < a.rows; ++k)
      a(k, k) = std::exp(a(k, k));
    return;
  }
  double norm = getOneNorm(isLower ? a.transposed() : a);
  if (std::isinf(norm)) {
    a.fill(NAN);
    return;
  }
  // Pivoting keeps the zeros of an upper triangle, but not those of a lower one.
  Matrix<T> work = isLower ? workspace.copy(a).transposed() : a;
  MatrixExponential<T>(workspace, work).run(norm);
  if (isLower)
    a.assign(work.transposed());
}

void addMatrixFunctions(RoutineTable &table) {
  table.emplace_back("expm", kKernels<expm<float>, expm<double>>);
}

} // namespace tgraph::runtime
