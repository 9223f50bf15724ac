"""Rarer Ops that are arithmetic on positions, and then plain indexing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.tensor import extra_ops
from pytensor.tensor.basic import Choose, PermuteRowElements

from tgraph._lower.registry import Node, builds, lowers
from tgraph._native import IndexMode, Value
from tgraph._types import is_array

if TYPE_CHECKING:
    from tgraph._importer import Importer


@lowers(Choose, arrays_only=False)
def _choose(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    graph, (index, table), choices = importer.graph, inputs, node.inputs[1]
    if not is_array(choices):
        if not choices.owner or type(choices.owner.op).__name__ != "MakeList":
            return None
        if not all(map(is_array, choices.owner.inputs)):
            return None
        table = graph.stack_broadcast(list(map(importer.declared_value, choices.owner.inputs)))
    return [graph.choose(index, table, IndexMode[node.op.mode.upper()])]


@lowers(extra_ops.UnravelIndex)
def _unravel(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    extents = importer.unpack(inputs[1], len(node.outputs))
    return importer.graph.unravel_index(inputs[0], extents, node.op.order == "C")


@lowers(extra_ops.RavelMultiIndex)
def _ravel(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    op, (*indices, dims) = node.op, inputs
    names = [op.mode] * len(indices) if isinstance(op.mode, str) else op.mode
    modes = [IndexMode[name.upper()] for name in names]
    extents = importer.unpack(dims, len(indices))
    return [importer.graph.ravel_multi_index(indices, extents, modes, op.order == "C")]


builds(PermuteRowElements)(lambda graph, op, *inputs: graph.permute_rows(*inputs, bool(op.inverse)))
builds(extra_ops.Bartlett)(lambda graph, _, length: graph.bartlett(length))
builds(extra_ops.FillDiagonal, extra_ops.FillDiagonalOffset)(
    lambda graph, _, *inputs: graph.fill_diagonal(*inputs)
)
