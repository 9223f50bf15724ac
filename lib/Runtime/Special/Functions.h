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
}

#endif // TGRAPH_LIB_RUNTIME_SPECIAL_FUNCTIONS_H
