"""Random variables."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.tensor import get_vector_length
from pytensor.tensor.random import basic
from pytensor.tensor.random.op import RandomVariable

from tgraph._lower.registry import Node, lowers
from tgraph._native import Value, has_distribution
from tgraph._types import is_array

if TYPE_CHECKING:
    from tgraph._importer import Importer


@lowers(RandomVariable, arrays_only=False)
def _draw(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    op, (rng, size, *parameters) = node.op, inputs
    # Another library's Op may share a name and mean something else.
    is_known = type(op).__module__ == basic.__name__ and has_distribution(op.name)
    if not is_known or not all(map(is_array, (node.outputs[1], *node.inputs[2:]))):
        return None
    extents = (
        importer.unpack(size, get_vector_length(node.inputs[1]))
        if is_array(node.inputs[1])
        else None
    )
    next_rng, draws = importer.graph.random(op.name, rng, parameters, extents)
    return [next_rng, importer.graph.cast(draws, importer.element(node.outputs[1].type.dtype))]
