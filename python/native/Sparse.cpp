// Sparse matrices, their factors, and the requests that make them.

#include "Bindings.h"
#include "Casters.h"
#include "Graph.h"
#include "Import/SparseMatrix.h"
#include "tgraph/Dialect/Derivatives.h"

using namespace nanobind::literals;

namespace tgraph::python {
using numpy::SparseMatrix;

static SparseMatrix makeSparseJacobian(Graph &graph, ValueRange inputs, Type element,
                                       const nb::callable &body) {
  MatrixEntriesOp op = buildSparseJacobian(graph, inputs, element, [&](ValueRange arguments) {
    return nb::cast<SmallVector<Value>>(body(SmallVector<Value>(arguments)));
  });
  Value width = graph.make<AddOp>(
      llvm::map_to_vector(inputs, [&](Value input) { return getSize(graph, input); }));
  return SparseMatrix::fromRows(
      graph, {op.getValues(), op.getRows(), op.getColumns(), op.getHeight(), width});
}

static Value solveSparse(Graph &graph, const SparseMatrix &matrix, Value rhs) {
  Entries own = matrix.getSymmetricEntries();
  Value rows = graph.dim(rhs, 0);
  rhs = graph.check(graph.cast(rhs, graph.ops.getF64Type()), graph.make<EqOp>(rows, own.height),
                    "ValueError", "the matrix has {0} rows, but the right side has {1}",
                    {own.height, rows});
  return graph.apply<SparseSolveOp>(own.values, own.rows, own.columns, rhs);
}

static Value findSparseLogDet(Graph &graph, const SparseMatrix &matrix) {
  Entries own = matrix.getSymmetricEntries();
  return graph.apply<SparseLogDetOp>(own.values, own.rows, own.columns, own.height);
}

void bindSparse(nb::module_ &module) {
  nb::class_<SparseMatrix>(module, "SparseMatrix")
      .def_static("stack", SparseMatrix::stack)
      .def_prop_ro("hides_zeros", &SparseMatrix::hidesZeros)
      .def("entries",
           [](const SparseMatrix &matrix) {
             auto [values, rows, columns, height, width] = matrix.getEntries();
             return SmallVector<Value>{values, rows, columns, height, width};
           })
      .def("to_arrays", &SparseMatrix::toArrays)
      .def("to_dense", &SparseMatrix::toDense)
      .def("cast", &SparseMatrix::cast)
      .def("transpose", &SparseMatrix::transpose)
      .def("sort_indices", &SparseMatrix::sortIndices)
      .def("hide_zeros", &SparseMatrix::hideZeros)
      .def("tidy", &SparseMatrix::tidy)
      .def("map_stored", &SparseMatrix::mapStored)
      .def("sum", &SparseMatrix::sum, "axis"_a.none())
      .def("diagonal", &SparseMatrix::getDiagonal)
      .def("read", &SparseMatrix::read)
      .def("read_like", &SparseMatrix::readLike)
      .def("add", &SparseMatrix::add)
      .def("add_values", &SparseMatrix::addValues)
      .def("add_row", &SparseMatrix::addRow)
      .def("multiply", &SparseMatrix::multiply)
      .def("scale", &SparseMatrix::scale)
      .def("scale_by_product", &SparseMatrix::scaleByProduct)
      .def("sample_product", &SparseMatrix::sampleProduct)
      .def("dot_dense", &SparseMatrix::dotDense)
      .def("dot_sparse", &SparseMatrix::dotSparse);
  nb::borrow<nb::class_<Graph>>(module.attr("Graph"))
      .def("sparse_from_arrays",
           [](Graph &graph, bool byRows, ValueRange arrays) {
             return SparseMatrix::fromArrays(graph, byRows, arrays);
           })
      .def("sparse_from_dense",
           [](Graph &graph, bool byRows, Value matrix, bool mayVary) {
             return SparseMatrix::fromDense(graph, byRows, matrix, mayVary);
           })
      .def("sparse_jacobian", makeSparseJacobian)
      .def("sparse_solve", solveSparse)
      .def("sparse_logdet", findSparseLogDet);
}

} // namespace tgraph::python
