"""What expansions can say beyond PyTensor's own Ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.raise_op import CheckAndRaise

from tgraph._lower.registry import Node, Tensor, lowers
from tgraph._native import Graph, Operand, Value, describe_routine
from tgraph._types import held_dtype

if TYPE_CHECKING:
    from tgraph._importer import Importer

type _Build = Callable[[Graph, list[Value], list[Operand]], list[Value]]


class _Primitive(Op):
    """Stands for one builder call, between an expansion and its import."""

    def __init__(self, build: _Build) -> None:
        self.build = build

    def perform(self, *_: Any) -> None:
        raise NotImplementedError("only tgraph can run this Op")


@lowers(_Primitive, arrays_only=False)
def _build(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    operands = [importer.operand(v) for v in node.inputs if isinstance(v.type, pt.TensorType)]
    results: list[Value] = node.op.build(importer.graph, inputs, operands)
    return results


def _apply(build: _Build, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> list[Tensor]:
    return list(Apply(_Primitive(build), inputs, outputs).outputs)


def _array(dtype: str, rank: int) -> Tensor:
    return pt.tensor(dtype=dtype, shape=(None,) * rank)


def call(routine: str, *operands: Any) -> Any:
    """The result of a routine, or a list of several. Batch axes broadcast."""
    arrays = [pt.as_tensor(np.array(x) if isinstance(x, bool) else x) for x in operands]
    parameters, results = describe_routine(routine)
    pairs = list(zip(arrays, parameters, strict=True))
    batch_rank = max(array.ndim - rank for array, (_, rank) in pairs)
    batch = [
        1
        if all(
            x.broadcastable[: x.ndim - rank][::-1][axis : axis + 1] != (False,)
            for x, (_, rank) in pairs
        )
        else None
        for axis in reversed(range(batch_rank))
    ]
    own = next((array.dtype for array, (element, _) in pairs if element == "T"), "int64")
    outputs = _apply(
        lambda graph, _, operands: graph.routine(routine, operands),
        arrays,
        [
            pt.tensor(dtype=own if element == "T" else "int64", shape=(*batch, *[None] * rank))
            for element, rank in results
        ],
    )
    return outputs[0] if len(outputs) == 1 else outputs


def draw(
    distribution: str,
    rng: Tensor,
    size: Sequence[Tensor],
    *parameters: Any,
    dtype: str = "float64",
    core_rank: int = 0,
) -> list[Tensor]:
    """The generator's next state, and draws of this dtype and rank for each position of `size`."""

    def build(graph: Graph, inputs: list[Value], _: list[Operand]) -> list[Value]:
        extents = [graph.to_index(extent) for extent in inputs[1 : 1 + len(size)]]
        return graph.random(distribution, inputs[0], inputs[1 + len(size) :], extents)

    inputs = [rng, *map(pt.as_tensor, (*size, *parameters))]
    return _apply(build, inputs, [rng.type(), _array(dtype, len(size) + core_rank)])


def convolve(a: Tensor, b: Tensor, is_full: Tensor) -> Tensor:
    """Over the last two axes."""
    dtype = np.promote_types(a.dtype, b.dtype).name

    def build(graph: Graph, inputs: list[Value], operands: list[Operand]) -> list[Value]:
        return [
            graph.convolve(
                operands[0], operands[1], inputs[2], graph.array_type(held_dtype(dtype), ())
            )
        ]

    return _apply(build, [a, b, is_full], [_array(dtype, a.ndim)])[0]


def stretch(array: Tensor, shape: Sequence[Tensor]) -> Tensor:
    """As `numpy.broadcast_to`: any axis that has length 1 at run time stretches."""

    def build(graph: Graph, inputs: list[Value], _: list[Operand]) -> list[Value]:
        return [graph.stretch_to(inputs[0], [graph.to_index(extent) for extent in inputs[1:]])]

    return _apply(build, [array, *map(pt.as_tensor, shape)], [_array(array.dtype, len(shape))])[0]


def common_shape(*shapes: Sequence[Tensor]) -> list[Tensor]:
    """As `numpy.broadcast_shapes`, but it leaves a mismatch for `stretch` to find."""
    common: list[Tensor] = max(map(list, shapes), key=len)
    for shape in shapes:
        for axis in range(-len(shape), 0):
            common[axis] = pt.switch(pt.eq(common[axis], 1), shape[axis], common[axis])
    return common


def require(value: Tensor, condition: Tensor, exception: type[Exception], message: str) -> Tensor:
    return CheckAndRaise(exception, message)(value, pt.all(condition))


def widen(array: Tensor) -> Tensor:
    """The array in the nearest dtype that products take."""
    is_taken = array.dtype in ("float32", "float64", "uint64")
    return array if is_taken else array.astype("float32" if array.dtype == "float16" else "int64")


def as_floats(*arrays: Tensor) -> list[Tensor]:
    is_single = all(array.dtype in ("float16", "float32") for array in arrays)
    return [array.astype("float32" if is_single else "float64") for array in arrays]


def repeat_positions(counts: Tensor) -> Tensor:
    """Each position of a vector, as often as it says."""
    return call("repeat_positions", counts, counts.sum(dtype="int64", acc_dtype="int64"))
