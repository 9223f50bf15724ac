"""Matrix factorisations."""

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor.linalg.decomposition import cholesky, eigen, lu, qr, schur, svd

from tgraph._lower.primitives import as_floats, call, require
from tgraph._lower.registry import Op, Tensor, expands

# In the order of the runtime's own numbers for them.
_EIGENVALUE_ORDERS = [None, "lhp", "rhp", "iuc", "ouc"]


def _upper(a: Tensor) -> Tensor:
    return pt.switch(pt.tri(a.shape[-2], a.shape[-1], -1, dtype="bool"), 0, a)


def _shorter_side(a: Tensor) -> Tensor:
    return pt.minimum(a.shape[-2], a.shape[-1])


@expands(cholesky.Cholesky, batched=True)
def _cholesky(op: Op, a: Tensor) -> Tensor:
    [a] = as_floats(a)
    return call("cholesky", a) if op.lower else call("cholesky", a.mT).mT


@expands(lu.LUFactor, batched=True)
def _lu_factor(_: Op, a: Tensor) -> list[Tensor]:
    factors, pivots = call("lu_factor", *as_floats(a))
    is_singular = pt.eq(factors.diagonal(0, -2, -1), 0).any(-1)
    return [pt.switch(is_singular[..., None, None], np.nan, factors), pivots]


@expands(lu.PivotToPermutations, batched=True)
def _permutation(op: Op, pivots: Tensor) -> Tensor:
    order = call("apply_pivots", pivots, pivots.shape[-1])
    return order if op.inverse else order.argsort(-1)


@expands(lu.LU)
def _lu(op: Op, a: Tensor) -> list[Tensor]:
    [a] = as_floats(a)
    a = require(a, ~(pt.isnan(a) | pt.isinf(a)), ValueError, "array must not contain infs or NaNs")
    factors, pivots = call("lu_factor", a)
    rows, rank = a.shape[0], _shorter_side(a)
    lower = pt.switch(
        pt.tri(rows, rank, -1, dtype="bool"), factors[:, :rank], pt.eye(rows, rank, dtype=a.dtype)
    )
    order, upper = call("apply_pivots", pivots, rows).argsort(), _upper(factors[:rank])
    if op.permute_l:
        return [lower[order], upper]
    return [order if op.p_indices else pt.eye(rows, dtype=a.dtype)[order], lower, upper]


@expands(qr.QR, batched=True)
def _qr(op: Op, a: Tensor) -> list[Tensor]:
    factors, scales, order = call("qr_factor", *as_floats(a), op.pivoting)
    rank = _shorter_side(a) if op.mode in ("economic", "raw") else a.shape[-2]
    first = {"r": [], "raw": [factors, scales]}.get(
        op.mode, [call("qr_basis", factors, scales, rank)]
    )
    return [*first, _upper(factors[..., :rank, :]), *[order] * op.pivoting]


@expands(svd.SVD, batched=True)
def _svd(op: Op, a: Tensor) -> Tensor:
    [a] = as_floats(a)
    if not op.compute_uv:
        return call("singular_values", a)
    counts = list(a.shape)[-2:] if op.full_matrices else [_shorter_side(a)] * 2
    return call("svd", a, *counts)


@expands(eigen.Eigh, eigen.Eigvalsh, batched=True)
def _eigh(op: Op, *inputs: Tensor) -> Tensor:
    matrices = as_floats(*(matrix for matrix in inputs if isinstance(matrix.type, pt.TensorType)))
    has_vectors = isinstance(op, eigen.Eigh)
    count = matrices[0].shape[-1] if has_vectors else 0
    if len(matrices) == 2:
        results = call("generalised_eigh", *matrices, op.lower, count)
    else:
        results = call("eigh", *matrices, op.lower, getattr(op, "driver", None) == "evd", count)
    return results[: 1 + has_vectors]


@expands(eigen.Eig, batched=True)
def _eig(_: Op, a: Tensor) -> list[Tensor]:
    parts = call("eig", *as_floats(a))
    return [pt.complex(*parts[:2]), pt.complex(*parts[2:])]


@expands(schur.Schur, batched=True)
def _schur(op: Op, a: Tensor) -> Tensor:
    if op.output == "complex":
        return None
    return call("schur", *as_floats(a), _EIGENVALUE_ORDERS.index(op.sort))


@expands(schur.QZ, batched=True)
def _qz(op: Op, a: Tensor, b: Tensor) -> list[Tensor] | None:
    if op.complex_output:
        return None
    order = _EIGENVALUE_ORDERS.index(None if op.sort == "none" else op.sort)
    a, b, real, imaginary, beta, q, z = call("qz", *as_floats(a, b), order)
    return [a, b, *[pt.complex(real, imaginary), beta] * op.return_eigenvalues, q, z]
