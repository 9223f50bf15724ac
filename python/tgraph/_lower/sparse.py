"""CSR and CSC matrices, as operations on their three arrays.

A matrix itself is a host object. It is built from its arrays, or taken apart, only where Python
has to see it: as an argument, a result, loop state or an operand of a fallback.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.sparse import basic, math
from pytensor.sparse.type import SparseTensorType

from tgraph._lower.primitives import call, repeat_positions, require
from tgraph._lower.registry import Expansion, Node, Op, Tensor, expands, lowers
from tgraph._native import Graph, Value
from tgraph._types import NATIVE_DTYPES

if TYPE_CHECKING:
    from tgraph._importer import Importer


def _is_sparse(x: Tensor) -> bool:
    return isinstance(x.type, SparseTensorType)


def _is_supported(x: Tensor) -> bool:
    return (
        getattr(x.type, "format", "csr") != "bsr"
        and getattr(x.type, "dtype", "bool") in NATIVE_DTYPES
    )


def _arrays_of(x: Tensor) -> Any:
    return basic.csm_properties(x)


def _take_apart(operands: list[Any]) -> list[Any]:
    [matrix] = operands
    return [matrix.data, matrix.indices, matrix.indptr, np.array(matrix.shape)]


@lowers(basic.CSMProperties, arrays_only=False)
def _properties(importer: Importer, node: Node, inputs: list[Value]) -> list[Value] | None:
    [matrix] = node.inputs
    if not _is_supported(matrix):
        return None
    if isinstance(matrix, Constant):
        arrays = zip(_take_apart([importer.constants.keep(matrix)]), node.outputs, strict=True)
        return [
            importer.value(pt.constant(np.asarray(array, output.dtype))) for array, output in arrays
        ]
    return importer.parts.get(inputs[0]) or importer.marshal(_take_apart, node)


@lowers(basic.CSM, arrays_only=False)
def _matrix(importer: Importer, node: Node, _: list[Value]) -> list[Value] | None:
    data, indices, pointers, shape = node.inputs
    if not _is_supported(data):
        return None
    matrix_class = SparseTensorType.format_cls[node.op.format]
    [whole] = importer.marshal(
        lambda arrays: [matrix_class(tuple(arrays[:3]), tuple(arrays[3]))], node
    )
    shape = require(shape, pt.eq(shape.shape[0], 2), ValueError, "the shape must have length 2")
    lines = shape[0 if node.op.format == "csr" else 1]
    fits = pt.eq(data.shape[0], indices.shape[0]) & pt.eq(pointers.shape[0], lines + 1)
    data = require(data, fits, ValueError, "the lengths of the sparse arrays do not match")
    arrays = data, *(x.astype("int32") for x in (indices, pointers, shape))
    importer.parts[whole] = [importer.value(array) for array in arrays]
    return [whole]


class Entries(NamedTuple):
    """A matrix as a list of entries, which may repeat a position."""

    values: Tensor
    rows: Tensor
    columns: Tensor
    height: Tensor
    width: Tensor

    @classmethod
    def of(cls, x: Tensor) -> Entries:
        if not _is_sparse(x):
            rows, columns = x.nonzero()
            return cls(x[rows, columns], rows, columns, *x.shape)
        return cls.of_arrays(x.type.format, *_arrays_of(x))

    @classmethod
    def of_arrays(
        cls, layout: str, data: Tensor, indices: Tensor, pointers: Tensor, shape: Tensor
    ) -> Entries:
        count, (height, width) = pointers[-1], (shape[axis].astype("int64") for axis in (0, 1))
        lines = call(
            Graph.expand_pointers, pointers[1:] - pointers[:-1], count, dtype="int64", rank=1
        )
        across = indices[:count].astype("int64")
        rows, columns = (lines, across) if layout == "csr" else (across, lines)
        return cls(data[:count], rows, columns, height, width)

    def transposed(self) -> Entries:
        return Entries(self.values, self.columns, self.rows, self.width, self.height)

    def at(self, positions: Tensor) -> Entries:
        return self._replace(
            values=self.values[positions],
            rows=self.rows[positions],
            columns=self.columns[positions],
        )

    def merged(self) -> Entries:
        """One entry for each position, row by row."""
        keys, places = pt.unique(self.rows * self.width + self.columns, return_inverse=True)
        values = pt.zeros(keys.shape, self.values.dtype)[places].inc(self.values)
        return Entries(values, keys // self.width, keys % self.width, *self[3:])

    def without_zeros(self) -> Entries:
        return self.at(self.values.nonzero()[0])

    def look_up(self, rows: Tensor, columns: Tensor) -> Tensor:
        merged = self.merged()
        # One more entry, past every position, gives each search somewhere to end.
        keys = pt.concatenate(
            [merged.rows * self.width + merged.columns, [self.height * self.width]]
        )
        values = pt.concatenate([merged.values, pt.zeros(1, self.values.dtype)])
        wanted = rows * self.width + columns
        found = pt.searchsorted(keys, wanted)
        return pt.switch(pt.eq(keys[found], wanted), values[found], 0).astype(values.dtype)

    def row_pointers(self) -> Tensor:
        return pt.zeros([self.height + 1], "int64")[self.rows + 1].inc(1).cumsum()

    def to_dense(self) -> Tensor:
        return pt.zeros(self[3:], self.values.dtype)[self.rows, self.columns].inc(self.values)

    def to_sparse(self, layout: str, dtype: str | None = None, keep_zeros: bool = False) -> Tensor:
        lines = (self if layout == "csr" else self.transposed()).merged()
        lines = lines if keep_zeros else lines.without_zeros()
        arrays = (
            x.astype("int32") for x in (lines.columns, lines.row_pointers(), pt.stack(self[3:]))
        )
        return basic.CSM(layout)(lines.values.astype(dtype or lines.values.dtype), *arrays)


def _expands(*names: str) -> Callable[[Expansion], Expansion]:
    """By name, because these Ops were renamed between releases of PyTensor 3.3."""

    def register(expansion: Expansion) -> Expansion:
        @expands(
            *(
                vars(module)[name]
                for module in (basic, math)
                for name in names
                if name in vars(module)
            ),
            arrays_only=False,
        )
        def if_supported(op: Op, *inputs: Tensor) -> Any:
            return expansion(op, *inputs) if all(map(_is_supported, inputs)) else None

        return expansion

    return register


def _with_values(x: Tensor, values: Tensor) -> Tensor:
    _, indices, pointers, shape = _arrays_of(x)
    return basic.CSM(x.type.format)(values, indices[: pointers[-1]], pointers, shape)


def _matching(
    value: Tensor, *pairs: tuple[Tensor, Tensor], exception: type[Exception] = ValueError
) -> Tensor:
    return require(value, [pt.eq(*pair) for pair in pairs], exception, "the shapes do not match")


def _alike(x: Tensor, y: Tensor) -> tuple[Entries, Entries]:
    """Two matrices of one shape, in their common dtype."""
    dtype = np.promote_types(x.dtype, y.dtype).name
    a, b = (e._replace(values=e.values.astype(dtype)) for e in map(Entries.of, (x, y)))
    return a._replace(
        height=_matching(a.height, *zip(a[3:], b[3:], strict=True), exception=AssertionError)
    ), b


def _concatenate(parts: list[Entries], height: Tensor, width: Tensor) -> Entries:
    values, rows, columns = (pt.concatenate([part[k] for part in parts]) for k in range(3))
    return Entries(values, rows, columns, height, width)


@_expands("DenseFromSparse")
def _to_dense(_: Op, x: Tensor) -> Tensor:
    return Entries.of(x).to_dense()


@_expands("SparseFromDense")
def _from_dense(op: Op, x: Tensor) -> Tensor:
    return Entries.of(x).to_sparse(op.format)


@_expands("Cast")
def _cast(op: Op, x: Tensor) -> Tensor:
    return (
        _with_values(x, Entries.of(x).values.astype(op.out_type))
        if op.out_type in NATIVE_DTYPES
        else None
    )


@_expands("Transpose")
def _transpose(_: Op, x: Tensor) -> Tensor:
    *arrays, shape = _arrays_of(x)
    return basic.CSM("csc" if x.type.format == "csr" else "csr")(*arrays, shape[::-1])


@_expands("EnsureSortedIndices", "Remove0")
def _tidy(op: Op, x: Tensor) -> Tensor:
    entries = Entries.of(x)
    lines = entries if x.type.format == "csr" else entries.transposed()
    if isinstance(op, basic.Remove0):
        lines = lines.without_zeros()
    else:
        lines = lines.at((lines.rows * lines.width + lines.columns).argsort())
    arrays = (array.astype("int32") for array in (lines.columns, lines.row_pointers()))
    return basic.CSM(x.type.format)(lines.values, *arrays, basic.csm_shape(x))


@_expands("HStack", "VStack")
def _stack(op: Op, *blocks: Tensor) -> Tensor:
    def turn(entries: Entries) -> Entries:
        return entries.transposed() if isinstance(op, basic.HStack) else entries

    if op.format == "bsr" or op.dtype not in NATIVE_DTYPES:
        return None
    parts, top = [], 0
    for part in map(turn, map(Entries.of, blocks)):
        parts.append(part._replace(rows=part.rows + top))
        top += part.height
    width = _matching(parts[0].width, *((part.width, parts[0].width) for part in parts))
    return turn(_concatenate(parts, top, width)).to_sparse(op.format, op.dtype, keep_zeros=True)


@_expands("SpSum")
def _sum(op: Op, x: Tensor) -> Tensor:
    entries = Entries.of(x) if op.axis != 0 else Entries.of(x).transposed()
    if op.axis is None:
        return entries.values.sum()
    return pt.zeros([entries.height], x.dtype)[entries.rows].inc(entries.values)


@_expands("Diag")
def _diagonal(_: Op, x: Tensor) -> Tensor:
    entries = Entries.of(x)
    positions = pt.arange(_matching(entries.height, (entries.height, entries.width)))
    return entries.look_up(positions, positions)


@_expands("GetItem2Lists", "GetItemScalar")
def _get_entries(_: Op, x: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    entries = Entries.of(x)
    return entries.look_up(pt.arange(entries.height)[rows], pt.arange(entries.width)[columns])


@_expands("CSMGrad")
def _gradient_of_values(_: Op, *arrays: Tensor) -> Tensor:
    """Both matrices have one layout, so their lines can be read as rows."""
    shape = pt.stack([arrays[2].shape[0] - 1, arrays[3].max()])
    wanted, gradient = (
        Entries.of_arrays("csr", arrays[k], arrays[k + 1], arrays[k + 2], shape) for k in (0, 4)
    )
    found = gradient.look_up(wanted.rows, wanted.columns)
    return pt.zeros(arrays[0].shape, found.dtype)[: found.shape[0]].set(found)


@_expands("AddSparseSparse", "AddSS")
def _add(_: Op, x: Tensor, y: Tensor) -> Tensor:
    a, b = _alike(x, y)
    return _concatenate([a, b], *a[3:]).to_sparse(x.type.format)


@_expands("AddSparseSparseData", "AddSSData")
def _add_values(_: Op, x: Tensor, y: Tensor) -> Tensor:
    return _with_values(x, Entries.of(x).values + Entries.of(y).values)


@_expands("AddSparseDense", "AddSD")
def _add_dense(_: Op, x: Tensor, y: Tensor) -> Tensor:
    return Entries.of(x).to_dense() + y


@_expands("MultiplySparseSparse", "SparseSparseMultiply")
def _multiply(_: Op, x: Tensor, y: Tensor) -> Tensor:
    a, b = _alike(x, y)
    return a._replace(values=a.values * b.look_up(a.rows, a.columns)).to_sparse(x.type.format)


@_expands("MultiplySparseDense", "SparseDenseMultiply")
def _multiply_dense(_: Op, x: Tensor, y: Tensor) -> Tensor:
    a = Entries.of(x)
    if y.ndim > 0:
        y = _matching(y, *zip(a[3:], y.shape, strict=True), exception=AssertionError)[
            a.rows, a.columns
        ]
    return _with_values(x, a.values * y)


@_expands("ColScaleCSC", "RowScaleCSC", "MultiplySparseDenseVector", "SparseDenseVectorMultiply")
def _scale(op: Op, x: Tensor, scales: Tensor) -> Tensor:
    a = Entries.of(x).transposed() if isinstance(op, basic.RowScaleCSC) else Entries.of(x)
    values = (
        a.values
        * _matching(scales, (scales.shape[0], a.width), exception=AssertionError)[a.columns]
    )
    if isinstance(op, basic.ColScaleCSC | basic.RowScaleCSC):
        return _with_values(x, values.astype(x.dtype))
    return a._replace(values=values).to_sparse(x.type.format)


@_expands("StructuredAddSparseDenseVector", "StructuredAddSV")
def _add_to_entries(_: Op, x: Tensor, row: Tensor) -> Tensor:
    a = Entries.of(x).merged().without_zeros()
    row = _matching(row, (row.shape[0], a.width), exception=AssertionError)
    return a._replace(values=a.values + row[a.columns]).to_sparse(x.type.format)


def _times_dense(a: Entries, b: Tensor) -> Tensor:
    dtype = np.promote_types(a.values.dtype, b.dtype).name
    columns = (
        _matching(b, (b.shape[0], a.width)).astype(dtype).dimshuffle(0, 1 if b.ndim == 2 else "x")
    )
    product = call(
        Graph.sparse_dot,
        a.values.astype(dtype),
        a.rows,
        a.columns,
        columns,
        a.height,
        dtype=dtype,
        rank=2,
    )
    return product if b.ndim == 2 else product[:, 0]


def _times_sparse(a: Entries, b: Entries) -> Entries:
    """Pairs each entry of `a` with each in the matching row of `b`."""
    b = b.merged()
    pointers = _matching(b.row_pointers(), (a.width, b.height))
    counts = pointers[a.columns + 1] - pointers[a.columns]
    left = repeat_positions(counts)
    right = (pointers[a.columns + 1] - counts.cumsum())[left] + pt.arange(left.shape[0])
    return Entries(
        a.values[left] * b.values[right], a.rows[left], b.columns[right], a.height, b.width
    )


@_expands("Dot", "StructuredDot", "TrueDot")
def _dot(op: Op, x: Tensor, y: Tensor) -> Tensor:
    if not _is_sparse(x):
        return _times_dense(Entries.of(y).transposed(), x.T).T
    if _is_sparse(y):
        product = _times_sparse(Entries.of(x), Entries.of(y))
        return product.to_dense() if isinstance(op, math.Dot) else product.to_sparse(x.type.format)
    dense = _times_dense(Entries.of(x), y)
    return Entries.of(dense).to_sparse(x.type.format) if isinstance(op, math.TrueDot) else dense


def _sampled_dot(at: Entries, a: Tensor, b: Tensor) -> Tensor:
    dtype = np.promote_types(a.dtype, b.dtype).name
    a, b = ((Entries.of(x).to_dense() if _is_sparse(x) else x).astype(dtype) for x in (a, b))
    return call(Graph.sampled_dot, at.rows, at.columns, a, b, dtype=dtype, rank=1)


@_expands("StructuredDotGradCSC", "StructuredDotGradCSR")
def _dot_gradient(op: Op, indices: Tensor, pointers: Tensor, b: Tensor, gradient: Tensor) -> Tensor:
    layout = "csr" if isinstance(op, math.StructuredDotGradCSR) else "csc"
    found = _sampled_dot(
        Entries.of_arrays(layout, indices, indices, pointers, pt.zeros(2)), gradient, b
    )
    return pt.zeros(indices.shape, found.dtype)[: found.shape[0]].set(found)


@_expands("SamplingDot")
def _sampling_dot(_: Op, a: Tensor, b: Tensor, pattern: Tensor) -> Tensor:
    at = Entries.of(pattern)
    a = _matching(a, (a.shape[0], at.height), (b.shape[0], at.width))
    return _with_values(pattern, at.values * _sampled_dot(at, a, b))
