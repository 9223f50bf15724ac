"""Graphs that between them use each Op that PyTensor's functions and gradients make."""

import contextlib
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytensor.xtensor as px
import pytensor.xtensor.random
from pytensor import gradient, scalar, sparse, typed_list
from pytensor.assumptions import assume
from pytensor.breakpoint import PdbBreakpoint
from pytensor.compile import ops
from pytensor.compile.builders import OpFromGraph
from pytensor.printing import Print
from pytensor.raise_op import Assert, CheckAndRaise
from pytensor.scalar.loop import ScalarLoop
from pytensor.sparse.linalg import block_diag
from pytensor.tensor import blas, extra_ops, fft, fourier, linalg, optimize, random, signal
from pytensor.tensor.linalg.solvers import tridiagonal
from pytensor.tensor.random.op import RandomVariable
from pytensor.tensor.shape import Shape_i

s, v, m, t = pt.dscalar(), pt.dvector(), pt.dmatrix(), pt.dtensor3()
i, k = pt.lscalar(), pt.lvector()


def element_ops() -> Iterator[Any]:
    for op in (*vars(scalar.basic).values(), *vars(scalar.math).values()):
        if isinstance(op, scalar.ScalarOp):
            count = op.nin if op.nin > 0 else max(op.impl.__code__.co_argcount - 1, 2)
            for operands in [v, v, v, v], [k, k, k], [k, v]:
                with contextlib.suppress(TypeError):
                    yield pt.elemwise.Elemwise(op)(*operands[:count])
                    break
    x = scalar.float64()
    yield scalar.Composite([x], [x * x + 1])(x)
    yield ScalarLoop([x], [x * x])(scalar.int64(), x)


def array_ops() -> list[Any]:
    return [
        pt.arange(i), pt.alloc(s, i), pt.empty([i]), pt.diag(v), pt.diag(m), pt.choose(k, m),
        pt.eye(i), pt.concatenate([v, v]), pt.stack([s, s]), v.nonzero(), pt.inverse_permutation(k),
        pt.tensor_from_scalar(pt.scalar_from_tensor(s)), pt.einsum("ij,j", m, v), pt.bartlett(i),
        extra_ops.CpuContiguous()(m), v.cumsum(), pt.fill_diagonal(m, s),
        pt.fill_diagonal_offset(m, s, i), pt.ravel_multi_index([k], [i]), pt.repeat(v, k),
        pt.searchsorted(v, v), pt.unique(v), pt.unravel_index(k, [i, i]), m.all(), m.any(),
        m.argmax(), m @ m, m.max(), pt.math.Min(None)(m), m.prod(), pt.pad(v, 1),
        pt.join_dims(t, 0, 2),
        m.reshape([-1]), Shape_i(0)(v), pt.specify_shape(v, [3]), v.argsort(), v.sort(),
        pt.logaddexp(v, v), pt.logsumexp(v), pt.special.softmax(v), pt.special.log_softmax(v),
        pt.special.xlogy(v, v), pt.special.xlog1py(v, v), v[1:], v[k], t @ t,
        signal.convolve1d(v, v), signal.convolve2d(m, m), fft.rfft(m), fourier.fft(m, i, 1),
        blas.BatchedDot()(t, t), blas.Dot22()(m, m), blas.Dot22Scalar()(m, m, s),
        blas.Gemm(False)(m, s, m, m, s), blas.Gemv(False)(v, s, m, v, s),
    ]  # fmt: skip


def matrix_ops() -> Iterator[Any]:
    yield from (
        getattr(linalg, name)(m)
        for name in (
            "cholesky", "det", "eig", "eigh", "eigvalsh", "expm", "inv", "lu", "lu_factor", "pinv",
            "qr", "schur", "slogdet", "sqrtm", "svd",
        )
        if hasattr(linalg, name)
    )  # fmt: skip
    yield from [
        linalg.block_diag(m, m), linalg.cho_solve((m, True), v), linalg.kron(m, -m),
        linalg.lstsq(m, m, s), linalg.lu_solve(linalg.lu_factor(m), v), linalg.qz(m, m),
        linalg.solve(m, v), linalg.solve_discrete_lyapunov(m, -m),
        linalg.solve_sylvester(m, -m, m.T),
        linalg.solve_discrete_are(m, -m, m.T, m * m), linalg.solve_triangular(m, v),
        linalg.tensorinv(m, 1), linalg.tensorsolve(m[..., None], v),
        linalg.summary.SLogDet()(m),
        linalg.solvers.linear_control.TRSYL()(m, m, m),
        tridiagonal.tridiagonal_lu_solve(tridiagonal.tridiagonal_lu_factor(m), v, b_ndim=1),
    ]  # fmt: skip


