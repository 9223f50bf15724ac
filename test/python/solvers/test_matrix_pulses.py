"""Pulses that are made by a factorisation, and factorisations that make none."""

import numpy as np
import pytensor.sparse
import pytensor.tensor as pt
import pytest
import scipy.integrate
from numpy.testing import assert_allclose
from pulses import by_integral, by_time, check_areas, resonance, tent, turn
from pytensor.tensor import linalg

import tgraph

ROTATION = np.linalg.qr(np.random.default_rng(1).normal(size=(3, 3)))[0]
FIRST = np.array([1.0, 0])


def with_eigenvalues(values):
    return (ROTATION * values) @ ROTATION.T


def mixing(find_vectors):
    """Of two levels that just miss each other."""
    levels = lambda u: pt.stack([pt.stack([u, 1]), pt.stack([1, -u])])  # noqa: E731
    return resonance(lambda u: 2 * find_vectors(levels(u))[:, 0].prod())


def with_corner(corner):
    return pt.stack([pt.stack([corner, 1]), pt.stack([1, 2])])


def sparse_scale(u):
    return pytensor.sparse.csr_from_dense(pt.eye(2) * pt.sqrt(1 + u * u))


def in_batch(factor):
    return lambda matrix: factor(pt.stack([matrix, 2 * matrix]))[0]


def solve_bands(matrix):
    return linalg.solve(matrix, FIRST, assume_a="tridiagonal", b_ndim=1)


MATRIX_PULSES = {
    "eigenvalue": lambda t, c, w: linalg.eigh(with_eigenvalues(tent(t, c, w)))[0][1] / w**2,
    "pencil": lambda t, c, w: (
        linalg.eigvalsh(with_eigenvalues(tent(t, c, w)), 2 * pt.eye(3))[1] * 2 / w**2
    ),
    "singular value": lambda t, c, w: (
        (linalg.svd(pt.diag(tent(t, c, w) + 128), compute_uv=False)[1] - 128) / w**2
    ),
    "eigh": mixing(lambda a: linalg.eigh(a)[1]),
    "svd": mixing(lambda a: linalg.svd(a + 2e6 * np.eye(2))[0]),
    "eig": mixing(lambda a: linalg.eig(a)[1].real),
    "eig in a batch": mixing(in_batch(lambda a: linalg.eig(a)[1].real)),
    "schur": mixing(lambda a: linalg.schur(a, sort="lhp")[1]),
    "qz": mixing(lambda a: linalg.qz(a, 1e3 * pt.eye(2))[2]),
    "qr": resonance(lambda u: linalg.qr(turn(u))[0][1, 0]),
    "cholesky": resonance(lambda u: linalg.cholesky(with_corner(1 + u * u))[1, 0]),
    "lu": resonance(lambda u: linalg.lu_factor(with_corner(pt.sqrt(1 + u * u)))[0][1, 0]),
    "pinv": resonance(lambda u: linalg.pinv(pt.stack([u, 1])[:, None])),
    "sylvester": resonance(
        lambda u: linalg.solve_sylvester(turn(u), pt.zeros((1, 1)), FIRST[:, None])
    ),
    "tridiagonal": resonance(lambda u: solve_bands(turn(u))),
    "tridiagonal in a batch": resonance(lambda u: in_batch(solve_bands)(turn(u))),
    "sparse": resonance(lambda u: tgraph.sparse.solve(sparse_scale(u), FIRST)),
}


@pytest.mark.parametrize("solve", [by_time, by_integral])
@pytest.mark.parametrize("name", MATRIX_PULSES)
def test_a_pulse_from_a_matrix_is_not_missed(name, solve):
    check_areas(MATRIX_PULSES[name], solve, count=4)


def zeeman(t):
    """Levels that are equal at first, and then cross many times."""
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(12, 12)))[0]
    return (basis * (np.repeat([0.0, 1, 2], 4) + t * np.tile([-1.5, -0.5, 0.5, 1.5], 3))) @ basis.T


def covariance(xp, t):
    x = np.linspace(0, 1, 20)
    return xp.exp(-((x[:, None] - x) ** 2) / (0.1 + t) ** 2)


def exponential_corner(xp, matrix):
    values, vectors = xp.linalg.eigh(matrix)
    return (vectors[0] ** 2 * xp.exp(-values)).sum()


CALM = {
    "crossings": lambda xp, t: xp.exp(-xp.linalg.eigh(zeeman(t))[0]).sum(),
    "vectors at crossings": lambda xp, t: exponential_corner(xp, zeeman(t)),
    "values lost in rounding": lambda xp, t: exponential_corner(xp, covariance(xp, t)),
    "low rank": lambda xp, t: xp.linalg.pinv(np.arange(3)[:, None] + t * np.ones(2)).sum(),
    "ties": lambda xp, t: xp.sort(xp.maximum(np.arange(8) / 4 - t, 0)) @ np.arange(8),
    "infinities": lambda xp, t: xp.sort(xp.stack([t, np.inf, -np.inf, 1, np.inf]))[1],
    "nothing": lambda xp, t: t + xp.sort(t * np.zeros(0)).sum(),
}


@pytest.mark.parametrize("name", CALM)
def test_ties_and_rounding_hold_nothing_up(name):
    function = CALM[name]
    exact = scipy.integrate.quad(lambda t: function(np, t), 0, 2, points=np.arange(1, 8) / 4)[0]
    area = tgraph.integrate(lambda t: function(pt, t), 0, 2)
    path = tgraph.solve_ode(lambda t, y: function(pt, t), 0, [2], rtol=1e-8, max_steps=5000)
    assert_allclose(tgraph.function([], [area, path[0]])(), exact, rtol=1e-6)
