// Python objects to and from the slots of compiled code.

#ifndef TGRAPH_PYTHON_VALUES_H
#define TGRAPH_PYTHON_VALUES_H

#include "NumPy.h"
#include "tgraph/Runtime/Context.h"

namespace tgraph::python {

/// What a run of slots stands for in Python.
struct Kind {
  enum class Form : uint8_t { Array, NumPyScalar, Generator, Object, List };

  size_t countSlots() const { return 1 + rank; }
  bool isPlainArray() const { return form == Form::Array && !encode; }

  Form form;
  /// NumPy's number for the dtype.
  int typeNumber = NPY_NOTYPE;
  int rank = 0;
  /// For a list.
  std::shared_ptr<const Kind> item = {};
  /// If set, these turn the Python value into the array that the slots hold, and back.
  nb::object encode = {}, decode = {};
};

/// Whether nothing but its one holder can see an array's memory.
bool isUnshared(nb::handle object);

/// Points the slots at `object`'s data, or at a contiguous copy, and returns whichever it used, to
/// be kept alive. With `mayOverwrite`, it is a copy unless the caller has the only reference.
nb::object lend(const Kind &kind, nb::handle object, bool mayOverwrite, runtime::Context &context,
                runtime::Slot *slots);

/// Fills the slots with a copy of `object` that `context` owns.
void give(const Kind &kind, nb::handle object, runtime::Context &context, runtime::Slot *slots);

/// A copy of what the slots hold.
nb::object copyOut(const Kind &kind, const runtime::Slot *slots);

/// The result in the slots, which takes over its memory if it is large. `reusable` is the array
/// whose memory the result is in, or the generator that it replaces, or null.
nb::object takeOut(const Kind &kind, const runtime::Slot *slots, runtime::Context &context,
                   nb::handle reusable);

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_VALUES_H
