"""Determinants and factors of singular matrices, and structure that holds only at a point."""

import functools
import itertools

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.linalg
from matrix_derivatives import FIRST, OTHER_SECOND, check, compile_derivatives, differentiate
from numpy.testing import assert_allclose
from pytensor.tensor import linalg

import tgraph

rng = np.random.default_rng(0)
P, Q, FULL = rng.normal(size=(3, 4, 4))
LOWER = np.tril(FULL)
BASES = [
    FULL,
    np.zeros((4, 4)),
    np.diag([0.0, 2, 3, -1]),
    np.diag([0.0, 2, 0, -1]),
    np.diag([1e-17, 2, 1e-9, 1]),
    LOWER - np.diag([0, LOWER[1, 1] - 1e-18, 0, 0]),
    np.arange(16).reshape(4, 4) / 10,
    FULL[:, :3] @ P[:3] / 3,
    FULL[:, :3] @ P[:3] / 3 + 1e-10,
]


def block_diag(xp, *blocks):
    return (scipy.linalg if xp is np else linalg).block_diag(*blocks)


def kron(xp, a, b):
    return (np if xp is np else linalg).kron(a, b)


FUNCTIONS = {
    "plain": lambda xp, a: xp.linalg.det(a),
    "squared": lambda xp, a: xp.linalg.det(a) ** 2,
    "times an exponential": lambda xp, a: xp.linalg.det(a) * xp.exp(a[0, 1]),
    "ratio": lambda xp, a: xp.linalg.det(a) / xp.linalg.det(a + 9 * np.eye(4)),
    "inside a logarithm": lambda xp, a: xp.log(200 + xp.linalg.det(a)),
    "stack": lambda xp, a: xp.linalg.det(xp.stack([a, a + np.eye(4) / 3])).sum(),
    "diagonal": lambda xp, a: xp.linalg.det(xp.diag(xp.diag(a))),
    "triangle": lambda xp, a: xp.linalg.det(xp.tril(a)),
    "triangle by its transpose": lambda xp, a: xp.linalg.det(xp.tril(a) @ xp.tril(a).T),
    "blocks": lambda xp, a: xp.linalg.det(block_diag(xp, a, np.eye(12) + a[0, 0] / 99)),
    "kronecker": lambda xp, a: xp.linalg.det(kron(xp, a[:2, :2] / 3, np.eye(8) + a[3, 3] / 99)),
    "kronecker by one": lambda xp, a: xp.linalg.det(kron(xp, a, np.eye(1) + a[3, 3])),
}


def along_a_plane(function):
    return lambda xp, base, x: function(xp, base + x[0] * P + x[1] * Q)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_determinants_of_singular_and_nearly_singular_matrices(name):
    check(along_a_plane(FUNCTIONS[name]), BASES, [[0, 0]], tolerance=1e-8)


@pytest.mark.parametrize("name", ["plain", "stack"])
def test_second_derivatives_in_the_other_modes(name):
    check(along_a_plane(FUNCTIONS[name]), BASES, [[0, 0]], OTHER_SECOND, tolerance=1e-8)


def test_the_third_derivative_at_a_singular_matrix():
    def third(y, x):
        return tgraph.grad(tgraph.grad(tgraph.grad(y, x)[0], x)[0], x)

    shared = pytensor.shared(FULL, shape=(4, 4))
    function = compile_derivatives(lambda x: linalg.det(shared + x[0] * P), 1, [third])
    for base in BASES[3], BASES[6]:
        shared.set_value(base)
        cubic = np.linalg.det(P) * np.poly(-np.linalg.solve(P, base))[1]
        assert_allclose(function([0.0]), [[6 * cubic]], rtol=1e-6)


def from_logarithm(xp, a):
    sign, log = xp.linalg.slogdet(a)
    return sign * xp.exp(log)


DETOURS = {
    "from its logarithm": from_logarithm,
    "twice its logarithm": lambda xp, a: xp.exp(2 * xp.linalg.slogdet(a)[1]),
}


@pytest.mark.parametrize("name", DETOURS)
def test_a_determinant_that_comes_back_from_its_logarithm(name):
    check(along_a_plane(DETOURS[name]), BASES, [[0, 0]])


def test_a_badly_scaled_matrix_keeps_the_digits_of_its_hessian():
    scales = np.array([1e-6, 1e6, 1, 1e-3])

    def function(xp, a):
        return xp.linalg.det(a * scales[:, None] * scales[::-1]) / scales.prod() ** 2

    check(along_a_plane(function), BASES, [[0, 0]], tolerance=1e-7)


def test_a_ratio_of_determinants_that_are_out_of_range():
    x = pt.dscalar("x")
    ratio = linalg.det(1e100 * (FULL + x * P)) / linalg.det(1e100 * FULL + x * Q)
    got = tgraph.function([x], tgraph.grad(ratio, x))(0.0)
    assert_allclose(got, np.trace(np.linalg.solve(FULL, P)))


