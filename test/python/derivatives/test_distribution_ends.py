"""Special functions at the ends of their ranges, against mpmath's derivatives from inside."""

import itertools

import mpmath as mp
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose

import tgraph


def lower_gamma(a, x):
    return mp.gammainc(a, 0, x, regularized=True)


def lower_beta(a, b, x):
    if x > 0.5:
        return 1 - lower_beta(b, a, 1 - x)
    return mp.betainc(a, b, 0, x, regularized=True)


def differentiate(function, point, *axes):
    """By differences that step down in the last argument if it is 1, and otherwise up."""
    with mp.workdps(150):
        step = mp.mpf(10) ** -40
        total = 0
        for corner in itertools.product((0, 1), repeat=len(axes)):
            moved, weight = [mp.mpf(x) for x in point], 1
            for axis, is_moved in zip(axes, corner, strict=True):
                own = -step if axis == len(point) - 1 and point[axis] == 1 else step
                moved[axis] += own * is_moved
                weight *= (2 * is_moved - 1) / own
            total += weight * function(*moved)
        return float(total)


def check(build, reference, points, varied):
    """The gradient in both modes, and the Hessian, in the arguments at `varied`."""
    variables = pt.dscalars(len(points[0]) + 1)[1:]
    y, wrt = build(*variables), [variables[axis] for axis in varied]
    forwards = [tgraph.jvp(y, x, np.float64(1)) for x in wrt]
    outputs = [pt.stack(tgraph.grad(y, wrt)), pt.stack(forwards), tgraph.hessian(y, wrt, flat=True)]
    function = tgraph.function(variables, outputs)
    for point in points:
        slopes = [differentiate(reference, point, i) for i in varied]
        curvatures = [[differentiate(reference, point, i, j) for j in varied] for i in varied]
        for got, want in zip(function(*point), [slopes, slopes, curvatures], strict=True):
            assert_allclose(got, want, rtol=1e-11, atol=1e-14, err_msg=f"at {point}")


def forms(share, log, log1p):
    """Functions of a share that are finite where it is 0, given its operands but the last."""
    return {
        "share": lambda *x: share(*x),
        "log of the complement": lambda *x: log1p(-share(*x)),
        "log of a difference": lambda *x: log(share(*x[:-1], 0.875) - share(*x)),
    }


@pytest.mark.parametrize("form", forms(None, None, None))
def test_the_gamma_distribution_function_at_zero(form):
    pair = forms(pt.gammainc, pt.log, pt.log1p)[form], forms(lower_gamma, mp.log, mp.log1p)[form]
    check(*pair, [(a, x) for a in (1, 2, 3, 2.5, 12) for x in (0, 1e-17, 1e-5)], [1])
    check(*pair, [(2, 0), (2.5, 0), (3, 0), (40, 0), (1, 1e-9), (2, 0.25)], [0, 1])
    check(*pair, [(0.5, 0), (1, 0), (2, 0)], [0])


@pytest.mark.parametrize("form", forms(None, None, None))
def test_the_beta_distribution_function_at_zero(form):
    pair = forms(pt.betainc, pt.log, pt.log1p)[form], forms(lower_beta, mp.log, mp.log1p)[form]
    check(*pair, [(a, b, x) for a in (1, 2, 3) for b in (0.5, 1, 4) for x in (0, 1e-17)], [1, 2])
    check(*pair, [(2, 1, 0), (2.5, 0.5, 0), (900, 900, 0), (1, 2, 0.01)], [0, 1, 2])


@pytest.mark.parametrize(
    ("build", "reference"),
    [
        (pt.betainc, lower_beta),
        (lambda *x: pt.log(pt.betainc(*x)), lambda *x: mp.log(lower_beta(*x))),
        (
            lambda a, b, x: pt.log(pt.betainc(a, b, x) - pt.betainc(a, b, 0.75)),
            lambda a, b, x: mp.log(lower_beta(a, b, x) - lower_beta(a, b, 0.75)),
        ),
    ],
)
def test_the_beta_distribution_function_at_one(build, reference):
    check(build, reference, [(a, b, 1) for a in (0.5, 1, 4) for b in (1, 2, 3)], [0, 2])
    check(build, reference, [(1, 2, 1), (0.5, 2.5, 1)], [0, 1, 2])


@pytest.mark.parametrize(
    ("law", "share"),
    [
        (lambda rate: pm.Exponential.dist(rate), lambda rate, x: -mp.expm1(-rate * x)),
        (lambda rate: pm.Gamma.dist(1, rate), lambda rate, x: -mp.expm1(-rate * x)),
        (lambda rate: pm.Gamma.dist(2, rate), lambda rate, x: lower_gamma(2, rate * x)),
    ],
)
def test_a_truncation_that_starts_at_zero(law, share):
    def build(rate, start):
        return pm.logp(law(rate), 1.0) - pm.logp(pm.Truncated.dist(law(rate), start, 2.0), 1.0)

    def reference(rate, start):
        return mp.log(share(rate, 2) - share(rate, start))

    check(build, reference, [(1.5, 0), (1.5, 1e-12)], [0, 1])


def test_a_density_with_a_pole_has_no_finite_slope():
    a, x = pt.dscalars(2)
    shares = [pt.gammainc(a, x), pt.log(pt.gammaincc(a, x)), pt.log1p(-pt.betainc(a, 2.0, x))]
    slopes = tgraph.function([a, x], [tgraph.grad(y, x) for y in shares])(0.5, 0)
    assert slopes == [np.inf, -np.inf, -np.inf]


def test_quantiles_at_the_ends():
    check(pt.gammaincinv, lambda _, p: -mp.log1p(-p), [(1, 0)], [1])
    check(pt.gammainccinv, lambda _, q: -mp.log(q), [(1, 1)], [1])
    check(pt.betaincinv, lambda _, b, p: 1 - (1 - p) ** (1 / b), [(1, 3, 0), (1, 1, 1)], [2])
    check(pt.betaincinv, lambda _, b, p: 1 - (1 - p) ** (1 / b), [(1, 3, 0)], [1, 2])
    check(pt.gammaincinv, lambda _, p: p, [(0.5, 0), (1, 0), (3, 0)], [0])
    check(pt.betaincinv, lambda *x: x[2], [(0.5, 2, 0), (3, 2, 0), (3, 2, 1), (3, 0.5, 1)], [0, 1])


@pytest.mark.parametrize(
    ("build", "reference"),
    [
        (pt.jv, mp.besselj),
        (pt.iv, mp.besseli),
        (lambda v, x: pt.log1p(pt.iv(v, x)), lambda v, x: mp.log1p(mp.besseli(v, x))),
    ],
)
def test_bessel_functions_at_zero(build, reference):
    check(build, reference, [(v, 0) for v in (0, 1, 2, 3, 2.5)], [1])
    check(build, reference, [(2, 0), (2.5, 0), (3, 0)], [0, 1])
