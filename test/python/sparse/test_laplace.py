"""`tgraph.laplace`, beside exact integrals and Laplace's method by hand."""

import pickle

import numpy as np
import pytensor
import pytensor.sparse as ps
import pytensor.tensor as pt
import pytest
import scipy.integrate
import scipy.optimize
import scipy.sparse
from numpy.testing import assert_allclose
from scipy import stats

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")


def normal(x, scale=1.0):
    return (-0.5 * (x / scale) ** 2 - pt.log(scale * np.sqrt(2 * np.pi))).sum()


def central(function, point, step=1e-5):
    moves = step * np.eye(len(point))
    return np.array([(function(point + m) - function(point - m)) / (2 * step) for m in moves])


@pytest.mark.parametrize("sizes", [(4, 3), (300, 100)], ids=["factors", "iterations"])
def test_crossed_normal_effects_are_exact_to_second_order(sizes):
    rng, x = np.random.default_rng(0), pt.tensor("x", shape=(2,))
    groups, y = [rng.integers(n, size=1500) for n in sizes], rng.normal(size=1500)
    a, b = (pt.tensor(shape=(n,)) for n in sizes)
    joint = normal(y - a[groups[0]] - b[groups[1]]) + normal(a, x[0]) + normal(b, x[1])
    value, modes = tgraph.laplace(joint, [a, b])
    design = np.hstack([np.eye(n)[own] for n, own in zip(sizes, groups, strict=True)])
    variances = pt.repeat(x**2, np.array(sizes))
    precision = design.T @ design + pt.diag(1 / variances)
    mean = pt.linalg.solve(precision, y @ design)
    spread = pt.linalg.slogdet(precision)[1] + pt.log(variances).sum()
    exact = normal(pt.as_tensor(y)) + 0.5 * (y @ design @ mean - spread)
    outputs = [
        [cost, tgraph.grad(cost, x), tgraph.hessian(cost, x), u, tgraph.jacobian(u, x)]
        for cost, u in [(value, pt.concatenate(modes)), (exact, mean)]
    ]
    results = tgraph.function([x], outputs[0] + outputs[1])([0.7, 1.3])
    for actual, expected in zip(results[:5], results[5:], strict=True):
        assert_allclose(actual, expected, rtol=1e-6, atol=1e-8)


TIMES = np.linspace(-1, 1, 12)
COUNTS = np.array([0, 3, 1, 0, 9, 200, 4, 0, 2, 1, 0, 6.0])
RING = ps.as_sparse(
    scipy.sparse.csr_matrix(2 * np.eye(12) - np.roll(np.eye(12), 1, 0) - np.roll(np.eye(12), 1, 1))
)


def get_field(x, u):
    precision = RING * pt.exp(x[1]) + ps.as_sparse(scipy.sparse.eye(12, format="csr"))
    prior = tgraph.sparse.logdet(precision) - u @ ps.dot(precision, u)
    return prior / 2 + (COUNTS * u - pt.exp(x[0] + u)).sum()


def get_path(x, u):
    path = pytensor.scan(lambda e, h: pt.tanh(x[0]) * h + e, [u], [u[0]], return_updates=False)
    return normal(u, pt.exp(x[1])) + (COUNTS * path - pt.exp(path)).sum()


MODELS = {
    "counts": lambda x, u: (COUNTS * (x[0] + u) - pt.exp(x[0] + u)).sum() + normal(u, pt.exp(x[1])),
    # Its Hessian is not definite at the start.
    "heavy tails": lambda x, u: (
        -3 * pt.log1p((COUNTS % 5 - x[0] - u) ** 2).sum() + normal(u, 3 + x[1])
    ),
    "a walk": lambda x, u: (
        normal(pt.diff(u), pt.exp(x[1])) - pt.softplus((x[0] + u) * (COUNTS - 2.5)).sum()
    ),
    "a field": get_field,
    "a loop": get_path,
    "a bound": lambda x, u: (
        COUNTS * pt.log(u + 1 + x[0]) + pt.log(1 + u) - 9 * pt.exp(x[1]) * u
    ).sum(),
    "dense": lambda x, u: normal(u, pt.exp(x[1])) + x[0] * TIMES @ u - 5 * pt.logsumexp(u),
}


@pytest.mark.parametrize("name", MODELS)
def test_beside_dense_algebra_and_differences(name):
    x, u, point = pt.tensor("x", shape=(2,)), pt.tensor("u", shape=(12,)), np.array([0.3, -0.2])
    joint = MODELS[name](x, u)
    value, mode = tgraph.laplace(joint, u)
    function = tgraph.function([x], [value, tgraph.grad(value, x), mode])
    at_point = tgraph.function([x, u], [joint, tgraph.grad(joint, u), tgraph.hessian(joint, u)])
    actual, gradient, found = function(point)
    height, slope, curvature = at_point(point, found)
    assert_allclose(slope, 0, atol=1e-9)
    assert_allclose(actual, height - np.linalg.slogdet(-curvature / (2 * np.pi))[1] / 2, rtol=1e-8)
    close = {"rtol": 1e-5, "atol": 1e-4, "equal_nan": False}
    assert_allclose(gradient, central(lambda p: function(p)[0], point, 1e-4), **close)
    hessian, moves = tgraph.function([x], [tgraph.hessian(value, x), tgraph.jacobian(mode, x)])(
        point
    )
    assert_allclose(hessian, central(lambda p: function(p)[1], point, 1e-4), **close)
    assert_allclose(moves.T, central(lambda p: function(p)[2], point, 1e-4), **close)


