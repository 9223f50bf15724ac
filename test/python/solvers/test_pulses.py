"""Pulses that are far narrower than a solver's steps would be, in many spellings."""

import math

import numpy as np
import pytensor.tensor as pt
import pytest
import scipy.special
from numpy.testing import assert_allclose

import tgraph

ROOT_PI = math.sqrt(math.pi)


def look_up(t, c, w):
    knots = pt.stack([-1, c - w, c, c + w, 101])
    return pt.interp(t, knots, np.array([0, 0, 1.0, 0, 0])) / w


def after(t, c, w):
    return pt.maximum(t - c, 0) / w


# Of the time, the centre and the width. Each has an area of 1.
PULSES = {
    "normal": lambda t, c, w: pt.exp(-(((t - c) / w) ** 2)) / (w * ROOT_PI),
    "normal in logs": lambda t, c, w: pt.exp(-((t - c) ** 2) / w**2 - pt.log(w * ROOT_PI)),
    "normal as a power": lambda t, c, w: np.e ** -(((t - c) / w) ** 2) / (w * ROOT_PI),
    "lognormal": lambda t, c, w: pt.exp(-((pt.log(t / c) * c / w) ** 2)) * c / (t * w * ROOT_PI),
    "several": lambda t, c, w: (
        pt.exp(-(((t - c * np.array([0.3, 1, 1.1])) / w) ** 2)).sum() / (3 * w * ROOT_PI)
    ),
    "two sigmoids": lambda t, c, w: (pt.sigmoid((t - c) / w) - pt.sigmoid((t - c) / w - 1)) / w,
    "two erfs": lambda t, c, w: (pt.erf((t - c) / w) - pt.erf((t - c) / w - 2)) / (4 * w),
    "secant": lambda t, c, w: 1 / pt.cosh((t - c) / w) / (np.pi * w),
    "rational": lambda t, c, w: 4 * math.sin(np.pi / 8) / (np.pi * w * (1 + ((t - c) / w) ** 8)),
    "student": lambda t, c, w: (1 + ((t - c) / w) ** 2) ** -6 / (w * scipy.special.beta(0.5, 5.5)),
    "parabola": lambda t, c, w: 0.75 * pt.maximum(1 - ((t - c) / w) ** 2, 0) / w,
    "box": lambda t, c, w: pt.switch((t - c) ** 2 < w**2, 0.5 / w, 0),
    "window": lambda t, c, w: pt.switch((t * t > c * c) & (t * t < (c + w) ** 2), 1 / w, 0),
    "absorption": lambda t, c, w: after(t, c, w) * pt.exp(-after(t, c, w)) / w,
    "slow absorption": lambda t, c, w: 42 * after(t, c, w) / (1 + after(t, c, w)) ** 8 / w,
    "table": look_up,
}
rng = np.random.default_rng(0)
PLACES = [(50, 0.1), *zip(rng.uniform(3, 90, 100), 10 ** rng.uniform(-4, -1, 100), strict=True)]


def by_time(pulse):
    return tgraph.solve_ode(lambda t, y: 0.01 + pulse(t), 0.0, [100.0], rtol=1e-8)[0]


def by_state(pulse):
    slope = lambda t, y: [1, 0.01 + pulse(y[0])]  # noqa: E731
    return tgraph.solve_ode(slope, [1e-9, 0], [100.0], rtol=1e-8)[0, 1]


def by_integral(pulse):
    return tgraph.integrate(lambda t: 0.01 + pulse(t), 0, 100, rtol=1e-6)


@pytest.mark.parametrize("solve", [by_time, by_state, by_integral])
@pytest.mark.parametrize("name", PULSES)
def test_a_pulse_on_a_background_is_not_missed(name, solve):
    c, w = pt.dscalars("c", "w")
    area = tgraph.function([c, w], solve(lambda t: PULSES[name](t, c, w)))
    assert_allclose([area(*place) for place in PLACES], 2, rtol=2e-5)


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
        (lambda t, c: (t + 1 - c) % 1, lambda c: np.full_like(c, 0.5)),
    ],
)
def test_a_jump_or_a_kink_beyond_a_panels_last_point(function, exact):
    c = pt.dscalar("c")
    area = tgraph.function([c], tgraph.integrate(lambda t: function(t, c), 0, 1))
    places = np.r_[1e-3, 0.999, np.random.default_rng(0).uniform(size=300)]
    assert_allclose([area(place) for place in places], exact(places), rtol=1e-7)


def test_a_far_peak_on_a_broad_one_with_no_ends():
    peak = PULSES["normal"]
    area = tgraph.integrate(lambda t: peak(t, 0, 1) + peak(t, 1234.5, 0.01), -np.inf, np.inf)
    assert_allclose(tgraph.function([], area)(), 2, rtol=1e-7)


def test_a_wave_that_dies_away_does_not_hold_up_an_integral():
    area = tgraph.integrate(lambda t: pt.exp(pt.cos(t) - t) * (1 + pt.sin(t)), 0, np.inf)
    assert_allclose(tgraph.function([], area)(), np.e, rtol=1e-7)
