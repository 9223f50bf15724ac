// Eigenvalues and Schur forms. Each uses the LAPACK driver that SciPy or NumPy would, so that
// vectors have the same signs and order.

#include "Lapack.h"

#include <complex>

namespace tgraph::runtime {

static constexpr const char *kNotFinite = "array must not contain infs or NaNs";
static constexpr const char *kNoConvergence = "the eigenvalues did not converge";

/// Skips the eigenvectors if `vectors` has no columns.
template <typename T>
static void eigh(Workspace &workspace, Matrix<T> a, bool isLower, bool dividesAndConquers,
                 Vector<T> values, Matrix<T> vectors) {
  int64_t order = a.rows;
  require(a.isFinite(), "ValueError", kNotFinite);
  require(vectors.columns <= order, "ValueError", "there are not that many eigenvectors");
  if (order == 0)
    return;
  char job = vectors.isEmpty() ? 'N' : 'V';
  char side = isLower ? 'L' : 'U';
  a = workspace.copy(a);
  Matrix<T> found = dividesAndConquers ? a : workspace.take<T>(order, job == 'V' ? order : 1);
  Vector<int> support = workspace.take<int>(2 * order + 1);
  int info = withWork<T>(workspace, [&](T *work, int64_t size, int *integers, int64_t count) {
    if (dividesAndConquers)
      return lapack<"syevd", T>(job, side, order, a.data, order, values.data, work, size, integers,
                                count);
    return lapack<"syevr", T>(job, 'A', side, order, a.data, order, T{0}, T{0}, 1, order, T{0},
                              support.data, values.data, found.data, order, support.data + 1, work,
                              size, integers, count);
  });
  require(info == 0, "LinAlgError", kNoConvergence);
  vectors.assign(found);
}

template <typename T>
static void generalisedEigh(Workspace &workspace, Matrix<T> a, Matrix<T> b, bool isLower,
                            Vector<T> values, Matrix<T> vectors) {
  int64_t order = a.rows;
  require(a.isFinite() && b.isFinite(), "ValueError", kNotFinite);
  require(vectors.columns <= order, "ValueError", "there are not that many eigenvectors");
  if (order == 0)
    return;
  a = workspace.copy(a);
  b = workspace.copy(b);
  int info = withWork<T>(workspace, [&](T *work, int64_t size, int *integers, int64_t count) {
    return lapack<"sygvd", T>(1, vectors.isEmpty() ? 'N' : 'V', isLower ? 'L' : 'U', order, a.data,
                              order, b.data, order, values.data, work, size, integers, count);
  });
  require(info <= order, "LinAlgError", "the second matrix is not positive definite");
  require(info == 0, "LinAlgError", kNoConvergence);
  vectors.assign(a);
}

template <typename T>
static void eig(Workspace &workspace, Matrix<T> a, Vector<T> real, Vector<T> imaginary,
                Matrix<T> realVectors, Matrix<T> imaginaryVectors) {
  int64_t order = a.rows;
  require(a.isFinite(), "LinAlgError", kNotFinite);
  if (order == 0)
    return;
  a = workspace.copy(a);
  Matrix<T> packed = workspace.take<T>(order, order);
  int info = withWork<T>(workspace, [&](T *work, int64_t size, int *, int64_t) {
    return lapack<"geev", T>('N', 'V', order, a.data, order, real.data, imaginary.data, packed.data,
                             1, packed.data, order, work, size);
  });
  require(info == 0, "LinAlgError", kNoConvergence);
  // A conjugate pair shares two columns: the real part, and then the imaginary part.
  realVectors.forEach([&](T &entry, int64_t row, int64_t column) {
    int64_t first = imaginary(column) < 0 ? column - 1 : column;
    entry = packed(row, first);
    T other = imaginary(column) == 0 ? 0 : packed(row, first + 1);
    imaginaryVectors(row, column) = first == column ? other : -other;
  });
}

/// Which eigenvalues a Schur form puts first.
enum class Region : uint8_t { Any, LeftHalfPlane, RightHalfPlane, InsideCircle, OutsideCircle };

static Region toRegion(int64_t number) {
  require(number >= 0 && number <= static_cast<int64_t>(Region::OutsideCircle), "ValueError",
          "there is no such order of eigenvalues");
  return static_cast<Region>(number);
}

template <typename T, Region Wanted>
static int isIn(const T *real, const T *imaginary) {
  if constexpr (Wanted <= Region::RightHalfPlane)
    return (*real < 0) == (Wanted == Region::LeftHalfPlane);
  else
    return (std::hypot(*real, *imaginary) <= 1) == (Wanted == Region::InsideCircle);
}

template <typename T>
static void schur(Workspace &workspace, Matrix<T> a, int64_t region, Matrix<T> basis) {
  using enum Region;
  constexpr std::array kTests = {isIn<T, Any>, isIn<T, LeftHalfPlane>, isIn<T, RightHalfPlane>,
                                 isIn<T, InsideCircle>, isIn<T, OutsideCircle>};
  char sorts = toRegion(region) == Any ? 'N' : 'S';
  int64_t order = a.rows;
  Matrix<T> form = workspace.copy(a);
  Matrix<T> vectors = workspace.take<T>(order, order);
  Matrix<T> values = workspace.take<T>(order, 2);
  Vector<int> flags = workspace.take<int>(order + 1);
  auto run = [&](T *work, int64_t size, int *, int64_t) {
    return lapack<"gees", T>('V', sorts, kTests[region], order, form.data, order, flags.data,
                             values.data, &values(0, 1), vectors.data, order, work, size,
                             flags.data + 1);
  };
  if (order == 0 || !a.isFinite() || withWork<T>(workspace, run) != 0) {
    form.fill(NAN);
    vectors.fill(NAN);
  }
  a.assign(form);
  basis.assign(vectors);
}

/// Whether the generalised eigenvalue `alpha / beta` is in the region.
template <typename T>
static bool isIn(Region region, std::complex<T> alpha, T beta) {
  if (beta == 0)
    return region == Region::OutsideCircle && alpha != T{0};
  std::complex<T> value = alpha / beta;
  if (region <= Region::RightHalfPlane)
    return region == Region::LeftHalfPlane ? value.real() < 0 : value.real() > 0;
  return region == Region::InsideCircle ? std::abs(value) < 1 : std::abs(value) > 1;
}

template <typename T>
static void qz(Workspace &workspace, Matrix<T> a, Matrix<T> b, int64_t region, Matrix<T> formOfA,
               Matrix<T> formOfB, Vector<T> real, Vector<T> imaginary, Vector<T> beta, Matrix<T> q,
               Matrix<T> z) {
  int64_t order = a.rows;
  a = workspace.copy(a);
  b = workspace.copy(b);
  Matrix<T> left = workspace.take<T>(order, order);
  Matrix<T> right = workspace.take<T>(order, order);
  Vector<int> selected = workspace.take<int>(order);
  int count = 0;
  auto decompose = [&](T *work, int64_t size, int *, int64_t) {
    return lapack<"gges", T>('V', 'V', 'N', selected.data, order, a.data, order, b.data, order,
                             &count, real.data, imaginary.data, beta.data, left.data, order,
                             right.data, order, work, size, selected.data);
  };
  auto reorder = [&](T *work, int64_t size, int *integers, int64_t integerCount) {
    for (int64_t k = 0; k < order; ++k)
      selected(k) = isIn<T>(toRegion(region), {real(k), imaginary(k)}, beta(k));
    std::array<T, 4> estimates{};
    return lapack<"tgsen", T>(0, 1, 1, selected.data, order, a.data, order, b.data, order,
                              real.data, imaginary.data, beta.data, left.data, order, right.data,
                              order, &count, estimates.data(), &estimates[1], &estimates[2], work,
                              size, integers, integerCount);
  };
  if (order == 0 || !a.isFinite() || !b.isFinite() || withWork<T>(workspace, decompose) != 0 ||
      (toRegion(region) != Region::Any && withWork<T>(workspace, reorder) != 0))
    for (Matrix<T> result : {a, b, real, imaginary, beta, left, right})
      result.fill(NAN);
  formOfA.assign(a);
  formOfB.assign(b);
  q.assign(left);
  z.assign(right);
}

/// Solves `a @ x + x @ b = c` for `a` and `b` in Schur form.
template <typename T>
static void triangularSylvester(Workspace &workspace, Matrix<T> a, Matrix<T> b, Matrix<T> c) {
  if (c.isEmpty())
    return;
  a = workspace.copy(a);
  b = workspace.copy(b);
  Matrix<T> x = workspace.copy(c);
  // LAPACK takes a sum of eigenvalues for zero below a fixed size, so small matrices are scaled up.
  T largest = 0;
  for (Matrix<T> matrix : {a, b})
    for (int64_t k = 0; k < matrix.rows; ++k)
      largest = std::max(
          {largest, std::abs(matrix(k, k)), std::abs(matrix(std::min(k + 1, matrix.rows - 1), k))});
  if (largest > 0 && largest < std::numeric_limits<T>::epsilon())
    for (Matrix<T> matrix : {a, b, x})
      matrix.forEach(
          [&](T &entry, int64_t, int64_t) { entry = std::ldexp(entry, -std::ilogb(largest)); });
  T scale = 1;
  lapack<"trsyl", T>('N', 'N', 1, c.rows, c.columns, a.data, c.rows, b.data, c.columns, x.data,
                     c.rows, &scale);
  c.forEach([&](T &entry, int64_t row, int64_t column) { entry = x(row, column) / scale; });
}

void addSpectralFactorisations(RoutineTable &table) {
  table.emplace_back("eigh", kKernels<eigh<float>, eigh<double>>);
  table.emplace_back("generalised_eigh", kKernels<generalisedEigh<float>, generalisedEigh<double>>);
  table.emplace_back("eig", kKernels<eig<float>, eig<double>>);
  table.emplace_back("schur", kKernels<schur<float>, schur<double>>);
  table.emplace_back("qz", kKernels<qz<float>, qz<double>>);
  table.emplace_back("triangular_sylvester",
                     kKernels<triangularSylvester<float>, triangularSylvester<double>>);
}

} // namespace tgraph::runtime
