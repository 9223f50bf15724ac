"""Pulses and jumps that are made inside a branch, a loop, a batch or a gradient."""

import numpy as np
import pytensor.tensor as pt
import pytest
import scipy.special
from numpy.testing import assert_allclose
from pulses import PULSES, by_integral, by_state, by_time, check_areas, scan
from pytensor.ifelse import ifelse
from pytensor.scan.utils import until

import tgraph

SHARES = np.array([0.25, 0.75])


# Each gives `f(t, c)` by a detour.
def in_arm(f, t, c):
    return ifelse(c > 0, f(t, c), -t)


def in_timed_arm(f, t, c):
    return ifelse(t < c / 2, 0 * t, f(t, c))


def in_loop(f, t, c):
    step = lambda share, total: total + share * f(t, c + share - 0.25)  # noqa: E731
    return 4 * scan(step, sequences=pt.stack([0.25, 0]), outputs_info=pt.zeros(()))[-1]


def in_rows(f, t, c):
    return scan(f, sequences=[pt.stack([t, t]), pt.stack([c, c])]) @ SHARES


def in_loop_that_stops(f, t, c):
    def step(place, total):
        return [place + 1, f(t, place)], until(place > c - 0.5)

    return scan(step, outputs_info=[c - 2, pt.zeros(())], n_steps=10)[1][-1]


def in_arm_of_loop(f, t, c):
    step = lambda place: ifelse(place > 0, f(t, place), 0 * t)  # noqa: E731
    return scan(step, sequences=pt.stack([-c, c])).sum()


def in_batch(f, t, c):
    place = pt.dscalar()
    return tgraph.vectorize(f(t, place), {place: pt.stack([c, c])}) @ SHARES


HOLDERS = [in_arm, in_timed_arm, in_loop, in_rows, in_loop_that_stops, in_arm_of_loop, in_batch]
SOLVERS = [by_time, by_state, by_integral]


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("name", ["normal", "window"])
@pytest.mark.parametrize("holder", HOLDERS)
def test_an_inner_pulse_is_not_missed(holder, name, solve):
    check_areas(lambda t, c, w: holder(lambda t, c: PULSES[name](t, c, w), t, c), solve)


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_pulse_that_is_the_gradient_of_a_ramp(solve):
    def pulse(t, c, w):
        shifted = t - c
        return tgraph.grad(pt.sigmoid(shifted / w), shifted)

    check_areas(pulse, solve)


@pytest.mark.parametrize("solve", SOLVERS)
def test_a_window_whose_ends_lie_in_two_steps_of_a_loop(solve):
    def pulse(t, c, w):
        step = lambda end, change: pt.switch(t > end, change, 0)  # noqa: E731
        return scan(step, sequences=[pt.stack([c, c + w]), pt.stack([1 / w, -1 / w])]).sum()

    check_areas(pulse, solve)


@pytest.mark.parametrize("solve", SOLVERS)
@pytest.mark.parametrize("holder", [in_arm, in_loop, in_batch])
def test_an_inner_window_that_comes_round_again(holder, solve):
    c = pt.dscalar("c")
    train = lambda t, c: pt.switch((t - c) % 10 < 0.01, np.float64(10), 0)  # noqa: E731
    area = tgraph.function([c], solve(lambda t: holder(train, t, c)))
    assert_allclose([area(3.3), area(7.77)], 2, rtol=1e-4)


def step_up(t, c):
    return pt.switch(t > c, 3.0, 1.0).astype("float64")


@pytest.mark.parametrize("solve", [by_time, by_integral])
@pytest.mark.parametrize("holder", HOLDERS)
def test_an_inner_jump_that_moves_has_no_derivative(holder, solve):
    c = pt.dscalar("c")
    slope = tgraph.function([c], tgraph.grad(solve(lambda t: holder(step_up, t, c)), c))
    with pytest.raises(NotImplementedError, match=r"jumps near (t = )?37\.[23]"):
        slope(37.3)


@pytest.mark.parametrize("holder", [in_arm, in_loop, in_rows, in_arm_of_loop, in_batch])
def test_an_inner_jump_that_is_named_has_one(holder):
    c = pt.dscalar("c")
    last = tgraph.solve_ode(lambda t, y: holder(step_up, t, c), 0.0, [100.0], breaks=[c])[0]
    own = tgraph.function([c], [last, tgraph.grad(last, c)])(37.3)
    assert_allclose(own, [300 - 2 * 37.3, -2], rtol=1e-6)


def test_an_inner_jump_that_stays_put_does_not_hinder_a_derivative():
    rate = pt.dscalar("rate")
    area = by_time(lambda t: rate * in_rows(step_up, t, pt.as_tensor(37.3)))
    assert_allclose(tgraph.function([rate], tgraph.grad(area, rate))(2), 300 - 2 * 37.3, rtol=1e-6)


def test_the_noise_of_an_inner_iteration_holds_nothing_up():
    def lambert(x):
        def improve(w):
            change = (w - x * pt.exp(-w)) / (1 + w)
            return w - change, until(abs(change) < 1e-14)

        return scan(improve, outputs_info=pt.log1p(x), n_steps=50)[-1]

    rate = pt.dscalar("rate")
    last = tgraph.solve_ode(lambda t, y: lambert(rate * t), 0.0, [5.0], max_steps=200)[0]
    w = scipy.special.lambertw(10).real
    exact = 5 * (w - 1 + 1 / w) - 0.5
    own = tgraph.function([rate], [last, tgraph.grad(last, rate)])(2)
    assert_allclose(own, [exact, (5 * w - exact) / 2], rtol=1e-5)
