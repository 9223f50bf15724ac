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

/// Lends generators to one Python Op, which may advance them in place. A new one takes far longer
/// to make than a draw does, so the last is used again.
class GeneratorLoan {
public:
  /// A generator in the handle's state, that nothing else has.
  nb::object lend(const runtime::Handle &handle);
  /// As `importGenerator`, for what the Op returned.
  std::unique_ptr<runtime::Handle> takeBack(nb::handle generator);

  /// Forgets a generator that the Op kept for itself.
  void end() { lent.reset(); }

private:
  nb::object spare, lent;
  /// What `spare` and `lent` are copies of.
  std::shared_ptr<PyObject> origin;
};

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_GENERATORS_H
