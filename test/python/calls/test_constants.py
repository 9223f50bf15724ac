"""A function keeps the data that it was compiled with."""

import copy
import pickle

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.sparse
from pytensor import sparse
from pytensor.graph.replace import graph_replace

import tgraph


class Total(pytensor.graph.Op):
    __props__ = ()

    def make_node(self, x, values):
        return pytensor.graph.Apply(self, [x, pt.as_tensor(values)], [x.type()])

    def perform(self, node, inputs, outputs):
        outputs[0][0] = np.asarray((inputs[0] * inputs[1]).real.sum())


USES = {
    "native": lambda x, buffer: (x * buffer).real.sum(),
    "in a loop": lambda x, buffer: pytensor.scan(
        lambda y: (y * buffer).real.sum(), x[None], return_updates=False
    )[0],
    "in python": Total(),
}


@pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")
@pytest.mark.parametrize("use", USES)
@pytest.mark.parametrize(
    ("length", "dtype"),
    [(3, "float64"), (200_000, "float64"), (5000, "int32"), (5000, "complex128")],
)
def test_a_buffer_that_is_used_again(use, length, dtype):
    x, buffer, functions = pt.dscalar("x"), np.empty(length, dtype), []
    for level in 1, 2:
        buffer[:] = level
        functions.append(tgraph.function([x], USES[use](x, buffer)))
    buffer[:] = 3
    clones = [lambda f: f, copy.copy, lambda f: pickle.loads(pickle.dumps(f))]
    if use == "in a loop":
        with pytest.raises(pickle.PicklingError, match="has changed since"):
            clones.pop()(functions[0])
    for clone in clones:
        assert [clone(function)(1.0) for function in functions] == [length, 2 * length]
    assert (buffer == 3).all()


def test_a_sparse_matrix():
    x, matrix = pt.dvector("x"), scipy.sparse.eye(3, format="csr")
    constant = sparse.as_sparse_variable(matrix)
    function = tgraph.function([x], [sparse.dot(constant, x), constant])
    constant.data.data[:] = 2
    product, same = function(np.ones(3))
    assert product.sum() == same.sum() == 3


def test_a_constant_of_length_one_that_replaces_a_vector_broadcasts():
    x, scale = pt.dvector("x"), pt.dscalar("scale")
    area = graph_replace(1 - pt.exp(-x / scale), {x: pt.constant(np.array([5.0]))})
    density, points = pt.exp(-x / scale) / area, np.array([1.0, 2.0])
    function = tgraph.function([x, scale], [density, tgraph.grad(density.sum(), scale)])

    def exact(s):
        return np.exp(-points / s) / (1 - np.exp(-5 / s))

    values, slope = function(points, 2.0)
    np.testing.assert_allclose(values, exact(2))
    np.testing.assert_allclose(slope, exact(2 + 1e-20j).imag.sum() * 1e20)
