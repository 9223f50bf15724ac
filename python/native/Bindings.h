#ifndef TGRAPH_PYTHON_BINDINGS_H
#define TGRAPH_PYTHON_BINDINGS_H

#include "NumPy.h"

namespace tgraph::python {

void bindGraph(nb::module_ &module);
void bindCallable(nb::module_ &module);

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_BINDINGS_H
