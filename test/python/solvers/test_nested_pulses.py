"""Pulses that are made inside another solver or an iteration."""

from functools import partial

import numpy as np
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pulses import PULSES, by_integral, by_time, check_areas, resonance, scan
from pytensor.graph.replace import graph_replace
from pytensor.scan.utils import until
from pytensor.tensor.optimize import minimize, root_scalar

import tgraph
from tgraph import integrate, solve_ode

normal = PULSES["normal"]
minimize_closely = partial(minimize, optimizer_kwargs={"tol": 1e-12})


def search(method, function):
    x = pt.dscalar()
    return graph_replace(method(function(x), x)[0], {x: pt.as_tensor(np.float64(0.5))})


def blob(t, x, c, w):
    a, b = (t - c) / w, (x - 0.377) / w
    return pt.exp(-(a * a - 1.2 * a * b + b * b) / 1.28) / (1.6 * np.pi * w * w)


def blobs(t, x, c, w):
    squares = (t - c * np.array([0.3, 1, 1.1])) ** 2 + (x - np.array([1, 2.2, 3.7])) ** 2
    return pt.exp(-squares / w**2).sum() / (3 * np.pi * w * w)


def iterate(pulse, t):
    step = lambda x, _: (pt.sqrt(x * x + 1e-30), pulse(x))  # noqa: E731
    return scan(step, outputs_info=[t, pt.zeros(())], n_steps=3)[1][-1]


def after_dose(t, c, w):
    dose = (pt.stack([c]), pt.stack([1 / w]))
    return solve_ode(lambda s, y: -y / w, 0.0, pt.stack([t]), jumps=dose, rtol=1e-9, atol=1e-12)[0]


def burst(time, pace, c, w):
    """The equation z' = z * z has the solution 1 / (c - w i - t), and no omens."""
    slope = lambda s, z: pace * pt.stack([z[0] ** 2 - z[1] ** 2, 2 * z[0] * z[1]])  # noqa: E731
    z = solve_ode(slope, pt.stack([c, w]) / (c * c + w * w), [time], rtol=1e-11, atol=1e-16)[0]
    return (z[1] * w) ** 3 * 8 / (3 * np.pi * w)


def between_readings(t, c, w):
    path = solve_ode(lambda s, y: normal(s, t, w), 0.0, [c, c + w, 200], t0=-10, rtol=1e-10)
    return (path[1] - path[0]) / w


def in_damped_loop(t, c, w):
    """Its test closes in on 0 from both sides. Only the first step comes near the box."""

    def step(x, total):
        return -0.1 * pt.switch(x > 0, x, pt.sin(x)), total + PULSES["box"](100 * x, c, w)

    return scan(step, outputs_info=[t / 100, pt.zeros(())], n_steps=10)[1][-1]


def in_bisection(pulse, t):
    def halve(low, high, _):
        middle = (low + high) / 2
        return (
            pt.switch(middle > t, low, middle),
            pt.switch(middle > t, middle, high),
            pulse(middle),
        )

    return scan(halve, outputs_info=list(np.array([-1.0, 101, 0])), n_steps=45)[2][-1]


def after_branch(pulse, t):
    def step(x, total):
        return pt.switch(x * x > 1e6, x - 1000, pt.sqrt(x * x) + 1000), total + pulse(x)

    return scan(step, outputs_info=[t + 1000, pt.zeros(())], n_steps=3)[1][-1]


def in_extra_step(t, c, w):
    def step(count, _):
        return [count + 1, count * normal(t, c + 7 * w, w)], until(t * t < c * c + 1e9 * count)

    return scan(step, outputs_info=[pt.zeros(()), pt.zeros(())], n_steps=3)[1][-1]


