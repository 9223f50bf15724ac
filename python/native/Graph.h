#ifndef TGRAPH_PYTHON_GRAPH_H
#define TGRAPH_PYTHON_GRAPH_H

#include "NumPy.h"
#include "tgraph/Import/GraphBuilder.h"
#include "tgraph/Rewriting/Driver.h"

namespace tgraph::python {

/// A base class, so that these exist before the builder does.
struct OwnedModule {
  OwnedModule() {
    DialectRegistry registry;
    registerMathLibrary(registry);
    context.appendDialectRegistry(registry);
    context.loadDialect<TGraphDialect, func::FuncDialect>();
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OpBuilder ops{&context};
  OwningOpRef<ModuleOp> module = ModuleOp::create(ops.getUnknownLoc());
};

/// A module under construction. Its values and types must not outlive it.
struct Graph : OwnedModule, GraphBuilder {
  Graph() : GraphBuilder(ops, *module) {}

  /// Null for a dtype that the dialect lacks.
  Type findElement(StringRef dtype);
  /// `array` is C-contiguous, in native byte order, and of this element type.
  Value arrayConstant(PyArrayObject *array, Type element);
  /// A private copy of such an array, as it was when this was first asked for it.
  PyArrayObject *snapshot(PyArrayObject *array);
  /// For a function that is finished.
  void nameArgument(unsigned position, StringRef name);
  void markAsData(ArrayRef<unsigned> positions);
  void fixArgument(unsigned position, PyArrayObject *sample);

private:
  struct Snapshot {
    nanobind::object original, copy;
    /// Equal resources are not merged, so an array that is imported twice must get the same one.
    TypedAttr resource;
  };

  DenseMap<PyArrayObject *, Snapshot> snapshots;
};

} // namespace tgraph::python

#endif // TGRAPH_PYTHON_GRAPH_H
