"""A part of a graph, seen as a function of some of its variables."""

from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from typing import Any

import pytensor.tensor as pt
from pytensor.gradient import disconnected_grad
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort
from pytensor.tensor.basic import AllocEmpty
from pytensor.tensor.shape import Shape, Shape_i
from pytensor.tensor.subtensor import IncSubtensor

from tgraph._types import is_sparse

type NodeCopier = Callable[[Apply, list[Variable]], Sequence[Variable]]


class LazyApply(Apply):
    """A node that finds its inputs when something first asks, and is a plain one from then on."""

    def __init__(self, op: Any, seeds: Sequence[Variable], outputs: Sequence[Variable]) -> None:
        super().__init__(op, [], outputs)
        del self.inputs
        self._seeds = seeds

    def __getattr__(self, name: str) -> Any:
        if name != "inputs":
            raise AttributeError(name)
        # A graph may hold thousands of these in a row, so they wait on a stack of their own.
        waiting = [(self, self.op.closure.find_body())]
        while waiting:
            node, search = waiting[-1]
            if (earlier := next(search, None)) is not None:
                waiting.append((earlier, earlier.op.closure.find_body()))
                continue
            closure = node.op.closure
            node.inputs = [*closure.points, *node._seeds, *closure.captured]
            del node._seeds
            node.__class__ = Apply
            waiting.pop()
        return self.inputs

    def __reduce_ex__(self, protocol: Any) -> Any:
        _ = self.inputs
        return self.__reduce_ex__(protocol)


def _is_read_with_its_user(node: Apply) -> bool:
    """Some lowerings look behind these, and must find what lies there inside the function."""
    if isinstance(node.op, IncSubtensor):
        node = node.inputs[0].owner or node
    return isinstance(node.op, AllocEmpty) or type(node.op).__name__ in ("MakeSlice", "MakeList")


def copy_node(node: Apply, inputs: list[Variable]) -> Sequence[Variable]:
    return list(node.clone_with_new_inputs(inputs, strict=False).outputs)


class Closure:
    """`outputs`, as a function of `arguments` and of what else they are made from.

    Pickled functions name this class and hold its attributes, so both must stay as they are.

    Nothing is looked at until `find_body` runs. Then `nodes` are those that lie between, in order,
    and `captured` the other variables that they use. `points` are the arguments' values.
    """

    def __init__(
        self,
        outputs: Sequence[Variable],
        arguments: Sequence[Variable],
        constants: Collection[Variable] = (),
        *,
        follows_shapes: bool = False,
        cuts_outputs: bool = False,
    ) -> None:
        """With `cuts_outputs`, an output counts as a constant for any other made from it."""
        self.nodes: list[Apply] = []
        self.outputs, self.arguments, self.points = list(outputs), list(arguments), list(arguments)
        self.captured: list[Variable] = []
        self.unreached: list[Variable] = []
        self._options = frozenset(constants), follows_shapes, cuts_outputs

    @property
    def inputs(self) -> list[Variable]:
        return [*self.arguments, *self.captured]

    def find_body(self, nests_arguments: bool = True) -> Generator[LazyApply]:
        """Yields each lazy node that it meets, which must have its inputs before this goes on.

        With `nests_arguments`, an argument that is made from another one still depends on that.
        """
        constants, follows_shapes, cuts_outputs = self._options
        arguments = set(self.arguments)
        ends = constants if nests_arguments and len(arguments) > 1 else constants | arguments
        varies: dict[Variable, bool] = {}
        nodes: dict[Apply, None] = {}
        nested, pending = [], list(self.outputs)
        while pending:
            variable = pending[-1]
            if variable in varies:
                pending.pop()
                continue
            node = variable.owner
            if (
                node is None
                or variable in ends
                or (type(node.op) in (Shape, Shape_i) and not follows_shapes)
            ):
                varies[pending.pop()] = variable in arguments
                continue
            if type(node) is LazyApply:
                yield node
            waiting, is_varying = len(pending), False
            for operand in node.inputs:
                known = varies.get(operand)
                if known is None:
                    pending.append(operand)
                elif known:
                    is_varying = True
            if len(pending) > waiting:
                continue
            varies[pending.pop()] = is_varying or variable in arguments
            if is_varying:
                nodes[node] = None
                if variable in arguments:
                    nested.append(variable)

        self.unreached = [v for v in self.arguments if v not in varies]
        self._collect(nodes, varies, constants)
        if nested or (cuts_outputs and len(self.outputs) > 1):
            self._separate(nested, self.outputs if cuts_outputs else [])

    def _collect(
        self, nodes: Iterable[Apply], varies: Mapping[Variable, bool], ends: Collection[Variable]
    ) -> None:
        captured: dict[Variable, None] = {}
        kept: dict[Apply, None] = {}

        def capture(variable: Variable) -> None:
            node = variable.owner
            if node and variable not in ends and _is_read_with_its_user(node):
                use(node.inputs)
                kept[node] = None
            elif not isinstance(variable, Constant):
                captured[variable] = None

        def use(variables: Iterable[Variable]) -> None:
            for variable in variables:
                if not varies[variable]:
                    capture(variable)

        for node in nodes:
            use(node.inputs)
            kept[node] = None
        use(self.outputs)
        self.nodes, self.captured = list(kept), list(captured)

    def _separate(self, nested: Sequence[Variable], cut: Sequence[Variable]) -> None:
        """Gives each nested argument a term of its own, which is zero, to be the argument."""
        shifts = {variable: variable.type() for variable in nested}
        copies: dict[Variable, Variable] = {}
        results: dict[Variable, Variable] = {}

        def note(variable: Variable, copy: Variable) -> None:
            if variable in shifts:
                copy = variable.type.filter_variable(copy + shifts[variable])
            results[variable] = copy
            copies[variable] = disconnected_grad(copy) if variable in cut else copy

        for argument in set(self.arguments).difference(nested):
            note(argument, argument)
        fixed = set(self.captured) | set(copies)
        for node in self.nodes:
            outputs = copy_node(node, [copies.get(v, v) for v in node.inputs])
            for variable, copy in zip(node.outputs, outputs, strict=True):
                if variable not in fixed:
                    note(variable, copy)
        self.outputs = [results.get(v, v) for v in self.outputs]
        self.points = [pt.zeros_like(v) if v in shifts else v for v in self.arguments]
        self.arguments = [shifts.get(v, v) for v in self.arguments]
        self.nodes = list(toposort(self.outputs, blockers=self.inputs))

    def makes_sparse_values(self) -> bool:
        return any(is_sparse(output) for node in self.nodes for output in node.outputs)

    def apply(self, values: Sequence[Variable], copy: NodeCopier = copy_node) -> list[Variable]:
        """The outputs, on other values of the arguments and then of the captured variables."""
        copies = dict(zip(self.inputs, values, strict=True))
        for node in self.nodes:
            results = copy(node, [copies.get(v, v) for v in node.inputs])
            for variable, result in zip(node.outputs, results, strict=True):
                copies.setdefault(variable, result)
        return [copies.get(v, v) for v in self.outputs]

    def __getstate__(self) -> dict[str, Any]:
        """A copy with no past, whose nodes come first and in order, so that nothing recurses."""
        arguments, captured = ([v.type() for v in side] for side in (self.arguments, self.captured))
        outputs = self.apply([*arguments, *captured])
        return {
            "nodes": list(toposort(outputs)),
            "outputs": outputs,
            "arguments": arguments,
            "captured": captured,
            "unreached": [v.type(v.name) for v in self.unreached],
        }
