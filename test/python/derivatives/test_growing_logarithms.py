"""Logarithms of what overflows or cancels: running sums, and hyperbolic and Bessel functions."""

import types

import mpmath as mp
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose

import tgraph
import tgraph.pymc

EXACT = types.SimpleNamespace(
    **{name: getattr(mp, name) for name in ("log", "log1p", "exp", "cosh", "sinh", "tanh")},
    i0=lambda x: mp.besseli(0, x),
    i1=lambda x: mp.besseli(1, x),
)
EVERYWHERE = [0, 1e-9, -0.75, 1, -1, 3, 20, -20, 25, -400, 2000]
POSITIVE = [1e-9, 0.75, 1, 20, 25, 2000]
FORMULAS = {
    "i0": (lambda m, x: m.log(m.i0(x)), EVERYWHERE),
    "von Mises": (lambda m, x: m.log(m.exp(x / 2) / (2 * np.pi * m.i0(x))), EVERYWHERE),
    "i1": (lambda m, x: m.log(m.i1(x)), POSITIVE),
    "size of i1": (lambda m, x: m.log(abs(m.i1(-x))), POSITIVE),
    "cosh": (lambda m, x: m.log(m.cosh(x)), EVERYWHERE),
    "squared secant": (lambda m, x: m.log(0.25 / m.cosh(x / 2) ** 2), EVERYWHERE),
    "power of cosh": (lambda m, x: m.log(m.cosh(x) ** -1.5), EVERYWHERE),
    "sinh": (lambda m, x: m.log(m.sinh(x)), POSITIVE),
    "size of sinh": (lambda m, x: m.log(abs(3 * m.sinh(-x))), POSITIVE),
    "slope of tanh": (lambda m, x: m.log(1 - m.tanh(x) ** 2), EVERYWHERE),
    "by log1p": (lambda m, x: m.log1p(-m.tanh(x) * m.tanh(x)), EVERYWHERE),
    "scaled": (lambda m, x: m.log(3 * (1 - m.tanh(x) ** 2)), EVERYWHERE),
    "negated": (lambda m, x: m.log(abs(m.tanh(x) ** 2 - 1)), EVERYWHERE),
    "factored": (lambda m, x: m.log((1 - m.tanh(x)) * (1 + m.tanh(x))), [0, 0.5, -3, 25, -400]),
    "one side": (lambda m, x: m.log1p(-m.tanh(x)), EVERYWHERE),
    "as a share": (lambda m, x: m.log(0.5 + 0.5 * m.tanh(x)), EVERYWHERE),
}


@pytest.mark.parametrize("name", FORMULAS)
def test_a_logarithm_and_its_derivatives(name):
    formula, points = FORMULAS[name]
    x = pt.dvector("x")
    y = formula(pt, x)
    slope = tgraph.grad(y.sum(), x)
    got = tgraph.function([x], [y, slope, tgraph.grad(slope.sum(), x)])(points)
    for point, *own in zip(points, *got, strict=True):
        with mp.workdps(80 + (0 if "i0" in name else min(abs(int(point)), 2000))):
            step = mp.mpf(10) ** -30
            low, middle, high = (formula(EXACT, mp.mpf(point) + k * step) for k in (-1, 0, 1))
            want = middle, (high - low) / (2 * step), (high - 2 * middle + low) / step**2
        assert_allclose(own[0], float(want[0]), rtol=1e-13, atol=2e-16, err_msg=f"at {point}")
        assert_allclose(own[1], float(want[1]), rtol=1e-12, atol=1e-40, err_msg=f"at {point}")
        assert_allclose(own[2], float(want[2]), rtol=1e-11, atol=2e-15, err_msg=f"at {point}")


def test_a_ratio_of_bessel_functions():
    x, points = pt.dvector("x"), np.array(POSITIVE)
    ratio = pt.i1(x) / pt.i0(x)
    got = tgraph.function([x], [ratio, tgraph.grad(ratio.sum(), x)])(points)
    want = np.array([float(EXACT.i1(own) / EXACT.i0(own)) for own in points])
    assert_allclose(got[0], want, rtol=1e-14)
    assert_allclose(got[1], 1 - want / points - want**2, atol=1e-14)


def test_single_precision():
    x = pt.fscalar("x")
    logs = [pt.log(pt.i0(x)), pt.log(pt.cosh(x)), pt.log(1 - pt.tanh(x) ** 2)]
    slopes = tgraph.function([x], [tgraph.grad(y, x) for y in logs])(np.float32(200))
    assert_allclose(slopes, [float(mp.besseli(1, 200) / mp.besseli(0, 200)), 1, -2], rtol=1e-5)


