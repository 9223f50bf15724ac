"""CSR and CSC matrices.

A matrix itself is a host object. It is built from its arrays, or taken apart, only where Python
has to see it: as an argument, a result, loop state or an operand of a fallback.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.sparse import basic, math
from pytensor.sparse.type import SparseTensorType
from pytensor.tensor.elemwise import Elemwise

from tgraph._lower.registry import Node, Tensor, lowers
from tgraph._native import Operand, SparseMatrix, Value
from tgraph._types import has_native_entries, is_sparse

if TYPE_CHECKING:
    from tgraph._importer import Importer

# Takes the importer, a node, and a `SparseMatrix` or a value for each input. It gives one of those.
type _Builder = Callable[..., SparseMatrix | Value]


def read_matrix(importer: Importer, variable: Tensor) -> SparseMatrix:
    """A dense matrix gives the entries that may not be zero."""
    graph, value = importer.graph, importer.value(variable)
    if not is_sparse(variable):
        may_vary = importer.order > 0 and not isinstance(variable, Constant)
        return graph.sparse_from_dense(True, value, may_vary)
    if value in importer.matrices:
        return importer.matrices[value]
    arrays = list(map(importer.value, basic.csm_properties(variable)))
    return graph.sparse_from_arrays(variable.type.format == "csr", arrays)


def hold_matrix(importer: Importer, matrix: SparseMatrix, type_: Any) -> Value:
    """The host's object, which is made only if something other than these lowerings reads it."""
    matrix = matrix.cast(importer.element(type_.dtype))
    arrays = [pt.vector(dtype=type_.dtype), *pt.ivectors(3)]
    for array, value in zip(arrays, matrix.to_arrays(False), strict=True):
        importer.walker.bind(array, value)
    matrix_class = SparseTensorType.format_cls[type_.format]
    [whole] = importer.marshal(
        lambda parts: [matrix_class(tuple(parts[:3]), tuple(parts[3]))],
        basic.CSM(type_.format).make_node(*arrays),
    )
    importer.matrices[whole] = matrix
    return whole


def _take_apart(operands: list[Any]) -> list[Any]:
    [matrix] = operands
    return [matrix.data, matrix.indices, matrix.indptr, np.array(matrix.shape)]


