// The special functions that other parts of the runtime call.

#ifndef TGRAPH_LIB_RUNTIME_SPECIAL_FUNCTIONS_H
#define TGRAPH_LIB_RUNTIME_SPECIAL_FUNCTIONS_H

extern "C" {

double tgraph_erfcx(double x);
double tgraph_erfinv(double y);
double tgraph_erfcinv(double y);
double tgraph_ndtri_exp(double y);

double tgraph_gamma(double x);
double tgraph_lgamma(double x);
double tgraph_digamma(double x);
double tgraph_polygamma(double n, double x);
double tgraph_gammainc(double a, double x);
double tgraph_gammaincc(double a, double x);
double tgraph_betainc(double a, double b, double x);
double tgraph_log_gammainc(double a, double x);
double tgraph_log_gammaincc(double a, double x);
double tgraph_log_betainc(double a, double b, double x);
double tgraph_log_betaincc(double a, double b, double x);
double tgraph_log_gammainc_partial(double orders, double a, double x);
double tgraph_log_gammaincc_partial(double orders, double a, double x);
double tgraph_log_betainc_partial(double orders, double a, double b, double x);
double tgraph_log_betaincc_partial(double orders, double a, double b, double x);

double tgraph_jv(double v, double x);
double tgraph_ive(double v, double x);
double tgraph_kve(double v, double x);

double tgraph_hyp2f1(double a, double b, double c, double z);
}

namespace tgraph::runtime {
/// `betainc` or its complement, for positive and finite shapes.
double findBetaShare(double a, double b, double x, bool isUpper);
} // namespace tgraph::runtime

#endif // TGRAPH_LIB_RUNTIME_SPECIAL_FUNCTIONS_H
