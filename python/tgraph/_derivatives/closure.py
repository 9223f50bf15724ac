"""A part of a graph, seen as a function of some of its variables."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.traversal import toposort

type NodeCopier = Callable[[Apply, list[Variable]], Sequence[Variable]]


def is_same_constant(old: Variable, new: Variable) -> bool:
    """True too if `old` is no constant."""
    return old is new or not isinstance(old, Constant) or bool(old.equals(new))


def copy_node(node: Apply, inputs: list[Variable]) -> Sequence[Variable]:
    """`make_node` is a last resort, since it may copy and rewrite the past of the inputs."""
    pairs = zip(node.inputs, inputs, strict=True)
    if all(old.type == new.type and is_same_constant(old, new) for old, new in pairs):
        return list(Apply(node.op, inputs, [output.clone() for output in node.outputs]).outputs)
    return list(node.op.make_node(*inputs).outputs)


def stand_in_for(variable: Variable) -> Variable:
    """A variable with no past. Lowerings read constants directly, so those stay."""
    return variable if isinstance(variable, Constant) else variable.type()


class Closure:
    """`outputs`, as a function of `arguments` and of the `captured` variables.

    Pickled functions name this class and hold its attributes, so both must stay as they are.

    `nodes` are those that lie between, in order. They may also read constants that are not
    captured. `unreached` stands for the arguments that the outputs do not depend on.
    """

    def __init__(
        self,
        outputs: Iterable[Variable],
        arguments: Iterable[Variable],
        captured: Iterable[Variable],
        nodes: Iterable[Apply],
        unreached: Iterable[Variable] = (),
    ) -> None:
        self.nodes, self.outputs, self.arguments = list(nodes), list(outputs), list(arguments)
        self.captured, self.unreached = list(captured), list(unreached)

    @classmethod
    def between(
        cls,
        outputs: Sequence[Variable],
        arguments: Sequence[Variable],
        outside: Iterable[Variable],
        unreached: Iterable[Variable] = (),
    ) -> Self:
        """Has every node back to `arguments` and `outside`, and captures what it uses of that."""
        ends = set(outside).difference(arguments)
        nodes = list(toposort(outputs, blockers=[*arguments, *ends]))
        used = dict.fromkeys([*(v for node in nodes for v in node.inputs), *outputs])
        return cls(outputs, arguments, (v for v in used if v in ends), nodes, unreached)

    @property
    def inputs(self) -> list[Variable]:
        return [*self.arguments, *self.captured]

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
        arguments = [v.type() for v in self.arguments]
        captured = list(map(stand_in_for, self.captured))
        outputs = self.apply([*arguments, *captured])
        return {
            "nodes": list(toposort(outputs)),
            "outputs": outputs,
            "arguments": arguments,
            "captured": captured,
            "unreached": [v.type(v.name) for v in self.unreached],
        }