def get_running_shares(z, weights):
    """The logarithms of the running sums, and each term's share of each sum."""
    terms = [w * mp.exp(x) for x, w in zip(z, weights, strict=True)]
    sums = np.cumsum(terms)
    shares = np.tril([[float(term / total) for term in terms] for total in sums])
    return np.array([float(mp.log(total)) for total in sums]), shares


@pytest.mark.parametrize("weights", [None, [2, 0, 0.5, 1], [2, -0.25, 0.5, 0]])
@pytest.mark.parametrize(
    "z", [[0.5, -1, 2, 0], [1, 1, 1, 1], [820, 240, 760, 830], [-2000, -2001, 900, -np.inf]]
)
def test_running_sums_of_exponentials(z, weights):
    x, w = pt.dvectors("x", "w")
    logs = pt.log(pt.cumsum(w * pt.exp(x) if weights else pt.exp(x)))
    outputs = [logs, tgraph.grad(logs.sum(), x), tgraph.hessian(logs.sum(), x)]
    got = tgraph.function([x, w], outputs, on_unused_input="ignore")(z, weights or [])
    values, shares = get_running_shares(z, weights or [1] * 4)
    want = values, shares.sum(0), np.diag(shares.sum(0)) - shares.T @ shares
    for actual, expected in zip(got, want, strict=True):
        assert_allclose(actual, expected, rtol=1e-12, atol=1e-14)


def test_a_weight_of_zero_sets_no_scale_and_has_a_slope():
    x, w = pt.dvectors("x", "w")
    last = pt.log(pt.cumsum(w * pt.exp(x)))[-1]
    function = tgraph.function([x, w], [last, *tgraph.grad(last, [x, w])])
    value, slope, _ = function([5000, -900, 5000], [0, 2, 0])
    assert_allclose([value, *slope], [np.log(2) - 900, 0, 1, 0])
    assert_allclose(function([1, 2, 3], [0, 2, 0])[2], np.exp([-1, 0, 1]) / 2)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("axis", [0, 1, None])
def test_running_sums_from_the_end_along_any_axis(axis, dtype):
    x = pt.matrix("x", dtype=dtype)
    function = tgraph.function([x], pt.log(pt.cumsum(3 * pt.exp(x)[::-1, ::-1], axis)[::-1]))
    z = np.array([[900, 901, -900], [-901, 0, 900]], dtype)
    turned = z[::-1, ::-1] if axis is not None else z[::-1, ::-1].ravel()
    assert_allclose(function(z), np.log(3) + np.logaddexp.accumulate(turned, axis or 0)[::-1], 1e-6)
    assert function(z[:0]).size == 0


def test_running_sums_that_start_with_nothing():
    x, w = pt.dvectors("x", "w")
    last = pt.log(pt.cumsum(pt.exp(x + pt.log(w))))[-1]
    function = tgraph.function([x, w], [last, *tgraph.grad(last, [x, w])])
    value, slope, _ = function([-np.inf, -900], [1, 2])
    assert_allclose([value, *slope], [np.log(2) - 900, 0, 1])
    assert_allclose(function([1, 2], [0, 2])[2], np.exp([-1, 0]) / 2)


def test_ratios_to_a_running_sum():
    x, z = pt.dvector("x"), [820, 240, 821, -900]
    risks, ages = pt.exp(x), np.array([3.0, -1, 0, 2])
    means = pt.cumsum(ages * risks) / pt.cumsum(risks)
    outputs = [risks * (1 / pt.cumsum(risks)), means, tgraph.jacobian(means, x)]
    shares = get_running_shares(z, [1] * 4)[1]
    want = np.diag(shares), shares @ ages, shares * (ages - (shares @ ages)[:, None])
    for actual, expected in zip(tgraph.function([x], outputs)(z), want, strict=True):
        assert_allclose(actual, expected, rtol=1e-12, atol=1e-12)


def test_a_cox_likelihood_with_an_unscaled_predictor():
    x = np.array([410.0, 120, 380, 415])
    with pm.Model() as model:
        z = pm.Flat("slope") * x
        pm.Potential("cox", (z - pt.log(pt.cumsum(pt.exp(z)))).sum())
    value, gradient = tgraph.pymc.compile_model(model).logp_func(np.array([2.0]))
    logs, shares = get_running_shares(2 * x, [1] * 4)
    assert_allclose([value, *gradient], [(2 * x - logs).sum(), (x - shares @ x).sum()])
