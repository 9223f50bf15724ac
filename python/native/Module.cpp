#define TGRAPH_IMPORTS_NUMPY
#include "Bindings.h"

NB_MODULE(_native, module) {
  if (PyArray_ImportNumPyAPI() < 0)
    throw nanobind::python_error();
  // Compiled functions are often still alive when the interpreter exits.
  nanobind::set_leak_warnings(false);
  tgraph::python::bindGraph(module);
  tgraph::python::bindFunctions(module);
  tgraph::python::bindDerivatives(module);
  tgraph::python::bindEquations(module);
  tgraph::python::bindSparse(module);
  tgraph::python::bindCompiler(module);
  tgraph::python::bindCallable(module);
  tgraph::python::bindDeviceArrays(module);
  tgraph::python::bindFunctionCall(module);
  tgraph::python::bindWalker(module);
  tgraph::python::bindSamplerCallbacks(module);
  tgraph::python::bindGenerators(module);
  tgraph::python::useScipyLapack();
}
