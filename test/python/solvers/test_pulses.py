"""Pulses that are far narrower than a solver's steps would be, in many spellings."""

import numpy as np
import pytensor.tensor as pt
import pytest
import scipy.special
from numpy.testing import assert_allclose
from pulses import PLACES, PULSES, by_integral, by_state, by_time, check_areas

import tgraph


@pytest.mark.parametrize("solve", [by_time, by_state, by_integral])
@pytest.mark.parametrize("name", PULSES)
def test_a_pulse_on_a_background_is_not_missed(name, solve):
    check_areas(PULSES[name], solve, count=len(PLACES))


@pytest.mark.parametrize("solve", [by_time, by_integral])
@pytest.mark.parametrize(
    ("wave", "mean"),
    [
        (lambda x: pt.exp(1e4 * (pt.cos(x) - 1)), scipy.special.i0e(1e4)),
        (lambda x: pt.sin(x / 2) ** 10_000, scipy.special.beta(0.5, 5000.5) / np.pi),
        (lambda x: pt.switch(pt.cos(x) > np.cos(0.01), 1.0, 0), 0.01 / np.pi),
    ],
)
def test_no_pulse_of_a_train_is_missed(wave, mean, solve):
    area = solve(lambda t: wave(2 * np.pi * (t - 3.7) / 12.5) / (100 * mean))
    assert_allclose(tgraph.function([], area)(), 2, rtol=2e-5)


def since_last_dose(t):
    doses = pt.as_tensor(np.array([-5, 3, 5, 30, 31, 47.5, 49, 70, 82, 83, 96]))
    return t - doses[pt.searchsorted(doses, t) - 1]


@pytest.mark.parametrize("solve", [by_time, by_state, by_integral])
@pytest.mark.parametrize("name", ["window", "normal", "lognormal", "absorption"])
@pytest.mark.parametrize(
    "clock",
    [lambda t: (t - 3.3) % 10, lambda t: t - 3.3 - 10 * pt.floor(t / 10 - 0.33), since_last_dose],
)
def test_a_pulse_on_a_clock_that_is_set_back_ten_times(clock, name, solve):
    area = solve(lambda t: PULSES[name](clock(t), 0.05, 0.01) / 10)
    assert_allclose(tgraph.function([], area)(), 2, rtol=1e-4)


def test_a_slope_may_be_undefined_just_where_its_clock_is_set_back():
    offset = pt.dscalar("offset")
    area = by_state(lambda t: PULSES["lognormal"]((t - offset) % 10, 0.05, 0.01) / 10)
    fn = tgraph.function([offset], area)
    assert_allclose([fn(x) for x in np.linspace(3.01, 3.99, 99)], 2, rtol=1e-4)


@pytest.mark.parametrize("method", ["auto", "explicit", "stiff"])
@pytest.mark.parametrize("size", [1, 300])
def test_a_pulse_has_its_slopes_in_both_modes(size, method):
    c, rate = pt.dscalar("c"), pt.tensor("rate", shape=(size,))
    slope = lambda t, y: PULSES["normal"](t, c, 0.01) - rate * y  # noqa: E731
    last = tgraph.solve_ode(slope, np.zeros(size), [100.0], method=method, rtol=1e-8).sum()
    exact = pt.exp(-rate * (100 - c) + (rate * 0.01) ** 2 / 4).sum()
    own, truth = (
        tgraph.function([c, rate], [y, *tgraph.grad(y, [c, rate])])(37.3, np.full(size, 0.02))
        for y in (last, exact)
    )
    assert_allclose(np.hstack(own), np.hstack(truth), rtol=1e-4)


@pytest.mark.parametrize("solve", [by_time, by_integral])
@pytest.mark.parametrize(
    "pulse",
    [lambda u: u * pt.exp(-u), lambda u: 6 * pt.maximum(u * (1 - u), 0)],
)
def test_a_pulse_that_rises_from_the_start(pulse, solve):
    assert_allclose(tgraph.function([], solve(lambda t: 1e4 * pulse(1e4 * t)))(), 2, rtol=2e-5)


