"""What expansions can say beyond PyTensor's own Ops."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import pytensor.tensor as pt
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.raise_op import CheckAndRaise

from tgraph._lower.registry import Node, Tensor, lowers
from tgraph._native import Graph, Operand, Value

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


class ListEntries(Op):
    def perform(self, *_: Any) -> None:
        raise NotImplementedError("only tgraph can run this Op")


@lowers(ListEntries, arrays_only=False)
def _list_entries(importer: Importer, node: Node, _: list[Value]) -> list[Value]:
    # PyTensor's sparse module is slow to import.
    from tgraph._lower.sparse import read_matrix

    return read_matrix(importer, node.inputs[0]).entries()


def _apply(build: _Build, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> list[Tensor]:
    return list(Apply(_Primitive(build), inputs, outputs).outputs)


def _array(dtype: str, rank: int) -> Tensor:
    return pt.tensor(dtype=dtype, shape=(None,) * rank)


def call(method: Callable[..., Any], *operands: Tensor, dtype: str, rank: int) -> Tensor:
    """The one result of a method of `Graph`."""

    def build(graph: Graph, inputs: list[Value], _: list[Operand]) -> list[Value]:
        built = method(graph, *inputs)
        result = built if isinstance(built, Value) else built[0]
        return [graph.cast(result, graph.array_type(dtype, ()))]

    return _apply(build, list(map(pt.as_tensor, operands)), [_array(dtype, rank)])[0]


def list_entries(matrix: Tensor) -> list[Tensor]:
    """The values, rows and columns of a sparse or a dense matrix, and then its height and width."""
    outputs = [_array(matrix.dtype, 1), *pt.lvectors(2), *pt.lscalars(2)]
    return list(Apply(ListEntries(), [matrix], outputs).outputs)


def call_batched(
    build_one: Callable[[Graph, list[Value]], Sequence[Value]],
    operands: Sequence[Tensor],
    core_rank: int,
    count: int,
) -> list[Tensor]:
    """`count` results with the operands' one rank and dtype. All but the last axes broadcast."""
    batch_rank = operands[0].ndim - core_rank

    def build(graph: Graph, _: list[Value], stacks: list[Operand]) -> list[Value]:
        results = graph.vectorize(stacks, batch_rank, lambda cores: build_one(graph, cores))
        assert results is not None
        return results

    batch = [1 if all(x.broadcastable[k] for x in operands) else None for k in range(batch_rank)]
    result_type = pt.TensorType(operands[0].dtype, (*batch, *[None] * core_rank))
    return _apply(build, operands, [result_type() for _ in range(count)])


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
