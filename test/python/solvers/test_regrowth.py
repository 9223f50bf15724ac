"""An element that falls far below `atol` and grows back, against its logarithm's solution."""

import numpy as np
import pytensor.tensor as pt
import pytest
import scipy.integrate
from numpy.testing import assert_allclose

import tgraph

METHODS = ["auto", "explicit", "stiff"]


def solve_for_logarithms(rates, start, times):
    found = scipy.integrate.solve_ivp(
        lambda t, z: rates(t, np.exp(z)),
        (0, times[-1]),
        np.log(start),
        "DOP853",
        times,
        rtol=1e-12,
        atol=1e-12,
        max_step=times[-1] / 500,
    )
    return np.exp(found.y.T)


def solve(rates, start, times, **options):
    return tgraph.solve_ode(lambda t, y: y * pt.stack(rates(t, y)), start, times, **options)


def waves(births):
    return lambda t, y: [births * (1 / y[0] - 1) - 0.5 * y[1], 0.5 * y[0] - 0.2 - births]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("births", [2e-4, 4e-5])
def test_a_second_wave_comes_on_time(method, births):
    start, times = [0.999, 0.001], np.linspace(0.02, 1.2, 60) / births
    truth = solve_for_logarithms(waves(births), start, times)
    assert truth[:, 1].min() < 1e-30
    assert np.diff(truth[:, 0]).min() < -0.1
    own = tgraph.function([], solve(waves(births), start, times, method=method))()
    assert_allclose(own, truth, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("depth", [10, 100, 1000])
def test_a_trough_within_one_interval(method, depth):
    x = pt.tensor("x", shape=(2,))
    end = tgraph.solve_ode(lambda t, y: depth * (t - x[0]) * y, x[1], [2], method=method)[0]
    value, slopes = tgraph.function([x], [end, tgraph.grad(end, x)])([1, 3])
    assert_allclose([value, *slopes], [3, -6 * depth, 1], rtol=1e-3)


@pytest.mark.parametrize("shape", [(40,), (None,)])
def test_troughs_under_an_adjoint(shape):
    depths, times = pt.tensor("depths", shape=shape), np.array([1, 6, 2 * np.pi, 12.3])
    path = tgraph.solve_ode(lambda t, y: -depths * pt.sin(t) * y, pt.ones_like(depths), times)
    exact = pt.exp((np.cos(times)[:, None] - 1) * depths)
    own, truth = (
        tgraph.function([depths], [y, tgraph.grad(y.sum(), depths)])(np.linspace(0, 40, 40))
        for y in (path, exact)
    )
    for found, wanted in zip(own, truth, strict=True):
        assert_allclose(found, wanted, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_elements_that_grow_only_together(method):
    def rates(t, y):
        contact = 0.02 + (t < 10) + (t > 210)
        return [-contact * y[2], contact * y[0] * y[2] / y[1] - 0.4, 0.4 * y[1] / y[2] - 0.3]

    start, times = [0.98, 0.01, 0.01], np.arange(10, 600, 10)
    truth = solve_for_logarithms(rates, start, times)
    assert truth[20, 2] < 1e-20
    assert truth[-1, 0] < 0.2

    def slope(t, y):
        infections = (0.02 + (t < 10) + (t > 210)) * y[0] * y[2]
        return [-infections, infections - 0.4 * y[1], 0.4 * y[1] - 0.3 * y[2]]

    own = tgraph.function([], tgraph.solve_ode(slope, start, times, method=method))()
    assert_allclose(own, truth, rtol=1e-3, atol=1e-6)


def test_each_member_of_a_batch_has_its_own_troughs():
    depth, depths = pt.dscalar("depth"), pt.dvector("depths")
    end = tgraph.solve_ode(lambda t, y: depth * (t - 1) * y, 1, [1.95])[0]
    batch = [tgraph.vectorize(y, {depth: depths}) for y in (end, tgraph.grad(end, depth))]
    point = np.array([0, 300, 1, 50, -2, 100, 3, 5, 200, 7, 80])
    values, slopes = tgraph.function([depths], batch)(point)
    assert_allclose(values, np.exp(-0.04875 * point), rtol=1e-3)
    assert_allclose(slopes, -0.04875 * np.exp(-0.04875 * point), rtol=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_a_trough_too_deep_for_a_float_raises(method):
    end = tgraph.solve_ode(lambda t, y: 2000 * (t - 1) * y, 1, [2], method=method)
    with pytest.raises(tgraph.SolverError, match="solve for its logarithm"):
        tgraph.function([], end)()


def test_what_is_only_refilled_keeps_its_atol():
    """To follow each decay down to 1e-300 would take thousands of steps."""
    path = tgraph.solve_ode(
        lambda t, y: 100 * ((t % 10 < 1) - y), 1, [9, 10.5, 19, 20.01], max_steps=300
    )
    assert_allclose(tgraph.function([], path)(), [0, 1, 0, -np.expm1(-1)], atol=1e-5)
