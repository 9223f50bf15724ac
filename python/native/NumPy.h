#ifndef TGRAPH_PYTHON_NUMPY_H
#define TGRAPH_PYTHON_NUMPY_H

#include <nanobind/nanobind.h>

// Module.cpp fills the one table of NumPy's C API that all files share.
#ifndef TGRAPH_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#define PY_ARRAY_UNIQUE_SYMBOL tgraph_numpy_api
#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>

namespace tgraph::python {
namespace nb = nanobind;

inline PyArrayObject *asArray(nb::handle object) {
  return reinterpret_cast<PyArrayObject *>(object.ptr());
}

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_NUMPY_H
