"""Large functions, whose pickles run without opening their graphs."""

import copy
import inspect
import pickle

import cloudpickle
import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose

import tgraph
from tgraph import _native, _packed

WEIGHTS, DATA = np.linspace(0, 1, 300), np.linspace(0, 1, 5000)
a, row = pt.dscalar("a"), pt.lscalar("row")


def add_terms(scale=1):
    return pt.add(*(pt.exp(a * weight) * scale for weight in WEIGHTS))


def total(value):
    return np.exp(value * WEIGHTS).sum()


@pytest.fixture
def opened(monkeypatch):
    """Grows whenever a graph is opened."""
    graphs, unpack = [], _packed._unpack
    monkeypatch.setattr(_packed, "_unpack", lambda package: graphs.append(1) or unpack(package))
    return graphs


def test_calls_errors_and_names_need_no_graph(opened):
    data = DATA.copy()
    cost = add_terms() + pt.sin(a * data)[row]
    fn = tgraph.function([a, row], [cost, tgraph.grad(cost, a)], name="fit")
    expected = fn(0.5, 7)
    data[:] = 9
    loaded = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(fn))))
    assert loaded(0.5, row=7) == expected
    assert_allclose(expected[0], total(0.5) + np.sin(0.5 * DATA[7]))
    with pytest.raises(IndexError, match=r"test_packed\.py"):
        loaded(0.5, 5000)
    assert list(inspect.signature(loaded).parameters) == ["a", "row"]
    assert (loaded.name, tgraph.explain(loaded).cache, opened) == ("fit", "pickle", [])
    assert loaded.copy()(0.5, 7) == loaded(np.float16(0.5), 7) == expected
    assert (len(loaded.maker.outputs), opened) == (2, [1])


def test_shared_variables_stay_linked_to_the_rest_of_the_pickle(opened):
    scale, count = pytensor.shared(1.0), pytensor.shared(np.zeros(2))
    fn = tgraph.function([a], add_terms(scale), updates={count: count + a})
    for load in (lambda x: pickle.loads(pickle.dumps(x))), copy.deepcopy:
        opened.clear()
        loaded, own_scale, own_count, own_a = load((fn, scale, count, a))
        own_scale.set_value(2.0)
        assert_allclose(loaded(0.5), 2 * total(0.5))
        assert not opened
        assert set(loaded.get_shared()) == {own_scale, own_count}
        assert loaded.maker.inputs[0].variable is own_a
        own_scale.set_value(3.0)
        assert_allclose(loaded(1.0), 3 * total(1))
        assert_allclose([own_count.get_value(), count.get_value()], [[1.5, 1.5], [0, 0]])


def test_code_of_another_build_is_compiled_again(opened, monkeypatch):
    saved = pickle.dumps(tgraph.function([a], add_terms()))
    load = _native.Executable.load
    monkeypatch.setattr(_native.Executable, "load", lambda code, cpu: load(code[:-1], cpu))
    assert_allclose(pickle.loads(saved)(0.5), total(0.5))
    assert opened == [1]


def test_a_local_class_travels_with_cloudpickle():
    class Twice(pytensor.graph.Op):
        itypes = otypes = (pt.dscalar,)

        def perform(self, node, inputs, outputs):
            outputs[0][0] = np.asarray(2 * inputs[0])

    tgraph.expands(Twice)(lambda op, x: 2 * x)
    loaded = pickle.loads(cloudpickle.dumps(tgraph.function([a], Twice()(add_terms()))))
    assert_allclose([loaded(0.5), loaded.copy()(0.5)], 2 * total(0.5))