def control_ops() -> list[Any]:
    a, b = pt.dscalar(), pt.dvector()
    return [
        assume(m, diagonal=True), Assert()(v, i), CheckAndRaise(ValueError)(v, i), Print()(v),
        PdbBreakpoint("stop")(i, v), OpFromGraph([v], [v * v])(v), ops.deep_copy_op(v),
        ops.view_op(v), ops.wrap_py([pt.dvector], [pt.dvector])(np.copy)(v),
        pytensor.ifelse(i, v, -v), pytensor.scan(pt.add, v, s, return_updates=False),
        gradient.disconnected_grad(v), gradient.grad_clip(v, 0, 1), gradient.grad_scale(v, 2),
        gradient.undefined_grad(v), gradient.zero_grad(v),
        optimize.minimize(((b - v) ** 2).sum(), b),
        optimize.minimize_scalar((a - s) ** 2, a), optimize.root(b - v, b),
        optimize.root_scalar(a - s, a),
    ]  # fmt: skip


def random_ops() -> Iterator[Any]:
    rng = random.rng()
    for op in vars(random.basic).values():
        op = getattr(op, "op", op)
        if isinstance(op, RandomVariable):
            parameters = ([s, v, m][rank] for rank in op.ndims_params)
            yield op.make_node(rng, None, *parameters).outputs
    yield random.default_rng(i)
    yield random.choice(v, 2, replace=False, rng=rng, return_next_rng=True)
    yield random.permutation(v, rng=rng, return_next_rng=True)
    yield random.multivariate_normal(v, m, rng=rng, return_next_rng=True)


def sparse_ops() -> list[Any]:
    x, y = sparse.csr_dmatrix(), sparse.csc_dmatrix()
    return [
        sparse.CSR(*sparse.csm_properties(x)), x.astype("float32"), sparse.col_scale(y, v),
        sparse.row_scale(y, v), x.toarray(), sparse.diag(y), sparse.ensure_sorted_indices(x),
        sparse.get_item_2lists(x, k, k), sparse.get_item_scalar(x, [i, i]),
        sparse.get_item_list(x, k), x[i:],
        sparse.hstack([x, x], "csr"), sparse.vstack([x, x], "csr"),
        sparse.remove0(x), x.T, sparse.construct_sparse_from_list(m, m, k), block_diag(m, m), x + m,
        x + x, sparse.add_s_s_data(x, x), x * m, x * v, x * x, sparse.dot(x, m), x.sum(),
        sparse.sampling_dot(m, m, x), sparse.structured_add_s_v(x, v), sparse.structured_dot(x, m),
        sparse.structured_dot(y, m), sparse.true_dot(x, x),
        *(
            getattr(sparse, name)(x, other)
            for name in ("eq", "neq", "lt", "le", "gt", "ge")
            for other in (x, m)
        ),
    ]  # fmt: skip


def list_ops() -> list[Any]:
    items = typed_list.make_list([v, v])
    return [
        items.append(v), items.count(v), items.extend(items), items[i], items.ind(v),
        items.insert(i, v), typed_list.length(items), items.remove(v), items.reverse(),
    ]  # fmt: skip


def named_ops() -> list[Any]:
    x = px.xtensor(dims=("a", "b"), shape=(2, 2))
    stacked = x.stack({"c": ("a", "b")})
    return [
        x.rename(a="c"), px.as_xtensor(x.values + 1, dims=("a", "b")), x[0], x[0].set(0), x.dot(x),
        px.random.normal(x, x, rng=random.rng(), return_next_rng=True), x.sum("a"), x.cumsum("a"),
        px.broadcast(x, x[0]), px.concat([x, x], "a"), x.expand_dims("c").squeeze("c"), x.T,
        stacked.unstack({"c": {"a": 2, "b": 2}}), px.linalg.cholesky(x, dims=("a", "b")), x * x,
        px.random.type.rng_to_xrng(random.rng()), px.random.type.xrng_to_rng(px.random.rng()),
    ]  # fmt: skip


def list_uses() -> list[Any]:
    """Variables."""
    groups = element_ops, array_ops, matrix_ops, control_ops, random_ops, sparse_ops, list_ops
    uses = [use for group in (*groups, named_ops) for use in group()]
    return [x for use in uses for x in (use if isinstance(use, list | tuple) else [use])]
