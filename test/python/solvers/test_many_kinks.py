"""Equations with a kink in each element of a large state."""

import numpy as np
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

import tgraph

# Of a module, and of the differences on the two sides of each cell.
LIMITERS = {
    "signs": lambda x, p, q: (x.sign(p) + x.sign(q)) * x.minimum(abs(p), abs(q)) / 2,
    "tests": lambda x, p, q: x.where(p * q > 0, x.where(abs(p) < abs(q), p, q), 0.0),
    "extremes": lambda x, p, q: x.maximum(0, x.minimum(p, q)) + x.minimum(0, x.maximum(p, q)),
}


def check(slope, start, **options):
    end = tgraph.solve_ode(lambda t, y: slope(pt, y), start, [10.0], **options)[0]
    flat = lambda t, y: slope(np, y.reshape(start.shape)).ravel()  # noqa: E731
    wanted = solve_ivp(flat, (0, 10), start.ravel(), rtol=1e-9, atol=1e-11).y[:, -1]
    assert_allclose(tgraph.function([], end)().ravel(), wanted, atol=3e-5)


@pytest.mark.parametrize("name", LIMITERS)
def test_the_rounding_ahead_of_a_front_holds_nothing_up(name):
    def advect(x, y):
        flux = y + LIMITERS[name](x, y - x.roll(y, 1), x.roll(y, -1) - y) / 2
        return 7 * (x.roll(flux, 1) - flux)

    check(advect, 1.0 + (np.arange(100) < 25))


def test_kinks_that_never_meet_need_no_step_each():
    stiffness = np.linspace(1, 2, 1000)
    swing = lambda x, y: x.stack([y[1], -stiffness * y[0] - abs(y[1]) * y[1] / 10])  # noqa: E731
    check(swing, np.ones((2, 1000)), max_steps=1000)
