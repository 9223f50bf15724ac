import itertools
import os
import shutil
from pathlib import Path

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


def test_a_driver_that_will_not_do(python, only_double):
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


USE_LIBRARIES = """
import ctypes, os, sys, numpy as np, pytensor, pytensor.tensor as pt
from pytensor.tensor.signal import convolve1d
os.environ["CUDA_HOME"] = sys.argv[1]
double = ctypes.CDLL("libcuda.so.1")
double.tgraphDoubleSet(b"driver version", ctypes.c_int64(12040))
double.tgraphDoubleSet(b"version of the libraries", ctypes.c_int64({version}))
a = pt.dmatrix()
for result in a @ a, pt.linalg.cholesky(a), convolve1d(a[0], a[1]):
    try:
        print(pytensor.function([a], result.sum(), MODE)(4 * np.eye(20)))
    except RuntimeError as error:
        print(str(error).splitlines()[0])
"""


def test_a_driver_for_12_is_given_libraries_for_12(python, only_double, tmp_path):
    refusals = python(USE_LIBRARIES.format(version=13000))[0].splitlines()
    for line, name in zip(refusals, ["cuBLAS", "cuSOLVER", "cuDNN"], strict=True):
        assert f"cannot load {name} for CUDA 12, which is all that this driver can run" in line
    (tmp_path / "lib").mkdir()
    for name in "libcublas.so.12", "libcusolver.so.11":
        (tmp_path / "lib" / name).symlink_to(Path(os.environ["LD_LIBRARY_PATH"], "libcuda.so.1"))
    assert python(USE_LIBRARIES.format(version=12000))[0].split() == ["320.0", "40.0", "16.0"]


def test_what_cuda_home_lacks_comes_from_the_wheels(python, tmp_path, monkeypatch):
    libdevice = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"), "nvvm/libdevice")
    if not libdevice.exists():
        pytest.skip("needs a CUDA toolkit")
    shutil.copytree(libdevice, tmp_path / "nvidia/cu13/nvvm/libdevice")
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    monkeypatch.delenv("LD_LIBRARY_PATH", raising=False)
    script = """
        import pytensor, pytensor.tensor as pt
        x = pt.dvector()
        print(*tgraph.explain(pytensor.function([x], pt.sin(x), MODE)).placement)
    """
    assert "on the device, as asked" in python(script)[0]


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
