"""Censored and truncated likelihoods far in their tails, against mpmath."""

import mpmath as mp
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose

import tgraph


def gamma_tail(a, x, is_upper):
    return mp.gammainc(a, *((x, mp.inf) if is_upper else (0, x)), regularized=True)


def beta_tail(a, b, x, is_upper):
    return mp.betainc(*((b, a, 0, 1 - x) if is_upper else (a, b, 0, x)), regularized=True)


def from_upper(upper):
    return lambda *x: upper(*x[:-1]) if x[-1] else 1 - upper(*x[:-1])


def normal_tail(z, is_upper):
    return mp.ncdf(-z if is_upper else z)


# A law, its share below or above x, three values of x, and parameters for which those are typical
# or far in either tail.
LAWS = {
    "Normal": (
        pm.Normal,
        lambda m, s, x, upper: normal_tail((x - m) / s, upper),
        (1, 1.5, 2),
        [(1, 1), (-60, 0.9), (70, 1.1)],
    ),
    "LogNormal": (
        pm.LogNormal,
        lambda m, s, x, upper: normal_tail((mp.log(x) - m) / s, upper),
        (1, 1.5, 2),
        [(0, 1), (-30, 0.5), (30, 0.5)],
    ),
    "Weibull": (
        pm.Weibull,
        from_upper(lambda k, s, x: mp.exp(-((x / s) ** k))),
        (20, 25, 30),
        [(1.5, 20), (3, 2), (9, 4000)],
    ),
    "Exponential": (
        lambda a, b: pm.Exponential.dist(a * b),
        from_upper(lambda a, b, x: mp.exp(-a * b * x)),
        (1, 1.5, 2),
        [(1, 1), (30, 40), (1e-9, 1e-9)],
    ),
    "HalfNormal": (
        lambda a, b: pm.HalfNormal.dist(a * b),
        from_upper(lambda a, b, x: mp.erfc(x / (a * b * mp.sqrt(2)))),
        (1, 1.5, 2),
        [(1, 1), (0.1, 0.2), (30, 30)],
    ),
    "Gamma": (
        pm.Gamma,
        lambda a, b, x, upper: gamma_tail(a, b * x, upper),
        (1, 1.5, 2),
        [(2, 1), (2.5, 900), (400, 3)],
    ),
    "InverseGamma": (
        pm.InverseGamma,
        lambda a, b, x, upper: gamma_tail(a, b / x, not upper),
        (1, 1.5, 2),
        [(2, 1), (2.5, 1900), (400, 3)],
    ),
    "Beta": (
        pm.Beta,
        beta_tail,
        (0.4, 0.5, 0.6),
        [(2, 3), (2.5, 2000), (2000, 2.5)],
    ),
    "Logistic": (
        pm.Logistic,
        lambda m, s, x, upper: mp.sigmoid((m - x if upper else x - m) / s),
        (1, 1.5, 2),
        [(1, 1), (-900, 1), (900, 1)],
    ),
    "Laplace": (
        pm.Laplace,
        lambda m, b, x, upper: (
            mp.exp(-abs(x - m) / b) / 2 if (x > m) == upper else 1 - mp.exp(-abs(x - m) / b) / 2
        ),
        (1, 1.5, 2),
        [(0.5, 1), (-900, 1), (900, 1)],
    ),
}


def check_to_second_order(log, variables, reference, points, rtol=1e-7):
    outputs = [
        log,
        pt.stack(tgraph.grad(log, variables)),
        tgraph.hessian(log, variables, flat=True),
    ]
    function = tgraph.function(variables, outputs)
    steps = np.eye(len(variables), dtype=int)
    for point in points:
        with mp.workdps(60):
            at = [mp.mpf(x) for x in point]

            def differentiate(orders, at=at):
                return float(mp.diff(reference, at, orders.tolist(), h=mp.mpf(10) ** -22))

            slopes = [differentiate(step) for step in steps]
            curvatures = [[differentiate(a + b) for a in steps] for b in steps]
            expected = float(reference(*at)), slopes, curvatures
        for actual, wanted in zip(function(*point), expected, strict=True):
            assert np.isfinite(wanted).all()
            floor = rtol * max(np.abs(wanted).max() * 1e-3, 1e-4)
            assert_allclose(actual, wanted, rtol, floor, err_msg=f"at {point}")


