"""Long loops, which run in tiles and in threads, and work that is done once."""

import concurrent.futures
import os

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from scipy import special

import tgraph


def with_gradients(cost, *variables):
    return [cost, *pt.grad(cost, variables)]


def guarded_sum(terms, is_valid):
    return pt.switch(is_valid.all(), terms, -np.inf).sum()


# Each takes a matrix, a vector and indices that have a row each, and two short vectors.
FORMULAS = {
    "regression": lambda m, y, i, w, t: with_gradients(
        guarded_sum(y * pt.log(p := pt.sigmoid(m @ w + t[i])), p <= 1)
        + (w**2).sum()
        + (t**2).sum(),
        w,
        t,
    ),
    "failed guard": lambda m, y, i, w, t: with_gradients(
        guarded_sum(pt.exp(m @ w + t[i]), y > 0), w, t
    ),
    "row vector": lambda m, y, i, w, t: [pt.tanh(y) @ m, 3 * (m @ w) - y],
    "mixture": lambda m, y, i, w, t: with_gradients(
        pt.logsumexp(-((y[:, None] - w) ** 2), 1).sum(), w, y
    ),
    "stacked and reduced": lambda m, y, i, w, t: [
        e := pt.exp(m),
        e.sum(0),
        e.max(),
        e.min(1),
        (e > 9).any(),
        (e > 2).sum(),
    ],
    "two passes": lambda m, y, i, w, t: pt.special.softmax(y) + pt.special.softmax(m, 0)[:, 0],
    "strided": lambda m, y, i, w, t: [
        pt.exp(y[::-1] + m[:, 1]),
        pt.exp(m.T * y).sum(1),
        pt.exp(m.T),
    ],
    "increments": lambda m, y, i, w, t: [t[i].inc(pt.sin(y)), y[i].inc(pt.cos(t[i]) * m[:, 0])],
    "single precision": lambda m, y, i, w, t: (
        pt.exp(m.astype("float32")).sum(0, acc_dtype="float32") > 0
    ),
    "in a branch": lambda m, y, i, w, t: pytensor.ifelse(w[0] < 9, pt.exp(y + t[i]).sum(), w[0]),
}


def make_values(rows, is_sorted=False):
    rng = np.random.default_rng(rows)
    indices = rng.integers(-7, 7, rows)
    matrix, vector = rng.normal(size=(rows, 5)), rng.normal(size=rows)
    return (
        matrix,
        vector,
        np.sort(indices) if is_sorted else indices,
        rng.normal(size=5),
        rng.normal(size=7),
    )


@pytest.mark.parametrize(("rows", "is_sorted"), [(9, False), (2049, True), (70_003, False)])
@pytest.mark.parametrize("name", FORMULAS)
def test_matches_the_python_linker(compare, name, rows, is_sorted):
    compare(FORMULAS[name], *make_values(rows, is_sorted), tolerance=1e-9)


@pytest.mark.parametrize("rows", [301, 40_001])
@pytest.mark.parametrize("name", FORMULAS)
def test_constant_data(compare, name, rows):
    *data, w, t = make_values(rows, is_sorted=True)
    data[2] %= 7
    compare(lambda w, t: FORMULAS[name](*map(pt.constant, data), w, t), w, t, tolerance=1e-9)


def test_a_regression_is_one_pass_with_no_long_temporary():
    symbols = pt.dmatrix(), pt.dvector(), pt.lvector(), pt.dvector(), pt.dvector()
    text = tgraph.to_mlir(symbols, FORMULAS["regression"](*symbols), after="tile")
    [long] = [line for line in text.splitlines() if "tgraph.tiles" in line and "?x?" in line]
    assert long.count("<add>") + long.count("<and>") == int(long.split(" = ")[0].split(":")[1])


def test_errors_in_any_tile_are_raised_and_leave_the_function_usable(native):
    _, y, indices, _, table = make_values(100_000)
    fn = native(lambda y, i, t: pt.exp(y + t[i]).sum(), y, indices, table)
    bad = indices.copy()
    bad[[60_000, 90_000]] = 7, 8
    with pytest.raises(IndexError, match="index 7 "):
        fn(y, bad, table)
    with pytest.raises(ValueError, match="100000"):
        fn(y[1:], indices, table)
    np.testing.assert_allclose(fn(y, indices, table), np.exp(y + table[indices]).sum())


