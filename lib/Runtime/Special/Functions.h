// Scalar functions that the C library lacks, with SciPy's values at poles and infinities.

#ifndef TGRAPH_LIB_RUNTIME_SPECIAL_FUNCTIONS_H
#define TGRAPH_LIB_RUNTIME_SPECIAL_FUNCTIONS_H

extern "C" {
double tgraph_round_half(double x);

double tgraph_erfcx(double x);
double tgraph_erfinv(double y);
double tgraph_erfcinv(double y);
double tgraph_ndtri_exp(double y);
double tgraph_owens_t(double h, double a);

double tgraph_gamma(double x);
double tgraph_lgamma(double x);
double tgraph_digamma(double x);
double tgraph_polygamma(double n, double x);
double tgraph_gammainc(double a, double x);
double tgraph_gammaincc(double a, double x);
double tgraph_gammaincinv(double a, double p);
double tgraph_gammainccinv(double a, double q);
double tgraph_betainc(double a, double b, double x);
double tgraph_betaincinv(double a, double b, double p);

double tgraph_j0(double x);
double tgraph_j1(double x);
double tgraph_jv(double v, double x);
double tgraph_i0(double x);
double tgraph_i1(double x);
double tgraph_ive(double v, double x);
double tgraph_kve(double v, double x);

double tgraph_hyp2f1(double a, double b, double c, double z);
double tgraph_log_gammainc(double a, double x);
double tgraph_log_gammaincc(double a, double x);
double tgraph_log_betainc(double a, double b, double x);
double tgraph_log_betaincc(double a, double b, double x);

// Each decimal digit of `orders` is the order of the derivative in one of the other arguments.
double tgraph_log_gammainc_partial(double orders, double a, double x);
double tgraph_log_gammaincc_partial(double orders, double a, double x);
double tgraph_log_betainc_partial(double orders, double a, double b, double x);
double tgraph_log_betaincc_partial(double orders, double a, double b, double x);
double tgraph_jv_partial(double orders, double v, double x);
double tgraph_ive_partial(double orders, double v, double x);
double tgraph_kve_partial(double orders, double v, double x);
double tgraph_hyp2f1_partial(double orders, double a, double b, double c, double z);
}

namespace tgraph::runtime {
/// `betainc` or its complement, for positive and finite shapes.
double findBetaShare(double a, double b, double x, bool isUpper);
} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SPECIAL_FUNCTIONS_H
