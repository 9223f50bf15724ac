"""Threads that share a function, or an Op, get what each would get alone."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_array_equal

import tgraph

pytestmark = pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")


class Simulator(pytensor.graph.Op):
    """A standard normal's log density and its slope. It keeps state while it lets go of the GIL."""

    itypes, otypes = (pt.dscalar,), (pt.dscalar, pt.dscalar)

    def perform(self, node, inputs, outputs):
        self.x = inputs[0]
        time.sleep(1e-5)
        outputs[0][0], outputs[1][0] = np.asarray(-self.x * self.x / 2), np.asarray(-self.x)

    def pullback(self, inputs, outputs, cotangents):
        return [cotangents[0] * outputs[1]]


def call_in_threads(call, count=400):
    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(call, np.arange(float(count))))


def test_functions_that_share_an_op():
    x, op = pt.dscalar("x"), Simulator()
    functions = [tgraph.function([x], -op(x)[1]) for _ in range(2)]
    assert_array_equal(call_in_threads(lambda k: functions[int(k) % 2](k)), range(400))


def test_a_function_that_pymc_compiled():
    x = pt.dscalar("x")
    function = pm.compile([x], x - Simulator()(x)[1], mode="TGRAPH")
    assert_array_equal(call_in_threads(function), range(0, 800, 2))


def test_no_update_is_lost():
    x, total = pt.dscalar("x"), pytensor.shared(0.0)
    function = tgraph.function([x], [], updates={total: total - Simulator()(x)[1]})
    call_in_threads(
        lambda k: function(k if k % 2 else np.array(k, "int8" if k < 99 else "float32"))
    )
    assert total.get_value() == sum(range(400))


def test_no_draw_is_repeated():
    noise = pm.CustomDist.dist(random=lambda rng, size: time.sleep(1e-5) or rng.normal(size=size))
    function = pm.compile([], noise, mode="TGRAPH", random_seed=1)
    assert len(np.unique(call_in_threads(lambda _: function()))) == 400


def test_chains_that_share_an_op():
    with pm.Model():
        pm.Potential("p", Simulator()(pm.Flat("z"))[0])
        trace = pm.sample(
            300, tune=200, chains=4, cores=4, backend="tgraph", quiet=True, random_seed=1
        )
    assert not trace.sample_stats["diverging"].any()
    assert abs(trace.posterior["z"].std() - 1) < 0.2
