"""Loops in a solver's function whose tests are noise, or whose jumps are too small to matter."""

import numpy as np
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pulses import scan
from pytensor.scan.utils import until

import tgraph
from tgraph import integrate, solve_ode


def test_the_noise_of_a_secant_holds_nothing_up():
    def cube_root(y):
        improve = lambda p, q: (q, q - (q**3 - y) * (q - p) / (q**3 - p**3 + 1e-300))  # noqa: E731
        return scan(improve, outputs_info=[y / 2, y], n_steps=14)[1][-1]

    last = solve_ode(lambda t, y: cube_root(y), 1.0, [3.0], max_steps=400)[0]
    assert_allclose(tgraph.function([], last)(), 3**1.5, rtol=1e-5)


def test_the_tests_of_a_bisection_hold_nothing_up():
    def cube_root(y):
        def halve(low, high):
            middle = (low + high) / 2
            return pt.switch(middle**3 > y, low, middle), pt.switch(middle**3 > y, middle, high)

        return scan(halve, outputs_info=[0 * y, y], n_steps=50)[0][-1]

    last = solve_ode(lambda t, y: cube_root(y), 1.0, [3.0], max_steps=300)[0]
    assert_allclose(tgraph.function([], last)(), 3**1.5, rtol=1e-5)


def bisect(y, steps=40):
    def halve(low, high):
        middle = (low + high) / 2
        return pt.switch(middle**3 > y, low, middle), pt.switch(middle**3 > y, middle, high)

    return scan(halve, outputs_info=[0 * y, 0 * y + 3], n_steps=steps)[0][-1]


def bisect_many(y):
    scales = np.linspace(0.5, 1, 50)
    return (bisect(y * scales**3) / scales).mean()


def bisect_and_freeze(y):
    def halve(low, high):
        middle = (low + high) / 2
        excess = middle**3 - y
        return pt.switch(excess > 1e-7, low, middle), pt.switch(excess < -1e-7, high, middle)

    return scan(halve, outputs_info=[0 * y, y], n_steps=60)[0][-1]


def bisect_and_stop(y):
    def halve(low, high, _):
        middle = (low + high) / 2
        excess = middle**3 - y
        ends = pt.switch(excess > 0, low, middle), pt.switch(excess > 0, middle, high)
        return [*ends, middle], until(abs(excess) < 1e-9)

    return scan(halve, outputs_info=[0 * y, y, y], n_steps=60)[2][-1]


def bisect_by_products(y):
    def halve(low, high):
        middle = (low + high) / 2
        is_below = (low**3 - y) * (middle**3 - y) < 0
        return pt.switch(is_below, low, middle), pt.switch(is_below, middle, high)

    return scan(halve, outputs_info=[0 * y, 0 * y + 3], n_steps=40)[0][-1]


def guard_newton(y):
    def improve(low, high, x):
        low, high = pt.switch(x**3 > y, low, x), pt.switch(x**3 > y, x, high)
        trial = x - (x**3 - y) / (3 * x * x)
        return low, high, pt.switch((low <= trial) & (trial <= high), trial, (low + high) / 2)

    return scan(improve, outputs_info=[0 * y, y, y / 2], n_steps=14)[2][-1]


def find_fixed_point(y):
    def improve(x):
        return (y * x) ** 0.25, until(abs((y * x) ** 0.25 - x) < 1e-10)

    return scan(improve, outputs_info=y, n_steps=100)[-1]


@pytest.mark.parametrize(
    "cube_root",
    [
        bisect,
        bisect_many,
        bisect_and_freeze,
        bisect_and_stop,
        bisect_by_products,
        guard_newton,
        find_fixed_point,
    ],
)
def test_a_search_holds_nothing_up(cube_root):
    areas = (
        integrate(cube_root, 1, 8, rtol=1e-6),
        solve_ode(lambda t, y: cube_root(t), 0, [8], t0=1)[0],
    )
    assert_allclose(tgraph.function([], areas)(), 45 / 4, rtol=2e-6)


AREAS = {
    "integral": lambda f: integrate(f, 1, 8, rtol=1e-6),
    "time": lambda f: solve_ode(lambda t, y: f(t), 0, [8], t0=1)[0],
    "state": lambda f: solve_ode(lambda t, y: [1, f(y[0])], [1, 0], [7])[0, 1],
}


@pytest.mark.parametrize("area", AREAS)
@pytest.mark.parametrize(
    "cube_root", [bisect, bisect_and_stop, lambda y: pt.round(y ** (1 / 3) * 1e7) / 1e7]
)
def test_countless_jumps_do_not_give_a_derivative_of_0(cube_root, area):
    scale = pt.dscalar()
    slope = tgraph.grad(AREAS[area](lambda y: cube_root(scale * y)), scale)
    with pytest.raises(NotImplementedError, match="jumps near"):
        tgraph.function([scale], slope)(1)


@pytest.mark.parametrize("area", AREAS)
def test_a_step_of_newton_gives_a_bisection_its_derivative(area):
    def cube_root(y):
        x = bisect(y)
        return x - (x**3 - y) / (3 * x * x)

    scale = pt.dscalar()
    slope = tgraph.grad(AREAS[area](lambda y: cube_root(scale * y)), scale)
    assert_allclose(tgraph.function([scale], slope)(1), 15 / 4, rtol=2e-6)


def test_the_jumps_of_a_coarse_search_are_followed():
    levels = 3 * np.arange(33) / 32
    exact = levels[:-1] @ np.diff(np.clip(levels**3, 1, 8))
    stairs = lambda t: bisect(t, steps=5)  # noqa: E731
    areas = integrate(stairs, 1, 8), solve_ode(lambda t, y: stairs(t), 0, [8], t0=1, rtol=1e-8)[0]
    assert_allclose(tgraph.function([], areas)(), exact, rtol=1e-7)


def test_a_stiff_inner_equation_holds_nothing_up():
    def follow(t):
        slope = lambda s, y: [1e5 * (pt.cos(y[1]) - y[0]), 1]  # noqa: E731
        return solve_ode(slope, [1.0, 0], [t], rtol=1e-9)[0, 0]

    exact = np.sin(8) + 1e-5 * (1 - np.cos(8))
    assert_allclose(tgraph.function([], integrate(follow, 0, 8, rtol=1e-7))(), exact, rtol=1e-6)
