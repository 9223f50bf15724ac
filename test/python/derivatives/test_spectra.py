"""Functions of eigenvalues and singular values, and of their vectors, where values meet."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.linalg
from matrix_derivatives import FIRST, OTHER_SECOND, USUAL, check, compile_derivatives, differentiate
from numpy.testing import assert_allclose
from pytensor.tensor import linalg
from scipy import stats

import tgraph
import tgraph.pymc

rng = np.random.default_rng(0)
Y, WEIGHTS = rng.normal(size=4), rng.normal(size=(4, 4))
TURN = np.linalg.qr(rng.normal(size=(4, 4)))[0]
P, Q = (m + m.T for m in rng.normal(size=(2, 4, 4)) / 4)
# Exact ties, ties up to rounding, and gaps of every size.
POINTS = [[0, 0], *([10.0**-k, 0] for k in (14, 11, 9, 7, 5, 3)), [0.1, 0.2]]
BASES = [np.diag([1.0, 1, 1, 3]), TURN * [1.0, 1, 2, 2] @ TURN.T]
LOW_RANK = [np.diag([0.0, 2, 0, 0]), np.outer(Y, WEIGHTS[0]) / 2]


def spectral(xp, function, matrix):
    values, vectors = xp.linalg.eigh(matrix)
    return (vectors * function(values)) @ vectors.T


def kinship(xp, matrix, spelling):
    values, vectors = xp.linalg.eigh(matrix)
    variances = 0.6 * values + 0.4
    return spelling(xp, vectors, variances) + xp.log(variances).sum()


def generalised(xp, matrix):
    solve = scipy.linalg.eigh if xp is np else linalg.eigh
    values, vectors = solve(matrix @ matrix, matrix)
    return ((Y @ vectors) ** 2 / (1 + values)).sum()


def shifted_logsumexp(xp, x):
    return x.max() + xp.log(xp.exp(x - x.max()).sum())


FUNCTIONS = {
    "log determinant": lambda xp, a: xp.log(xp.linalg.eigh(a)[0]).sum(),
    "product of values": lambda xp, a: xp.linalg.eigh(a)[0].prod(),
    "largest taken off": lambda xp, a: shifted_logsumexp(xp, xp.linalg.eigh(a)[0]),
    "root": lambda xp, a: spectral(xp, xp.sqrt, a)[0, 1],
    "logarithm": lambda xp, a: (spectral(xp, xp.log, a) * WEIGHTS).sum(),
    "rotated squares": lambda xp, a: kinship(xp, a, lambda xp, v, s: ((v.T @ Y) ** 2 / s).sum()),
    "whitened": lambda xp, a: kinship(xp, a, lambda xp, v, s: ((Y @ (v / xp.sqrt(s))) ** 2).sum()),
    "precision": lambda xp, a: kinship(xp, a, lambda xp, v, s: Y @ v @ xp.diag(1 / s) @ v.T @ Y),
    "generalised": generalised,
}


def along_a_plane(function):
    return lambda xp, base, x: function(xp, base + x[0] * P + x[1] * Q)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_change_that_splits_equal_eigenvalues(name):
    takes = FIRST if name in ("logarithm", "whitened", "precision") else USUAL
    check(along_a_plane(FUNCTIONS[name]), BASES, POINTS, takes, tolerance=1e-5)


def test_second_derivatives_in_the_other_modes():
    check(along_a_plane(FUNCTIONS["log determinant"]), BASES, POINTS[:2], OTHER_SECOND)
    check(along_a_plane(FUNCTIONS["root"]), BASES, POINTS[:2], OTHER_SECOND[1:2])


def test_a_chain_of_matrix_roots_has_its_gradient_and_no_false_curvature():
    def function(xp, a):
        root = spectral(xp, xp.sqrt, a)
        return (spectral(xp, xp.sqrt, root @ a @ root) * WEIGHTS).sum()

    check(along_a_plane(function), BASES, POINTS, FIRST)
    check(along_a_plane(function), BASES, POINTS, [tgraph.hessian], 1e-4, may_be_loud=True)


def test_a_matrix_function_in_a_loop_and_in_a_branch():
    def step(xp, total, a):
        return total * 0.5 + (spectral(xp, xp.exp, a * (0.2 + xp.tanh(total) / 9)) * WEIGHTS).sum()

    def function(xp, a):
        if xp is np:
            return step(np, step(np, 0.0, a), a)
        last = pytensor.scan(
            lambda total: step(pt, total, a), None, np.zeros(()), n_steps=2, return_updates=False
        )[-1]
        return pytensor.ifelse(a[0, 0] > 0, last, a.sum())

    check(along_a_plane(function), BASES, POINTS[:2], FIRST)


def test_curvature_from_the_eigenvalues_of_each_step_of_a_loop():
    def function(xp, a):
        step = lambda total: total / 2 + xp.log(xp.linalg.eigh(a * (1 + total**2 / 9))[0]).sum()  # noqa: E731
        if xp is np:
            return step(step(0.0))
        return pytensor.scan(step, None, np.zeros(()), n_steps=2, return_updates=False)[-1]

    check(along_a_plane(function), BASES, POINTS[:2])


def test_one_of_two_equal_eigenvalues_gives_no_false_curvature():
    """Its square is smooth along this line, though not in every direction."""
    function = lambda xp, swap, x: xp.linalg.eigh(x[0] * swap)[0][0] ** 2  # noqa: E731
    check(function, [np.array([[0, 1.0], [1, 0]])], [[0], [1e-9]], may_be_loud=True)


def rebuilt(xp, function, matrix, part=np.s_[:]):
    u, values, vt = xp.linalg.svd(matrix[part], full_matrices=False)
    return ((u * function(values)) @ vt * WEIGHTS[part]).sum()


def singular_values(xp, matrix):
    return xp.linalg.svd(matrix, compute_uv=False)


SINGULAR = {
    "nuclear norm": (lambda xp, a: xp.linalg.norm(a, "nuc"), BASES),
    "polar factor": (lambda xp, a: rebuilt(xp, xp.ones_like, a, np.s_[:, :3]), BASES),
    "pseudo-inverse": (lambda xp, a: (xp.linalg.pinv(a[:3]) * WEIGHTS[:, :3]).sum(), BASES),
    "ridge filter": (lambda xp, a: rebuilt(xp, lambda s: s / (1 + s * s), a), BASES + LOW_RANK),
    "wide": (lambda xp, a: rebuilt(xp, xp.tanh, a, np.s_[:3]), BASES + LOW_RANK),
    "squared values": (
        lambda xp, a: xp.log1p(singular_values(xp, a[:, :3]) ** 2).sum(),
        BASES + LOW_RANK,
    ),
}


@pytest.mark.parametrize("name", SINGULAR)
def test_singular_values_that_are_equal_or_zero(name):
    function, bases = SINGULAR[name]
    along = lambda xp, base, x: function(xp, base + x[0] * P + x[1] * WEIGHTS / 4)  # noqa: E731
    check(along, bases, POINTS, FIRST if name in ("polar factor", "ridge filter") else USUAL, 1e-5)


def test_singular_values_of_a_matrix_of_zeros():
    function = along_a_plane(lambda xp, a: rebuilt(xp, lambda s: s * (1 + s * s), a) ** 2)
    check(function, [np.zeros((4, 4))], POINTS[:1])


def test_a_stack_of_unknown_shape_in_single_precision():
    """The gradient of the trace of `weights @ inverse(a)`, which is written in eigenvectors."""
    a = pt.ftensor3("a")
    values, vectors = pt.vectorize(linalg.eigh, "(n,n)->(n),(n,n)")((a + a.mT) / 2)
    cost = ((vectors / values[:, None]) @ vectors.mT * P.astype("float32")).sum()
    stack = np.stack([*BASES, BASES[0] + Q / 3]).astype("float32")
    inverse = np.linalg.inv(stack)
    got = tgraph.function([a], tgraph.grad(cost, a))(stack)
    assert_allclose(got, -inverse @ P @ inverse, atol=1e-4)


@pytest.mark.parametrize("take", FIRST)
def test_vectors_themselves_turn_fast_when_close_and_have_no_derivative_when_equal(take):
    gap, swap = pytensor.shared(2.0**-40), np.array([[0, 1.0], [1, 0]])

    def sine_of_twice_the_angle(x):
        vectors = linalg.eigh(np.eye(2) + gap * np.diag([0, 1.0]) + x[0] * swap)[1]
        return 2 * vectors[0, 1] * vectors[1, 1]

    function = compile_derivatives(sine_of_twice_the_angle, 1, [take])
    assert_allclose(function([0.0]), [[2.0**41]])
    gap.set_value(0.0)
    assert not np.isfinite(function([0.0])).any()


def test_a_tie_among_vectors_that_are_not_read_does_no_harm():
    function = lambda xp, a: (xp.linalg.eigh(a)[1][:, -1] @ Y) ** 2  # noqa: E731
    check(along_a_plane(function), BASES[:1], POINTS[:2])


def test_tiny_eigenvalues_that_are_far_apart_for_their_size_are_no_tie():
    a, values = pt.dmatrix("a"), np.array([1e-20, 1e-18, 1])
    slope = tgraph.grad(spectral(pt, pt.log, (a + a.T) / 2)[0, 1], a)
    got = tgraph.function([a], slope)(np.diag(values))
    assert_allclose(got[0, 1], np.log(100) / (values[1] - values[0]) / 2)


TIMES, SITES = np.linspace(0, 1, 30)[:, None], np.linspace(0, 1, 5)[:, None]


def smooth_kernel(xp, x, length):
    return xp.exp(-0.5 * ((x - x.T) / length) ** 2)


def test_a_smooth_kernel_has_a_gradient_in_every_entry():
    """Its eigenvalues fall through every size down to rounding error."""
    kernel, y = smooth_kernel(np, TIMES, 0.4), rng.normal(size=30)
    a = pt.dmatrix("a")
    values, vectors = linalg.eigh((a + a.T) / 2)
    cost = ((y @ vectors) ** 2 / (values + 0.1) + pt.log(values + 0.1)).sum()
    inverse = np.linalg.inv(kernel + 0.1 * np.eye(30))
    want = inverse - np.outer(inverse @ y, inverse @ y)
    got = tgraph.function([a], tgraph.grad(cost, a))(kernel)
    assert_allclose(got, want, atol=1e-6 * abs(want).max())


def test_a_kronecker_process_has_the_gradient_of_its_dense_density():
    def covariance(p):
        whole = np.kron(smooth_kernel(np, TIMES, p[0]), smooth_kernel(np, SITES, p[1]))
        return whole + p[2] ** 2 * np.eye(150)

    y = np.linalg.cholesky(covariance([0.4, 0.5, 0.3])) @ rng.normal(size=150)
    with pm.Model() as model:
        kernels = [pm.gp.cov.ExpQuad(1, pm.Flat(name)) for name in "ab"]
        process = pm.gp.MarginalKron(cov_funcs=kernels)
        process.marginal_likelihood("y", [TIMES, SITES], y, sigma=pm.Flat("noise"))
    density = tgraph.pymc.compile_model(model).logp_func
    truth = differentiate(lambda p: stats.multivariate_normal.logpdf(y, cov=covariance(p)), 1e-3)
    for point in np.array([[0.25, 0.5, 0.3], [0.4, 0.5, 0.3], [0.7, 1.1, 0.9]]):
        assert_allclose(density(point)[1], truth(point), rtol=1e-6)


def test_a_kronecker_normal_whose_parts_have_repeated_eigenvalues():
    """The parts are exchangeable, or uncorrelated with a change that splits their ties."""
    y = rng.normal(size=12)

    def density(xp, shares, x):
        covs = [np.eye(4) + shares[0] + x[0] * P + x[1], np.eye(3) + shares[1] + x[1] * Q[1:, 1:]]
        if xp is np:
            return stats.multivariate_normal.logpdf(y, cov=np.kron(*covs) + np.eye(12))
        return pm.logp(pm.KroneckerNormal.dist(mu=np.zeros(12), covs=covs, sigma=1.0), y).sum()

    check(density, [np.array([0.7, 1.6]), np.zeros(2)], [[0, 0], [0, 0.3]])
