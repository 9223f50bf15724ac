"""Work on fixed data is done once, and changes no result."""

import ctypes
import signal
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from peak_memory import call_within
from pytensor.compile.mode import Mode
from pytensor.ifelse import ifelse
from scipy import stats

import tgraph
import tgraph.pymc

ROWS = 3000
RNG = np.random.default_rng(0)
GROUP, OTHER = RNG.integers(4, size=ROWS), RNG.integers(3, size=ROWS)
COUNTS, FLAGS = RNG.poisson(3, ROWS), RNG.uniform(size=ROWS) < 0.3
X, Y = RNG.normal(size=(ROWS, 4)), RNG.normal(size=ROWS)
POINT = np.array([0.5, 1.25, 0.75, 2.0])

p = pt.tensor("p", shape=(4,))

# The rewrite that each cost needs, and the cost.
COSTS = {
    "logistic": ("merge-rows", lambda: (FLAGS * p[GROUP] - pt.softplus(p[GROUP] + OTHER)).sum()),
    "mean": ("merge-rows", lambda: pt.gammaln(COUNTS + p[0]).mean()),
    "masked": ("merge-rows", lambda: pt.switch(COUNTS > 0, pt.log1p(COUNTS * p[0]), p[1]).sum()),
    "mixture": (
        "merge-rows",
        lambda: pt.logsumexp(-((COUNTS[:, None] - p[None, :]) ** 2), axis=1).sum(),
    ),
    "with_a_check": ("merge-rows", lambda: (y := pt.sin(COUNTS * p[0])).sum() * (y < 2).all()),
    "categories": (
        "merge-rows",
        lambda: pt.tanh(pt.outer(p, p)[GROUP] + OTHER[:, None])[pt.arange(ROWS), OTHER].sum(),
    ),
    "summed_columns": ("factor-squares", lambda: ((Y - (X * p).sum(-1)) ** 2).sum()),
    "regression": ("factor-squares", lambda: ((Y - X @ p) ** 2).sum()),
    "scaled": ("factor-squares", lambda: (((Y - p[0] - p[1] * X[:, 0]) / p[2]) ** 2).sum()),
    "weighted": ("factor-squares", lambda: (((Y - X @ p) / (1 + X[:, 0] ** 2)) ** 2).sum()),
    "grouped": ("factor-squares", lambda: ((Y - p[GROUP] - p[OTHER] * X[:, 1]) ** 2).sum()),
    "grouped_scales": (
        "factor-squares",
        lambda: (-0.5 * ((Y - X @ p) / p[OTHER]) ** 2 - pt.log(p[OTHER]) + X[:, 2]).sum(),
    ),
    "repeated_column": (
        "factor-squares",
        lambda: ((Y - p[0] * X[:, 0] - p[1] * X[:, 0] - p[2] * 0 * Y) ** 2).sum(),
    ),
    "few_counts": ("distinct-values", lambda: pt.tanh(pt.gammaln(COUNTS + p[0]) * Y).sum()),
    "table": ("function-before-gather", lambda: pt.tanh(pt.exp(p[GROUP]) * Y).sum()),
}


@pytest.mark.parametrize("name", COSTS)
def test_values_and_derivatives_match_the_python_linker(fired, name):
    rewrite, cost = COSTS[name][0], COSTS[name][1]()
    slope = pt.grad(cost, p)
    theirs = [cost, slope, pt.grad(slope @ POINT, p)]
    with np.errstate(all="ignore"):
        expected = pytensor.function([p], theirs, Mode("py", "fast_run"))(POINT)
    ours = [cost, tgraph.grad(cost, p), tgraph.hessian(cost, p) @ POINT]
    for output, wanted in zip(ours, expected, strict=True):
        function = tgraph.function([p], output)
        assert fired(function, rewrite)
        assert_allclose(function(POINT), wanted, rtol=1e-10, atol=1e-9)
    for actual, wanted in zip(tgraph.function([p], theirs)(POINT), expected, strict=True):
        assert_allclose(actual, wanted, rtol=1e-10, atol=1e-9)


def make_design(kind):
    noise = np.random.default_rng(1).normal(size=(4, 400))
    if kind == "offset":
        return np.c_[np.ones(400), 1e8 + noise[:3].T], noise[3]
    return np.c_[np.ones(400), noise[0], noise[0] + 1e-8 * noise[1], noise[2]], noise[3]


