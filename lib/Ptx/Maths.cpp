// The runtime's functions that a kernel may call. The gamma functions are the host's own code.

#include "../Runtime/Vector/Special.h"

using namespace tgraph::runtime;
using Lane = Lanes<double, 1>;

// NOLINTBEGIN(readability-identifier-naming): libdevice's names.
extern "C" {
double __nv_cospi(double);
double __nv_erfcinv(double);
double __nv_erfcx(double);
double __nv_erfinv(double);
double __nv_lgamma(double);
double __nv_sinpi(double);
double __nv_tgamma(double);
}
// NOLINTEND(readability-identifier-naming)

double tgraph_erfcx(double x) { return __nv_erfcx(x); }
double tgraph_erfinv(double y) { return __nv_erfinv(y); }
double tgraph_erfcinv(double y) { return __nv_erfcinv(y); }
double tgraph_gamma(double x) { return __nv_tgamma(x); }

double tgraph_lgamma(double x) {
  if (x < 0)
    return x == -kInfinity ? x : __nv_lgamma(x);
  return tgraph::runtime::lgamma(Lane(x))[0];
}

double tgraph_digamma(double x) {
  double value = digamma(magnitude(Lane(x < 0 ? 1 - x : x)))[0];
  if (!(x < 0))
    return x == 0 ? -1 / x : value;
  double sine = __nv_sinpi(x);
  return sine == 0 ? kNan : value - 3.14159265358979323846 * __nv_cospi(x) / sine;
}
