"""Ops that sort, search or count."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.graph.basic import Constant
from pytensor.tensor.basic import Nonzero
from pytensor.tensor.extra_ops import Repeat, SearchsortedOp, Unique
from pytensor.tensor.math import Argmax
from pytensor.tensor.sort import ArgSortOp, SortOp

from tgraph._lower.registry import Node, Op, builds, lowers
from tgraph._native import Graph, Value

if TYPE_CHECKING:
    from tgraph._importer import Importer


@lowers(SortOp, ArgSortOp)
def _sort(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    # In the first releases of PyTensor 3.3, the axis is an input.
    if len(inputs) > 1 and not isinstance(node.inputs[1], Constant):
        return None
    axis = int(node.inputs[1].data) if len(inputs) > 1 else node.op.axis
    function = importer.graph.sort if isinstance(node.op, SortOp) else importer.graph.argsort
    result = function(inputs[0], range(inputs[0].ndim)[axis])
    return [importer.graph.cast(result, importer.element(node.outputs[0].type.dtype))]


@builds(Argmax)
def _argmax(graph: Graph, op: Op, x: Value) -> Value:
    axes = range(x.ndim)
    return graph.argmax(x, axes if op.axis is None else [axes[axis] for axis in op.axis])


@builds(SearchsortedOp)
def _search_sorted(graph: Graph, op: Op, x: Value, keys: Value, *sorter: Value) -> Value:
    return graph.searchsorted(x, keys, op.side == "right", *sorter)


builds(Nonzero)(lambda graph, _, x: graph.nonzero(x))
builds(Repeat)(lambda graph, op, x, counts: graph.repeat(x, counts, range(x.ndim)[op.axis]))


@builds(Unique)
def _unique(graph: Graph, op: Op, x: Value) -> list[Value]:
    results = graph.unique(x, None if op.axis is None else range(x.ndim)[op.axis])
    wanted = (True, op.return_index, op.return_inverse, op.return_counts)
    return [result for result, is_wanted in zip(results, wanted, strict=True) if is_wanted]
