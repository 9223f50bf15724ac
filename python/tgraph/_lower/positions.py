"""Rarer Ops that are arithmetic on positions, and then plain indexing."""

import pytensor.tensor as pt
from pytensor.tensor import extra_ops
from pytensor.tensor.basic import Choose, PermuteRowElements

from tgraph._lower.primitives import common_shape, require, stretch
from tgraph._lower.registry import Op, Tensor, expands
from tgraph._types import is_array


def _fit(index: Tensor, length: Tensor, mode: str, message: str) -> Tensor:
    index = index.astype("int64")
    if mode == "raise":
        return require(index, (index >= 0) & (index < length), ValueError, message)
    return index % length if mode == "wrap" else pt.clip(index, 0, length - 1)


def _grid(shape: list[Tensor]) -> list[Tensor]:
    """For each axis, the positions along it, lined up to broadcast."""
    return [
        pt.arange(length).dimshuffle([0 if other == axis else "x" for other in range(len(shape))])
        for axis, length in enumerate(shape)
    ]


@expands(Choose, arrays_only=False)
def _choose(op: Op, index: Tensor, choices: Tensor) -> Tensor:
    if is_array(choices):
        shape = common_shape(list(index.shape), list(choices.shape)[1:])
        added = range(1, 1 + len(shape) - (choices.ndim - 1))
        table = stretch(pt.expand_dims(choices, tuple(added)), [choices.shape[0], *shape])
    elif choices.owner and type(choices.owner.op).__name__ == "MakeList":
        arrays = choices.owner.inputs
        shape = common_shape(*(list(array.shape) for array in (index, *arrays)))
        table = pt.stack([stretch(array, shape) for array in arrays])
    else:
        return None
    index = _fit(stretch(index, shape), table.shape[0], op.mode, "invalid entry in choice array")
    return table[index, *_grid(shape)]


@expands(PermuteRowElements)
def _permute_rows(op: Op, x: Tensor, order: Tensor) -> Tensor:
    x, order = pt.broadcast_arrays(x, order)
    index = (*_grid(list(x.shape))[:-1], order)
    return pt.zeros_like(x)[index].set(x) if op.inverse else x[index]


@expands(extra_ops.UnravelIndex)
def _unravel(op: Op, index: Tensor, dims: Tensor) -> list[Tensor]:
    rest = _fit(index, dims.prod(), "raise", "an index is out of bounds for the array")
    direction = -1 if op.order == "C" else 1
    results = []
    for axis in range(pt.get_vector_length(dims))[::direction]:
        results.append(rest % dims[axis])
        rest //= dims[axis]
    return results[::direction]


@expands(extra_ops.RavelMultiIndex)
def _ravel(op: Op, *inputs: Tensor) -> Tensor:
    *indices, dims = inputs
    dims = require(
        dims,
        pt.eq(dims.shape[0], len(indices)),
        ValueError,
        "there must be one index for each axis",
    )
    shape = common_shape(*(list(index.shape) for index in indices))
    modes = [op.mode] * len(indices) if isinstance(op.mode, str) else op.mode
    flat = pt.constant(0, dtype="int64")
    for axis in range(len(indices))[:: 1 if op.order == "C" else -1]:
        index = stretch(indices[axis], shape)
        flat = flat * dims[axis] + _fit(
            index, dims[axis], modes[axis], "invalid entry in coordinates array"
        )
    return flat


@expands(extra_ops.FillDiagonal)
def _fill_diagonal(_: Op, x: Tensor, value: Tensor) -> Tensor:
    if x.ndim > 2:
        x = require(x, pt.eq(x.shape, x.shape[0]), ValueError, "all axes must be equally long")
    return x[(pt.arange(x.shape.min()),) * x.ndim].set(value)


@expands(extra_ops.FillDiagonalOffset)
def _fill_offset_diagonal(_: Op, x: Tensor, value: Tensor, offset: Tensor) -> Tensor:
    offset = offset.astype("int64")
    top, left = pt.maximum(-offset, 0), pt.maximum(offset, 0)
    steps = pt.arange(pt.minimum(x.shape[0] - top, x.shape[1] - left))
    return x[steps + top, steps + left].set(value)


@expands(extra_ops.Bartlett)
def _bartlett(_: Op, length: Tensor) -> Tensor:
    span = length.astype("float64") - 1
    return 1 - abs(2 * pt.arange(length.astype("int64")) - span) / pt.maximum(span, 1)
