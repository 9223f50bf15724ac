// The ops that solve for something, with bodies that Python builds.

#include "Bindings.h"
#include "Casters.h"
#include "Graph.h"

#include "llvm/Support/SaveAndRestore.h"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>

namespace tgraph::python {

/// `rtol`, `atol` and `max_steps`.
using Limits = std::tuple<double, double, int64_t>;

/// Gives what the body yields.
static Value fillSolver(Graph &graph, Region &region, TypeRange arguments,
                        const nb::callable &body) {
  llvm::SaveAndRestore place(graph.location);
  OpBuilder::InsertionGuard guard(graph.ops);
  SmallVector<Location> locations(arguments.size(), graph.location);
  mlir::Block *block = graph.ops.createBlock(&region, {}, arguments, locations);
  auto result = nb::cast<Value>(body(SmallVector<Value>(block->getArguments())));
  YieldOp::create(graph.ops, graph.location, result);
  return result;
}

/// The first result has `extraRank` more axes than what the body yields, or than `like`.
template <typename Op>
static Op makeSolver(Graph &graph, ValueRange operands, TypeRange arguments, Limits limits,
                     const nb::callable &body, Value like = {}, unsigned extraRank = 0) {
  Region region;
  Value result = fillSolver(graph, region, arguments, body);
  like = like ? like : result;
  OperationState state(graph.location, Op::getOperationName());
  state.addOperands(operands);
  state.addTypes({getDynamicArrayType(getRank(like) + extraRank, graph.ops.getF64Type()),
                  graph.ops.getI1Type()});
  state.addRegion()->takeBody(region);
  auto op = cast<Op>(graph.ops.create(state));
  op.setRtolAttr(graph.ops.getF64FloatAttr(std::get<0>(limits)));
  op.setAtolAttr(graph.ops.getF64FloatAttr(std::get<1>(limits)));
  op.setMaxSteps(std::get<2>(limits));
  refineTypes(graph.ops, op);
  return op;
}

static Value makeOde(Graph &graph, StringRef method, ValueRange operands, Limits limits,
                     std::optional<double> resolution, const nb::callable &body) {
  auto op = makeSolver<OdeOp>(graph, operands, {graph.ops.getF64Type(), operands[0].getType()},
                              limits, body, operands[0], 1);
  op.setMethod(symbolizeOdeMethod(method).value_or(OdeMethod::Auto));
  op.setResolution(std::optional<APFloat>(resolution));
  return op.getPath();
}

static Value makeIntegral(Graph &graph, ValueRange ends, Limits limits,
                          std::optional<double> resolution, const nb::callable &body) {
  auto op = makeSolver<IntegrateOp>(graph, ends, graph.ops.getF64Type(), limits, body);
  op.setResolution(std::optional<APFloat>(resolution));
  return op.getArea();
}

template <typename Op>
static SmallVector<Value> makeSearch(Graph &graph, StringRef method, ValueRange starts,
                                     Limits limits, const nb::callable &body) {
  auto op = makeSolver<Op>(graph, starts, starts[0].getType(), limits, body, starts[0]);
  op.setMethod(symbolizeSearchMethod(method).value_or(SearchMethod::Newton));
  return op->getResults();
}

static SmallVector<Value> makeLaplace(Graph &graph, Value start, int64_t maxSteps,
                                      const nb::callable &body) {
  Region region;
  fillSolver(graph, region, start.getType(), body);
  auto op = LaplaceOp::create(graph.ops, graph.location, start.getType(), graph.ops.getI1Type(),
                              graph.ops.getF64Type(), start, maxSteps);
  op.getRegion().takeBody(region);
  return {op.getLogIntegral(), op.getMode()};
}

void bindEquations(nb::module_ &module) {
  nb::borrow<nb::class_<Graph>>(module.attr("Graph"))
      .def("ode", makeOde)
      .def("integrate", makeIntegral)
      .def("root", makeSearch<RootOp>)
      .def("minimize", makeSearch<MinimizeOp>)
      .def("laplace", makeLaplace)
      .def("recover", [](Graph &graph, Value input) {
        return SmallVector<Value>(
            graph.create<RecoverOp>(input.getType(), graph.ops.getI1Type(), input)->getResults());
      });
}

} // namespace tgraph::python