@pytest.mark.parametrize(
    ("kind", "slopes"),
    [
        ("offset", [1e8, 2, -3, 1]),
        ("offset", [3, 1, 2, 3]),
        ("collinear", [1e8, 2, -3, 1]),
        ("collinear", [0.5, 1e8, -1e8, 2]),
    ],
)
def test_factored_squares_agree_with_exact_arithmetic(fired, kind, slopes):
    design, noise = make_design(kind)
    y, slopes = design @ slopes + noise, np.array(slopes, float)
    cost = ((y - design @ p) ** 2).sum()
    function = tgraph.function([p], [cost, tgraph.grad(cost, p)])
    assert fired(function, "factor-squares")

    exactly = np.frompyfunc(Fraction, 1, 1)
    residual = exactly(y) - exactly(design) @ exactly(slopes)
    value, gradient = function(slopes)
    assert_allclose(value, float(residual @ residual), rtol=1e-10)
    assert_allclose(gradient, (-2 * residual @ exactly(design)).astype(float), rtol=1e-10)


EPOCH, ERRORS = 1.7e9, 1e-5 * (1 + X[:, 0] ** 2)
TIMES = EPOCH + ERRORS * Y
# Each subtracts exactly, as it is written.
RESIDUALS = {
    "plain": lambda p, t, e, x: t - p[0],
    "with error bars": lambda p, t, e, x: (t - p[0]) / e,
    "with scaled error bars": lambda p, t, e, x: (t - p[0]) / p[1] / e * p[2],
    "for each group": lambda p, t, e, x: (t - p[[0, 3]][GROUP % 2]) * (1 / e),
    "with a trend": lambda p, t, e, x: (t - p[0] - p[1] * x * e) / e,
    "inside a term": lambda p, t, e, x: x * e - p[1] * (t - p[0]),
    "inside a weighted term": lambda p, t, e, x: (t - p[0]) / e - p[1],
}


@pytest.mark.parametrize("name", RESIDUALS)
def test_timestamps_keep_the_digits_of_the_formula_as_written(fired, name):
    point, data = np.array([EPOCH, 1.1, 0.7, EPOCH + 1e-5]), (TIMES, ERRORS, X[:, 1])
    cost = (RESIDUALS[name](p, *data) ** 2).sum()
    function = tgraph.function([p], [cost, tgraph.grad(cost, p)])
    assert name.startswith("inside") or fired(function, "factor-squares")

    def compute(at):
        return (RESIDUALS[name](at, *data) ** 2).sum()

    value, gradient = function(point)
    assert_allclose(value, compute(point), rtol=1e-13)
    slopes = [compute(point + 1e-40j * unit).imag * 1e40 for unit in np.eye(4)]
    assert_allclose(gradient, slopes, rtol=1e-10)


def test_groups_are_kept_however_many_rows_there_are():
    counts = np.resize(COUNTS, 9_000_000)
    cost = (pt.gammaln(counts + p[0]) * np.resize(Y[:-1], counts.size)).sum()
    text = tgraph.to_mlir([p], cost, after="precompute")
    assert "group_rows" in text
    assert "group_rows" not in text.rpartition("tgraph.yield")[2]


def test_chains_that_start_together_factor_the_data_once():
    rng = np.random.default_rng(0)
    with pm.Model() as model:
        mean = rng.normal(size=(200_000, 20)) @ pm.Flat("slopes", shape=20)
        pm.Normal("y", mean, 1, observed=rng.normal(size=200_000))
    compiled = tgraph.pymc.compile_model(model)
    with ThreadPoolExecutor(6) as pool:
        call_within(96, lambda: list(pool.map(call_as_nutpie, [compiled] * 6, np.zeros((6, 20)))))


def test_a_signal_stops_the_work_before_sampling():
    rng = np.random.default_rng(0)
    with pm.Model() as model:
        mean = rng.normal(size=(60_000, 200)) @ pm.Flat("slopes", shape=200)
        pm.Normal("y", mean, 1, observed=rng.normal(size=60_000))
    compiled = tgraph.pymc.compile_model(model)

    def interrupt(_, frame):
        if frame.f_code.co_name == "_make_sampler":
            raise InterruptedError("by the user")

    handler = signal.signal(signal.SIGVTALRM, interrupt)
    signal.setitimer(signal.ITIMER_VIRTUAL, 0.1, 0.1)
    try:
        with pytest.raises(InterruptedError, match="by the user"):
            nutpie.sample(compiled, draws=1, tune=1, chains=1, progress_bar=False)
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, handler)