@pytest.mark.parametrize("kind", ["left", "right", "interval"])
@pytest.mark.parametrize("name", LAWS)
def test_the_share_of_a_law(name, kind):
    law, share, (low, middle, high), points = LAWS[name]
    parameters = pt.dscalars(2)
    base = getattr(law, "dist", law)(*parameters)

    def find_share(*p):
        if kind != "interval":
            return share(*p, mp.mpf(middle), kind == "right")
        is_upper = share(*p, mp.mpf(low), False) > 0.5
        return abs(share(*p, mp.mpf(high), is_upper) - share(*p, mp.mpf(low), is_upper))

    value = np.float64(middle)
    if kind == "interval":
        log = pm.logp(base, value) - pm.logp(pm.Truncated.dist(base, low, high), value)
    else:
        bounds = (value, None) if kind == "left" else (None, value)
        log = pm.logp(pm.Censored.dist(base, *bounds), value)
    check_to_second_order(log, parameters, lambda *p: mp.log(find_share(*p)), points)


def normal_interval(x, y):
    return mp.log(mp.ncdf(x) - mp.ncdf(y) if y < 0 else mp.ncdf(-y) - mp.ncdf(-x))


@pytest.mark.parametrize(
    "cdf",
    [
        pm.math.invprobit,
        lambda z: (1 + pt.erf(z / np.sqrt(2))) / 2,
        lambda z: pt.erf(z / np.sqrt(2)) / 2,
    ],
    ids=["erfc", "one plus erf", "erf"],
)
def test_a_difference_of_normal_shares(cdf):
    x, y = pt.dscalars(2)
    points = [(0.3, -0.2), (12, 11), (51, 50), (-50, -51), (40, -40), (2, 0.1)]
    check_to_second_order(pt.log(cdf(x) - cdf(y)), [x, y], normal_interval, points)


def test_a_difference_of_gamma_shares():
    a, x = pt.dscalars(2)

    def reference(a, x):
        return mp.log(mp.gammainc(a, x, 2 * x, regularized=True))

    log = pt.log(pt.gammainc(a, 2 * x) - pt.gammainc(a, x))
    check_to_second_order(log, [a, x], reference, [(2, 1), (3, 1000), (500, 2), (0.01, 0.5)])


@pytest.mark.parametrize("is_upper", [False, True])
def test_incomplete_functions_in_all_their_arguments(is_upper):
    a, b, x = pt.dscalars(3)
    log = (lambda p: pt.log1p(-p)) if is_upper else pt.log
    shapes = [1e-3, 0.5, 1, 3, 40, 3000]
    check_to_second_order(
        log(pt.gammainc(a, x)),
        [a, x],
        lambda a, x: mp.log(gamma_tail(a, x, is_upper)),
        [(a, x) for a in shapes for x in (1e-6, 0.9, 4, 41, 3010)],
    )
    check_to_second_order(
        log(pt.betainc(a, b, x)),
        [a, b, x],
        lambda a, b, x: mp.log(beta_tail(a, b, x, is_upper)),
        [(a, b, x) for a in shapes[:5:2] for b in (0.5, 3, 300) for x in (1e-5, 0.3, 0.99)],
    )


def test_an_infinite_bound_in_a_vector():
    mean, scale = pt.dscalars(2)
    law = pm.TruncatedNormal.dist(mean, scale, lower=[0, -np.inf], upper=[np.inf, 4.0])

    def reference(m, s):
        densities = mp.npdf(1, m, s) * mp.npdf(2, m, s)
        return mp.log(densities / (mp.ncdf(m / s) * mp.ncdf((4 - m) / s)))

    log = pm.logp(law, np.array([1.0, 2.0])).sum()
    check_to_second_order(log, [mean, scale], reference, [(0.3, 1.2), (-40, 1), (50, 1)])


def test_a_probit_link_from_a_poor_start():
    slope = pt.dscalar()
    law = pm.Bernoulli.dist(pm.math.invprobit(slope * np.array([20.0, 60.0])))
    check_to_second_order(
        pm.logp(law, np.array([1, 0])).sum(),
        [slope],
        lambda b: mp.log(mp.ncdf(20 * b) * mp.ncdf(-60 * b)),
        [(0.01,), (0.2,), (-0.5,), (0.9,), (-3,)],
    )


@pytest.mark.parametrize("z", [-30, -1, 0, 0.5, 0.999, 1])
def test_the_hypergeometric_function_in_its_parameters(z):
    parameters = pt.dscalars(3)
    check_to_second_order(
        pt.hyp2f1(*parameters, np.float64(z)),
        parameters,
        lambda *p: mp.hyp2f1(*p, z),
        [(1, 2.5, 9.25), (-3, 0.5, 1.25), (0.5, -2.1, 41)],
    )
