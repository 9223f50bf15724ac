import itertools

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import tgraph

CALL = """
import pytensor, pytensor.tensor as pt, tgraph

def call():
    x = pt.dvector()
    try:
        return pytensor.function([x], x.sum(), mode=tgraph.mode(device="cuda"))([1.0, 2.0])
    except RuntimeError as error:
        return error
"""


@pytest.mark.parametrize("index", [4, -5])
def test_a_bad_index_changes_nothing(build, double, index):
    state, where = pytensor.shared(np.arange(4.0)), pt.lvector()
    fn = build([where], state[where], updates={state: pt.inc_subtensor(state[where + 0], 1)})
    fn([0, 0])
    before = double.count_live_bytes()
    with pytest.raises(IndexError, match=rf"(?s)index {index} is out of bounds.*test_errors.py"):
        fn([1, index])
    assert double.count_live_bytes() == before
    assert_array_equal(state.get_value(), [2, 1, 2, 3])
    assert_array_equal(fn([-1]), [3])


@pytest.mark.parametrize("index", [3, -4])
def test_shared_indices_are_checked_against_each_table(build, double, index):
    where, table = pytensor.shared(np.array([0, index])), pt.dvector()
    fn = build([table], pt.exp(table[where]))
    fn(np.zeros(4))
    assert double.count(fn, np.zeros(4))["launches"] == 1
    with pytest.raises(IndexError, match=f"index {index} is out of bounds"):
        fn(np.zeros(3))
    where.set_value(np.array([0, 2 * index]))
    with pytest.raises(IndexError, match=f"index {2 * index} is out of bounds"):
        fn(np.zeros(4))


def test_any_allocation_may_fail(build, double):
    start = np.eye(4) + 1
    state, rows = pytensor.shared(start), pt.lvector()
    added = pt.inc_subtensor(pt.linalg.cholesky(state @ state.T)[rows], 1)
    fn = build([rows], pt.tanh(added).sum(), updates={state: added})
    for allowed in itertools.count(1):
        with double.setting("allocations until failure", allowed):
            try:
                fn([0, 3, 3])
                break
            except MemoryError as error:
                assert "on the GPU" in str(error)
        assert_array_equal(state.get_value(), start)
    assert allowed > 4
    assert_allclose(state.get_value(), np.linalg.cholesky(start @ start) + np.c_[[1, 0, 0, 2]])


def test_a_fault_of_the_device_raises(build, double):
    state = pytensor.shared(np.ones(3))
    step = build([], [], updates={state: state * 2})
    with double.setting("status of a wait", 700), pytest.raises(RuntimeError, match="status 700"):
        step()
    step()
    assert_array_equal(state.get_value(), [2, 2, 2])


def test_a_driver_that_will_not_do(python):
    causes = {
        ("status of cuInit", 34): "only the toolkit's stub",
        ("status of cuInit", 100): "finds no GPU",
        ("driver version", 11080): "driver is too old: it is for CUDA 11.8",
        ("capability", 61): "compute capability 6.1",
    }
    script = f"""
import ctypes
double = ctypes.CDLL("libcuda.so.1")
for name, value in {list(causes)}:
    double.tgraphDoubleSet(name.encode(), ctypes.c_int64(value))
    print(call())
    double.tgraphDoubleSet(name.encode(), ctypes.c_int64(0))
print(call())
"""
    lines = python(CALL + script)[0].splitlines()
    for line, cause in zip(lines, [*causes.values(), "3.0"], strict=True):
        assert cause in line


def test_a_fork_is_named(python):
    script = """
import os, sys
def call_in_child():
    if os.fork() == 0:
        print(call(), flush=True)
        sys.exit()
    assert os.wait()[1] == 0

call_in_child()
kept = pytensor.function([], pytensor.shared(pt.arange(9.0).eval(mode=MODE)).sum(), mode=MODE)
kept()
call_in_child()
print(call())
"""
    before, after, parent = python(CALL + script)[0].splitlines()
    assert before == parent == "3.0"
    assert "cannot be used after a fork" in after


def test_an_unknown_device():
    with pytest.raises(ValueError, match="unknown device 'gpu'; the devices are cpu, cuda"):
        tgraph.mode(device="gpu")
