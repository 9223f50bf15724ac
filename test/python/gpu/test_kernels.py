"""Kernels and library calls, at sizes and on inputs that the conformance cases do not reach."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.signal
import scipy.special
import workloads
from numpy.testing import assert_allclose, assert_array_equal
from pytensor.tensor.signal import convolve1d, convolve2d

import tgraph

RANDOM = np.random.default_rng(0)
BY_COST = tgraph.mode(device="cuda")
PTXAS = shutil.which("ptxas", path=os.environ.get("CUDA_HOME", "/usr/local/cuda") + "/bin")


@pytest.fixture(autouse=True)
def assemble_every_kernel(tmp_path, monkeypatch):
    if PTXAS:
        monkeypatch.setenv("TGRAPH_DOUBLE_PTX", str(tmp_path))
    yield
    for path in Path(tmp_path).glob("*.ptx"):
        assert ".extern" not in path.read_text()
        subprocess.run([PTXAS, "-arch=sm_90", "-O0", path, "-o", os.devnull], check=True)


def count_on_device(function, what):
    lines = [line for line in tgraph.explain(function).placement if "on the device," in line]
    return sum(int(line.split(what + " (")[1].split(")")[0]) for line in lines if what in line)


@pytest.mark.parametrize("shape", [(1, 1), (3, 70_000), (70_000, 3), (600, 500), (2_200_000, 1)])
def test_reductions_of_any_shape_repeat(trace, shape):
    x = RANDOM.normal(size=shape)
    fn = trace(lambda x: [x.sum(), x.max(0), (x * x).sum(1), (x > 4).any(0), 2 * x], x)
    first = fn(x)
    wanted = x.sum(), x.max(0), (x * x).sum(1), (x > 4).any(0), 2 * x
    for once, again, want in zip(first, fn(x), wanted, strict=True):
        assert_allclose(once, want, rtol=1e-11)
        assert_array_equal(once, again)


@pytest.mark.parametrize(("count", "extent"), [(0, 3), (20_000, 1), (20_000, 70), (50, 9000)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_scatters_with_repeated_indices_repeat(trace, count, extent, dtype):
    where, terms = RANDOM.integers(-extent, extent, count), RANDOM.random((count, 2), dtype)
    added, replaced = np.zeros((2, extent, 2))
    np.add.at(added, where, terms)
    replaced[where] = terms
    start = pt.zeros((extent, 2), dtype)
    fn = trace(
        lambda where, terms: [start[where].inc(terms), start[where].set(terms)], where, terms
    )
    first = fn(where, terms)
    assert_allclose(first, [added, replaced], rtol=10 * np.finfo(dtype).eps)
    assert_array_equal(first, fn(where, terms))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "int64"])
@pytest.mark.parametrize("shape", [(9,), (9, 2)])
def test_fixed_indices_are_sorted_once(build, double, dtype, shape):
    x, where = pt.tensor(shape=shape), pytensor.shared(RANDOM.integers(9, size=5000, dtype=dtype))
    weights = RANDOM.random((5000, *shape[1:]))
    fn = build([x], tgraph.grad(pt.sin(x[where] * weights).sum(), x))
    assert double.count(fn, np.ones(shape))["downloaded bytes"] > 5000
    again = double.count(fn, np.ones(shape))
    assert max(again["downloaded bytes"], again["uploaded bytes"]) < 200


A = RANDOM.normal(size=(3, 20, 20))
WHERE = RANDOM.integers(3, size=50)


@pytest.mark.parametrize(
    "graph",
    [
        lambda a, where: pt.linalg.cholesky(a @ a.mT),
        lambda a, where: pt.linalg.solve(a, a + 1),
        lambda a, where: pt.linalg.solve_triangular(a, a + 1),
        lambda a, where: a[where % 3].inc(1),
        lambda a, where: a[where, where].inc(1),
        lambda a, where: [pt.sort(a), a + 1, a],
    ],
)
def test_the_report_bounds_the_traffic(trace, double, graph):
    fn = trace(graph, A, WHERE)
    [promise] = (line for line in tgraph.explain(fn).placement if "in each call" in line)
    uploads, waits = map(int, re.findall(r"\d+", promise.partition("at most")[2]))
    fn(A, WHERE)
    assert double.count(fn, double.upload(A), WHERE)["uploads"] <= uploads
    counts = double.count(fn, A, WHERE)
    assert counts["uploads"] <= uploads
    assert counts["downloads"] <= waits + len(fn.maker.outputs)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_every_maths_function(native, dtype):
    x = np.array([-np.inf, -7.5, -2, -1, -0.3, -0.0, 0, 1e-30, 0.4, 1, 2, 9.5, 25, np.inf, np.nan])
    names = """arccos arccosh arcsin arcsinh arctan arctanh cos cosh digamma erf erfc erfcinv erfcx
        erfinv exp exp2 expm1 gamma gammaln log log10 log1p log2 sin sinh tan tanh sqrt floor ceil
        trunc round sigmoid softplus log1mexp"""
    names = names.split()

    def graph(x):
        pairs = [pt.arctan2(x, x[::-1]), x ** x[::-1], x % x[::-1], pt.maximum(x, x[::-1])]
        return [getattr(pt, name)(x) for name in names] + pairs

    x = x.astype(dtype)
    on_device, on_host = native(graph, x), native(graph, x, device="cpu")
    assert not any("on the host" in line for line in tgraph.explain(on_device).placement)
    assert_allclose(on_device(x), on_host(x), rtol=30 * np.finfo(dtype).eps)
    assert_allclose(on_device(x)[names.index("digamma")], scipy.special.digamma(x), rtol=1e-5)


@pytest.mark.parametrize("batch", [(), (3,)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_scale_and_addend_go_into_one_product(trace, double, batch, dtype):
    a, b, c = (RANDOM.random((*batch, *s), dtype) for s in [(40, 30), (50, 30), (40, 50)])
    fn = trace(lambda a, b, c: 2 * c + 3 * (a @ b.mT), a, b, c)
    counts = double.count(fn, a, b, c)
    assert (counts["gemm"], counts["launches"], counts["allocations"]) == (1, 1, 4)
    assert_allclose(fn(a, b, c), 2 * c + 3 * (a @ b.mT), rtol=20 * np.finfo(dtype).eps)


@pytest.mark.parametrize(("alpha", "beta"), [(0, 1), (1, 0), (np.inf, 1), (np.nan, 2)])
def test_a_factor_of_zero_keeps_a_nan(check, alpha, beta):
    a, c = RANDOM.normal(size=(2, 20, 20))
    a[0, 0] = c[5, 5] = np.nan
    want = alpha * (a @ a) + beta * c
    check(lambda s, t, a, c: s * (a @ a) + t * c, [1.0 * alpha, 1.0 * beta, a, c], want)


@pytest.mark.parametrize("batch", [(), (1,), (2, 3)])
def test_factorisations_and_solves(compare, double, batch):
    a, b = RANDOM.normal(size=(*batch, 20, 20)), RANDOM.normal(size=(*batch, 20, 4))
    linalg = pt.linalg

    def graph(a, b):
        factor = linalg.cholesky(a @ a.mT + pt.eye(20))
        return [
            factor,
            linalg.cho_solve((factor, True), b),
            linalg.solve_triangular(a[(0,) * len(batch)] + 9 * pt.eye(20), b, lower=False),
            linalg.solve_triangular(a.mT / 9, b, lower=True, unit_diagonal=True),
            linalg.solve(a, b),
            linalg.solve(a.mT, b),
        ]

    counts = double.count(compare, graph, a, b)
    assert min(counts["potrf"], counts["trsm"], counts["getrf"]) > 0


def test_only_the_member_that_cannot_be_factored_is_nan(check):
    good = np.eye(20) + 1
    want = np.stack([np.full((20, 20), np.nan), np.linalg.cholesky(good)])
    check(pt.linalg.cholesky, [np.stack([-good, good])], want)


def test_a_long_batch_of_empty_matrices_needs_no_memory(trace):
    empty = np.empty((2**40, 0, 0))
    fn = trace(lambda a, b: pt.linalg.cho_solve((pt.linalg.cholesky(a), True), b), empty, empty)
    assert fn(empty, empty).shape == empty.shape


@pytest.mark.parametrize("kind", ["valid", "full", "same"])
@pytest.mark.parametrize(("signals", "kernels"), [((), ()), ((3,), ()), ((), (3,)), ((3,), (3,))])
def test_convolutions(compare, double, kind, signals, kernels):
    image, taps = RANDOM.normal(size=(*signals, 9, 8)), RANDOM.normal(size=(*kernels, 4, 5))

    def graph(image, taps):
        line = convolve1d(image[..., 0, :], taps[..., 0, :], mode=kind)
        # PyTensor cannot pad for a batch of two-dimensional kernels.
        plane = convolve2d(image, taps, mode="full" if kernels and kind == "same" else kind)
        return [2 * plane + 1, line]

    assert double.count(compare, graph, image, taps)["convolve"] == 2


def test_an_infinite_tap_spoils_only_what_it_meets(check):
    signal, taps = np.arange(1.0, 30), np.array([1, np.inf, 2.0])
    check(convolve1d, [signal, taps], np.convolve(signal, taps))


@pytest.mark.parametrize("grad", [pt.grad, tgraph.grad])
def test_a_batched_scan_and_its_gradient_run_in_threads(double, grad):
    data, start = RANDOM.normal(size=40), RANDOM.random((3000, 2))
    point, points = pt.dvector(), pt.dmatrix()
    states = pytensor.scan(
        lambda y, state, a, b: pt.tanh(a * state + b * y),
        sequences=[data],
        outputs_info=[pt.zeros((), "float64")],
        non_sequences=[point[0], point[1]],
        return_updates=False,
    )
    outputs = [cost := (states**2).sum(), grad(cost, point)]
    fn = pytensor.function([points], tgraph.vectorize(outputs, {point: points}), mode=BY_COST)
    assert count_on_device(fn, "scan with a thread for each member") == 2
    assert double.count(fn, start)["launches"] < len(data)
    one = pytensor.function([point], [cost, pt.grad(cost, point)], mode="FAST_COMPILE")
    for member, (total, slope) in enumerate(zip(*fn(start[:5]), strict=True)):
        assert_allclose([total, *slope], np.hstack(one(start[member])))


@pytest.mark.parametrize(
    ("name", "size"),
    [("logistic_glm", 30_000), ("negbin_hier", 90_000), ("elemwise_chain", 90_000),
     ("gp_marginal", 250)],
)  # fmt: skip
def test_workloads_as_the_cost_model_places_them(double, name, size):
    workload = workloads.REGISTRY[name](size)
    fn = pytensor.function(workload.inputs, workload.outputs, mode=BY_COST)
    reference = pytensor.function(workload.inputs, workload.outputs, mode="FAST_COMPILE")
    for got, want in zip(fn(*workload.args), reference(*workload.args), strict=True):
        assert_allclose(got, want, rtol=1e-8)
    counts = double.count(fn, *workload.args)
    [promise] = (line for line in tgraph.explain(fn).placement if "in each call" in line)
    assert counts["launches"] > 0
    assert counts["downloads"] <= int(promise.split()[-1])


def test_a_regression_and_its_gradient_read_the_data_once():
    workload = workloads.REGISTRY["logistic_glm"](30_000)
    fn = pytensor.function(workload.inputs, workload.outputs, mode=BY_COST)
    sizes = [size for _, _, size in fn.vm.time_kernels(*workload.args)]
    assert 1 < sum(sizes) / (30_000 * 25 * 8) < 1.5
