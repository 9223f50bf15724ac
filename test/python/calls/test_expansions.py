"""Ops that a library teaches to tgraph, and Ops that stay in Python."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.scalar.basic import UnaryScalarOp
from pytensor.tensor import optimize
from pytensor.tensor.blockwise import Blockwise
from pytensor.tensor.elemwise import Elemwise
from pytensor.tensor.random.op import RandomVariable

import tgraph

v = pt.dvector("v")
VALUES = np.array([1.0, -2.0, 4.0])


@pytest.fixture
def scale():
    """A new class for each test, since a registration lasts."""

    class Scale(Op):
        __props__ = ("factor",)
        gufunc_signature = "(n)->(n)"

        def __init__(self, factor):
            self.factor = factor

        def make_node(self, x):
            return Apply(self, [x], [x.type()])

        def perform(self, node, inputs, outputs):
            outputs[0][0] = self.factor * inputs[0]

        def pullback(self, inputs, outputs, cotangents):
            return [self(*cotangents)]

    return Scale


def test_it_is_compiled_in_loops_batches_and_gradients(scale, compare):
    with pytest.warns(tgraph.PythonFallbackWarning):
        tgraph.function([v], scale(3)(v))
    tgraph.expands(scale)(lambda op, x: op.factor * x)

    def uses(x, rows):
        looped = pytensor.scan(scale(2), outputs_info=x, n_steps=3, return_updates=False)
        return scale(3)(x), looped, pt.grad(looped.sum(), x), Blockwise(scale(5))(rows)

    compare(uses, VALUES, np.outer([1, 2], VALUES))


def test_none_leaves_one_use_to_python(scale):
    tgraph.expands(scale)(lambda op, x: x + x if op.factor == 2 else None)
    with pytest.warns(tgraph.PythonFallbackWarning):
        function = tgraph.function([v], scale(3)(scale(2)(v)))
    assert tgraph.explain(function).fallbacks == (str(scale(3)),)
    np.testing.assert_array_equal(function(VALUES), 6 * VALUES)


def test_a_subclass_that_computes_otherwise_is_not_taken_for_it(scale):
    class Shift(scale):
        def perform(self, node, inputs, outputs):
            outputs[0][0] = self.factor + inputs[0]

    tgraph.expands(scale)(lambda op, x: op.factor * x)
    with pytest.warns(tgraph.PythonFallbackWarning):
        np.testing.assert_array_equal(tgraph.function([v], Shift(3)(v))(VALUES), VALUES + 3)


def test_a_scalar_op(native):
    class Cube(UnaryScalarOp):
        def make_node(self, x):
            return Apply(self, [x], [x.type()])

    tgraph.expands(Cube)(lambda op, x: x * pt.sqr(x))
    np.testing.assert_array_equal(native(Elemwise(Cube()), VALUES)(VALUES), VALUES**3)


@pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")
def test_a_random_variable():
    class Doubled(RandomVariable):
        name, signature, dtype = "doubled", "()->()", "float64"

    @tgraph.expands(Doubled)
    def _(op, rng, size, mean):
        rng, draws = pt.random.normal(mean, size=size, rng=rng, return_next_rng=True)
        return [rng, 2 * draws]

    rng = pytensor.shared(np.random.default_rng(1))
    next_rng, draws = Doubled()(v, rng=rng, return_next_rng=True)
    function, expected = (
        tgraph.function([v], draws, updates={rng: next_rng}),
        np.random.default_rng(1),
    )
    for _ in range(2):
        np.testing.assert_allclose(function(VALUES), 2 * expected.normal(VALUES))


@pytest.mark.parametrize(
    ("expansion", "message"),
    [
        (lambda op, x: [x, x], "gave 2 outputs"),
        (lambda op, x: x.sum(), "for output 0"),
        (lambda op, x: x * pt.dscalar("stray"), "uses stray"),
        (lambda op, x: x * pytensor.shared(2.0, "kept"), "uses kept"),
        (lambda op, x: op(x) + 1, "never ends"),
    ],
)
def test_a_faulty_expansion_is_named(scale, expansion, message):
    tgraph.expands(scale)(expansion)
    with pytest.raises(TypeError, match=f"The expansion <lambda> .*{message}"):
        tgraph.function([v], scale(2)(v))


def test_only_classes_of_op_are_taken(scale):
    with pytest.raises(TypeError, match="subclasses of Op"):
        tgraph.expands(scale(2))


def test_one_warning_lists_all_that_fell_back(scale):
    with pytest.warns(tgraph.PythonFallbackWarning) as caught:
        tgraph.function([v], scale(2)(v) + scale(3)(v))
    [warning] = caught
    assert f"{scale(2)}, {scale(3)}" in str(warning.message)


@pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")
@pytest.mark.parametrize("solver", ["minimize", "minimize_scalar", "root", "root_scalar"])
def test_the_objective_of_a_solver_is_compiled(scale, solver, monkeypatch):
    tgraph.expands(scale)(lambda op, x: op.factor * x)
    monkeypatch.setattr(scale, "perform", None)
    x, target = pt.dscalar("x"), pt.dscalar("target")
    miss = scale(2)(x) - target
    found, _ = getattr(optimize, solver)(miss if "root" in solver else miss**2, x)
    function = tgraph.function(
        [x, target], [found, pt.grad(found, target)], on_unused_input="ignore"
    )
    np.testing.assert_allclose(function(0.5, 3.0), [1.5, 0.5], rtol=1e-6)
