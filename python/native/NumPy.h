#ifndef TGRAPH_PYTHON_NUMPY_H
#define TGRAPH_PYTHON_NUMPY_H

#include <nanobind/nanobind.h>

#include <memory>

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

/// Python's float, or NumPy's, which derives from it.
inline bool isDouble(nb::handle object) {
  return PyFloat_CheckExact(object.ptr()) || Py_IS_TYPE(object.ptr(), &PyDoubleArrType_Type);
}

/// A name that is quick to look up, and is never freed.
inline nb::handle intern(const char *name) { return PyUnicode_InternFromString(name); }

/// A reference that a thread may copy and drop without holding the GIL.
inline std::shared_ptr<PyObject> share(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject *last) {
            nb::gil_scoped_acquire lock;
            Py_DECREF(last);
          }};
}

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_NUMPY_H
