#ifndef TGRAPH_PYTHON_GENERATORS_H
#define TGRAPH_PYTHON_GENERATORS_H

#include "NumPy.h"
#include "tgraph/Runtime/Context.h"

namespace tgraph::python {

/// A copy of a `numpy.random.Generator`'s state, so that a call that fails advances nothing.
std::unique_ptr<runtime::Handle> importGenerator(nb::handle generator);

/// A generator in the handle's state: `reusable`, updated, if that is where the handle came from,
/// and otherwise a new one.
nb::object exportGenerator(const runtime::Handle &handle, nb::handle reusable);

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_GENERATORS_H