SUM_OF_EXPS = """
    import os
    {}
    import numpy as np, pytensor.tensor as pt
    x = pt.dvector()
    fn = tgraph.function([x], pt.exp(x).sum())
    data = np.random.default_rng(0).normal(size=10**6)
    count = lambda: len(os.listdir("/proc/self/task"))
    before = count()
    total = fn(data)
    print(float(total).hex(), count() - before, flush=True)
    if os.fork() == 0:
        os._exit(int(fn(data) != total))
    assert os.wait()[1] == 0
"""


def test_threads_change_no_bit_obey_limits_and_survive_a_fork(python):
    settings = [
        "os.environ['OMP_NUM_THREADS'] = '8'",
        "os.environ['OMP_NUM_THREADS'] = '1'",
        "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])",
    ]
    totals, threads = zip(*map(str.split, python(*map(SUM_OF_EXPS.format, settings))), strict=True)
    assert len(set(totals)) == 1
    assert list(map(int, threads)) == [min(8, len(os.sched_getaffinity(0))) - 1, 0, 0]


def test_calls_from_several_threads_share_what_is_computed_once():
    counts, x = np.arange(50_000), pt.dscalar()
    fn = tgraph.function([x], pt.tanh(x * pt.gammaln(counts + 1) / 1e6).sum())
    assert "precomputed-value" in repr(tgraph.explain(fn))
    points = np.linspace(0, 1, 64)
    with concurrent.futures.ThreadPoolExecutor(8) as pool:
        totals = list(pool.map(fn, points.tolist()))
    np.testing.assert_allclose(
        totals, np.tanh(points[:, None] * special.gammaln(counts + 1) / 1e6).sum(1)
    )


def test_a_precomputed_result_is_copied_and_its_error_repeats():
    data = pt.constant(np.arange(1.0, 9001))
    fn = tgraph.function([], pt.log(data))
    fn()[:] = 0
    np.testing.assert_allclose(fn(), np.log(data.data))
    failing = tgraph.function([], pt.log(data)[np.arange(9001)].sum())
    for _ in range(2):
        with pytest.raises(IndexError):
            failing()


def place_tiles(y):
    e = pt.exp(y)
    return [e, e[::-1], e, e[:, None], pt.tanh(e) * 2, y]


def short_rows(y, w, m):
    cells = pt.exp(-((y[:, None] - w) ** 2))
    shares = cells / cells.sum(1, keepdims=True)
    return [shares.sum(0), (shares * m).max(1), pt.log(shares / shares.max(0)), shares.T @ y]


@pytest.mark.parametrize("rows", [0, 5, 40_001])
def test_results_that_share_a_value(compare, rows):
    compare(place_tiles, make_values(rows)[1])


@pytest.mark.parametrize("rows", [1, 67, 40_001])
@pytest.mark.parametrize("columns", [2, 3, 5])
def test_short_rows(compare, rows, columns):
    m, y, _, w, _ = make_values(rows)
    compare(
        lambda y, w, m: short_rows(y, pt.specify_shape(w, columns), m),
        y,
        w[:columns],
        m[:, :columns],
    )


@pytest.mark.parametrize("shape", [(3, 5), (0, 4), (4, 0), (2, 3, 4), (2, 0, 3), (300, 400)])
@pytest.mark.parametrize("dtype", ["int64", "float32"])
@pytest.mark.parametrize("name", ["cumsum", "cumprod"])
def test_running_totals_finish_each_row_first(native, name, dtype, shape):
    x = np.random.default_rng(0).choice([-1, 1, 1, 1, 1, 1, 1, 2], shape).astype(dtype)
    function = native(lambda x: getattr(x, name)(axis=-1), x)
    assert any("totals-by-rows" in phase.rewrites for phase in tgraph.explain(function).phases)
    np.testing.assert_array_equal(function(x), getattr(x, name)(axis=-1), strict=True)
