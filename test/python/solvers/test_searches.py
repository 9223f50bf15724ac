"""PyTensor's roots and minima."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.tensor.optimize import minimize, minimize_scalar, root, root_scalar

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")


def with_derivatives(solution, success, a):
    slope = tgraph.grad(solution.sum(), a)
    return [solution, success, slope, tgraph.jvp(slope, a, pt.ones_like(a))]


@pytest.mark.parametrize("method", ["newton", "secant", "halley", "brentq", "bisect"])
def test_a_scalar_root(method):
    x, a = pt.dscalars("x", "a")
    options = {"jac": True, "hess": True} if method == "halley" else {}
    options |= {"bracket": [0, 9]} if method in ("brentq", "bisect") else {}
    outputs = with_derivatives(*root_scalar(x**3 - a, x, method=method, **options), a)
    assert_allclose(tgraph.function([x, a], outputs)(1, 8), [2, 1, 1 / 12, -1 / 144], rtol=1e-10)


@pytest.mark.parametrize("shape", [(2,), (4,), (9,), (None,)])
def test_a_system_in_each_layout(shape):
    n, x, a = shape[0] or 3, pt.tensor("x", shape=shape), pt.dscalar("a")
    # Its first pivot is zero.
    mix = np.roll(np.eye(n), 1, 0) + np.triu(np.full((n, n), 0.1), 1)
    outputs = with_derivatives(*root(mix @ (pt.exp(x) - a * np.arange(1, n + 1)), x), a)
    solution, success, slope, curvature = tgraph.function([x, a], outputs)(np.zeros(n), 2)
    assert_allclose(
        [*solution, success, slope, curvature],
        [*np.log(2 * np.arange(1, n + 1)), 1, n / 2, -n / 4],
        rtol=1e-9,
    )


HARD_ROOTS = {
    "rosenbrock": (lambda x: [10 * (x[1] - x[0] ** 2), 1 - x[0]], [-120, 100]),
    "badly scaled": (
        lambda x: [1e4 * x[0] * x[1] - 1, np.exp(-x[0]) + np.exp(-x[1]) - 1.0001],
        [0, 1],
    ),
    "newton diverges": (lambda x: [np.arctan(x[0]), np.arctan(x[1] - 3)], [5, -4]),
    "singular start": (lambda x: [x[0] ** 2 + x[1] - 2, x[1] ** 2 + x[0] - 2], [0.5, 0.5]),
    "leaves the domain": (lambda x: [np.log(x[0]), x[1]], [9, 1]),
    "double root": (lambda x: [x[0] ** 2, x[1] - 1], [1, 0]),
    "starts there": (lambda x: [x[0] ** 2 - 2, x[1]], [np.sqrt(2), 0]),
}


@pytest.mark.parametrize("name", HARD_ROOTS)
def test_roots_that_need_a_trust_region(name):
    equations, start = HARD_ROOTS[name]
    x = pt.tensor("x", shape=(2,))
    solution, success = tgraph.function([x], list(root(pt.stack(equations(x)), x)))(start)
    assert success
    assert_allclose(equations(solution), 0, atol=1e-10)


@pytest.mark.parametrize(
    ("equation", "start", "options"),
    [
        (lambda x, a: x * x + a, 2, {}),
        (lambda x, a: a / (x - 1), 1 + 1e-12, {"optimizer_kwargs": {"maxiter": 20}}),
        (lambda x, a: pt.sqrt(x) + a, 1, {}),
        (lambda x, a: a / (x - 0.3), 0, {"method": "brentq", "bracket": [0, 1]}),
        (lambda x, a: x + a, 0, {"method": "brentq", "bracket": [0, 1]}),
    ],
)
def test_no_root_is_no_success_and_has_no_slope(equation, start, options):
    x, a = pt.dscalars("x", "a")
    _, success, slope, _ = tgraph.function(
        [x, a], with_derivatives(*root_scalar(equation(x, a), x, **options), a)
    )(start, 1)
    assert not success
    assert np.isnan(slope)


@pytest.mark.parametrize("vectorize", [tgraph.vectorize, pytensor.graph.vectorize_graph])
def test_a_batch_of_roots_reports_each_member(vectorize):
    x, a, many = pt.dscalar("x"), pt.dscalar("a"), pt.dvector("many")
    solution, success = root_scalar(x * x - a, x)
    solutions, successes = vectorize([solution, pt.as_tensor(success)], {a: many})
    slopes = tgraph.grad(pt.switch(successes, solutions, 0).sum(), many)
    found = tgraph.function([x, many], [solutions, successes, slopes])(1, [4, -1, 1e6])
    assert_allclose(found[0][::2], [2, 1e3])
    assert_allclose(found[1:], [[1, 0, 1], [0.25, 0, 5e-4]])


@pytest.mark.parametrize("method", ["BFGS", "L-BFGS-B", "CG", "Newton-CG", "trust-exact"])
@pytest.mark.parametrize("n", [2, 30])
def test_rosenbrocks_valley(method, n):
    x, a = pt.dvector("x"), pt.dscalar("a")
    cost = (100 * (x[1:] - a - (x[:-1] - a) ** 2) ** 2 + (1 + a - x[:-1]) ** 2).sum()
    outputs = with_derivatives(*minimize(cost, x, method=method, hess=method == "trust-exact"), a)
    solution, success, slope, curvature = tgraph.function([x, a], outputs)(np.zeros(n), 0.5)
    assert_allclose([*solution, success, slope, curvature], [1.5] * n + [1, n, 0], atol=1e-6)


@pytest.mark.parametrize("scale", [1e-12, 1, 1e12])
def test_a_minimum_does_not_depend_on_the_scale_of_the_cost(scale):
    x = pt.dvector("x")
    cost = scale * (pt.exp(x) - np.array([0.5, 3, 7]) * x).sum()
    solution, success = tgraph.function([x], list(minimize(cost, x)))(np.ones(3))
    assert success
    assert_allclose(solution, np.log([0.5, 3, 7]), rtol=1e-7)


@pytest.mark.parametrize(
    ("cost", "options"),
    [
        (lambda x: x.sum(), {}),
        (lambda x: pt.log(x).sum(), {}),
        (lambda x: pt.cosh(x - 5).sum(), {"optimizer_kwargs": {"options": {"maxiter": 1}}}),
    ],
)
def test_no_minimum_is_no_success(cost, options):
    x = pt.dvector("x")
    assert not tgraph.function([x], minimize(cost(x), x, **options)[1])([1, 2])


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "golden"}, {"bracket": [-9, 1, 9]}, {"method": "bounded", "bounds": [0, 9]}],
)
def test_a_minimum_on_a_line(options):
    x, a = pt.dscalars("x", "a")
    outputs = with_derivatives(*minimize_scalar(pt.exp(x) - a * x, x, **options), a)
    assert_allclose(tgraph.function([x, a], outputs)(0, 5), [np.log(5), 1, 0.2, -0.04], rtol=1e-6)


def test_a_minimum_on_a_bound_moves_with_it():
    x, a, high = pt.dscalars("x", "a", "high")
    best, _ = minimize_scalar((x - a) ** 2, x, method="bounded", bounds=pt.stack([0.0, high]))
    function = tgraph.function([x, a, high], [best, *tgraph.grad(best, [a, high])])
    assert_allclose([function(0, 5, 2), function(0, 1, 2)], [[2, 0, 1], [1, 1, 0]], atol=1e-7)


def test_an_option_that_is_not_honoured_is_left_to_scipy():
    x, options = pt.dvector("x"), {"bounds": [(2, 3)]}
    best, _ = minimize((x**2).sum(), x, method="L-BFGS-B", optimizer_kwargs=options)
    with pytest.warns(tgraph.PythonFallbackWarning):
        assert tgraph.function([x], best)([2.5]) == 2


def test_shooting_with_an_equation():
    speed, target = pt.dscalars("speed", "target")
    path = tgraph.solve_ode(lambda t, y: [y[1], -y[0]], [0.0, speed], [1], rtol=1e-10, atol=1e-12)
    outputs = with_derivatives(*root_scalar(path[0, 0] - target**2, speed), target)
    found = tgraph.function([speed, target], outputs)(1, 3)
    assert_allclose(found, [9 / np.sin(1), 1, 6 / np.sin(1), 2 / np.sin(1)], rtol=1e-7)
