"""Ops that sort, search or count."""

import math

import numpy as np
import pytensor.tensor as pt
from pytensor.graph.basic import Constant
from pytensor.tensor.basic import Nonzero
from pytensor.tensor.extra_ops import Repeat, SearchsortedOp, Unique
from pytensor.tensor.math import Argmax
from pytensor.tensor.sort import ArgSortOp, SortOp

from tgraph._lower.primitives import call, repeat_positions, require, stretch
from tgraph._lower.registry import Op, Tensor, expands


def _size(extents: list[Tensor]) -> Tensor:
    return math.prod(extents, start=pt.constant(1, dtype="int64"))


@expands(SortOp, ArgSortOp)
def _sort(op: Op, x: Tensor, *given_axis: Tensor) -> Tensor:
    # In the first releases of PyTensor 3.3, the axis is an input.
    if given_axis and not isinstance(given_axis[0], Constant):
        return None
    axis = int(given_axis[0].data) if given_axis else op.axis
    lines = x.swapaxes(axis, -1)
    done = call("sort", lines) if isinstance(op, SortOp) else call("argsort_rows", lines[..., None])
    return done.swapaxes(axis, -1)


@expands(Argmax)
def _argmax(op: Op, x: Tensor) -> Tensor:
    axes = range(x.ndim) if op.axis is None else op.axis
    kept = [axis for axis in range(x.ndim) if axis not in axes]
    lines = x.dimshuffle([*kept, *axes])
    length = _size([x.shape[axis] for axis in axes])
    if len(axes) != 1:
        lines = lines.reshape([*(x.shape[axis] for axis in kept), length])
    return require(
        call("argmax", lines), length > 0, ValueError, "attempt to get argmax of an empty sequence"
    )


@expands(SearchsortedOp)
def _search_sorted(op: Op, x: Tensor, keys: Tensor, sorter: Tensor = None) -> Tensor:
    if sorter is not None:
        is_valid = (sorter >= 0) & (sorter < x.shape[0]) & pt.eq(sorter.shape[0], x.shape[0])
        x = x[require(sorter, is_valid, ValueError, "the sorter does not fit the array")]
    dtype = np.promote_types(x.dtype, keys.dtype).name
    found = call(
        "search_sorted",
        x.astype(dtype),
        keys.astype(dtype).ravel(),
        op.side == "right",
    )
    return found.reshape(keys.shape, ndim=keys.ndim)


@expands(Nonzero)
def _nonzero(_: Op, x: Tensor) -> list[Tensor]:
    rest = repeat_positions((x if x.dtype == "bool" else pt.neq(x, 0)).ravel())
    later: list[Tensor] = []
    for axis in range(x.ndim - 1, 0, -1):
        later.insert(0, rest % x.shape[axis])
        rest //= x.shape[axis]
    return [rest, *later]


@expands(Repeat)
def _repeat(op: Op, x: Tensor, repeats: Tensor) -> Tensor:
    return pt.take(x, repeat_positions(stretch(repeats, [x.shape[op.axis]])), axis=op.axis)


@expands(Unique)
def _unique(op: Op, x: Tensor) -> list[Tensor]:
    items = x.ravel() if op.axis is None else pt.moveaxis(x, op.axis, 0)
    rows = items.reshape([items.shape[0], _size(list(items.shape)[1:])])
    order = call("argsort_rows", rows)
    before, after = rows[order][:-1], rows[order][1:]
    differs = pt.neq(before, after)
    if items.ndim == 1:
        differs &= ~pt.isnan(before)  # NumPy counts NaNs as one, but not rows that hold one.
    is_first = pt.concatenate([pt.ones(pt.minimum(order.shape[0], 1), "bool"), differs.any(1)])
    starts = repeat_positions(is_first)
    results = [pt.moveaxis(items[order[starts]], 0, op.axis or 0)]
    if op.return_index:
        results.append(order[starts])
    if op.return_inverse:
        results.append(pt.zeros_like(order)[order].set(is_first.astype("int64").cumsum() - 1))
    if op.return_counts:
        results.append(pt.concatenate([starts, order.shape])[1:] - starts)
    return results
