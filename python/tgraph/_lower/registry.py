"""The table of lowerings, and the decorators that add to it."""

import enum
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tgraph._native import Graph, Value
from tgraph._types import is_dense

if TYPE_CHECKING:
    from tgraph._importer import Importer

# PyTensor's annotations do not give these the attributes of their own classes.
type Node = Any
type Op = Any
type Tensor = Any

# Takes the values of a node's inputs and gives those of its outputs, or None to fall back.
type Lowering = Callable[["Importer", Node, list[Value]], list[Value] | None]

# Takes an Op and its inputs, and writes its outputs in simpler Ops, or gives None to fall back.
type Expansion = Callable[..., Tensor]

# Takes the graph, an Op and its inputs' values, and gives its outputs', or None to fall back.
type Builder = Callable[..., Value | Sequence[Value] | None]


class RealArrays(enum.Enum):
    """Which of a node's variables a lowering needs to be real arrays."""

    NONE = enum.auto()
    INPUTS = enum.auto()
    ALL = enum.auto()


class Entry(NamedTuple):
    lowering: Lowering
    needs: RealArrays
    # Whether the lowering reads only the values that it is given, so `vectorize` can run it.
    is_batchable: bool = False


ENTRIES: dict[type, Entry] = {}


def _register(op_classes: Sequence[type], entry: Entry) -> None:
    ENTRIES.update(dict.fromkeys(op_classes, entry))


def lowers(*op_classes: type, arrays_only: bool = True) -> Callable[[Lowering], Lowering]:
    """With `arrays_only`, the lowering sees only nodes whose inputs and outputs are real arrays."""

    def register(lowering: Lowering) -> Lowering:
        _register(op_classes, Entry(lowering, RealArrays.ALL if arrays_only else RealArrays.NONE))
        return lowering

    return register


def builds(*op_classes: type) -> Callable[[Builder], Builder]:
    """For Ops on real arrays that need only their values. Results get their declared dtypes."""

    def register(builder: Builder) -> Builder:
        def lowering(importer: "Importer", node: Node, values: list[Value]) -> list[Value] | None:
            graph: Graph = importer.graph
            built = builder(graph, node.op, *values)
            if built is None:
                return None
            results = [built] if isinstance(built, Value) else built
            return [
                graph.cast(result, importer.element(output.type.dtype))
                for result, output in zip(results, node.outputs, strict=True)
            ]

        _register(op_classes, Entry(lowering, RealArrays.INPUTS, is_batchable=True))
        return builder

    return register


def import_expansion(importer: "Importer", node: Node, expanded: Any) -> list[Value] | None:
    """The values of an expansion's results, as the dtypes that `node` declares."""
    if expanded is None:
        return None
    results = expanded if isinstance(expanded, list | tuple) else [expanded]
    return [
        importer.value(
            result.astype(output.type.dtype)
            if is_dense(output) and result.type.dtype != output.type.dtype
            else result
        )
        for result, output in zip(results, node.outputs, strict=True)
    ]


def expands(*op_classes: type, arrays_only: bool = True) -> Callable[[Expansion], Expansion]:
    """With `arrays_only`, the expansion sees only nodes whose inputs are real arrays."""

    def register(expansion: Expansion) -> Expansion:
        def lowering(importer: "Importer", node: Node, _: list[Value]) -> list[Value] | None:
            expanded = expansion(node.op, *importer.detach(node.inputs))
            return import_expansion(importer, node, expanded)

        needs = RealArrays.INPUTS if arrays_only else RealArrays.NONE
        _register(op_classes, Entry(lowering, needs))
        return expansion

    return register