def test_the_hessian_in_the_entries_of_a_matrix_of_unknown_size():
    x = pt.dmatrix("x")
    point = np.arange(1, 10).reshape(3, 3) / 10
    symbol = np.zeros((3, 3, 3))
    for order in itertools.permutations(range(3)):
        symbol[order] = np.linalg.det(np.eye(3)[list(order)])
    want = np.einsum("ikm,jln,mn->ijkl", symbol, symbol, point).reshape(9, 9)
    got = tgraph.function([x], tgraph.hessian(linalg.det(x), [x], flat=True))(point)
    assert_allclose(got, want, atol=1e-12)


def factor(xp, name, a, **options):
    return getattr(scipy.linalg if xp is np else linalg, name)(a, **options)


@pytest.mark.parametrize("name", ["lu", "qr"])
def test_a_factorisation_has_derivatives_where_its_last_pivot_is_zero(name):
    def function(xp, a):
        *_, left, right = factor(xp, name, a)
        # The signs of a QR factorisation jump here.
        return (left**2 * P + right**2 * Q).sum()

    base = np.triu(FULL, 1) + np.diag([2.0, 3, 4, 0])
    base[1:3, :2] += 0.5
    check(along_a_plane(function), [base], [[0, 0]])


@pytest.mark.parametrize("name", ["lu", "qr"])
def test_an_early_pivot_that_is_lost_spoils_only_what_comes_after_it(name):
    def multiplied(xp, a):
        return (functools.reduce(xp.dot, factor(xp, name, a)) * FULL).sum()

    bases = [np.column_stack([P[0], P[0] * share, Q[0], Q[1]]) for share in (0, 0.3, 0.7)]
    check(along_a_plane(multiplied), bases, [[0, 0]], FIRST, may_be_loud=True)
    first_row = lambda xp, a: (factor(xp, name, a)[-1][0] ** 2).sum()  # noqa: E731
    check(along_a_plane(first_row), bases, [[0, 0]], FIRST)


def solve_positive(xp, a):
    return xp.linalg.solve(a, P) if xp is np else linalg.solve(a, P, assume_a="pos")


def square(xp, a):
    return xp.tril(a) @ xp.tril(a).T


STRUCTURED = {
    "factor of a diagonal": lambda xp, a: xp.linalg.cholesky(xp.diag(xp.diag(a) ** 2)),
    "factor of a masked diagonal": lambda xp, a: xp.linalg.cholesky(a**2 * np.eye(4)),
    "factor of a square": lambda xp, a: xp.linalg.cholesky(square(xp, a)),
    "factor of a scaled square": lambda xp, a: xp.linalg.cholesky(square(xp, a) * (2 + a[0, 1])),
    "solve with a square": lambda xp, a: solve_positive(xp, square(xp, a)),
    "solve with a diagonal": lambda xp, a: xp.linalg.solve(xp.diag(xp.diag(a)), xp.triu(a, 1)),
    "inverse of a triangle": lambda xp, a: xp.linalg.inv(xp.triu(a)),
    "inverse times": lambda xp, a: xp.linalg.inv(a) @ xp.tril(a, -1),
    "product with a diagonal": lambda xp, a: xp.diag(a[0]) @ a @ xp.diag(a[:, 1]),
    "diagonal of a product": lambda xp, a: xp.diag(a @ xp.sin(a)),
    "log determinant": lambda xp, a: xp.linalg.slogdet(square(xp, a))[1],
    "exponential": lambda xp, a: factor(xp, "expm", xp.triu(a, 1)),
    "inverse of a kronecker product": lambda xp, a: xp.linalg.inv(kron(xp, a, a.T))[:4, :4],
    "factor of blocks": lambda xp, a: xp.linalg.cholesky(block_diag(xp, a @ a.T, np.eye(12)))[
        :4, :4
    ],
}


@pytest.mark.parametrize("name", STRUCTURED)
def test_entries_that_are_zero_only_at_this_point_keep_their_derivatives(name):
    function = along_a_plane(lambda xp, a: (STRUCTURED[name](xp, a) * FULL).sum())
    check(function, [np.diag([1.0, -2, 3, 1.5])], [[0, 0]])


def test_the_factor_of_a_kronecker_product_reads_both_triangles_of_its_second_part():
    first, second, weights = P @ P.T + np.eye(4), Q @ Q.T + np.eye(4), rng.normal(size=(16, 16))
    b = pt.dmatrix("b")
    slope = tgraph.grad((linalg.cholesky(linalg.kron(first, b)) * weights).sum(), b)
    truth = differentiate(
        lambda x: (np.linalg.cholesky(np.kron(first, x.reshape(4, 4))) * weights).sum()
    )
    assert_allclose(tgraph.function([b], slope)(second).ravel(), truth(second.ravel()), atol=1e-8)
