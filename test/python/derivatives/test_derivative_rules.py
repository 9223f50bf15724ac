"""Each op's rules, against finite differences of PyTensor's own values, and against each other."""

import numpy as np
import pytensor
import pytensor.sparse
import pytensor.tensor as pt
import pytest
import scipy.sparse
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode
from pytensor.ifelse import ifelse
from pytensor.scan import until
from pytensor.tensor import fft
from pytensor.tensor.signal import convolve1d, convolve2d

import tgraph

PLAIN = Mode("py", None)
la = pt.linalg


def uniform(low, high, *shape):
    return lambda rng: rng.uniform(low, high, shape)


def normal(*shape):
    return lambda rng: rng.normal(size=shape)


def definite(*shape):
    def make(rng):
        a = rng.normal(size=(*shape, shape[-1]))
        return a @ a.mT + shape[-1] * np.eye(shape[-1])

    return make


REAL, POSITIVE, SHARE = normal(3), uniform(0.5, 4, 3), uniform(0.1, 0.9, 3)
MATRIX, TALL, WIDE, DEFINITE = normal(3, 3), normal(4, 3), normal(2, 4), definite(3)
SPARSE = pytensor.sparse.as_sparse(scipy.sparse.csr_matrix(np.tri(4, 3) * [1, -2, 3]))


def scan(*arguments, **options):
    return pytensor.scan(*arguments, **options, return_updates=False)


def nested_loops(x, w):
    def outer(row, state):
        return scan(lambda y: pt.tanh(y * w + row), outputs_info=[state], n_steps=2)[-1]

    return scan(outer, sequences=[x], outputs_info=[w])


def stopping_loop(x):
    return scan(lambda y: (y * x + 1, until(y.sum() > 20)), outputs_info=[x], n_steps=50)


def loop_with_taps(x, start):
    step = lambda now, later, older, old: pt.sin(old * now) + older * later  # noqa: E731
    return scan(step, [{"input": x, "taps": [0, 1]}], [{"initial": start, "taps": [-2, -1]}])


def loop_with_a_branch(x, table):
    def step(k, y):
        return ifelse(k % 2, pt.exp(-y * table[k]), y + table[k - 1] ** 2)

    return scan(step, sequences=[pt.arange(3)], outputs_info=[x.sum()])


def gradient_of_a_loop(x):
    """PyTensor's own gradient carries buffers that it writes in place."""
    return pt.grad(scan(lambda y: pt.sin(y * x), outputs_info=[x], n_steps=3).sum(), x)


def symmetric(a):
    return a + a.mT


def part(function, position):
    return lambda *x: function(*x)[position]


def squared(function, position):
    """The sign of a vector is free."""
    return lambda *x: function(*x)[position] ** 2


