"""Compiled code reads nothing beyond an argument, which may end where its mapping does."""

import ctypes
import mmap

import numpy as np
import pytensor.tensor as pt
import pytest

import tgraph


def before_a_guard_page(values):
    pages = np.frombuffer(mmap.mmap(-1, 2 * mmap.PAGESIZE), np.uint8)
    open_page, guard = np.split(pages, 2)
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(guard.ctypes.data), mmap.PAGESIZE, 0) == 0
    result = open_page[-values.nbytes :].view(values.dtype)
    result[:] = values
    return result


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_code_without_optimisation_selects_the_last_element(dtype):
    x, start = pt.tensor(shape=(2,), dtype=dtype), pt.scalar(dtype=dtype)
    y = start
    for k in np.random.default_rng(0).integers(3, size=30_000):
        y = [pt.sin, pt.cos, pt.tanh][k](y)
    fn = tgraph.function([x, start], pt.where(y > -9, x[1], y) * start)
    assert "without optimisation" in str(tgraph.explain(fn))
    assert fn(before_a_guard_page(np.array([3, 5], dtype)), np.array(2, dtype)) == 10


@pytest.mark.parametrize("dtype", ["float64", "float32", "int8"])
def test_vector_loops_stop_at_the_last_element(dtype):
    def formulas(xp, x):
        return [
            xp.where(x > 3, x, 1),
            x.sum(),
            x.argmax(),
            x[::-1] * 2,
            x[::3].max(),
            (x > 9).any(),
        ]

    x = pt.vector(dtype=dtype)
    fn = tgraph.function([x], formulas(pt, x))
    for length in range(1, 140):
        data = (np.arange(length) % 7).astype(dtype)
        for actual, expected in zip(fn(before_a_guard_page(data)), formulas(np, data), strict=True):
            np.testing.assert_array_equal(actual, expected)
