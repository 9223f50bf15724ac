"""The Ops of `pytensor.xtensor`, through PyTensor's own rewrites of each to tensor Ops."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.xtensor.basic import XOp
from pytensor.xtensor.rewriting.utils import lower_xtensor_db

from tgraph._internals import ordered_rewrites
from tgraph._lower.registry import Node, import_expansion, lowers
from tgraph._native import Value

if TYPE_CHECKING:
    from tgraph._importer import Importer


@lowers(XOp, arrays_only=False)
def _named(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    # Shapes come from constants in the operands' past, so the node is not detached from it.
    for rewriter in ordered_rewrites(lower_xtensor_db):
        if outputs := rewriter.transform(None, node):
            return import_expansion(importer, node, outputs)
    return None
