"""The Ops that stand for a derivative or a batch of a function that they hold.

Pickled functions name these classes and hold their attributes, so both must stay as they are.
"""

import warnings
from collections.abc import Collection, Sequence
from typing import Any

import pytensor.tensor as pt
from pytensor import gradient
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.fg import FunctionGraph
from pytensor.graph.replace import vectorize_graph
from pytensor.graph.utils import get_variable_trace_string
from pytensor.scalar.basic import ScalarType

from tgraph._derivatives.closure import Closure, copy_node, is_same_constant, stand_in_for
from tgraph._derivatives.replaced import Replaced, drop_path
from tgraph._derivatives.requests import RequestOp, Variables, expand_requests, holds_requests

_QUIET: dict[str, Any] = {"disconnected_inputs": "ignore"}


def report_disconnected(variable: Variable, action: str, prefixes: tuple[str, ...] = ()) -> None:
    problem = f"{variable} is not part of the graph that is differentiated"
    if action == "raise":
        raise gradient.DisconnectedInputError(f"{problem}.{get_variable_trace_string(variable)}")
    if action == "warn":
        warnings.warn(problem, stacklevel=2, skip_file_prefixes=prefixes)


def _as_tensor(variable: Variable) -> Variable:
    return pt.tensor_from_scalar(variable) if isinstance(variable.type, ScalarType) else variable


def _drop_path_or_copy(node: Apply, inputs: list[Variable]) -> Sequence[Variable]:
    return (drop_path if isinstance(node.op, Replaced) else copy_node)(node, inputs)


class Transform(RequestOp):
    """A node's inputs are the closure's arguments, then any seeds, then what it captures."""

    def __init__(
        self, closure: Closure, output_types: Sequence[Any], disconnected_inputs: str = "ignore"
    ) -> None:
        self.closure, self.output_types = closure, list(output_types)
        self.disconnected_inputs = disconnected_inputs

    def __str__(self) -> str:
        return f"tgraph.{type(self).__name__}"

    def split[T](self, inputs: Sequence[T]) -> tuple[list[T], list[T], list[T]]:
        first, last = len(self.closure.arguments), len(inputs) - len(self.closure.captured)
        return list(inputs[:first]), list(inputs[first:last]), list(inputs[last:])

    def check_connections(self) -> None:
        for variable in self.closure.unreached:
            report_disconnected(variable, self.disconnected_inputs)

    def seal(self, inputs: Sequence[Variable], cuts: Collection[Variable] = ()) -> Apply:
        """Lowerings read constants directly, and requests look at what made their inputs."""
        (points, seeds, captured), closure = self.split(inputs), self.closure
        if not holds_requests(closure) and all(map(is_same_constant, closure.captured, captured)):
            return self.make_node(*inputs)
        arguments = [argument.type() for argument in closure.arguments]
        outputs = closure.apply([*arguments, *captured])
        closure = Closure.between(outputs, arguments, captured, closure.unreached)
        op = type(self)(closure, self.output_types, self.disconnected_inputs)
        return op.make_node(*points, *seeds, *closure.captured)

    def expand(self, inputs: Sequence[Variable]) -> Variables:
        """The outputs, as PyTensor's own functions make them."""
        self.check_connections()
        # On roots, since a Scan copies the whole past of what its step uses.
        first_captured = len(inputs) - len(self.closure.captured)
        given = [
            v if k >= first_captured and isinstance(v, Constant) else _as_tensor(v)
            for k, v in enumerate(inputs)
        ]
        roots = [v.type() for v in given[:first_captured]]
        roots += map(stand_in_for, given[first_captured:])
        own = [
            root if root.type == variable.type else pt.scalar_from_tensor(root)
            for root, variable in zip(roots, inputs, strict=True)
        ]
        points, seeds, captured = self.split(own)
        arguments = self.make_arguments(points)
        outputs = self.closure.apply([*arguments, *captured])
        if holds_requests(self.closure):
            body = FunctionGraph(outputs=outputs, clone=False)
            expand_requests(body)
            outputs = list(body.outputs)
        results = [
            type_.filter_variable(result.astype(type_.dtype))
            for type_, result in zip(
                self.output_types, self.in_pytensor(outputs, arguments, points, seeds), strict=True
            )
        ]
        return Closure.between(results, roots, ()).apply(given, _drop_path_or_copy)

    def make_arguments(self, points: Variables) -> Variables:
        return points

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        raise NotImplementedError


def _pull_back(outputs: Variables, arguments: Variables, cotangents: Variables) -> Variables:
    weights = zip(outputs, cotangents, strict=True)
    # As copies, the outputs do not hide one another.
    known = {output.copy(): cotangent for output, cotangent in weights}
    return list(gradient.grad(None, arguments, known_grads=known, **_QUIET))


def _ravel_all(variables: Variables) -> Any:
    return pt.concatenate([variable.ravel() for variable in variables])


class Vjp(Transform):
    """The closure's outputs, and then the cotangents of its arguments."""

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        return [*outputs, *_pull_back(outputs, arguments, seeds)]


class Jvp(Transform):
    """The tangents of the closure's outputs."""

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        weights = [pt.zeros_like(output) for output in outputs]
        return _pull_back(_pull_back(outputs, arguments, weights), weights, seeds)


class Hvp(Transform):
    """The tangents of the gradients of the closure's output."""

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        return _pull_back(gradient.grad(outputs[0], arguments, **_QUIET), arguments, seeds)


class Jacobian(Transform):
    """One matrix, for the closure's output and all its arguments."""

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        flat = outputs[0].ravel()
        blocks = gradient.jacobian(flat, arguments, **_QUIET)
        pairs = zip(blocks, arguments, strict=True)
        return [pt.concatenate([b.reshape((flat.size, x.size)) for b, x in pairs], axis=1)]


class Hessian(Jacobian):
    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        slopes = _ravel_all(gradient.grad(outputs[0], arguments, **_QUIET))
        return super().in_pytensor([slopes], arguments, points, seeds)


class SparseJacobian(Transform):
    """The same matrix in CSR format."""

    def expand(self, inputs: Sequence[Variable]) -> Variables:
        """PyTensor cannot find a pattern, so another backend calls tgraph."""
        # That module needs this one.
        from tgraph._solvers.ops import Enclosed

        roots = [v.type() for v in inputs]
        closure = Closure.between(self.make_node(*roots).outputs, roots, ())
        return list(Enclosed(closure, self.output_types).make_node(*inputs).outputs)


class SparseHessian(SparseJacobian):
    pass


class Batch(Transform):
    """Each point has batch axes before those of its argument, and those broadcast."""

    def make_arguments(self, points: Variables) -> Variables:
        return [argument.type() for argument in self.closure.arguments]

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        return list(vectorize_graph(outputs, dict(zip(arguments, points, strict=True))))
