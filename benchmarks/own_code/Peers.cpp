// The libraries that tgraph's own kernels replace, each called for a whole batch from native code.

#include <boost/math/special_functions/gamma.hpp>
#include <boost/math/special_functions/hypergeometric_pFq.hpp>
#include <sleef.h>

#include <algorithm>
#include <cstring>

using Gemm = void(const char *, const char *, int *, int *, int *, double *, const double *, int *,
                  const double *, int *, double *, double *, int *);
using Gemv = void(const char *, int *, int *, double *, const double *, int *, const double *,
                  int *, double *, double *, int *);
using Potrf = void(const char *, int *, double *, int *, int *);
using Trsm = void(const char *, const char *, const char *, const char *, int *, int *, double *,
                  const double *, int *, double *, int *);

#ifdef __AVX512F__
using Vector = __m512d;
#define SLEEF(function) Sleef_##function##d8_u10avx512f
#else
using Vector = __m256d;
#define SLEEF(function) Sleef_##function##d4_u10avx2
#endif

template <auto Function>
static void map(const double *x, double *y, long count) {
  for (long i = 0; i < count; i += sizeof(Vector) / sizeof(double)) {
    Vector lanes;
    std::memcpy(&lanes, x + i, sizeof lanes);
    lanes = Function(lanes);
    std::memcpy(y + i, &lanes, sizeof lanes);
  }
}

// The matrices are in C order, so BLAS sees their transposes.
extern "C" {

void multiply(Gemm *gemm, Gemv *gemv, const double *a, const double *b, double *c, long batch,
              int m, int k, int n) {
  double one = 1, zero = 0;
  int step = 1;
  for (long i = 0; i < batch; ++i, a += m * k, b += k * n, c += m * n) {
    if (n == 1)
      gemv("T", &k, &m, &one, a, &k, b, &step, &zero, c, &step);
    else
      gemm("N", "N", &n, &m, &k, &one, b, &n, a, &k, &zero, c, &n);
  }
}

void factor(Potrf *potrf, const double *a, double *l, long batch, int n) {
  int info = 0;
  for (long i = 0; i < batch; ++i, a += n * n, l += n * n) {
    for (int row = 0; row < n; ++row)
      std::fill(std::copy_n(a + row * n, row + 1, l + row * n), l + (row + 1) * n, 0);
    potrf("U", &n, l, &n, &info);
  }
}

void solve(Trsm *trsm, const double *l, const double *b, double *x, long batch, int n) {
  double one = 1;
  for (long i = 0; i < batch; ++i, l += n * n, b += n * n, x += n * n) {
    std::copy_n(b, n * n, x);
    trsm("R", "U", "N", "N", &n, &n, &one, l, &n, x, &n);
  }
}

void sleef_exp(const double *x, double *y, long count) { map<SLEEF(exp)>(x, y, count); }
void sleef_log(const double *x, double *y, long count) { map<SLEEF(log)>(x, y, count); }

double boost_hyp2f1(double a, double b, double c, double z) {
  try {
    return boost::math::hypergeometric_pFq({a, b}, {c}, z);
  } catch (const std::exception &) {
    return NAN;
  }
}
}
