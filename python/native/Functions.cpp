// The functions of `tgraph::numpy`, and the ops that stand for one PyTensor Op each.

#include "Bindings.h"
#include "Casters.h"
#include "Graph.h"
#include "tgraph/Import/ComplexProducts.h"
#include "tgraph/Import/LinearAlgebra.h"

using namespace nanobind::literals;

namespace tgraph::python {
using namespace numpy;

/// nanobind cannot find a base class that is not the first.
template <auto Function>
constexpr auto kOnGraph =
    []<typename Result, typename... Arguments>(Result (*)(GraphBuilder &, Arguments...)) {
      return [](Graph &graph, Arguments... arguments) { return Function(graph, arguments...); };
    }(Function);

template <typename Op, typename... Arguments>
static SmallVector<Value> applyOp(Graph &graph, Arguments... arguments) {
  return numpy::apply<Op>(graph, arguments...)->getResults();
}

static SmallVector<Value> applyComplex(Graph &graph, StringRef name, ValueRange x) {
  if (auto unary = symbolizeUnaryComplexFunction(name))
    return applyOp<ComplexUnaryOp>(graph, x[0], x[1], *unary);
  if (auto binary = symbolizeBinaryComplexFunction(name))
    return applyOp<ComplexBinaryOp>(graph, x[0], x[1], x[2], x[3], *binary);
  throw nb::key_error("there is no such complex function");
}

/// The names are in the order of the enumerators.
template <typename Enum>
static void bindEnum(nb::module_ &module, const char *name, ArrayRef<const char *> names) {
  nb::enum_<Enum> bound(module, name);
  for (auto [position, member] : llvm::enumerate(names))
    bound.value(member, static_cast<Enum>(position));
}

static void bindOps(nb::module_ &module, nb::class_<Graph> &graph) {
  using V = Value;
  bindEnum<EigenvalueRegion>(module, "EigenvalueRegion", {"NONE", "LHP", "RHP", "IUC", "OUC"});
  graph.def("inverse", applyOp<InverseOp, V>)
      .def("det", applyOp<DetOp, V>)
      .def("slogdet", applyOp<SLogDetOp, V>)
      .def("expm", applyOp<ExpmOp, V>)
      .def("triangular_sylvester", applyOp<SylvesterOp, V, V, V>)
      .def("tridiagonal_factor", applyOp<TridiagonalFactorOp, V, V, V>)
      .def("svd", applyOp<SvdOp, V, bool>)
      .def("eigh", applyOp<EighOp, V, bool, bool>)
      .def("generalised_eigh", applyOp<GeneralisedEighOp, V, V, bool>)
      .def("eig", applyOp<EigOp, V>)
      .def("schur", applyOp<SchurOp, V, EigenvalueRegion>)
      .def("qz", applyOp<QzOp, V, V, EigenvalueRegion>)
      .def("sparse_correlate", applyOp<SparseCorrelateOp, V, V, V, V>)
      .def("complex_function", applyComplex);
}

static void bindLinearAlgebra(nb::module_ &module, nb::class_<Graph> &graph) {
  bindEnum<MatrixKind>(module, "MatrixKind",
                       {"GEN", "SYM", "HER", "POS", "TRIDIAGONAL", "TRIANGULAR", "UNIT_TRIANGULAR",
                        "CHOLESKY_FACTOR"});
  bindEnum<LuForm>(module, "LuForm", {"MATRIX", "POSITIONS", "PERMUTED_LOWER"});
  bindEnum<QrMode>(module, "QrMode", {"FULL", "ECONOMIC", "R", "RAW"});
  bindEnum<RootMethod>(module, "RootMethod", {"CHOLESKY", "SVD", "EIGH"});
  using Solve = Value (*)(GraphBuilder &, Value, Value, MatrixKind, bool);
  using ComplexSolve = Complex (*)(GraphBuilder &, Complex, Complex, MatrixKind, bool);
  using Factor = Value (*)(GraphBuilder &, Value, bool);
  using ComplexFactor = Complex (*)(GraphBuilder &, Complex, bool);
  graph.def("solve", kOnGraph<static_cast<Solve>(solve)>)
      .def("solve_factored_tridiagonal", kOnGraph<solveFactoredTridiagonal>)
      .def("pinv", kOnGraph<pinv>)
      .def("lstsq", kOnGraph<lstsq>)
      .def("tensor_inv", kOnGraph<tensorInv>)
      .def("tensor_solve", kOnGraph<tensorSolve>)
      .def("block_diag", kOnGraph<blockDiag>)
      .def("gemm", kOnGraph<gemm>)
      .def("cholesky", kOnGraph<static_cast<Factor>(cholesky)>)
      .def("lu_factor", kOnGraph<luFactor>)
      .def("pivots_to_permutation", kOnGraph<pivotsToPermutation>)
      .def("lu", kOnGraph<lu>)
      .def("qr", kOnGraph<qr>)
      .def("covariance_root", kOnGraph<covarianceRoot>)
      .def("complex_solve", kOnGraph<static_cast<ComplexSolve>(solve)>)
      .def("complex_cholesky", kOnGraph<static_cast<ComplexFactor>(cholesky)>)
      .def("multiply_rows", kOnGraph<multiplyRows>)
      .def("factor_determinant", kOnGraph<factorDeterminant>)
      .def("complex_inverse", kOnGraph<inv>)
      .def("complex_expm", kOnGraph<expm>);
}

static void bindArrayFunctions(nb::module_ &module, nb::class_<Graph> &graph) {
  bindEnum<IndexMode>(module, "IndexMode", {"RAISE", "WRAP", "CLIP"});
  nb::class_<Complex>(module, "Complex").def(nb::init<Value, Value>());
  graph.def("sort", kOnGraph<numpy::sort>)
      .def("argsort", kOnGraph<argsort>)
      .def("argmax", kOnGraph<argmax>)
      .def(
          "searchsorted",
          [](Graph &self, Value x, Value keys, bool isRight, std::optional<Value> sorter) {
            return searchsorted(self, x, keys, sorter.value_or(Value()), isRight);
          },
          "x"_a, "keys"_a, "is_right"_a, "sorter"_a = nb::none())
      .def("nonzero", kOnGraph<nonzero>)
      .def("repeat_positions", kOnGraph<repeatPositions>)
      .def("repeat", kOnGraph<repeat>)
      .def("unique", kOnGraph<numpy::unique>, "x"_a, "axis"_a.none())
      .def("prod_without_zeros", kOnGraph<prodWithoutZeros>)
      .def("choose", kOnGraph<choose>)
      .def("stack_broadcast", kOnGraph<stackBroadcast>)
      .def("permute_rows", kOnGraph<permuteRows>)
      .def("unravel_index", kOnGraph<unravelIndex>)
      .def("ravel_multi_index", kOnGraph<ravelMultiIndex>)
      .def(
          "fill_diagonal",
          [](Graph &self, Value x, Value value, std::optional<Value> offset) {
            return fillDiagonal(self, x, value, offset.value_or(Value()));
          },
          "x"_a, "value"_a, "offset"_a = nb::none())
      .def("bartlett", kOnGraph<bartlett>)
      .def("convolve", kOnGraph<convolve>)
      .def("join_parts", kOnGraph<joinParts>)
      .def("fft", kOnGraph<fft>)
      .def("rfftn", kOnGraph<rfftn>)
      .def("irfftn", kOnGraph<irfftn>);
}

void bindFunctions(nb::module_ &module) {
  auto graph = nb::borrow<nb::class_<Graph>>(nb::type<Graph>());
  bindOps(module, graph);
  bindLinearAlgebra(module, graph);
  bindArrayFunctions(module, graph);
}

} // namespace tgraph::python
