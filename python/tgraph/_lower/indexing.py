"""NumPy's indexing."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor.subtensor import (
    AdvancedIncSubtensor,
    AdvancedSubtensor,
    IncSubtensor,
    Subtensor,
)

from tgraph._lower.primitives import require
from tgraph._lower.registry import Node, Tensor, lowers
from tgraph._native import Operand, Subscript, Update, Value

if TYPE_CHECKING:
    from tgraph._importer import Importer


def _positions_of_mask(array: Tensor, axis: int, mask: Tensor) -> Tensor:
    fits = pt.eq(mask.shape, array.shape[axis : axis + mask.ndim])
    return require(
        mask, fits, IndexError, "the boolean index does not match the indexed array"
    ).nonzero()


def _subscripts(importer: Importer, node: Node, inputs: list[Value], first: int) -> list[Subscript]:
    def bound(position: int | None) -> Value | None:
        return None if position is None else inputs[first + position]

    subscripts: list[Subscript] = []
    for entry in node.op.idx_list:
        if isinstance(entry, slice):
            subscripts.append(
                Subscript.slice(bound(entry.start), bound(entry.stop), bound(entry.step))
            )
        elif (index := node.inputs[first + entry]).type.dtype == "bool" and index.type.ndim > 0:
            positions = _positions_of_mask(node.inputs[0], len(subscripts), index)
            subscripts += [Subscript.at(importer.value(along)) for along in positions]
        else:
            subscripts.append(Subscript.at(inputs[first + entry]))
    return subscripts


@lowers(Subtensor, AdvancedSubtensor)
def _read(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return [importer.graph.read(inputs[0], _subscripts(importer, node, inputs, 1))]


def _writes_listed_rows(node: Node) -> bool:
    """The one kind of write whose value PyTensor does not broadcast at run time."""
    index = node.inputs[-1].type
    is_listed = tuple(node.op.idx_list) == (0,) and index.ndim == 1 and index.dtype != "bool"
    return isinstance(node.op, AdvancedIncSubtensor) and is_listed


@lowers(IncSubtensor, AdvancedIncSubtensor)
def _write(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    graph, (target, value, *_) = importer.graph, inputs
    subscripts = _subscripts(importer, node, inputs, 2)
    if _writes_listed_rows(node):
        declared = importer.operand(node.inputs[1])
        value = graph.broadcast_to(declared, graph.dims(graph.read(target, subscripts)))
    if node.op.set_instead_of_inc:
        return [graph.write(Update.SET, target, subscripts, value)]
    if not getattr(node.op, "ignore_duplicates", False):
        return [graph.write(Update.ADD, target, subscripts, value)]
    old = graph.read(target, subscripts)
    terms = [Operand(old, 0), Operand(graph.stretch_to(value, graph.dims(old)), 0)]
    dtype = np.promote_types(node.inputs[0].dtype, node.inputs[1].dtype).name
    total = graph.elemwise("add", terms, importer.element(dtype))
    return [graph.write(Update.SET, target, subscripts, total)]
