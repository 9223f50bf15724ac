"""An inner equation can make a burst from a slope that has no omens."""

import numpy as np
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad, solve_ivp

import tgraph
from tgraph import integrate, solve_ode

WIDTH = 2e-3


def hidden_burst(time, pace, centre):
    """The burst w / (centre - w i - s) is added to a wave of 5 times its height, and taken out."""

    def slope(s, y):
        a, b = y[0] - y[2], y[1] - y[3]
        return pace * pt.stack(
            [(a * a - b * b) / WIDTH - y[3], 2 * a * b / WIDTH + y[2], -y[3], y[2]]
        )

    scale = WIDTH / (centre**2 + WIDTH**2)
    start = pt.stack([5 + scale * centre, scale * WIDTH, 5, 0])
    y = solve_ode(slope, start, [time], rtol=1e-10, atol=1e-10)[0]
    return (y[1] - y[3]) ** 3 * 8 / (3 * np.pi * WIDTH)


def there_and_back(t, c):
    """It goes 0.25 past the burst, and crosses that twice at a pace of 1."""
    return c + 0.25 - (t - c) ** 2


BURSTS = {
    "time": lambda t, c: hidden_burst(t, 1, c),
    "rate": lambda t, c: hidden_burst(1, t, c),
    "time that turns": lambda t, c: hidden_burst(there_and_back(t, c), 1, c) / 2,
    "product that turns": lambda t, c: hidden_burst(there_and_back(t, c) / t, t, c) / 2,
}


def by_equation(f, a, b):
    return solve_ode(lambda t, y: f(t), 0.0, [b], t0=a, rtol=1e-4)[0]


def by_integral(f, a, b):
    return integrate(f, a, b, rtol=1e-3)


@pytest.mark.parametrize(
    ("name", "solve"), [*((name, by_equation) for name in BURSTS), ("rate", by_integral)]
)
def test_a_small_burst_shows_among_large_waves(name, solve):
    c = pt.dscalar("c")
    area = tgraph.function([c], solve(lambda t: 1 + BURSTS[name](t, c), 20, 24))
    assert_allclose([area(place) for place in (20.73, 22.41, 23.19)], 5, rtol=2e-3)


def test_bursts_that_come_evenly_show_among_large_waves():
    phase, w = pt.dscalar("phase"), 0.01

    def slope(s, y):
        a, b = y[0] - y[2], y[1] - y[3]
        return [(a * a - b * b) / w + np.pi**2 * w - y[3], 2 * a * b / w + y[2], -y[3], y[2]]

    def pulse(t):
        z = np.pi * w / pt.tan(np.pi * (phase - 1j * w))
        y = solve_ode(slope, [z.real + 11, z.imag, 11, 0], [t], rtol=1e-8)[0]
        return (y[1] - y[3]) ** 3 * 8 / (3 * np.pi * w)

    area = tgraph.function(
        [phase], solve_ode(lambda t, y: 1 + pulse(t), 0, [20], t0=10, rtol=1e-3)[0]
    )
    assert_allclose([area(place) for place in (0.283, 0.7)], 20, rtol=0.01)


def test_a_burst_that_sixty_others_came_before():
    """z' = z * z + pi * pi has a burst of the width w once in each unit of time."""
    w = 1e-5
    start = np.pi * np.tan(np.pi * (0.129 + 1j * w))
    slope = lambda s, z: [z[0] ** 2 - z[1] ** 2 + np.pi**2, 2 * z[0] * z[1]]  # noqa: E731

    def pulse(t):
        z = solve_ode(slope, [start.real, start.imag], [t], rtol=1e-7, atol=1e-14)[0]
        return (z[1] * w) ** 8 * 2048 / (429 * np.pi * w)

    area = solve_ode(lambda t, y: 1 + pulse(t), 0.0, [61.0], t0=60, rtol=1e-3)
    assert_allclose(tgraph.function([], area)(), 2, rtol=0.01)


def test_an_inner_equation_may_fail_where_the_integrand_has_vanished():
    def fit(level):
        return integrate(lambda x: pt.exp(-x * x) * level(x), -np.inf, np.inf, rtol=1e-6)

    decay = lambda x: solve_ode(lambda t, y: -pt.exp(x) * y, 1, [1])[0]  # noqa: E731
    expected = quad(lambda x: np.exp(-x * x - np.exp(x)), -9, 9)[0]
    assert_allclose(tgraph.function([], fit(decay))(), expected, rtol=1e-5)

    blow_up = lambda x: solve_ode(lambda t, y: x * y * y, 1, [1])[0]  # noqa: E731
    with pytest.raises(tgraph.SolverError, match="underflowed"):
        tgraph.function([], fit(blow_up))()


def test_the_error_of_an_inner_equation_is_no_pulse():
    """With kinks, that error changes at random from one reading's time to the next."""

    def swing(t):
        return solve_ode(lambda s, y: [y[1], -4 * pt.clip(y[0], -0.5, 0.3)], [1, 0], [t])[0, 0]

    level = solve_ode(lambda t, y: swing(t) - y, 0, [6], rtol=1e-4, max_steps=5000)[0]
    slope = lambda t, y: [y[1], -4 * np.clip(y[0], -0.5, 0.3), y[0] - y[2]]  # noqa: E731
    expected = solve_ivp(slope, [0, 6], [1, 0, 0], rtol=1e-11, atol=1e-12).y[2, -1]
    assert_allclose(tgraph.function([], level)(), expected, atol=1e-3)
