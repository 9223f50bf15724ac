#ifndef TGRAPH_PYTHON_BINDINGS_H
#define TGRAPH_PYTHON_BINDINGS_H

#include "NumPy.h"

namespace tgraph::python {

void bindGraph(nb::module_ &module);
void bindFunctions(nb::module_ &module);
void bindDerivatives(nb::module_ &module);
void bindEquations(nb::module_ &module);
void bindSparse(nb::module_ &module);
void bindCompiler(nb::module_ &module);
void bindFunctionCall(nb::module_ &module);
void bindCallable(nb::module_ &module);
void bindDeviceArrays(nb::module_ &module);
void bindWalker(nb::module_ &module);
void bindSamplerCallbacks(nb::module_ &module);
void bindGenerators(nb::module_ &module);

/// Makes the runtime call the BLAS and LAPACK that SciPy has loaded.
void useScipyLapack();

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_BINDINGS_H