@pytest.mark.parametrize("method", ["explicit", "stiff"])
@pytest.mark.parametrize(
    "is_above",
    [
        lambda y, level: y > level,
        lambda y, level: pt.sigmoid(1e8 * (y - level)),
        lambda y, level: pt.maximum(pt.floor(y / level), 0),
        lambda y, level: pt.searchsorted(pt.stack([level, 5]), y),
    ],
)
def test_a_state_that_peaks_just_past_a_threshold(is_above, method):
    level = pt.dscalar("level")
    slope = lambda t, y: [y[1], -y[0], is_above(y[0], level)]  # noqa: E731
    path = tgraph.solve_ode(slope, [0, 1, 0], [20 * np.pi], method=method, rtol=1e-8)
    time_above = tgraph.function([level], path[0, 2])
    levels = np.linspace(0.9995, 0.9999, 10)
    assert_allclose([time_above(x) for x in levels], 20 * np.arccos(levels), rtol=2e-3)


def test_breaks_that_all_but_meet():
    table, shift = PULSES["table"], pt.dscalar("shift")
    area = tgraph.integrate(lambda x: 1 + table(shift - x, 50, 0.1) * table(x, 1.377, 0.1), 0, 3)
    overlap = tgraph.function([shift], area)
    assert_allclose([overlap(51.177 + 10.0**-k) for k in range(5, 16)], 3)


def test_a_bound_that_moves_under_a_constant():
    rate = pt.dscalar("rate")
    last = tgraph.solve_ode(lambda t, y: pt.clip(rate, 0, y), 1.0, [2.0])[0]
    assert_allclose(tgraph.function([rate], last)(np.e), 2 * np.e, rtol=1e-5)


def test_each_member_of_a_batch_finds_its_own_pulse():
    c, centres = pt.dscalar("c"), pt.dvector("centres")
    areas = [solve(lambda t: PULSES["normal"](t, c, 1e-3)) for solve in (by_time, by_integral)]
    batch = tgraph.function([centres], tgraph.vectorize(areas, {c: centres}))
    assert_allclose(batch(np.random.default_rng(0).uniform(1, 99, 200)), 2, rtol=2e-5)


@pytest.mark.parametrize(
    ("function", "exact"),
    [
        (lambda t, c: pt.switch(t * t > c * c, 2.0, 1), lambda c: 2 - c),
        (lambda t, c: abs(t * t - c * c), lambda c: 4 * c**3 / 3 - c * c + 1 / 3),
        (lambda t, c: pt.floor(t + 1 - c) + 1, lambda c: 2 - c),
        (lambda t, c: pt.arctan2(pt.round((t - c) / 3), -1) + 4, lambda c: 4 + np.pi * (1 - 2 * c)),
        (lambda t, c: (t + 1 - c) % 1, lambda c: np.full_like(c, 0.5)),
    ],
)
def test_a_jump_or_a_kink_beyond_a_panels_last_point(function, exact):
    c = pt.dscalar("c")
    area = tgraph.function([c], tgraph.integrate(lambda t: function(t, c), 0, 1))
    places = np.r_[1e-3, 0.999, np.random.default_rng(0).uniform(size=2000)]
    assert_allclose([area(place) for place in places], exact(places), rtol=3e-8)


def test_stairs_on_a_range_with_no_end():
    rate = pt.dscalar("rate")
    stairs = lambda t: pt.floor(2.5 * pt.tanh(rate * t)) * pt.exp(-t * t)  # noqa: E731
    area = tgraph.function([rate], tgraph.integrate(stairs, 0, np.inf))
    rates = np.linspace(0.5, 3, 500)
    exact = scipy.special.erfc(np.arctanh([[0.4], [0.8]]) / rates).sum(axis=0) * np.sqrt(np.pi) / 2
    assert_allclose([area(x) for x in rates], exact, rtol=3e-8)


def test_a_far_peak_on_a_broad_one_with_no_ends():
    peak = PULSES["normal"]
    area = tgraph.integrate(lambda t: peak(t, 0, 1) + peak(t, 1234.5, 0.01), -np.inf, np.inf)
    assert_allclose(tgraph.function([], area)(), 2, rtol=1e-7)


@pytest.mark.parametrize("name", ["normal", "box"])
@pytest.mark.parametrize(
    ("envelope", "start", "end"),
    [
        (lambda xp, t: xp.exp(-t / 20), 0, np.inf),
        (lambda xp, t: xp.exp(t / 20), -np.inf, 0),
        (lambda xp, t: xp.exp(-(((t - 1000) / 40) ** 2)), -np.inf, np.inf),
    ],
)
def test_a_train_with_no_end_is_followed_as_far_as_it_counts(envelope, start, end, name):
    def function(t):
        return envelope(pt, t) * PULSES[name](t % 12.5, 6, 1e-3) + pt.exp(-t * t)

    centres = 6 + 12.5 * np.arange(-200, 200)
    exact = envelope(np, centres[(start < centres) & (centres < end)]).sum()
    exact += np.sqrt(np.pi) / 2 * np.isinf([start, end]).sum()
    area = tgraph.integrate(function, start, end, rtol=1e-6)
    assert_allclose(tgraph.function([], area)(), exact, rtol=2e-6)


