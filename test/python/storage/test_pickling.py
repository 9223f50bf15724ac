"""Functions that leave their process."""

import copy
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import processors
import pytensor
import pytensor.tensor as pt
import pytest
from distributed import Client, LocalCluster
from pytensor.compile.mode import Mode, get_mode

import tgraph

x = pt.dscalar("x")


def copied(fn):
    return pickle.loads(pickle.dumps(fn))


def like_pymc():
    own = get_mode("TGRAPH")
    return Mode(own.linker, own.provided_optimizer)


@pytest.mark.parametrize("mode", ["TGRAPH", like_pymc()], ids=["own", "like_pymc"])
def test_a_deep_graph_keeps_its_code(mode):
    y, expected = x, 0.5
    for step in range(4000):
        y, expected = pt.sin(y + np.float64(step)), np.sin(expected + step)
    loaded = copied(copied(pytensor.function([x], y, mode=mode)))
    assert tgraph.explain(loaded).cache == "pickle"
    np.testing.assert_allclose(loaded(0.5), expected)


def test_code_for_another_processor_is_not_used():
    mode = tgraph.mode(cpu=processors.OLDEST)
    fn = tgraph.function([x], pt.exp(x), mode)
    mode.linker.cpu = "host"
    loaded = copied(fn)
    assert (tgraph.explain(loaded).cache, loaded(0.0)) == ("off", 1)


def test_state_and_large_data_travel():
    data = np.arange(200_000.0)
    rng, total = pytensor.shared(np.random.default_rng(1)), pytensor.shared(0.0)
    next_rng, draw = pt.random.normal(rng=rng).owner.outputs
    updates = {rng: next_rng, total: total + (data * x).max()}
    fn = tgraph.function([x], [draw, total], updates=updates)
    fn(1.0)
    loaded, twin = copied(fn), copy.deepcopy(fn)
    assert loaded(2.0) == twin(2.0) == fn(2.0)
    assert loaded(0.0)[1] == 3 * data[-1]


def test_arrays_may_arrive_read_only_and_misaligned():
    def send(value):
        buffers = []
        stream = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
        return pickle.loads(stream, buffers=[memoryview(b"." + bytes(b))[1:] for b in buffers])

    v, data = pt.dvector(), np.arange(200_000.0)
    total = pytensor.shared(data)
    fn = send(tgraph.function([v], total[-1], updates={total: total + data * v[0]}))
    assert [fn(send(np.ones(2))) for _ in range(3)] == [data[-1], 2 * data[-1], 3 * data[-1]]


def test_a_newer_format_is_refused(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tgraph._pickling.FORMAT", 3)
        newer = pickle.dumps(tgraph.function([x], x + 1))
    with pytest.raises(pickle.UnpicklingError, match=r"version 3 of tgraph's format.*upgrade"):
        pickle.loads(newer)


@pytest.fixture(scope="module")
def likelihood():
    """Long enough to have started this process's threads."""
    data = np.random.default_rng(0).normal(1.0, size=400_000)
    fn = tgraph.function([x], -pt.log1p((data - x) ** 2).sum())
    grid = np.linspace(0, 2, 9)
    values = [fn(point) for point in grid]
    np.testing.assert_allclose(values, [-np.log1p((data - point) ** 2).sum() for point in grid])
    return fn, grid, values


@pytest.mark.parametrize("method", ["fork", "spawn"])
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_a_scan_in_a_pool(likelihood, method):
    fn, grid, values = likelihood
    with ProcessPoolExecutor(2, multiprocessing.get_context(method)) as pool:
        assert list(pool.map(fn, grid)) == values
        assert pool.submit(tgraph.explain, fn).result().cache == "pickle"


def test_a_scan_on_a_dask_cluster(likelihood):
    fn, grid, values = likelihood
    options = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None}
    with LocalCluster(host="127.0.0.1", **options) as cluster, Client(cluster) as client:
        remote = client.scatter(fn, broadcast=True)
        futures = [client.submit(lambda f, point: f(point), remote, point) for point in grid]
        assert client.gather(futures) == values
        assert client.submit(tgraph.explain, remote).result().cache == "pickle"


@pytest.mark.parametrize("mode", ["TGRAPH", like_pymc()], ids=["own", "like_pymc"])
def test_ops_that_have_cached_their_derivatives(mode):
    v = pt.dvector("v")
    looped = pytensor.scan(lambda w: pt.logsumexp(w * v), sequences=v, return_updates=False)
    cost = pt.logsumexp(v) + pt.einsum("i,i", v, v) + looped.sum()
    fn = pytensor.function([v], pt.grad(cost, v), mode=mode)
    np.testing.assert_allclose(copied(fn)([0.0, 0.0]), [0.5, 0.5])