CASES = {
    **{
        name: (getattr(pt, name), REAL)
        for name in [
            "neg",
            "abs",
            "exp",
            "exp2",
            "expm1",
            "sigmoid",
            "softplus",
            "sin",
            "cos",
            "tan",
            "arctan",
            "sinh",
            "cosh",
            "tanh",
            "arcsinh",
            "erf",
            "erfc",
            "erfcx",
            "j0",
            "j1",
            "i0",
            "i1",
            "sqr",
            "floor",
            "sort",
            "cumsum",
            "cumprod",
            "max",
            "min",
            "prod",
            "sum",
            "mean",
            "var",
            "deg2rad",
        ]
    },
    **{
        name: (getattr(pt, name), POSITIVE)
        for name in [
            "sqrt",
            "log",
            "log2",
            "log10",
            "log1p",
            "gamma",
            "gammaln",
            "psi",
            "reciprocal",
        ]
    },
    **{
        name: (getattr(pt, name), SHARE)
        for name in ["arcsin", "arccos", "arctanh", "erfinv", "erfcinv"]
    },
    **{
        name: (getattr(pt, name), POSITIVE, POSITIVE)
        for name in [
            "add",
            "sub",
            "mul",
            "true_div",
            "pow",
            "mod",
            "maximum",
            "minimum",
            "arctan2",
            "logaddexp",
            "owens_t",
            "gammainc",
            "gammaincc",
            "jv",
            "ive",
            "kve",
        ]
    },
    "arccosh": (pt.arccosh, uniform(1.2, 4, 3)),
    "log1mexp": (pt.log1mexp, uniform(-4, -0.2, 3)),
    "far erfcx": (lambda x: pt.erfcx(x) * 1e3, uniform(30, 60, 6)),
    "normal tail": (lambda x: pt.log(pt.erfc(x) / 2), uniform(-3, 20, 9)),
    "normal quantile": (pt.math.ndtri_exp, uniform(-9, -0.3, 3)),
    "polygamma": (lambda x: pt.polygamma(2, x), POSITIVE),
    "gammaincinv": (pt.gammaincinv, POSITIVE, SHARE),
    "gammainccinv": (pt.gammainccinv, POSITIVE, SHARE),
    "betainc": (pt.betainc, POSITIVE, POSITIVE, SHARE),
    "betaincinv": (pt.betaincinv, POSITIVE, POSITIVE, SHARE),
    "hyp2f1": (pt.hyp2f1, REAL, REAL, POSITIVE, uniform(-2, 0.7, 3)),
    "gamma tails": (
        lambda a, x: pt.log(pt.gammainc(a, x)) * pt.log(pt.gammaincc(a, x)),
        POSITIVE,
        POSITIVE,
    ),
    "beta tails": (
        lambda *x: pt.log(pt.betainc(*x)) * pt.log1p(-pt.betainc(*x)),
        POSITIVE,
        POSITIVE,
        SHARE,
    ),
    "many factors": (lambda x, y: pt.mul(x, y, x, x + y, 2), REAL, REAL),
    "many exponentials": (lambda x, y: pt.log(pt.exp(x) + pt.exp(y) + pt.exp(x * y)), REAL, REAL),
    "clip": (pt.clip, normal(9), uniform(-0.7, -0.3, 9), uniform(0.3, 0.7, 9)),
    "switch": (lambda x, y: pt.switch(x > y, x * y, pt.exp(y)), REAL, REAL),
    "scalar operand": (lambda x, y: x * y + x / y, normal(), uniform(1, 2, 2, 3)),
    "stretched": (lambda x, y: x[:, None] * y, REAL, normal(4)),
    "xlogy": (pt.special.xlogy, REAL, POSITIVE),
    "logsumexp": (lambda x: pt.logsumexp(x, axis=0), TALL),
    "softmax": (lambda x: pt.special.softmax(x, axis=1), TALL),
    "log_softmax": (lambda x: pt.special.log_softmax(x, axis=0), TALL),
    "prod over axes": (lambda x: x.prod(axis=(0, 2)), normal(2, 3, 2)),
    "max over an axis": (lambda x: x.max(axis=0), TALL),
    "sorted rows": (lambda x: pt.sort(x, axis=0), TALL),
    "shuffle": (lambda x: x.dimshuffle(1, "x", 0) ** 2, TALL),
    "reshape": (lambda x: x.reshape((2, -1)) ** 2, TALL),
    "join": (lambda x, y: pt.concatenate([x, y * y, pt.ones((1, 3)), x]), MATRIX, TALL),
    "vector": (lambda x, y: pt.stack([x, 2.0, x * y]), normal(), normal()),
    "alloc": (lambda x, y: pt.alloc(x, 2, 3) * pt.broadcast_to(y, (2, 3)), normal(), REAL),
    "slices": (lambda x: x[::-2, 1:] * x[-1, 0], TALL),
    "set a slice": (lambda x, y: x[1].set(y) ** 2, TALL, REAL),
    "add to a slice": (lambda x, y: x[1:3].inc(y) ** 2, TALL, normal()),
    "gather": (lambda x: x[[0, 2, 0], [1, 1, -1]] * x[[3, 3, 1]], TALL),
    "scatter": (lambda x, y: x[[0, 2, 0]].inc(y) ** 2, TALL, MATRIX),
    "scatter with repeats": (lambda x, y: x[[0, 2, 0]].set(y) ** 2, TALL, MATRIX),
    "scatter of a scalar": (lambda x, y: x[[1, 1]].set(y) ** 2, TALL, normal()),
    "mask": (lambda x: (x[x > 0] ** 3).sum(), TALL),
    "repeat": (lambda x: pt.repeat(x, [2, 0, 1]) * pt.tile(x, 1), REAL),
    "diagonals": (lambda x: pt.diag(pt.diag(x, 1)) ** 2, MATRIX),
    "pad": (lambda x: pt.pad(x, 2, mode="reflect") ** 2, REAL),
    "dot": (pt.dot, TALL, MATRIX),
    "large dot": (
        lambda a, b: pt.tanh(pt.tile(a, (9, 5)) @ pt.tile(b, (5, 9)) / 20)[::9, ::9],
        TALL,
        MATRIX,
    ),
    "vector products": (lambda a, x: pt.outer(a @ x, x) * (x @ x), TALL, REAL),
    "batched dot": (pt.matmul, normal(2, 2, 3), MATRIX),
    "einsum": (lambda a, b: pt.einsum("ij,jk,k->i", a, b, b[0]), TALL, MATRIX),
    "sparse dot": (lambda x: pytensor.sparse.structured_dot(SPARSE, x * x), MATRIX),
    **{
        f"convolve {mode}": (lambda x, y, mode=mode: convolve1d(x, y, mode=mode), REAL, normal(5))
        for mode in ("full", "valid", "same")
    },
    "convolve 2d": (lambda x, y: convolve2d(x, y, mode="valid"), TALL, normal(2, 2)),
    "rfft": (lambda x: fft.rfft(x) ** 2, WIDE),
    "irfft": (lambda x: fft.irfft(x) ** 2, normal(2, 3, 2)),
    "odd irfft": (lambda x: fft.irfft(x, is_odd=True) ** 2, normal(1, 3, 2)),
    **{
        f"complex {name}": (
            lambda x, y, name=name: (getattr(pt, name)(x + 1j * y) * (1 + 2j)).real,
            SHARE,
            SHARE,
        )
        for name in [
            "abs",
            "sqrt",
            "exp",
            "log",
            "sin",
            "cos",
            "tan",
            "arcsin",
            "arccos",
            "arctan",
            "sinh",
            "cosh",
            "tanh",
            "arcsinh",
            "arccosh",
            "arctanh",
        ]
    },
    "complex quotient": (lambda x, y: ((x + 1j * y) ** (y + 1j) / (y - 1j * x)).imag, SHARE, SHARE),
    "solve": (la.solve, DEFINITE, normal(3, 2)),
    "shared solve": (lambda a, b: la.solve(a, b, b_ndim=1), DEFINITE, TALL),
    "solves of one vector": (lambda a, b: la.solve(a, b, b_ndim=1), definite(2, 3), REAL),
    **{
        f"solve {kind}": (lambda a, b, kind=kind: la.solve(a, b, assume_a=kind), DEFINITE, REAL)
        for kind in ("pos", "sym", "tridiagonal")
    },
    "solve upper": (la.solve_triangular, DEFINITE, MATRIX),
    "solve unit lower": (
        lambda a, b: la.solve_triangular(a, b, lower=True, unit_diagonal=True),
        MATRIX,
        REAL,
    ),
    "cho_solve": (lambda a, b: la.cho_solve((a, True), b), DEFINITE, REAL),
    "lu_solve": (lambda a, b: la.lu_solve(la.lu_factor(a), b), MATRIX, REAL),
    "inv": (la.inv, DEFINITE),
    "pinv": (la.pinv, TALL),
    "wide pinv": (la.pinv, WIDE),
    "det": (la.det, normal(2, 3, 3)),
    "slogdet": (part(la.slogdet, 1), MATRIX),
    "expm": (la.expm, MATRIX),
    "cholesky": (la.cholesky, definite(2, 3)),
    "upper cholesky": (lambda a: la.cholesky(a, lower=False), DEFINITE),
    "lu": (lambda a: la.lu(a)[1] + la.lu(a)[2], MATRIX),
    **{
        f"qr {mode} {position} of {name}": (part(lambda a, mode=mode: la.qr(a, mode), position), a)
        for mode, position, name, a in [
            ("economic", 0, "tall", TALL),
            ("economic", 1, "tall", TALL),
            ("full", 1, "tall", TALL),
            ("full", 0, "wide", WIDE),
            ("full", 1, "wide", WIDE),
        ]
    },
    "qr r": (lambda a: la.qr(a, "r"), MATRIX),
    "pivoted qr": (part(lambda a: la.qr(a, "economic", pivoting=True), 1), TALL),
    "singular values": (lambda a: la.svd(a, compute_uv=False), WIDE),
    **{
        f"svd {position} of {name}": (
            squared(lambda a: la.svd(a, full_matrices=False), position),
            a,
        )
        for position in (0, 2)
        for name, a in [("tall", TALL), ("wide", WIDE)]
    },
    "eigenvalues": (part(la.eigh, 0), MATRIX),
    "eigenvectors": (squared(lambda a: la.eigh(a, lower=False), 1), MATRIX),
    "generalised eigenvalues": (la.eigvalsh, MATRIX, DEFINITE),
    "generalised eigenvectors": (squared(la.eigh, 1), MATRIX, DEFINITE),
    "lstsq": (lambda a, b: la.lstsq(a, b, 1e-10)[0], TALL, normal(4, 2)),
    "sylvester": (la.solve_sylvester, DEFINITE, definite(2), normal(3, 2)),
    "lyapunov": (lambda a, q: la.solve_discrete_lyapunov(a / 4, symmetric(q)), MATRIX, MATRIX),
    "kron": (la.kron, normal(2, 2), WIDE),
    "block_diag": (lambda a, b: la.block_diag(a, b) ** 2, MATRIX, WIDE),
    "norm": (lambda a: la.norm(a, 2) + la.norm(a), TALL),
    "branch": (lambda x, y: ifelse(x.sum() > y.sum(), x * y, pt.exp(x)), REAL, REAL),
    "other branch": (lambda x, y: ifelse(x.sum() < y.sum(), x * y, pt.exp(x)), REAL, REAL),
    "map": (lambda x, w: scan(lambda row: pt.sin(row @ w), sequences=[x]), TALL, MATRIX),
    "fold": (lambda x, w: scan(lambda r, h: pt.tanh(h @ w + r), [x], [x[0]])[-1], TALL, MATRIX),
    "last rows": (lambda x, w: scan(lambda r, h: pt.sin(h * w + r), [x], [w])[-2:], TALL, REAL),
    "few steps": (lambda x: scan(lambda r, h: h * r, [x], [x[0]], n_steps=2), TALL),
    "taps": (loop_with_taps, normal(5), normal(2)),
    "nested loops": (nested_loops, TALL, REAL),
    "stopping loop": (stopping_loop, uniform(1.2, 1.6, 2)),
    "loop with a branch": (loop_with_a_branch, SHARE, normal(20)),
    "gradient of a loop": (gradient_of_a_loop, REAL),
}


