"""Many threads and many functions. benchmarks/soak.py measures memory over far more."""

import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest

import tgraph


@pytest.fixture
def eager_switching():
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(interval)


@pytest.mark.parametrize("mode", ["TGRAPH", pytensor.compile.Mode("tgraph", "fast_run")])
def test_eight_threads_share_a_function(eager_switching, mode):
    v, k = pt.dvector("v"), pt.lscalar("k")
    data = np.linspace(0, 1, 9000)
    steps = pytensor.scan(lambda a: a + 1, outputs_info=[v[k]], n_steps=50, return_updates=False)
    fn = pytensor.function([v, k], [pt.exp(v).sum(), steps[-1], (pt.log1p(data) * k).sum()], mode)

    def work(thread):
        values = np.full(100_000 if thread % 2 else 10, float(thread))
        expected = [np.exp(values).sum(), thread + 50, np.log1p(data).sum() * thread]
        for _ in range(100):
            np.testing.assert_allclose(fn(values, np.array(thread)), expected)
            # These need PyTensor to convert and place the arguments.
            np.testing.assert_allclose(fn(k=thread, v=values), expected)
            with pytest.raises(IndexError, match=f"index {-(10**6) - thread} is out"):
                fn(values, -(10**6) - thread)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(8)))


def test_dropping_a_function_frees_its_code_and_data():
    def count_code_mappings():
        lines = Path("/proc/self/maps").read_text().splitlines()
        return sum(line.split()[1] == "r-xp" and len(line.split()) == 5 for line in lines)

    x, data = pt.dscalar(), np.ones(200_000)
    gc.collect()
    before = count_code_mappings()
    constant = pt.constant(data)
    functions = [tgraph.function([x], (constant * x).max() + k) for k in range(2, 22)]
    assert [fn(1.0) for fn in functions] == list(range(3, 23))
    assert count_code_mappings() > before
    borrowed = weakref.ref(constant.data)
    del functions, constant, data
    gc.collect()
    assert count_code_mappings() <= before
    assert borrowed() is None
