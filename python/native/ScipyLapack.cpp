#include "Bindings.h"
#include "tgraph/Runtime/Routines.h"

namespace tgraph::python {

/// SciPy can be built to export functions of 64-bit integers, which would misread ours.
static bool exportsWideIntegers() {
  nb::object config = nb::module_::import_("scipy.__config__").attr("CONFIG");
  return static_cast<bool>(
      nb::bool_(config["Build Dependencies"]["blas"].attr("get")("cython blas ilp64")));
}

/// Importing `scipy.linalg` takes a tenth of a second, so it waits until a routine needs it.
static void *findInScipy(const char *name) {
  nb::gil_scoped_acquire lock;
  try {
    if (exportsWideIntegers())
      return nullptr;
    for (const char *module : {"scipy.linalg.cython_blas", "scipy.linalg.cython_lapack"}) {
      nb::dict exported = nb::borrow<nb::dict>(nb::module_::import_(module).attr("__pyx_capi__"));
      if (exported.contains(name))
        return nb::cast<nb::capsule>(exported[name]).data();
    }
  } catch (nb::python_error &error) {
    error.discard_as_unraisable("looking for LAPACK in SciPy");
  }
  return nullptr;
}

void useScipyLapack() { runtime::setLapackResolver(findInScipy); }

} // namespace tgraph::python
