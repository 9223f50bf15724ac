"""Basic and integer-array indexing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.tensor.subtensor import (
    AdvancedIncSubtensor,
    AdvancedSubtensor,
    IncSubtensor,
    Subtensor,
)

from tgraph._lower.registry import Node, lowers
from tgraph._native import Operand, Subscript, Update, Value

if TYPE_CHECKING:
    from tgraph._importer import Importer


def _subscripts(node: Node, inputs: list[Value], first: int) -> list[Subscript] | None:
    """None for a mask, whose result has a length that depends on the data."""
    if any(variable.type.dtype == "bool" for variable in node.inputs[first:]):
        return None

    def bound(position: int | None) -> Value | None:
        return None if position is None else inputs[first + position]

    return [
        Subscript.slice(bound(entry.start), bound(entry.stop), bound(entry.step))
        if isinstance(entry, slice)
        else Subscript.at(inputs[first + entry])
        for entry in node.op.idx_list
    ]


@lowers(Subtensor, AdvancedSubtensor)
def _read(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    subscripts = _subscripts(node, inputs, 1)
    return None if subscripts is None else [importer.graph.read(inputs[0], subscripts)]


@lowers(IncSubtensor, AdvancedIncSubtensor)
def _write(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    graph, (target, value, *_) = importer.graph, inputs
    subscripts = _subscripts(node, inputs, 2)
    if subscripts is None:
        return None
    if node.op.set_instead_of_inc:
        return [graph.write(Update.SET, target, subscripts, value)]
    if not getattr(node.op, "ignore_duplicates", False):
        return [graph.write(Update.ADD, target, subscripts, value)]
    old = graph.read(target, subscripts)
    terms = [Operand(old, 0), Operand(graph.stretch_to(value, graph.dims(old)), 0)]
    total = graph.elemwise("add", terms, importer.element(node.outputs[0].type.dtype))
    return [graph.write(Update.SET, target, subscripts, total)]