@pytest.mark.parametrize("method", ["explicit", "stiff"])
@pytest.mark.parametrize(
    ("slope", "exact"),
    [
        (lambda t, c: pt.switch(t * t > c * c, 2.0, 1), lambda c: 2 - c),
        (lambda t, c: abs(t * t - c * c), lambda c: 4 * c**3 / 3 - c * c + 1 / 3),
        (lambda t, c: abs((t - c) * pt.exp(1j * t)), lambda c: c * c - c + 0.5),
    ],
)
def test_a_jump_or_a_kink_costs_an_equation_no_digits(slope, exact, method):
    c = pt.dscalar("c")
    path = tgraph.solve_ode(lambda t, y: slope(t, c), 0, [1], method=method, rtol=1e-8)
    last = tgraph.function([c], path[0])
    places = np.random.default_rng(0).uniform(size=1000)
    assert_allclose([last(place) for place in places], exact(places), atol=1e-7, rtol=0)


def test_a_likelihood_that_has_vanished_holds_nothing_up():
    # Each datum has an edge, far from all that counts.
    slopes, shift = np.random.default_rng(0).normal(size=300), pt.dscalar("shift")
    likelihood = lambda v: pt.exp(-pt.softplus(shift + v * slopes).sum() - v * v)  # noqa: E731
    area = tgraph.integrate(likelihood, -np.inf, np.inf, max_steps=500)
    assert_allclose(tgraph.function([shift], area)(-1e8), np.sqrt(np.pi))


def test_a_window_whose_height_is_0_has_a_derivative():
    height = pt.dscalar("height")
    area = by_integral(lambda t: height * PULSES["two sigmoids"](t, 37.3, 1e-3))
    path = tgraph.solve_ode(lambda t, y: height * PULSES["two sigmoids"](t, 37.3, 1e-3), 0, [100])
    slopes = [tgraph.grad(total, height) for total in (area, path[0])]
    assert_allclose(tgraph.function([height], slopes)(0), 1, rtol=1e-4)


def test_a_wave_that_dies_away_does_not_hold_up_an_integral():
    area = tgraph.integrate(lambda t: pt.exp(pt.cos(t) - t) * (1 + pt.sin(t)), 0, np.inf)
    assert_allclose(tgraph.function([], area)(), np.e, rtol=1e-7)


@pytest.mark.parametrize("kind", ["gen", "pos"])
def test_the_noise_of_a_determinant_holds_nothing_up(kind):
    x = np.linspace(0, 1, 30)

    def predict(length):
        covariance = pt.exp(-((x[:, None] - x) ** 2) / length**2) + 1e-12 * np.eye(30)
        weights = pt.linalg.solve(covariance, np.sin(3 * x), assume_a=kind)
        return pt.exp(-((x - 0.51) ** 2) / length**2) @ weights

    area = tgraph.integrate(predict, 0.3, 1, rtol=1e-6)
    assert_allclose(tgraph.function([], area)(), 0.7 * np.sin(1.53), rtol=1e-5)


def test_a_train_of_no_data():
    data = pt.dvector("data")
    function = lambda t: pt.exp(-t) * (pt.floor(t) + pt.exp(data * pt.cos(t)).sum())  # noqa: E731
    area = tgraph.function([data], tgraph.integrate(function, 0, np.inf))
    assert_allclose(area([]), 1 / np.expm1(1), rtol=1e-7)


@pytest.mark.parametrize("rtol", [1e-3, 1e-4])
def test_no_step_on_a_flank_passes_by_chance(rtol):
    centre = pt.dscalar("centre")
    pulse = lambda t: 2e3 / np.pi / (1 + (1e3 * (t - centre)) ** 2) ** 2  # noqa: E731
    area = tgraph.function(
        [centre], tgraph.solve_ode(lambda t, y: 0.1 + pulse(t), 0, [10], rtol=rtol)[0]
    )
    assert_allclose([area(place) for place in np.linspace(3, 7, 2000)], 2, rtol=10 * rtol)
