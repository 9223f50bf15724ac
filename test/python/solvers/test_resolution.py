"""A Python Op has no formula, so the user must say how closely to look at it."""

import pickle

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pulses import scan
from pytensor.graph.op import Op

import tgraph

pytestmark = pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")


class Bell(Op):
    """A pulse at 0, with a width and an area of 1."""

    itypes = otypes = (pt.dscalar,)

    def perform(self, node, inputs, storage):
        storage[0][0] = np.array(np.exp(-np.pi * inputs[0] ** 2))

    def pullback(self, inputs, outputs, cotangents):
        return [-2 * np.pi * inputs[0] * outputs[0] * cotangents[0]]


bell = Bell()


def by_equation(f, **options):
    return tgraph.solve_ode(lambda t, y: f(t), 0.0, [100.0], **options)[0]


def by_integral(f, **options):
    return tgraph.integrate(f, 0, 100, **options)


each_solver = pytest.mark.parametrize("solve", [by_equation, by_integral])
USES = {
    "plain": bell,
    "in a loop": lambda t: scan(bell, outputs_info=t, n_steps=3)[-1],
    "in another solver": lambda t: by_integral(lambda x: bell(x - t), resolution=1),
}


@each_solver
@pytest.mark.parametrize("use", USES)
def test_a_python_op_needs_a_resolution(solve, use):
    with pytest.raises(ValueError, match=r"test_resolution.py:\d+: .* see into Bell.* resolution"):
        tgraph.function([], solve(USES[use]))


def test_so_does_one_that_reads_the_state():
    with pytest.raises(ValueError, match="resolution"):
        tgraph.function([], tgraph.solve_ode(lambda t, y: bell(y), 0.0, [1.0]))


@each_solver
def test_one_that_reads_a_parameter_or_a_whole_number_does_not(solve):
    x = pt.dscalar("x")
    double = pytensor.wrap_py([pt.lscalar], [pt.dscalar])(lambda k: np.array(2.0 * k))
    area = solve(lambda t: bell(x) * t + double((t > 30).astype("int64")))
    assert_allclose(tgraph.function([x], area)(1), 5000 * np.exp(-np.pi) + 140, rtol=1e-6)


@each_solver
def test_a_pulse_as_wide_as_the_resolution_is_found(solve):
    centre, width = pt.dscalars("centre", "width")
    area = solve(lambda t: 0.01 + bell((t - centre) / width), resolution=0.02)
    function = tgraph.function([centre, width], [area, tgraph.grad(area, width)])
    for place in 0.1, 37.3, 50.17:
        assert_allclose(function(place, 0.02), [1.02, 1], rtol=1e-4)


@each_solver
@pytest.mark.parametrize(("resolution", "widest"), [(0.05, 0.05), (np.inf, 0.3)])
def test_the_points_are_that_close_and_never_far_apart(solve, resolution, widest):
    seen = []

    @pytensor.wrap_py([pt.dscalar], [pt.dscalar])
    def one(t):
        seen.append(float(t))
        return np.array(1.0)

    assert_allclose(tgraph.function([], solve(one, resolution=resolution))(), 100)
    assert np.diff(np.sort([0, *seen, 100])).max() < widest


@each_solver
def test_a_resolution_that_max_steps_do_not_allow_raises(solve):
    function = tgraph.function([], solve(pt.sqrt, resolution=0.01, max_steps=300))
    with pytest.raises(tgraph.SolverError):
        pickle.loads(pickle.dumps(function))()


def test_an_infinite_range_takes_only_an_infinite_resolution():
    def integrate(resolution):
        return tgraph.function([], tgraph.integrate(bell, 0, np.inf, resolution=resolution))()

    assert_allclose(integrate(np.inf), 0.5)
    with pytest.raises(ValueError, match="infinite range"):
        integrate(0.1)


@each_solver
@pytest.mark.parametrize("resolution", [0, -1, np.nan])
def test_a_resolution_is_positive(solve, resolution):
    with pytest.raises(ValueError, match="resolution must be positive"):
        solve(pt.sin, resolution=resolution)


def test_pymcs_equation_with_a_python_op_is_left_to_scipy():
    slope = lambda y, t, p: p[0] * bell(t) + 0 * y[0]  # noqa: E731
    equation = pm.ode.DifferentialEquation(slope, [1, 5], n_states=1, n_theta=1)
    rate = pt.dscalar("rate")
    areas = [equation([start], [rate])[-1, 0] for start in (0, 1)]
    with pytest.warns(tgraph.PythonFallbackWarning, match="no lowering for DifferentialEquation"):
        function = tgraph.function([rate], [*areas, tgraph.grad(areas[0], rate)])
    assert_allclose(function(4), [2, 3, 0.5], rtol=1e-6)
