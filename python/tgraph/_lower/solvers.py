"""Solves, inverses and determinants."""

import math
from collections.abc import Callable

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor.linalg import inverse, summary
from pytensor.tensor.linalg.constructors import BlockDiagonal
from pytensor.tensor.linalg.products import Expm
from pytensor.tensor.linalg.solvers import (
    general,
    linear_control,
    lstsq,
    psd,
    triangular,
    tridiagonal,
)

from tgraph._lower.primitives import as_floats, call, require
from tgraph._lower.registry import Op, Tensor, expands


def _on_columns(op: Op, b: Tensor, solve: Callable[[Tensor], Tensor]) -> Tensor:
    if op.b_ndim == 2:
        return solve(b)
    return pt.specify_broadcastable(solve(b[..., None]), -1).squeeze(-1)


def _cholesky_solve(lower: Tensor, b: Tensor) -> Tensor:
    return call("solve_upper", lower.mT, call("solve_lower", lower, b))


def _solve(a: Tensor, b: Tensor) -> Tensor:
    return call("lu_solve", *call("lu_factor", a), b)


@expands(triangular.SolveTriangular, batched=True)
def _solve_triangular(op: Op, a: Tensor, b: Tensor) -> Tensor:
    a, b = as_floats(a, b)
    routine = f"solve_{'unit_' * op.unit_diagonal}{'lower' if op.lower else 'upper'}"
    return _on_columns(op, b, lambda columns: call(routine, a, columns))


@expands(psd.CholeskySolve, batched=True)
def _solve_factored(op: Op, factor: Tensor, b: Tensor) -> Tensor:
    factor, b = as_floats(factor, b)
    return _on_columns(
        op, b, lambda columns: _cholesky_solve(factor if op.lower else factor.mT, columns)
    )


@expands(general.Solve, batched=True)
def _solve_any(op: Op, a: Tensor, b: Tensor) -> Tensor:
    a, b = as_floats(a, b)
    if op.assume_a in ("pos", "sym", "her") and not op.lower:
        a = a.mT
    if op.assume_a == "pos":
        return _on_columns(op, b, lambda columns: _cholesky_solve(call("cholesky", a), columns))
    if op.assume_a == "tridiagonal":
        bands = _factor_tridiagonal(op, *(a.diagonal(offset, -2, -1) for offset in (-1, 0, 1)))
        bands[1] = pt.switch(pt.eq(bands[1], 0).any(-1, keepdims=True), np.nan, bands[1]).astype(
            a.dtype
        )
        return _on_columns(op, b, lambda columns: call("tridiagonal_solve", *bands, columns, False))
    if op.assume_a in ("sym", "her"):
        a = pt.switch(pt.tri(a.shape[-1], dtype="bool"), a, a.mT)
    return _on_columns(op, b, lambda columns: _solve(a, columns))


@expands(tridiagonal.LUFactorTridiagonal, batched=True)
def _factor_tridiagonal(_: Op, *bands: Tensor) -> Tensor:
    return call("tridiagonal_factor", *as_floats(*bands), pt.maximum(bands[1].shape[-1] - 2, 0))


@expands(tridiagonal.SolveLUFactorTridiagonal, batched=True)
def _solve_tridiagonal(op: Op, *inputs: Tensor) -> Tensor:
    *bands, b = as_floats(*inputs[:4], inputs[5])
    return _on_columns(
        op, b, lambda x: call("tridiagonal_solve", *bands, inputs[4], x, op.transposed)
    )


@expands(linear_control.TRSYL, batched=True)
def _solve_sylvester(_: Op, *matrices: Tensor) -> Tensor:
    return call("triangular_sylvester", *as_floats(*matrices))


@expands(inverse.MatrixInverse, batched=True)
def _inverse(_: Op, a: Tensor) -> Tensor:
    return call("lu_inverse", *call("lu_factor", *as_floats(a)))


@expands(summary.SLogDet, batched=True)
def _slogdet(_: Op, a: Tensor) -> Tensor:
    return call("lu_slogdet", *call("lu_factor", *as_floats(a)))


@expands(summary.Det, batched=True)
def _determinant(op: Op, a: Tensor) -> Tensor:
    """As NumPy computes it, and in a form whose logarithm need not overflow."""
    sign, log = call("lu_slogdet", *call("lu_factor", *as_floats(a)))
    return sign * pt.exp(log)


def _pseudo_inverse(a: Tensor, cutoff: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Also gives the singular values, and which of them were kept."""
    count = pt.minimum(a.shape[-2], a.shape[-1])
    u, values, vt = call("svd", a, count, count)
    is_kept = values > cutoff * pt.specify_broadcastable(values[..., :1].sum(-1)[..., None], -1)
    return (vt.mT * pt.switch(is_kept, 1 / values, 0)[..., None, :]) @ u.mT, values, is_kept


@expands(inverse.MatrixPinv, batched=True)
def _pinv(op: Op, a: Tensor) -> Tensor:
    [a] = as_floats(a)
    if op.hermitian:
        a = pt.switch(pt.tri(a.shape[-1], dtype="bool"), a, a.mT)
    return _pseudo_inverse(a, 1e-15)[0]


@expands(lstsq.Lstsq)
def _least_squares(_: Op, a: Tensor, b: Tensor, cutoff: Tensor) -> list[Tensor] | None:
    if (a.ndim, b.ndim, cutoff.ndim) != (2, 2, 0):
        return None
    a, b = a.astype("float64"), b.astype("float64")
    cutoff = pt.switch((cutoff > 0) & (cutoff < 1), cutoff, np.finfo(float).epsneg)
    inverted, values, is_kept = _pseudo_inverse(a, cutoff)
    x, rank = inverted @ b, is_kept.sum()
    has_residuals = pt.eq(rank, a.shape[1]) & (a.shape[0] > a.shape[1])
    return [x, ((b - a @ x) ** 2).sum(0)[: has_residuals * b.shape[1]], rank, values]


@expands(inverse.TensorInv)
def _tensor_inverse(op: Op, a: Tensor) -> Tensor:
    shape = list(a.shape)
    square = a.reshape([math.prod(shape[op.ind :], start=1), -1])
    return _inverse(op, square).reshape(shape[op.ind :] + shape[: op.ind])


@expands(lstsq.TensorSolve)
def _tensor_solve(op: Op, a: Tensor, b: Tensor) -> Tensor:
    last = list(op.axes or ())
    a = a.dimshuffle([axis for axis in range(a.ndim) if axis not in last] + last)
    square, column = as_floats(a.reshape([b.size, b.size]), b.reshape([-1, 1]))
    factors, pivots = call("lu_factor", square)
    factors = require(
        factors, pt.neq(factors.diagonal(), 0), np.linalg.LinAlgError, "Singular matrix"
    )
    return call("lu_solve", factors, pivots, column).reshape(list(a.shape)[b.ndim :])


@expands(Expm, batched=True)
def _expm(_: Op, a: Tensor) -> Tensor:
    return call("expm", *as_floats(a))


@expands(BlockDiagonal)
def _block_diagonal(_: Op, *blocks: Tensor) -> Tensor:
    dtype = np.result_type(*(block.dtype for block in blocks)).name
    result = pt.zeros([sum(block.shape[axis] for block in blocks) for axis in (0, 1)], dtype)
    top = left = 0
    for block in blocks:
        bottom, right = top + block.shape[0], left + block.shape[1]
        result, top, left = result[top:bottom, left:right].set(block), bottom, right
    return result
