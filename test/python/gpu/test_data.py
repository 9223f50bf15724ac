"""Where arguments, results, constants and shared variables lie."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose, assert_array_equal

DATA = np.random.default_rng(0).normal(size=3000)


@pytest.mark.parametrize("hold", [pt.constant, pytensor.shared])
def test_data_is_uploaded_once(build, double, hold):
    scale = pt.dscalar()
    fn = build([scale], pt.tanh(scale * hold(DATA)).sum())
    assert double.count(fn, 1.0)["uploaded bytes"] == DATA.nbytes
    again = double.count(fn, 2.0)
    assert (again["uploads"], again["downloaded bytes"], again["modules"]) == (0, 8, 0)
    assert_allclose(fn(3.0), np.tanh(3 * DATA).sum())


def test_functions_share_the_copy_of_a_variable(build, double):
    data = pytensor.shared(DATA)
    build([], data.sum())()
    assert double.count(build([], data.max()))["uploads"] == 0


def test_an_update_stays_on_the_device_and_reaches_the_host(build, double):
    state = pytensor.shared(DATA)
    step = build([], [], updates={state: 2 * state + 1})
    step()
    assert double.count(step)["uploads"] == 0
    assert_allclose(state.get_value(), 4 * DATA + 3)


def test_a_new_value_replaces_the_copy(build, double):
    data = pytensor.shared(DATA)
    fn = build([], data.sum())
    fn()
    before = double.count_live_bytes()
    data.set_value(2 * DATA)
    assert_allclose(fn(), 2 * DATA.sum())
    assert double.count_live_bytes() == before


def test_an_array_that_the_user_holds_is_read_at_each_call(build):
    held = DATA.copy()
    fn = build([], pytensor.shared(held, borrow=True).sum())
    fn()
    held[:] = 1
    assert fn() == len(held)


def test_an_array_with_a_copy_cannot_be_written(build):
    data = pytensor.shared(DATA)
    build([], data.sum())()
    with pytest.raises(ValueError, match="read-only"):
        data.get_value(borrow=True)[0] = 1
    data.get_value()[0] = 1
    assert_array_equal(data.get_value(), DATA)


@pytest.mark.parametrize("other", ["NUMBA", "cpu"])
def test_another_backend_can_update_the_variable(build, other):
    import tgraph

    data = pytensor.shared(DATA)
    total = build([], data.sum())
    mode = tgraph.mode() if other == "cpu" else other
    double_it = pytensor.function([], [], updates={data: data + data}, mode=mode)
    for factor in 1, 2, 4:
        assert_allclose(total(), factor * DATA.sum())
        double_it()


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float32", "float64"])
def test_device_arrays_pass_through_with_no_transfer(trace, double, dtype):
    host = np.arange(12).reshape(3, 4).astype(dtype)
    fn = trace(lambda x: (x * x).T, host)
    first = fn(double.upload(host))
    assert (first.shape, first.dtype, first.__dlpack_device__()) == ((4, 3), dtype, (2, 0))
    counts = double.count(fn, first)
    assert counts["uploads"] == counts["downloads"] == 0
    assert_array_equal(fn(first), host * host * host * host, strict=False)


def test_device_arrays_mix_with_lists_and_keywords(build, double):
    x, y, scale = pt.dvector("x"), pt.dvector("y"), pt.dscalar("scale")
    fn = build([x, y, scale], [scale * x + y, x.sum(), pt.sort(y)])
    there = double.upload([1.0, 2.0])
    for combined, total, ordered in fn(there, [4, 3], 2), fn(y=[4, 3], scale=2, x=there):
        assert combined.__dlpack_device__() == ordered.__dlpack_device__() == (2, 0)
        assert_array_equal([combined, ordered], [[6, 7], [3, 4]])
        assert total == 3
    assert_array_equal(fn([0, 1], there, double.upload(5.0))[0], [1, 7])


def test_the_host_can_read_a_device_argument(trace, double):
    fn = trace(lambda x: [pt.sort(x) + x, x], DATA)
    assert_array_equal(fn(double.upload(DATA)), [np.sort(DATA) + DATA, DATA])
    assert np.asarray(fn(double.upload(DATA[:0]))[0]).shape == (0,)


def test_unsuitable_device_arrays_are_refused(trace, double):
    fn = trace(lambda x: x + 1, [[1.0]])
    ones = np.ones((2, 3))
    for array, cause in [
        (double.upload(ones.astype("float32")), "dtype of its variable, float64"),
        (double.upload(ones.T), "contiguous"),
        (double.upload(ones[0]), "2 dimensions"),
        (double.upload(ones, gpu=1), "another GPU"),
    ]:
        with pytest.raises(TypeError, match=cause):
            fn(array)


def test_memory_ends_with_its_owners(build, double):
    there, x = double.upload(DATA), pt.dvector()
    before = double.count_live_bytes()
    fn = build([x], pt.exp(x) * DATA + pytensor.shared(DATA))
    capsule = fn(there).__dlpack__(stream=7)
    del fn
    assert double.count_live_bytes() == before + DATA.nbytes
    del capsule
    assert double.count_live_bytes() == before


def test_threads_share_a_function(build, double):
    scale = pt.dscalar()
    fn = build([scale], pt.tanh(scale * DATA).sum())
    with ThreadPoolExecutor(4) as pool:
        totals = list(pool.map(fn, np.arange(200.0)))
    assert_allclose(totals, np.tanh(np.arange(200.0)[:, None] * DATA).sum(1))


def test_a_pickle_keeps_its_device(build, double):
    data, scale = pytensor.shared(DATA), pt.dscalar()
    fn = build([scale], (scale * data).max(), updates={data: data + 1})
    fn(1.0)
    clone = pickle.loads(pickle.dumps(fn))
    assert double.count(clone, 1.0)["launches"] > 0
    assert_allclose(clone(1.0), DATA.max() + 2)


def test_the_chains_of_nutpie_share_the_data(double):
    nutpie, pm = map(pytest.importorskip, ["nutpie", "pymc"])

    import tgraph.pymc

    with pm.Model() as model:
        pm.StudentT("y", nu=4, mu=pm.Normal("mean"), observed=pm.Data("data", 3 + DATA[:300]))
    compiled = tgraph.pymc.compile_model(model)
    traces = []

    def sample(compiled):
        options = {"chains": 2, "cores": 2, "tune": 60, "draws": 60, "progress_bar": False}
        traces.append(nutpie.sample(compiled, seed=1, **options))

    counts = double.count(sample, compiled)
    assert counts["launches"] > 240
    assert counts["uploaded bytes"] < 300 * 8 * 2 + 8 * counts["launches"]
    sample(compiled.with_data(data=DATA[:200] - 2))
    assert_allclose([trace.posterior["mean"].mean() for trace in traces], [3, -2], atol=0.2)


def test_pm_sample_raises_what_fails_on_the_gpu(double):
    pm = pytest.importorskip("pymc")
    with pm.Model():
        pm.StudentT("y", nu=4, mu=pm.Normal("mean"), observed=DATA)
        with (
            double.setting("allocations until failure", 1),
            pytest.raises(MemoryError, match="GPU"),
        ):
            pm.sample(5, tune=5, chains=1, backend="tgraph", quiet=True)