# Of the time, the centre and the width. Each has an area of 1.
NESTED = {
    "moving limits": lambda t, c, w: 10 * integrate(lambda x: normal(x, c, w), t, t + 0.1),
    "blob": lambda t, c, w: integrate(lambda x: blob(t, x, c, w), -np.inf, np.inf),
    "blobs": lambda t, c, w: solve_ode(lambda x, y: blobs(t, x, c, w), 0.0, [5.0], rtol=1e-9)[0],
    "convolution": lambda t, c, w: integrate(lambda x: normal(t - x, c, w) * normal(x, 1, w), 0, 3),
    "start": lambda t, c, w: solve_ode(lambda s, y: [0, normal(y[0], c, w)], [t, 0], [1])[0, 1],
    "dose": after_dose,
    "root": lambda t, c, w: normal(search(root_scalar, lambda x: x**3 + x - t**3 - t), c, w),
    "in a root": lambda t, c, w: search(root_scalar, lambda x: x - normal(t + 1e-12 * x, c, w)),
    "in a minimum": lambda t, c, w: search(
        minimize, lambda x: (x - normal(t + 1e-12 * x, c, w)) ** 2
    ),
    "iteration": lambda t, c, w: iterate(lambda x: normal(x, c, w), t),
    "box in an iteration": lambda t, c, w: iterate(lambda x: PULSES["box"](x, c, w), t),
    "box in a bisection": lambda t, c, w: in_bisection(lambda x: PULSES["box"](x, c, w), t),
    "box after a branch": lambda t, c, w: after_branch(lambda x: PULSES["box"](x, c, w), t),
    "squarings": lambda t, c, w: (
        scan(lambda x: x * x, outputs_info=1 - ((t - c) / 128) ** 2, n_steps=30)[-1]
        * 256
        / np.sqrt(np.pi)
    ),
    "squarings from below": lambda t, c, w: (
        (1 - scan(lambda y: y * (2 - y), outputs_info=((t - c) / 128) ** 2, n_steps=30)[-1])
        * 256
        / np.sqrt(np.pi)
    ),
    "early step of a damped loop": in_damped_loop,
    "extra step": in_extra_step,
    "burst in time": lambda t, c, w: burst(t, 1, c, w),
    "burst in a rate": lambda t, c, w: burst(1, t, c, w),
    "between readings": between_readings,
    "singular root": resonance(lambda u: search(root_scalar, lambda x: x * (1 + u * u) - 1) ** 0.5),
    "flat minimum": resonance(
        lambda u: search(minimize_closely, lambda x: x * x * (1 + u * u) - 2 * x) ** 0.5
    ),
    "sum that grows": lambda t, c, w: (
        pt.exp((10 * pt.arange(pt.ceil(t / 10)) - t) / w).sum() / w / 10
    ),
}


@pytest.mark.parametrize("solve", [by_time, by_integral])
@pytest.mark.parametrize("name", NESTED)
def test_a_nested_pulse_is_not_missed(name, solve):
    check_areas(NESTED[name], solve, count=4)


def table_with_finer_parts(x, c, w):
    far = np.ravel(np.arange(-900, -850, 10)[:, None] + np.array([0, 1e-6, 2e-6]))
    knots = pt.concatenate([far, pt.stack([c - w, c, c + w, 900])])
    return pt.interp(x, knots, np.r_[0 * far, 0, 1, 0, 0]) / w


@pytest.mark.parametrize("table", [PULSES["table"], table_with_finer_parts])
def test_two_narrow_tables_meet_in_a_convolution(table):
    def pulse(t, c, w):
        return integrate(lambda x: 1 + table(t - x, c, w) * table(x, 1.377, w), 0, 3) - 3

    check_areas(pulse, by_time, count=2)


def test_a_ridge_that_passes_is_no_pulse():
    smooth = lambda t: integrate(lambda x: normal(t - x, 0, 1e-4), -5, 105)  # noqa: E731
    area = solve_ode(lambda t, y: smooth(t), 0.0, [100.0], method="explicit", max_steps=20)
    assert_allclose(tgraph.function([], area)(), 100)


def test_a_kink_of_an_inner_function_does_not_stop_an_equation():
    # The inner integral refuses the derivative that a stiff step would take.
    slope = lambda t, y: 300 * (integrate(lambda x: x * x < t * t, 0, 2) - y)  # noqa: E731
    assert_allclose(tgraph.function([], solve_ode(slope, 0.0, [1.0]))(), 299 / 300, rtol=1e-5)


def test_a_dose_that_moves_under_an_integral_has_no_derivative():
    c = pt.dscalar("c")
    slope = tgraph.grad(by_integral(lambda t: after_dose(t, c, np.float64(20))), c)
    with pytest.raises(NotImplementedError, match=r"jumps near 37\.[23]"):
        tgraph.function([c], slope)(37.3)
