"""Ops that make, reshape or merely pass on arrays."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING

from pytensor.assumptions.core import FactState
from pytensor.assumptions.specify import SpecifyAssumptions
from pytensor.compile.ops import DeepCopyOp, TypeCastingOp
from pytensor.tensor import basic
from pytensor.tensor.elemwise import DimShuffle
from pytensor.tensor.extra_ops import CpuContiguous
from pytensor.tensor.reshape import JoinDims, SplitDims
from pytensor.tensor.shape import Reshape, Shape, Shape_i, SpecifyShape

from tgraph._lower.registry import Node, lowers
from tgraph._native import Form, Operand, Value
from tgraph._types import form_of, is_array, is_dense

if TYPE_CHECKING:
    from tgraph._importer import Importer

_STRUCTURES = {
    "diagonal": ["lower", "upper"],
    "lower_triangular": ["lower"],
    "upper_triangular": ["upper"],
    "positive_definite": ["positive_definite"],
}


@lowers(
    TypeCastingOp, CpuContiguous, basic.ScalarFromTensor, basic.TensorFromScalar, arrays_only=False
)
def _identity(_: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    source, result = node.inputs[0], node.outputs[0]
    are_generators = form_of(source.type) is form_of(result.type) is Form.GENERATOR
    is_same = (
        (is_dense(source) and is_dense(result)) or are_generators or source.type == result.type
    )
    return inputs[:1] if is_same else None


@lowers(SpecifyAssumptions, arrays_only=False)
def _assume(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    # Early in PyTensor 3.3, a key is the name itself.
    keys = [key for key, state in node.op.assumptions if state is FactState.TRUE]
    facts = [getattr(key, "name", key) for key in keys]
    known = [word for fact in facts for word in _STRUCTURES.get(fact, ())]
    is_matrix = is_array(node.inputs[0]) and node.inputs[0].type.ndim >= 2
    return [importer.graph.assume(inputs[0], "|".join(known))] if known and is_matrix else inputs


@lowers(DeepCopyOp, arrays_only=False)
def _copy(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    if form_of(node.inputs[0].type) is Form.OBJECT:
        return importer.marshal(copy.deepcopy, node)
    # Compiled code never returns memory that it shares.
    return inputs


@lowers(Shape)
def _shape(importer: Importer, _: Node, inputs: list[Value]) -> list[Value]:
    return [importer.graph.shape(inputs[0])]


@lowers(Shape_i)
def _dim(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return [importer.graph.dim(inputs[0], node.op.i)]


@lowers(SpecifyShape, arrays_only=False)
def _specify_shape(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    if not is_dense(node.inputs[0]):
        return None
    axes = [axis for axis, length in enumerate(node.inputs[1:]) if is_array(length)]
    extents = importer.extents([inputs[1 + axis] for axis in axes])
    return [importer.graph.specify_shape(inputs[0], axes, extents, "AssertionError")]


def axis_order(op: DimShuffle) -> list[int]:
    return [-1 if axis == "x" else int(axis) for axis in op.new_order]


@lowers(DimShuffle)
def _dimshuffle(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return [importer.graph.dimshuffle(inputs[0], axis_order(node.op))]


@lowers(Reshape)
def _reshape(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return [importer.graph.reshape(inputs[0], importer.unpack(inputs[1], node.op.ndim))]


@lowers(JoinDims)
def _join_dims(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    graph, extents = importer.graph, importer.graph.dims(inputs[0])
    joined = slice(node.op.start_axis, node.op.start_axis + node.op.n_axes)
    factors = [Operand(extent, 0) for extent in (graph.index(1), *extents[joined])]
    extents[joined] = [graph.elemwise("mul", factors, importer.element("int64"))]
    return [graph.reshape(inputs[0], extents)]


@lowers(SplitDims)
def _split_dims(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    extents, axis = importer.graph.dims(inputs[0]), node.op.axis
    extents[axis : axis + 1] = importer.unpack(
        inputs[1], node.outputs[0].type.ndim - len(extents) + 1
    )
    return [importer.graph.reshape(inputs[0], extents)]


@lowers(basic.Alloc)
def _alloc(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return [
        importer.graph.broadcast_to(importer.operand(node.inputs[0]), importer.extents(inputs[1:]))
    ]


@lowers(basic.AllocEmpty)
def _empty(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    zero = importer.graph.cast(importer.graph.index(0), importer.element(node.op.dtype))
    return [importer.graph.broadcast_to(Operand(zero, 0), importer.extents(inputs))]


@lowers(basic.MakeVector)
def _make_vector(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    element = importer.element(node.op.dtype)
    return [importer.graph.make_vector(element, [importer.graph.cast(x, element) for x in inputs])]


@lowers(basic.Join)
def _join(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    element = importer.element(node.outputs[0].type.dtype)
    return [importer.graph.join([importer.graph.cast(x, element) for x in inputs], node.op.axis)]


@lowers(basic.Split)
def _split(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return importer.graph.split(
        inputs[0], importer.unpack(inputs[1], node.op.len_splits), node.op.axis
    )


@lowers(basic.ARange)
def _arange(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    start, stop, step = inputs
    if node.op.dtype == "bool":
        return None
    return [importer.graph.arange(start, stop, step, importer.element(node.op.dtype))]


@lowers(basic.Eye)
def _eye(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    rows, columns, offset = importer.extents(inputs)
    return [importer.graph.eye(rows, columns, offset, importer.element(node.op.dtype))]


@lowers(basic.ExtractDiag)
def _diagonal(importer: Importer, node: Node, inputs: list[Value]) -> list[Value]:
    return [importer.graph.diagonal(inputs[0], node.op.offset, node.op.axis1, node.op.axis2)]
