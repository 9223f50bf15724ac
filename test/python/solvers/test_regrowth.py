"""An element that falls far below `atol` and grows back, and its neighbours that do not."""

import numpy as np
import pytensor.tensor as pt
import pytest
import scipy.integrate
import scipy.stats
from numpy.testing import assert_allclose

import tgraph

METHODS = ["auto", "explicit", "stiff"]


@np.errstate(all="ignore")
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


def solve_relatively(slope, start, end):
    options = {"rtol": 1e-11, "atol": 1e-200, "first_step": 1e-3}
    return scipy.integrate.solve_ivp(slope, (0, end), start, "DOP853", **options).y[:, -1]


def solve(rates, start, times, **options):
    return tgraph.solve_ode(lambda t, y: y * pt.stack(rates(t, y)), start, times, **options)


def waves(births):
    return lambda t, y: [births * (1 / y[0] - 1) - 0.5 * y[1], 0.5 * y[0] - 0.2 - births]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("births", [2e-4, 5e-5])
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
@pytest.mark.parametrize("times", [[2], np.linspace(0, 2, 2000)])
def test_a_trough_too_deep_for_a_float_raises(method, times):
    end = tgraph.solve_ode(lambda t, y: 4000 * (t - 1) * y, 1, times, method=method)
    with pytest.raises(tgraph.SolverError, match="solve for its logarithm"):
        tgraph.function([], end)()


@pytest.mark.parametrize("reopening", [180, 240, 290, 335, 390])
def test_a_ring_of_stages_after_a_switch_to_stiff_steps(reopening):
    def slope(t, y, join=pt.concatenate):
        infections = 1.8 * (0.02 + (t < 10) + (t > reopening)) * y[:1] * y[7:].sum()
        return join([-infections, join([infections, 1.5 * y[1:-1]]) - 1.5 * y[1:]])

    start, end = np.r_[0.99, 0.01, np.zeros(8)], 8 * reopening
    truth = solve_relatively(lambda t, y: slope(t, y, np.concatenate), start, end)
    assert truth[0] < 0.05
    assert_allclose(
        tgraph.function([], tgraph.solve_ode(slope, start, [end])[0])(), truth, atol=1e-5
    )


@pytest.mark.parametrize("pace", [1, 5])
def test_a_trough_beside_a_long_front(pace):
    def slope(t, y):
        return pt.concatenate(
            [pace * (t / 57 - 1) * y[:1] * (1 - y[:1]), pt.roll(y[1:], 1) - y[1:]]
        )

    end = tgraph.solve_ode(slope, np.r_[0.5, 1, np.zeros(399)], [114])[0, 0]
    assert_allclose(tgraph.function([], end)(), 0.5, rtol=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1,), (None,)])
@pytest.mark.parametrize("rest", [0, 3])
@pytest.mark.parametrize("depth", [200, -200])
def test_the_derivative_of_a_state_at_rest(method, shape, rest, depth):
    start = pt.tensor("start", shape=shape)
    end = tgraph.solve_ode(lambda t, y: depth * (t - 1) * (y - rest), start, [2], method=method)
    assert_allclose(tgraph.function([start], tgraph.grad(end.sum(), start))([rest]), 1, rtol=1e-3)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("onset", [200, 600])
def test_a_swing_is_pumped_after_it_has_rung_down(method, onset):
    def slope(t, y, cos=pt.cos):
        return [y[1], -(1 + 0.8 * (t > onset) * cos(2 * t)) * y[0] - 0.2 * y[1]]

    truth = solve_relatively(lambda t, y: slope(t, y, np.cos), [1, 0], 2 * onset)
    start = pt.tensor("start", shape=(2,))
    end = tgraph.solve_ode(slope, start, [2 * onset], method=method)[0]
    fn = tgraph.function([start], [end, tgraph.jacobian(end, start)])
    assert_allclose(fn([1, 0])[0], truth, rtol=1e-3)
    assert_allclose(fn([0, 0])[1][:, 0], truth, rtol=1e-3)


@pytest.mark.parametrize(
    "slope",
    [
        lambda t, y: [y[1], -(1 + 0.1 * pt.cos(2 * t)) * y[0] - 0.5 * y[1]],
        lambda t, y: (20 + 5 * pt.sin(t)) * pt.stack([y[1], -y[0]]) - y,
        lambda t, y: [y[1], (1 + 0.1 * pt.sin(t / 10)) * (pt.exp(-y[0]) - 1) - 0.2 * y[1]],
    ],
    ids=["weak pump", "precession", "slope of mere rounding"],
)
def test_a_swing_that_is_not_pumped_enough_dies_away(slope):
    assert_allclose(tgraph.function([], tgraph.solve_ode(slope, [0.3, 0], [5000]))(), 0, atol=1e-6)


def test_a_front_is_no_regrowth():
    """It passes through the least floats."""
    counts = np.arange(300)

    def slope(t, p):
        return 20 * (pt.roll(p, 1) - p) + pt.roll(counts * p, -1) - counts * p

    own = tgraph.function([], tgraph.solve_ode(slope, counts == 0, [1, 30]))()
    truth = scipy.stats.poisson.pmf(counts, -20 * np.expm1([[-1], [-30]]))
    assert_allclose(own, truth, atol=1e-6)


def test_a_chain_that_grows_from_nothing_is_not_lost():
    counts = np.arange(60)
    slope = lambda t, y: y + 1e-3 * pt.concatenate([[0], y[:-1]])  # noqa: E731
    own = tgraph.function([], tgraph.solve_ode(slope, counts == 0, [30])[0])()
    assert_allclose(own, np.exp(30.03) * scipy.stats.poisson.pmf(counts, 0.03), 1e-4, 1e-7)


def test_what_is_only_refilled_keeps_its_atol():
    """To follow each decay down to 1e-300 would take thousands of steps."""
    path = tgraph.solve_ode(
        lambda t, y: 100 * ((t % 10 < 1) - y), 1, [9, 10.5, 19, 20.01], max_steps=300
    )
    assert_allclose(tgraph.function([], path)(), [0, 1, 0, -np.expm1(-1)], atol=1e-5)
