"""Linear algebra that is best written in terms of other Ops."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.linalg.summary import Det, SLogDet
from pytensor.tensor.math import exp

from tgraph._lower.registry import Node, lowers
from tgraph._native import Value

if TYPE_CHECKING:
    from tgraph._importer import Importer


@lowers(Det)
def determinant(importer: Importer, node: Node, _: list[Value]) -> list[Value]:
    """As NumPy computes it, and in a form whose logarithm need not overflow."""
    sign, log = Blockwise(SLogDet()).make_node(node.inputs[0]).outputs
    return [importer.value(sign * exp(log))]
