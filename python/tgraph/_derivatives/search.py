"""Finding the part of a graph that depends on some of its variables, once somebody needs it."""

from collections.abc import Collection, Generator, Iterable, Mapping, Sequence
from typing import Any

from pytensor.graph.basic import Apply, Variable
from pytensor.tensor.basic import AllocEmpty
from pytensor.tensor.shape import Shape, Shape_i
from pytensor.tensor.subtensor import IncSubtensor

from tgraph._derivatives.closure import Closure

# Yields each lazy node that it meets, which must have its inputs before the search goes on.
type Search[T] = Generator["LazyApply", None, T]


class LazyApply(Apply):
    """A node that is a plain one once something has asked for its inputs, which `unread` finds."""

    def __init__(self, op: Any, unread: Any, outputs: list[Variable]) -> None:
        super().__init__(op, [], outputs)
        del self.inputs
        self.unread = unread

    def __getattr__(self, name: str) -> Any:
        if name != "inputs":
            raise AttributeError(name)
        # A graph may hold thousands of these in a row, so they wait on a stack of their own.
        waiting: list[tuple[Any, Search[list[Variable]]]] = [(self, self.unread.find_inputs())]
        while waiting:
            node, search = waiting[-1]
            try:
                earlier = next(search)
                waiting.append((earlier, earlier.unread.find_inputs()))
            except StopIteration as finished:
                node.inputs = finished.value
                del node.unread
                node.__class__ = Apply
                waiting.pop()
        return self.inputs

    def __reduce_ex__(self, protocol: Any) -> Any:
        _ = self.inputs
        return self.__reduce_ex__(protocol)


def finish[T](search: Search[T]) -> T:
    try:
        while True:
            _ = next(search).inputs
    except StopIteration as finished:
        result: T = finished.value
        return result


def _is_read_with_its_user(node: Apply) -> bool:
    """Some lowerings look behind these, and must find what lies there inside the function."""
    if isinstance(node.op, IncSubtensor):
        node = node.inputs[0].owner or node
    return isinstance(node.op, AllocEmpty) or type(node.op).__name__ in ("MakeSlice", "MakeList")


def _collect(
    outputs: Sequence[Variable],
    nodes: Iterable[Apply],
    varies: Mapping[Variable, bool],
    ends: Collection[Variable],
) -> tuple[Iterable[Variable], Iterable[Apply]]:
    captured: dict[Variable, None] = {}
    kept: dict[Apply, None] = {}

    def use(variables: Iterable[Variable], looks_behind: bool = True) -> None:
        for variable in variables:
            if varies[variable]:
                continue
            node = variable.owner
            if not looks_behind:
                if node not in kept:
                    captured[variable] = None
            elif node and variable not in ends and _is_read_with_its_user(node):
                use(node.inputs)
                kept[node] = None
            else:
                captured[variable] = None

    for node in nodes:
        # A request has its own such nodes, and would take a copy of one for a replacement.
        use(node.inputs, looks_behind=not hasattr(node.op, "wiring"))
        kept[node] = None
    use(outputs)
    return captured, kept


def find_body(
    outputs: Sequence[Variable],
    arguments: Sequence[Variable],
    ends: Collection[Variable],
    follows_shapes: bool = False,
) -> Search[Closure]:
    """The nodes that depend on `arguments`. It looks behind any variable but those in `ends`."""
    sources = set(arguments)
    varies: dict[Variable, bool] = {}
    nodes: dict[Apply, None] = {}
    pending = list(outputs)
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
            varies[pending.pop()] = variable in sources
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
        varies[pending.pop()] = is_varying or variable in sources
        if is_varying:
            nodes[node] = None

    unreached = [v for v in arguments if v not in varies]
    return Closure(outputs, arguments, *_collect(outputs, nodes, varies, ends), unreached)
