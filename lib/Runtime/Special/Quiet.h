#ifndef TGRAPH_LIB_RUNTIME_SPECIAL_QUIET_H
#define TGRAPH_LIB_RUNTIME_SPECIAL_QUIET_H

#include <boost/math/policies/policy.hpp>

#include <cmath>
#include <exception>

namespace tgraph::runtime {

/// It has more digits than a double, and a far wider range.
using Wide = long double;

namespace policies = boost::math::policies;

/// Errors give NaN or infinity, and doubles stay doubles.
using Quiet = policies::policy<
    policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
    policies::overflow_error<policies::ignore_error>,
    policies::rounding_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>, policies::promote_double<false>>;

/// Some of Boost's inner calls use the default policy, and nothing may throw into compiled code.
template <typename Function>
double orNan(Function compute) {
  try {
    return compute();
  } catch (const std::exception &) {
    return NAN;
  }
}

inline bool isWhole(double x) { return x == std::floor(x); }

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SPECIAL_QUIET_H
