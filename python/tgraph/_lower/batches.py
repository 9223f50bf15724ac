"""Ops that run another at each position of some axes."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pytensor.tensor import as_tensor
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.math import Dot
from pytensor.tensor.type import tensor

from tgraph._lower.registry import Node, Tensor, import_expansion, lowers
from tgraph._native import Value
from tgraph._types import is_array, is_dense

if TYPE_CHECKING:
    from tgraph._importer import Importer


def map_over_batch(
    importer: Importer, node: Node, core: Node, batch_rank: int, inputs: list[Tensor]
) -> list[Value] | None:
    """A loop that runs `core`, which was made from `inputs`, on the trailing axes of `node`'s."""
    if not importer.can_lower(core):
        return None
    shapes = importer.declared_shapes(node) or [None] * len(node.outputs)
    results = [
        (importer.type(output), shape[batch_rank:] if shape and is_array(output) else None)
        for output, shape in zip(core.outputs, shapes, strict=True)
    ]
    operands = [importer.operand(variable) for variable in node.inputs]
    return importer.graph.map_over_batch(
        operands,
        batch_rank,
        results,
        lambda cores: importer.substitute(inputs, cores, core.outputs, node=node),
    )


@lowers(Blockwise, arrays_only=False)
def _blockwise(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    op, batch_rank = node.op.core_op, node.op.batch_ndim(node)
    if not all(map(is_dense, node.inputs)):
        return None
    are_real = all(map(is_array, node.inputs))
    if are_real and type(op) is Dot:
        left, right = map(importer.operand, node.inputs)
        return [importer.graph.matmul(left, right, importer.element(node.outputs[0].type.dtype))]
    if batch_rank == 0:
        return [
            importer.value(output) for output in op.make_node(*importer.detach(node.inputs)).outputs
        ]
    cores = [tensor(dtype=x.type.dtype, shape=x.type.shape[batch_rank:]) for x in node.inputs]
    core = op.make_node(*cores)
    if type(op).__module__ == "pytensor.tensor.optimize" and importer.can_lower(core):
        # That module needs this one.
        from tgraph._derivatives.vectorize import vectorize

        # Each member of a search has its own steps, which only a batch keeps in vector lanes.
        stacks = dict(zip(cores, importer.detach(node.inputs), strict=True))
        return import_expansion(
            importer, node, vectorize(list(map(as_tensor, core.outputs)), stacks)
        )
    lowering = importer.find_batchable(op) if are_real else None
    batched = lowering and importer.graph.vectorize(
        [importer.operand(variable) for variable in node.inputs],
        batch_rank,
        lambda values: lowering(importer, core, values) or [],
    )
    return batched or map_over_batch(importer, node, core, batch_rank, cores)