def differentiate_numerically(function, point, direction, step=1e-4):
    def at(distance):
        moved = [x + distance * step * d for x, d in zip(point, direction, strict=True)]
        return np.asarray(function(*moved))

    return (8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step)


def ravel(arrays):
    return np.concatenate([np.ravel(array) for array in arrays])


@pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")
@pytest.mark.parametrize("is_static", [False, True], ids=["dynamic", "static"])
@pytest.mark.parametrize("name", CASES)
def test_rule(name, is_static):
    build, *makers = CASES[name]
    rng = np.random.default_rng(is_static)
    point = [np.asarray(make(rng)) for make in makers]
    direction = [np.asarray(rng.normal(size=x.shape)) for x in point]
    xs = [pt.tensor(shape=[n if is_static or n == 1 else None for n in x.shape]) for x in point]
    y = build(*xs)
    reference = pytensor.function(xs, y, PLAIN)
    weights = rng.normal(size=reference(*point).shape)
    cost = (y * weights).sum()
    quiet = {"disconnected_inputs": "ignore"}

    gradients = tgraph.grad(cost, xs, **quiet)
    slope = sum((g * d).sum() for g, d in zip(gradients, direction, strict=True))
    groups = [
        gradients,
        [tgraph.jvp(y, xs, direction, **quiet)],
        tgraph.jacobian(y, xs, **quiet),
        [tgraph.hessian(cost, xs, flat=True, **quiet)],
        tgraph.grad(slope, xs, **quiet),
    ]
    function = pytensor.function(xs, [v for group in groups for v in group], "TGRAPH")
    results = iter(function(*point))
    gradient, [tangent], jacobians, [hessian], twice = ([next(results) for _ in g] for g in groups)

    close = {"rtol": 1e-6, "atol": 1e-7, "equal_nan": False}
    exact = {"rtol": 1e-9, "atol": 1e-10, "equal_nan": False}
    assert_allclose(tangent, differentiate_numerically(reference, point, direction), **close)
    assert_allclose(ravel(gradient) @ ravel(direction), np.sum(tangent * weights), **exact)
    for jacobian, expected in zip(jacobians, gradient, strict=True):
        assert_allclose(np.tensordot(weights, jacobian, weights.ndim), expected, **exact)
    change = differentiate_numerically(lambda *x: ravel(function(*x)[: len(xs)]), point, direction)
    assert_allclose(hessian @ ravel(direction), change, **close)
    assert_allclose(ravel(twice), change, **close)
