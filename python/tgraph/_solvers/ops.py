"""The Ops that only tgraph can compute. Under another mode, each compiles itself with tgraph.

Pickled functions name these classes and hold their attributes, so both must stay as they are.
"""

import traceback
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from pytensor.gradient import disconnected_type, grad_not_implemented
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.op import Op
from pytensor.tensor.type import TensorType

from tgraph._compile import LIBRARY_FOLDERS
from tgraph._derivatives.closure import Closure, stand_in_for
from tgraph._derivatives.functions import jvp, vjp
from tgraph._derivatives.requests import Variables, get_reals, pair_with_weight
from tgraph._derivatives.search import find_body, finish
from tgraph._derivatives.vectorize import vectorize
from tgraph._internals import register_vectorizer
from tgraph._types import is_discrete, is_real, is_sparse


class Limits(NamedTuple):
    rtol: float
    atol: float
    max_steps: int
    resolution: float | None = None


def close_over(result: Variable, arguments: Variables) -> tuple[Closure, Variables]:
    """The function with no past, and the variables that it takes from the graph around it."""
    body = finish(find_body([result], arguments, set(arguments), follows_shapes=True))
    fresh, inner = [v.type() for v in arguments], list(map(stand_in_for, body.captured))
    outer = [v for v in body.captured if not isinstance(v, Constant)]
    outputs = body.apply([*fresh, *inner])
    closure = Closure.between(outputs, fresh, (), body.unreached)
    closure.captured = [v for v in inner if not isinstance(v, Constant)]
    return closure, outer


class NativeOp(Op):
    """A node's last inputs are what the closure captures."""

    def __init__(self, closure: Closure, output_types: Iterable[Any]) -> None:
        self.closure, self.output_types = closure, list(output_types)
        # A failure is reported at the user's line.
        frames = traceback.walk_stack(None)
        frame, line = next(
            f for f in frames if not f[0].f_code.co_filename.startswith(LIBRARY_FOLDERS)
        )
        self.trace = [[(frame.f_code.co_filename, line, frame.f_code.co_name, None)]]

    def make_node(self, *inputs: Variable) -> Apply:
        outputs = [type_() for type_ in self.output_types]
        for output in outputs:
            output.tag.trace = self.trace
        return Apply(self, inputs, outputs)

    def perform(self, node: Apply, inputs: Sequence[Any], storage: Any) -> None:
        if not hasattr(self, "_function"):
            # The importer needs these classes.
            from tgraph._function import function

            roots = [v.type() for v in node.inputs]
            self._function = function(roots, self.make_node(*roots).outputs)
        for cell, result in zip(storage, self._function(*inputs), strict=True):
            cell[0] = result

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_function"}

    def _enclose(
        self, inputs: Sequence[Variable], extras: Variables, build: Callable[..., Variables]
    ) -> Variables:
        """One node for what `build` makes of this Op's inputs, its outputs and the extras."""
        roots, others = [v.type() for v in inputs], [v.type() for v in extras]
        results = build(roots, self.make_node(*roots).outputs, others)
        op = Enclosed(Closure.between(results, [*roots, *others], ()), (v.type for v in results))
        return list(op.make_node(*inputs, *extras).outputs)

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        return [[not is_discrete(v)] * len(node.outputs) for v in node.inputs]

    def pullback(
        self,
        inputs: Sequence[Variable],
        outputs: Sequence[Variable],
        cotangents: Sequence[Variable],
    ) -> Variables:
        pairs = enumerate(map(pair_with_weight, outputs, cotangents))
        weights = {k: pair[1] for k, pair in pairs if pair}

        def pull(position: int) -> Any:
            if is_discrete(inputs[position]):
                return disconnected_type()
            if is_sparse(inputs[position]):
                return self._pull_to_entries(inputs, weights, position)
            if not is_real(inputs[position]):
                return grad_not_implemented(self, position, inputs[position], "Use tgraph.grad.")

            # One node for each input, so that a solver carries only the derivatives that are read.
            def build(roots: Variables, results: Variables, seeds: Variables) -> Variables:
                ends = [get_reals(results[k]) for k in weights]
                return [vjp(ends, roots[position], seeds, disconnected_inputs="ignore")]

            return self._enclose(inputs, [*weights.values()], build)[0]

        return list(map(pull, range(len(inputs))))

    def _pull_to_entries(
        self, inputs: Sequence[Variable], weights: dict[int, Any], position: int
    ) -> Any:
        """A sparse matrix's cotangent has its stored entries, as for PyTensor's structured Ops."""
        from pytensor.sparse import CSM, csm_properties

        assemble, arrays = CSM(inputs[position].type.format), csm_properties(inputs[position])

        def build(roots: Variables, _: Variables, others: Variables) -> Variables:
            operands = [*roots[:position], assemble(*others[:4]), *roots[position + 1 :]]
            results = self.make_node(*operands).outputs
            ends = [get_reals(results[k]) for k in weights]
            return [vjp(ends, others[0], others[4:], disconnected_inputs="ignore")]

        return assemble(*self._enclose(inputs, [*arrays, *weights.values()], build), *arrays[1:])

    def pushforward(
        self, inputs: Sequence[Variable], outputs: Sequence[Variable], tangents: Sequence[Variable]
    ) -> Variables:
        moved = [k for k, tangent in enumerate(tangents) if is_real(tangent)]

        def build(roots: Variables, results: Variables, seeds: Variables) -> Variables:
            return list(
                jvp(results, [roots[k] for k in moved], seeds, disconnected_inputs="ignore")
            )

        return self._enclose(inputs, [tangents[k] for k in moved], build)


class Enclosed(NativeOp):
    """A derivative or a batch of a `NativeOp`, which no other backend may look into."""


class Ode(NativeOp):
    """Takes the start, its time, the times, and perhaps the times and the amounts of jumps."""

    def __init__(self, closure: Closure, path_type: Any, method: str, limits: Limits) -> None:
        super().__init__(closure, [path_type])
        self.method, self.limits = method, limits


class Integral(NativeOp):
    """Takes the two limits."""

    def __init__(self, closure: Closure, limits: Limits) -> None:
        super().__init__(closure, [closure.outputs[0].type])
        self.limits = limits


class Laplace(NativeOp):
    """Takes the start. It gives the log integral and the mode."""

    def __init__(self, closure: Closure, max_steps: int) -> None:
        super().__init__(closure, [TensorType("float64", ()), closure.arguments[0].type])
        self.max_steps = max_steps


class OnFactor(NativeOp):
    """Takes a positive definite matrix and then any arrays. It has no function of its own."""

    def __init__(self, output_type: Any) -> None:
        super().__init__(Closure((), (), (), ()), [output_type])


class SparseSolve(OnFactor):
    pass


class SparseLogDet(OnFactor):
    pass


class SparseCorrelate(OnFactor):
    """Gives rows of white noise this precision."""


def _vectorize_native(op: NativeOp, node: Apply, *batched: Variable) -> Variables:
    changed = [k for k, v in enumerate(batched) if v.type.ndim > node.inputs[k].type.ndim]
    if not changed:
        return list(op.make_node(*batched).outputs)
    roots = [v.type() for v in batched]
    cores = [node.inputs[k].type() if k in changed else v for k, v in enumerate(roots)]
    results = vectorize(op.make_node(*cores).outputs, {cores[k]: roots[k] for k in changed})
    whole = Enclosed(Closure.between(results, roots, ()), (v.type for v in results))
    return list(whole.make_node(*batched).outputs)


register_vectorizer(NativeOp, _vectorize_native)
