"""Loops of every length up to a few vectors: each instruction set has its own kind of tail."""

import numpy as np
import pytensor.tensor as pt
import pytest

import tgraph

BINS = 5
CPUS = ["host", "x86-64", "x86-64-v3"]


def compile_loops(length, dtype, cpu):
    x, bins = pt.vector(shape=(length,), dtype=dtype), pt.vector(shape=(length,), dtype="int64")
    rows = pt.matrix(shape=(3, length), dtype=dtype)
    outputs = [
        pt.exp(x),
        pt.log(x).sum(),
        x[::-1] * 2,
        pt.zeros(BINS, dtype)[bins].inc(x),
        (rows / x).prod(axis=1),
        (rows * x).sum(),
    ]
    return tgraph.function([x, bins, rows], outputs, tgraph.mode(cpu=cpu))


def check(function, length, dtype):
    rng = np.random.default_rng(length)
    x, rows = (rng.uniform(1.5, 2, shape).astype(dtype) for shape in (length, (3, length)))
    bins = np.sort(rng.integers(BINS, size=length))
    expected = [
        np.exp(x),
        np.log(x).sum(),
        x[::-1] * 2,
        np.bincount(bins, x, BINS),
        (rows / x).prod(axis=1),
        (rows * x).sum(),
    ]
    for got, want in zip(function(x, bins, rows), expected, strict=True):
        np.testing.assert_allclose(got, want, rtol=50 * np.finfo(dtype).eps)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_lengths_known_at_run_time(dtype, cpu):
    function = compile_loops(None, dtype, cpu)
    for length in range(50):
        check(function, length, dtype)


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("length", [1, 3, 9, 32, 35, 131])
def test_static_lengths(length, cpu):
    check(compile_loops(length, "float64", cpu), length, "float64")