def test_differences_from_a_large_offset_keep_their_digits():
    times = 1e12 + Y
    function = tgraph.function([p], (times - p[GROUP]).sum())
    assert_allclose(function(1e12 + POINT), (times - 1e12 - POINT[GROUP]).sum(), rtol=1e-12)


def test_a_maximum_of_equal_rows_has_the_slope_of_one(fired):
    y = pt.sin(COUNTS * p[0])
    function = tgraph.function([p], tgraph.grad(y.sum() + y.max(), p)[0])
    assert fired(function, "merge-rows")
    slopes = COUNTS * np.cos(COUNTS * POINT[0])
    assert_allclose(function(POINT), slopes.sum() + slopes[np.sin(COUNTS * POINT[0]).argmax()])


def test_rows_that_differ_in_the_sign_of_zero_stay_apart(fired):
    zeros = np.where(FLAGS, -0.0, 0.0)
    function = tgraph.function([p], pt.arctan2(zeros, -p[0]).sum())
    assert fired(function, "merge-rows")
    assert_allclose(function(POINT), np.arctan2(zeros, -POINT[0]).sum())


@pytest.mark.parametrize("data", [COUNTS, Y])
def test_a_missing_value_spoils_the_sum(data):
    y = np.r_[data, np.nan]
    assert np.isnan(tgraph.function([p], ((y - p[0]) ** 2).sum())(POINT))


def test_a_bad_index_still_raises():
    table = pt.dvector()
    function = tgraph.function([table], pt.softplus(table[GROUP] + OTHER).sum())
    assert_allclose(function(POINT), np.logaddexp(0, POINT[GROUP] + OTHER).sum())
    with pytest.raises(IndexError):
        function(POINT[:3])


def test_data_of_a_branch_that_is_not_taken_raise_nothing():
    unsafe = pt.gammaln(pt.as_tensor(COUNTS)[GROUP + ROWS] + p[0]).sum()
    function = tgraph.function([p], ifelse(p[0] > 1, unsafe, p[1]))
    assert function(POINT) == POINT[1]
    with pytest.raises(IndexError):
        function(POINT + 1)


def test_a_shared_variable_is_not_fixed():
    counts = pytensor.shared(COUNTS)
    function = tgraph.function([p], pt.sin(counts * p[0]).sum())
    function(POINT)
    counts.set_value(OTHER)
    assert_allclose(function(POINT), np.sin(OTHER * POINT[0]).sum())


def call_as_nutpie(compiled, point):
    signature = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_size_t, *[ctypes.c_void_p] * 4)
    arrays = point, np.empty_like(point), np.empty(()), compiled.user_data
    callback = signature(compiled.compiled_logp_func.address)
    assert callback(len(point), *(array.ctypes.data for array in arrays)) == 0
    return arrays[2], arrays[1]


@pytest.mark.parametrize("rows", [0, 1, 3, 200, ROWS])
def test_each_binding_of_a_model_has_its_own_data(fired, rows):
    with pm.Model() as model:
        x, y = pm.Data("x", X[:500, 0]), pm.Data("y", Y[:500])
        group, counts = pm.Data("group", GROUP[:500]), pm.Data("counts", COUNTS[:500])
        a = pm.Flat("a", shape=4)
        pm.Normal("real", a[group] + a[0] * x, 2, observed=y, shape=x.shape)
        pm.Poisson("whole", pt.exp(-a)[group], observed=counts, shape=group.shape)
    first = tgraph.pymc.compile_model(model)
    assert fired(first.logp_func, "factor-squares") and fired(first.logp_func, "merge-rows")

    def reference(x, y, group, counts):
        residual, rate = y - POINT[group] - POINT[0] * x, np.exp(-POINT[group])
        value = stats.norm.logpdf(residual, 0, 2).sum() + stats.poisson.logpmf(counts, rate).sum()
        slope = np.bincount(group, residual / 4 - counts + rate, 4)
        return value, slope + np.eye(4)[0] * (residual @ x) / 4

    old = {"x": X[:500, 0], "y": Y[:500], "group": GROUP[:500], "counts": COUNTS[:500]}
    new = {"x": X[:rows, 1], "y": Y[:rows] + 5, "group": OTHER[:rows], "counts": np.arange(rows)}
    second = first.with_data(**new)
    for compiled, data in [(first, old), (second, new)] * 2:
        for actual, expected in zip(
            call_as_nutpie(compiled, POINT), reference(**data), strict=True
        ):
            assert_allclose(actual, expected, rtol=1e-10)
