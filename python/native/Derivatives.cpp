// The ops that ask for derivatives and batches, with bodies that Python builds.

#include "tgraph/Dialect/Derivatives.h"

#include "Bindings.h"
#include "Casters.h"
#include "Graph.h"

using namespace nanobind::literals;

namespace tgraph::python {

static auto asBody(nb::handle function) {
  return [function](ValueRange arguments) {
    return nb::cast<SmallVector<Value>>(function(SmallVector<Value>(arguments)));
  };
}

template <auto Build>
static SmallVector<Value> makeProduct(Graph &graph, ValueRange inputs, ValueRange seeds,
                                      const nb::callable &body) {
  return Build(graph, inputs, seeds, asBody(body)).getResults();
}

/// A Jacobian that is known to be square needs no choice at run time.
static Value makeJacobian(Graph &graph, ValueRange inputs, Type element, bool isSquare,
                          const nb::callable &body) {
  JacobianOp op = buildJacobian(graph, inputs, element, asBody(body));
  if (isSquare &&
      !op.walk([](CustomDerivativeOp) { return WalkResult::interrupt(); }).wasInterrupted())
    op.setMode(JacobianMode::Forward);
  return op;
}

static SmallVector<Value> makeCustom(Graph &graph, ValueRange values, ValueRange inputs,
                                     const nb::callable &pullback, nb::handle pushforward) {
  auto forward = asBody(pushforward);
  return buildCustomDerivative(graph, values, inputs, asBody(pullback),
                               pushforward.is_none() ? RequestBody() : forward)
      .getResults();
}

void bindDerivatives(nb::module_ &module) {
  nb::borrow<nb::class_<Graph>>(module.attr("Graph"))
      .def("jvp", makeProduct<buildJvp>)
      .def("vjp", makeProduct<buildVjp>)
      .def("jacobian", makeJacobian)
      .def("batch",
           [](Graph &graph, ValueRange inputs, const nb::callable &body) {
             return SmallVector<Value>(buildBatch(graph, inputs, asBody(body)).getResults());
           })
      .def("custom_derivative", makeCustom, "values"_a, "inputs"_a, "pullback"_a,
           "pushforward"_a.none())
      .def("stop_gradient",
           [](Graph &graph, Value input) -> Value {
             return graph.create<StopGradientOp>(input.getType(), input);
           })
      .def("no_derivative", [](Graph &graph, Value input, StringRef reason) -> Value {
        return graph.create<NoDerivativeOp>(input.getType(), input, reason);
      });
}

} // namespace tgraph::python