def test_it_nears_the_integral_as_counts_grow():
    count, u = pt.dscalar(), pt.dscalar()
    value, _ = tgraph.laplace(count * (1 + u - pt.exp(u)) + normal(u), u)
    function = tgraph.function([count], value)
    for n in 10, 1000:
        area = scipy.integrate.quad(
            lambda v, n=n: np.exp(n * (1 + v - np.exp(v))) * stats.norm.pdf(v), -4, 3, points=[0]
        )
        assert abs(function(n) - np.log(area[0])) < 0.1 / n


def test_effects_of_any_shape_and_data_that_change():
    y, scale = pytensor.shared(np.ones((2, 3))), pt.dscalar()
    cells, level = pt.dmatrix("cells"), pt.dscalar("level")
    joint = normal(y - cells) + normal(cells - level, scale) + normal(level) + 0 * cells.shape[0]
    value, (at_cells, at_level) = tgraph.laplace(joint, (cells, level), start=[pt.zeros_like(y), 5])
    function = pickle.loads(pickle.dumps(tgraph.function([scale], [at_cells, at_level])))
    assert_allclose(function(1)[0], 0.875)
    function = tgraph.function([scale], [value, at_level])
    y.set_value(np.full((1, 2), 4.0))
    assert_allclose(function(1)[1], 2)


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE"])
def test_pytensors_gradient_and_a_batch(mode):
    x, xs, u = pt.dscalar(), pt.dvector(), pt.tensor(shape=(2,))
    value, _ = tgraph.laplace(normal(u - x) + normal(u), u)
    batch = tgraph.vectorize(value, {x: xs})
    slope, values = pytensor.function([x, xs], [pt.grad(value, x), batch], mode)(3, [0, 1])
    assert_allclose(slope, -3)
    assert_allclose(values, 2 * stats.norm.logpdf([0, 1], scale=np.sqrt(2)))


def test_a_population_of_equations_is_that_of_the_closed_form():
    rng, x, rate, u = (
        np.random.default_rng(0),
        pt.tensor(shape=(2,)),
        pt.dscalar(),
        pt.tensor(shape=(20,)),
    )
    times, rates = np.array([0.5, 1, 2]), pt.exp(x[0] + u)
    y = np.exp(-np.exp(rng.normal(0, 0.4, (20, 1))) * times) + rng.normal(0, 0.05, (20, 3))
    solved = tgraph.solve_ode(lambda t, c: -rate * c, 1, times, rtol=1e-9, atol=1e-11)
    outputs = []
    for paths in tgraph.vectorize(solved, {rate: rates}), pt.exp(-rates[:, None] * times):
        value, _ = tgraph.laplace(normal(y - paths, 0.05) + normal(u, x[1]), u)
        outputs.append(
            pt.concatenate([[value], tgraph.grad(value, x), tgraph.hessian(value, x).ravel()])
        )
    assert_allclose(*tgraph.function([x], outputs)([0.1, 0.5]), rtol=1e-5)


NO_MODE = {
    "at infinity": lambda u: -pt.softplus(-u).sum(),
    "one at infinity": lambda u: normal(u[0] - 1e6) - pt.exp(-u[1]),
    "unbounded": lambda u: (u**2).sum() + u[0],
    "a saddle at the start": lambda u: u[0] * u[1] - (u**4).sum(),
    "a ridge": lambda u: normal(u[0] - u[1] - 1),
    "no curvature": lambda u: -((u - 1) ** 4).sum(),
    "a kink": lambda u: normal(u - 1) - 3 * abs(u - 0.5).sum(),
    "outside its domain": lambda u: (pt.log(u - 1) - u).sum(),
}


@pytest.mark.parametrize("name", NO_MODE)
def test_a_mode_that_is_not_found_is_loud(name):
    x, u = pt.dscalar(), pt.tensor(shape=(2,))
    value, mode = tgraph.laplace(x * NO_MODE[name](u), u)
    for output in value, mode, tgraph.grad(value, x):
        with pytest.raises(tgraph.SolverError, match=r"(?s)found no mode.*test_laplace.py"):
            tgraph.function([x], output)(1)


def test_a_start_finds_what_zero_cannot():
    u = pt.tensor(shape=(2,))
    _, mode = tgraph.laplace(NO_MODE["outside its domain"](u), u, start=3)
    assert_allclose(mode.eval(mode="TGRAPH"), 2)


def test_bad_arguments():
    u, other = pt.tensor("u", shape=(2,)), pt.dscalar("other")
    for error, words, arguments, options in [
        (TypeError, "scalar", (u, u), {}),
        (TypeError, "of floats", (normal(u), pt.ivector()), {}),
        (ValueError, "distinct", (normal(u), [u, u]), {}),
        (ValueError, "does not depend on other", (normal(u), [u, other]), {}),
        (ValueError, "1 axes, not 2", (normal(u), u), {"start": np.eye(2)}),
        (ValueError, "max_steps", (normal(u), u), {"max_steps": 0}),
    ]:
        with pytest.raises(error, match=words):
            tgraph.laplace(*arguments, **options)
