"""Each part of the target by its values alone, so that a card runs all of it."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal
from pytensor.tensor.signal import convolve2d

import tgraph

RANDOM = np.random.default_rng(0)
LIBRARY_CALLS = {
    "gemm": (pt.matmul, np.matmul),
    "potrf": (lambda a, b: pt.linalg.cholesky(a), lambda a, b: np.linalg.cholesky(a)),
    "trsm": (pt.linalg.solve_triangular, lambda a, b: np.linalg.solve(np.triu(a), b)),
    "getrf": (pt.linalg.solve, np.linalg.solve),
    "convolve": (
        lambda a, b: convolve2d(a, b[..., :5, :]),
        np.vectorize(
            lambda a, b: scipy.signal.convolve2d(a, b[:5]), signature="(n,n),(n,k)->(p,q)"
        ),
    ),
}


@pytest.mark.parametrize("name", LIBRARY_CALLS)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(("batch", "order"), [((), 40), ((3,), 40), ((2,), 140)])
def test_every_library_call(trace, double, is_double, name, dtype, batch, order):
    root = RANDOM.normal(size=(*batch, order, order))
    a = (root @ root.mT / order + np.eye(order)).astype(dtype)
    b = RANDOM.random((*batch, order, 36), dtype)
    graph, reference = LIBRARY_CALLS[name]
    fn, wanted = trace(graph, a, b), reference(a.astype(float), b.astype(float))
    # TF32 would be a hundred times further off.
    assert_allclose(fn(a, b), wanted, rtol=0, atol=100 * np.finfo(dtype).eps * abs(wanted).max())
    assert not is_double or double.count(fn, a, b)[name] > 0


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int16", "int32", "uint32", "int64"])
@pytest.mark.parametrize("is_shared", [False, True])
def test_indices_of_any_width(build, dtype, is_shared):
    lowest = 0 if dtype.startswith("u") else -120
    groups, y = RANDOM.integers(lowest, lowest + 240, 5000, dtype), RANDOM.normal(size=5000)
    x, where = pt.dvector(), pytensor.shared(groups) if is_shared else pt.vector(dtype=dtype)
    inputs, rest = ([x], []) if is_shared else ([x, where], [groups])
    fn = build(inputs, [pt.sin(x[where]) @ y, tgraph.grad(pt.sin(x[where]) @ y, x)])
    for extent in 240, 250, 240:
        table, positions = RANDOM.normal(size=extent), groups.astype(int) % extent
        total, slope = fn(table, *rest)
        assert_allclose(total, np.sin(table[positions]) @ y)
        assert_allclose(slope, np.bincount(positions, y, extent) * np.cos(table))
    with pytest.raises(IndexError, match="out of bounds"):
        fn(np.zeros(100), *rest)


def test_arrays_of_jax(trace, is_double):
    jax = pytest.importorskip("jax")
    if is_double or jax.default_backend() != "gpu":
        pytest.skip("needs JAX on a card")
    host = RANDOM.random((300, 300), "float32")
    result = trace(lambda x: x + x.T, host)(2 * jax.numpy.asarray(host))
    assert_array_equal(jax.dlpack.from_dlpack(result), 2 * host + 2 * host.T)


def test_a_tensor_that_a_side_stream_of_pytorch_is_writing(trace, is_double):
    torch = pytest.importorskip("torch")
    if is_double or not torch.cuda.is_available():
        pytest.skip("needs PyTorch on a card")
    fn = trace(lambda x: x.max(0), np.ones((1, 1)))
    fn(np.ones((1, 1)))
    with torch.cuda.stream(torch.cuda.Stream()):
        tensor = torch.zeros((4000, 4000), dtype=torch.float64, device="cuda")
        for _ in range(500):
            tensor += 1
        result = fn(tensor)
    assert_array_equal(torch.from_dlpack(result).cpu(), np.full(4000, 500))


def test_a_posterior_with_groups_in_pm_data():
    pm = pytest.importorskip("pymc")
    groups = np.arange(300) % 3
    y = groups + RANDOM.normal(size=300)
    with pm.Model():
        means = pm.Flat("means", shape=3)
        pm.StudentT("y", nu=1e4, mu=means[pm.Data("groups", groups)], observed=y)
        trace = pm.sample(100, tune=100, chains=2, backend="tgraph", quiet=True, random_seed=1)
    wanted = np.bincount(groups, y) / 100
    assert_allclose(trace.posterior["means"].mean(("chain", "draw")), wanted, atol=0.05)
