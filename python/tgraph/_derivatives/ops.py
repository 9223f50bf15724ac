"""The Ops that stand for a derivative or a batch until it is compiled.

Pickled functions name these classes and hold their attributes, so both must stay as they are.
"""

import warnings
from collections.abc import Sequence
from typing import Any

import pytensor
import pytensor.tensor as pt
from pytensor import gradient
from pytensor.compile.mode import optdb
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op
from pytensor.graph.replace import graph_replace, vectorize_graph
from pytensor.graph.rewriting.basic import in2out, node_rewriter
from pytensor.graph.utils import get_variable_trace_string
from pytensor.scalar.basic import ScalarType

from tgraph._derivatives.closure import Closure, LazyApply, copy_node
from tgraph._types import is_real

type Variables = list[Any]

_QUIET: dict[str, Any] = {"disconnected_inputs": "ignore"}


def report_disconnected(variable: Variable, action: str, prefixes: tuple[str, ...] = ()) -> None:
    problem = f"{variable} is not part of the graph that is differentiated"
    if action == "raise":
        raise gradient.DisconnectedInputError(f"{problem}.{get_variable_trace_string(variable)}")
    if action == "warn":
        warnings.warn(problem, stacklevel=2, skip_file_prefixes=prefixes)


def _as_tensor(variable: Variable) -> Variable:
    return pt.tensor_from_scalar(variable) if isinstance(variable.type, ScalarType) else variable


def _expand_or_copy(node: Apply, inputs: list[Variable]) -> Sequence[Variable]:
    return node.op.expand(inputs) if isinstance(node.op, Transform) else copy_node(node, inputs)


class Transform(Op):
    """A node's inputs are the closure's arguments, then any seeds, then what it captures."""

    def __init__(
        self, closure: Closure, output_types: Sequence[Any], disconnected_inputs: str = "ignore"
    ) -> None:
        self.closure, self.output_types = closure, list(output_types)
        self.disconnected_inputs = disconnected_inputs

    def __str__(self) -> str:
        return f"tgraph.{type(self).__name__}"

    def request(self, seeds: Sequence[Variable] = ()) -> Variables:
        """The outputs of a node on the closure's own variables, which it finds later."""
        outputs = [type_() for type_ in self.output_types]
        for output in outputs:
            output.tag.trace = getattr(self.closure.outputs[0].tag, "trace", [])
        return list(LazyApply(self, seeds, outputs).outputs)

    def make_node(self, *inputs: Variable) -> Apply:
        return Apply(self, inputs, [type_() for type_ in self.output_types])

    def split[T](self, inputs: Sequence[T]) -> tuple[list[T], list[T], list[T]]:
        first, last = len(self.closure.arguments), len(inputs) - len(self.closure.captured)
        return list(inputs[:first]), list(inputs[first:last]), list(inputs[last:])

    def check_connections(self) -> None:
        for variable in self.closure.unreached:
            report_disconnected(variable, self.disconnected_inputs)

    def expand(self, inputs: Sequence[Variable]) -> Variables:
        """The outputs, as PyTensor's own functions make them."""
        self.check_connections()
        # On roots, since a Scan copies the whole past of what its step uses.
        stand_ins = [_as_tensor(variable).type() for variable in inputs]
        own = [
            pt.scalar_from_tensor(root) if isinstance(variable.type, ScalarType) else root
            for root, variable in zip(stand_ins, inputs, strict=True)
        ]
        points, seeds, captured = self.split(own)
        arguments = self.make_arguments(points)
        outputs = self.closure.apply([*arguments, *captured], _expand_or_copy)
        results = [
            type_.filter_variable(result.astype(type_.dtype))
            for type_, result in zip(
                self.output_types, self.in_pytensor(outputs, arguments, points, seeds), strict=True
            )
        ]
        actual = dict(zip(stand_ins, map(_as_tensor, inputs), strict=True))
        return list(graph_replace(results, actual, strict=False))

    def make_arguments(self, points: Variables) -> Variables:
        return points

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        raise NotImplementedError

    def perform(self, node: Apply, inputs: Sequence[Any], storage: Any) -> None:
        if not hasattr(node.tag, "tgraph_function"):
            stand_ins = [variable.type() for variable in node.inputs]
            node.tag.tgraph_function = pytensor.function(
                stand_ins, self.expand(stand_ins), mode="FAST_COMPILE", on_unused_input="ignore"
            )
        for cell, result in zip(storage, node.tag.tgraph_function(*inputs), strict=True):
            cell[0] = result

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[is_real(variable)] * len(node.outputs) for variable in node.inputs]

    def pullback(
        self,
        inputs: Sequence[Variable],
        outputs: Sequence[Variable],
        cotangents: Sequence[Variable],
    ) -> Variables:
        used = [
            (position, cotangent.astype(outputs[position].type.dtype))
            for position, cotangent in enumerate(cotangents)
            if is_real(outputs[position]) and is_real(cotangent)
        ]
        # Each input is an argument of its own, even if it is another one too.
        own = [v.copy() if is_real(v) else v for v in inputs]
        results = self.make_node(*own).outputs
        floats = [v for v in own if is_real(v)]
        closure = Closure([results[k] for k, _ in used], floats, own)
        terms = iter(Vjp.of(closure).request([c for _, c in used])[len(used) :] if used else ())
        return [
            next(terms) if used and is_real(v) else gradient.disconnected_type() for v in inputs
        ]


def _pull_back(outputs: Variables, arguments: Variables, cotangents: Variables) -> Variables:
    weights = zip(outputs, cotangents, strict=True)
    # As copies, the outputs do not hide one another.
    known = {output.copy(): cotangent for output, cotangent in weights}
    return list(gradient.grad(None, arguments, known_grads=known, **_QUIET))


def _ravel_all(variables: Variables) -> Any:
    return pt.concatenate([variable.ravel() for variable in variables])


class Vjp(Transform):
    """The closure's outputs, and then the cotangents of its arguments."""

    @classmethod
    def of(cls, closure: Closure, disconnected_inputs: str = "ignore") -> "Vjp":
        types = [v.type for v in (*closure.outputs, *closure.arguments)]
        return cls(closure, types, disconnected_inputs)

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


class Batch(Transform):
    """Each point has batch axes before those of its argument, and those broadcast."""

    def make_arguments(self, points: Variables) -> Variables:
        return [argument.type() for argument in self.closure.arguments]

    def in_pytensor(
        self, outputs: Variables, arguments: Variables, points: Variables, seeds: Variables
    ) -> Variables:
        return list(vectorize_graph(outputs, dict(zip(arguments, points, strict=True))))


def _expand_transform(_: Any, node: Apply) -> Variables:
    expanded: Variables = node.op.expand(node.inputs)
    return expanded


# First, so that all of PyTensor's rewrites see the result. tgraph's own modes leave out these tags.
optdb.register(
    "tgraph_expand_derivatives",
    in2out(node_rewriter([Transform])(_expand_transform)),
    "fast_run",
    "fast_compile",
    position=-1,
)