@lowers(basic.CSMProperties, arrays_only=False)
def _properties(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    [matrix] = node.inputs
    if not has_native_entries(matrix):
        return None
    if isinstance(matrix, Constant):
        arrays = zip(_take_apart([importer.constants.keep(matrix)]), node.outputs, strict=True)
        return [
            importer.value(pt.constant(np.asarray(array, output.dtype))) for array, output in arrays
        ]
    if inputs[0] in importer.matrices:
        return importer.matrices[inputs[0]].to_arrays(importer.order > 0)
    return importer.marshal(_take_apart, node)


def _map_entries(importer: Importer, node: Node) -> SparseMatrix | None:
    """PyTensor writes `-x` and its kin on the data, which would lose the zeros that are hidden."""
    data, *positions = node.inputs
    source = positions[0].owner
    if (
        not (source and isinstance(source.op, basic.CSMProperties))
        or positions != source.outputs[1:]
    ):
        return None
    [original], operand, scalars = source.inputs, data, []
    while operand.owner and isinstance(operand.owner.op, Elemwise):
        vectors = {v for v in operand.owner.inputs if not all(v.type.broadcastable)}
        if len(vectors) != 1:
            return None
        scalars += [v for v in operand.owner.inputs if v not in vectors]
        [operand] = vectors
    matrix = importer.matrices.get(importer.value(original))
    if operand is not source.outputs[0] or not matrix or original.type.format != node.op.format:
        return None
    values = [matrix.entries()[0], *map(importer.value, scalars)]
    return matrix.map_stored(*importer.substitute([operand, *scalars], values, [data]))


@lowers(basic.CSM, arrays_only=False)
def _matrix(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    if not has_native_entries(node.outputs[0]):
        return None
    matrix = _map_entries(importer, node) or importer.graph.sparse_from_arrays(
        node.op.format == "csr", inputs
    )
    return [hold_matrix(importer, matrix, node.outputs[0].type)]


def _builds(*names: str) -> Callable[[_Builder], _Builder]:
    """By name, because these Ops were renamed between releases of PyTensor 3.3.

    Each operand that is not an index gets the dtype of the result.
    """
    op_classes = [vars(m)[name] for m in (basic, math) for name in names if name in vars(m)]

    def register(build: _Builder) -> _Builder:
        @lowers(*op_classes, arrays_only=False)
        def lowering(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
            [output] = node.outputs
            if not all(map(has_native_entries, (*node.inputs, output))):
                return None
            graph, element = importer.graph, importer.element(output.type.dtype)
            indices = _INDEX_OPERANDS.get(type(node.op).__name__, ())
            operands = [
                read_matrix(importer, variable).cast(element)
                if is_sparse(variable)
                else (value if k in indices else graph.cast(value, element))
                for k, (variable, value) in enumerate(zip(node.inputs, inputs, strict=True))
            ]
            built = build(importer, node, *operands)
            if isinstance(built, SparseMatrix):
                return [hold_matrix(importer, built, output.type)]
            return [graph.cast(built, element)]

        return build

    return register


def _on_operands(method: _Builder) -> _Builder:
    return lambda _importer, _node, *operands: method(*operands)


_INDEX_OPERANDS = {
    "CSMGrad": (1, 2, 3, 5, 6, 7),
    "GetItem2Lists": (1, 2),
    "GetItemScalar": (1, 2),
    "StructuredDotGradCSC": (0, 1),
    "StructuredDotGradCSR": (0, 1),
}

_METHODS: dict[tuple[str, ...], _Builder] = {
    ("AddSparseSparse", "AddSS"): SparseMatrix.add,
    ("AddSparseSparseData", "AddSSData"): SparseMatrix.add_values,
    ("Cast",): lambda x: x,
    ("ColScaleCSC", "MultiplySparseDense", "SparseDenseMultiply"): SparseMatrix.scale,
    ("DenseFromSparse",): SparseMatrix.to_dense,
    ("Diag",): SparseMatrix.diagonal,
    ("EnsureSortedIndices",): SparseMatrix.sort_indices,
    ("GetItem2Lists", "GetItemScalar"): SparseMatrix.read,
    ("MultiplySparseDenseVector", "SparseDenseVectorMultiply"): lambda x, v: x.scale(v).tidy(),
    ("MultiplySparseSparse", "SparseSparseMultiply"): SparseMatrix.multiply,
    ("Remove0",): SparseMatrix.hide_zeros,
    ("RowScaleCSC",): lambda x, v: x.transpose().scale(v).transpose(),
    ("SamplingDot",): lambda a, b, x: x.scale_by_product(a, b),
    ("StructuredAddSparseDenseVector", "StructuredAddSV"): SparseMatrix.add_row,
    ("Transpose",): SparseMatrix.transpose,
}
for _names, _method in _METHODS.items():
    _builds(*_names)(_on_operands(_method))


def _to_dense(x: SparseMatrix | Value) -> Value:
    return x.to_dense() if isinstance(x, SparseMatrix) else x


@_builds("SparseFromDense")
def _from_dense(importer: Importer, node: Node, x: Value) -> SparseMatrix:
    may_vary = importer.order > 0 and not isinstance(node.inputs[0], Constant)
    return importer.graph.sparse_from_dense(node.op.format == "csr", x, may_vary)


@_builds("HStack", "VStack")
def _stack(_: Importer, node: Node, *blocks: SparseMatrix) -> SparseMatrix:
    return SparseMatrix.stack(node.op.format == "csr", blocks, isinstance(node.op, basic.VStack))


@_builds("SpSum")
def _sum(_: Importer, node: Node, x: SparseMatrix) -> Value:
    return x.sum(node.op.axis)


@_builds("AddSparseDense", "AddSD")
def _add_dense(importer: Importer, node: Node, x: SparseMatrix, y: Value) -> Value:
    mask = sum(1 << axis for axis, length in enumerate(node.inputs[1].type.shape) if length == 1)
    element = importer.element(node.outputs[0].type.dtype)
    return importer.graph.elemwise("add", [Operand(x.to_dense(), 0), Operand(y, mask)], element)


@_builds("Dot", "StructuredDot", "TrueDot")
def _dot(importer: Importer, node: Node, x: Any, y: Any) -> SparseMatrix | Value:
    graph, [output] = importer.graph, node.outputs

    def turn(dense: Value) -> Value:
        return graph.dimshuffle(dense, list(reversed(range(dense.ndim))))

    if not isinstance(x, SparseMatrix):
        return turn(y.transpose().dot_dense(turn(x)))
    if isinstance(y, SparseMatrix):
        return x.dot_sparse(y) if is_sparse(output) else x.dot_sparse(y).to_dense()
    product: Value = x.dot_dense(y)
    if not is_sparse(output):
        return product
    return graph.sparse_from_dense(output.type.format == "csr", product, importer.order > 0)


def _read_lines(importer: Importer, data: Value, indices: Value, pointers: Value) -> SparseMatrix:
    """As rows, of a width that has room for any index."""
    graph, lines = importer.graph, pt.ivector()
    importer.walker.bind(lines, pointers)
    shape = importer.value(pt.stack([lines.shape[0] - 1, np.iinfo("int32").max]))
    return graph.sparse_from_arrays(True, [data, indices, pointers, shape])


@_builds("CSMGrad")
def _gradient_of_values(importer: Importer, _: Node, *arrays: Value) -> Value:
    return _read_lines(importer, *arrays[:3]).read_like(_read_lines(importer, *arrays[4:7]))


@_builds("StructuredDotGradCSC", "StructuredDotGradCSR")
def _dot_gradient(
    importer: Importer, node: Node, indices: Value, pointers: Value, b: Any, gradient: Any
) -> Value:
    lines = _read_lines(importer, indices, indices, pointers)
    matrix = lines if isinstance(node.op, math.StructuredDotGradCSR) else lines.transpose()
    return matrix.sample_product(_to_dense(gradient), _to_dense(b))
