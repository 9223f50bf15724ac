"""`tgraph.integrate`, against closed forms."""

import numpy as np
import pytensor.tensor as pt
import pytest
import scipy.special
from numpy import inf
from numpy.testing import assert_allclose

import tgraph

# The integrand and its limits, the integral, and the parameter.
CASES = {
    "smooth": (lambda a: (lambda t: pt.exp(a * t), 0, 2), lambda a: pt.expm1(2 * a) / a, 0.7),
    "reversed": (lambda a: (lambda t: t * t, a, -1), lambda a: -(1 + a**3) / 3, 0.7),
    "empty": (lambda a: (lambda t: pt.cos(t), 1, a), lambda a: pt.sin(a) - np.sin(1), 1),
    "gamma": (lambda a: (lambda t: t ** (a - 1) * pt.exp(-t), 0, inf), pt.gamma, 0.6),
    "steep gamma": (lambda a: (lambda t: t ** (a - 1) * pt.exp(-t), 0, inf), pt.gamma, 0.02),
    "gamma that overflows": (lambda a: (lambda t: t ** (a - 1) * pt.exp(-t), 0, inf), pt.gamma, 50),
    "beta": (
        lambda a: (lambda t: (t * (1 - t)) ** (a - 1), 0, 1),
        lambda a: pt.gamma(a) ** 2 / pt.gamma(2 * a),
        0.4,
    ),
    "moving singularity": (
        lambda a: (lambda t: 1 / pt.sqrt(a - t), 0, a),
        lambda a: 2 * pt.sqrt(a),
        3,
    ),
    "logarithm": (lambda a: (lambda t: pt.log(a * t), 0, 1), lambda a: pt.log(a) - 1, 0.7),
    "heavy tail": (lambda a: (lambda t: t**-a, 1, inf), lambda a: 1 / (a - 1), 1.05),
    "lower tail": (lambda a: (lambda t: pt.exp(t), -inf, a), pt.exp, -40),
    "whole line": (lambda a: (lambda t: 1 / (a * a + t * t), -inf, inf), lambda a: np.pi / a, 1e-6),
    "far peak": (
        lambda a: (lambda t: pt.exp(-a * (t - 1000) ** 2), -inf, inf),
        lambda a: pt.sqrt(np.pi / a),
        0.5,
    ),
    "narrow peak": (
        lambda a: (lambda t: pt.exp(-a * (t - 0.3) ** 2), -100, 100),
        lambda a: pt.sqrt(np.pi / a),
        1e3,
    ),
    "tiny scale": (lambda a: (lambda t: pt.exp(-1e30 * a * t), 0, inf), lambda a: 1e-30 / a, 2),
    "oscillating": (lambda a: (lambda t: pt.cos(a * t), 0, 1), lambda a: pt.sin(a) / a, 300),
    "moving step": (lambda a: (lambda t: pt.switch(t < a, t, 0), 0, 1), lambda a: a * a / 2, 0.3),
    "moving kink": (lambda a: (lambda t: abs(t - a), 0, 1), lambda a: a * a - a + 0.5, 0.3),
    "zero amplitude": (
        lambda a: (lambda t: pt.sin(a) * pt.sqrt(t), 0, 1),
        lambda a: pt.sin(a) / 1.5,
        0,
    ),
    "array": (
        lambda a: (lambda t: t ** (a + np.arange(3)), 0, 1),
        lambda a: 1 / (a + np.arange(1, 4)),
        0.5,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_an_integral_and_two_derivatives(name):
    make, exact, point = CASES[name]
    a = pt.dscalar("a")

    def evaluate(area):
        slope = tgraph.grad(area.sum(), a)
        return tgraph.function([a], [area.sum(), slope, tgraph.grad(slope, a)])(point)

    own, truth = evaluate(tgraph.integrate(*make(a), rtol=1e-7)), evaluate(exact(a))
    assert_allclose(own, truth, rtol=2e-7, atol=1e-14 * max(np.abs(truth)))


def test_an_integral_of_zero():
    area = tgraph.integrate(lambda t: t * pt.exp(-t * t), -inf, inf)
    assert abs(tgraph.function([], area)()) < 1e-14


def test_many_parameters_in_reverse():
    c, end = pt.dvector("c"), pt.dscalar("end")
    area = tgraph.integrate(lambda t: (c * t ** pt.arange(c.size)).sum() / pt.sqrt(t), 0, end)
    slopes, rate = tgraph.function([c, end], tgraph.grad(area, [c, end]))(np.ones(30), 1)
    assert_allclose([*slopes, rate], [*1 / (np.arange(30) + 0.5), 30], rtol=1e-7)


def test_a_batch_mixes_finite_and_infinite_limits():
    end, ends, rate = pt.dscalar("end"), pt.dvector("ends"), pt.dscalar("rate")
    areas = tgraph.vectorize(tgraph.integrate(lambda t: pt.exp(-rate * t), 0, end), {end: ends})
    points = np.r_[np.linspace(0, 400, 140), inf]
    values, slopes = tgraph.function([ends, rate], [areas, tgraph.grad(areas.sum(), ends)])(
        points, 2
    )
    assert_allclose(values, -np.expm1(-2 * points) / 2, rtol=1e-8)
    assert_allclose(slopes, np.exp(-2 * points), atol=1e-9)


def test_a_double_integral_of_a_complex_function():
    area = tgraph.integrate(lambda s: tgraph.integrate(lambda t: pt.exp(1j * t), 0, s), 0, 1)
    assert_allclose(tgraph.function([], area)(), 1 + 1j - np.exp(1j), rtol=1e-8)


@pytest.mark.parametrize(
    ("integrand", "start", "end"),
    [
        (lambda t: 1 / t, 0, 1),
        (lambda t: 1 / t, 1, inf),
        (lambda t: 1 / (t - 0.3), 0, 1),
        (lambda t: pt.sin(t), 0, inf),
        (lambda t: pt.sqrt(t), -1, 1),
        (lambda t: t, 0, np.nan),
    ],
)
def test_what_does_not_converge_raises(integrand, start, end):
    function = tgraph.function([], tgraph.integrate(integrand, start, end))
    with pytest.raises(tgraph.SolverError, match=f"(?s)from {start} to {end} .*test_integrals.py"):
        function()


def test_a_step_that_cannot_be_foreseen_has_a_value_and_no_derivative():
    a = pt.dscalar("a")
    area = tgraph.integrate(lambda t: t * t < a, 0, 1)
    assert_allclose(tgraph.function([a], area)(0.09), 0.3, rtol=1e-7)
    with pytest.raises(NotImplementedError, match=r"jumps near 0\.(3|2999)"):
        tgraph.function([a], tgraph.grad(area, a))(0.09)


def test_a_steep_tail_that_starts_far_from_0():
    start = pt.dscalar("start")
    area = tgraph.integrate(lambda t: pt.exp(-(((t - 37.3) / 1e-3) ** 2)), start, start + 0.01)
    own = tgraph.function([start], area)
    depths = np.arange(26)
    exact = 1e-3 * np.sqrt(np.pi) / 2 * scipy.special.erfc(depths)
    assert_allclose([own(37.3 + 1e-3 * depth) for depth in depths], exact, rtol=2e-8)


def test_a_derivative_that_is_only_the_rounding_of_the_function():
    centre = pt.dscalar("centre")
    area = tgraph.integrate(lambda t: pt.exp(-(((t + 58 - centre) / 1e-3) ** 2)), 0, 1)
    assert abs(tgraph.function([centre], tgraph.grad(area, centre))(58.4)) < 1e-9
