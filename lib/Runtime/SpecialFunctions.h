// Scalar functions that the C library lacks, with SciPy's values at poles and infinities.

#ifndef TGRAPH_LIB_RUNTIME_SPECIALFUNCTIONS_H
#define TGRAPH_LIB_RUNTIME_SPECIALFUNCTIONS_H

extern "C" {
double tgraph_gamma(double x);
double tgraph_lgamma(double x);
double tgraph_digamma(double x);
double tgraph_erfcx(double x);
}

#endif // TGRAPH_LIB_RUNTIME_SPECIALFUNCTIONS_H
