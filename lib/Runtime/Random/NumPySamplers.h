// The samplers in NumPy's libnpyrandom. Its own header includes Python.h.

#ifndef TGRAPH_LIB_RUNTIME_RANDOM_NUMPYSAMPLERS_H
#define TGRAPH_LIB_RUNTIME_RANDOM_NUMPYSAMPLERS_H

#include "tgraph/Runtime/Random.h"

namespace tgraph::runtime {

/// Room for NumPy's `binomial_t`, which is 17 words. All zeros means that nothing is cached.
using BinomialCache = std::array<int64_t, 32>;

extern "C" {
double random_standard_uniform(BitSource *);
double random_standard_normal(BitSource *);
double random_standard_gamma(BitSource *, double shape);
double random_standard_t(BitSource *, double df);
double random_uniform(BitSource *, double low, double range);
double random_normal(BitSource *, double loc, double scale);
double random_lognormal(BitSource *, double mean, double sigma);
double random_exponential(BitSource *, double scale);
double random_gamma(BitSource *, double shape, double scale);
double random_beta(BitSource *, double a, double b);
double random_weibull(BitSource *, double shape);
double random_laplace(BitSource *, double loc, double scale);
double random_logistic(BitSource *, double loc, double scale);
double random_wald(BitSource *, double mean, double scale);
double random_vonmises(BitSource *, double mu, double kappa);
double random_triangular(BitSource *, double left, double mode, double right);
int64_t random_poisson(BitSource *, double rate);
int64_t random_geometric(BitSource *, double p);
int64_t random_negative_binomial(BitSource *, double n, double p);
int64_t random_binomial(BitSource *, double p, int64_t n, BinomialCache *);
int64_t random_hypergeometric(BitSource *, int64_t good, int64_t bad, int64_t sample);
void random_multinomial(BitSource *, int64_t n, int64_t *counts, const double *p,
                        int64_t categories, BinomialCache *);
uint64_t random_interval(BitSource *, uint64_t highest);
uint64_t random_bounded_uint64(BitSource *, uint64_t offset, uint64_t range, uint64_t mask,
                               bool useMask);
}

} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_RANDOM_NUMPYSAMPLERS_H
