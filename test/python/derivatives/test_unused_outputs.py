"""Another Op's rule sees an output that the derivative does not pass as disconnected."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.builders import OpFromGraph
from pytensor.gradient import DisconnectedType, NullTypeGradError, disconnected_grad
from pytensor.graph import Apply, Op, vectorize_graph

import tgraph
import tgraph.pymc

pytestmark = pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")

X = np.array([0.3, 0.5])


class Sines(Op):
    """The sum of sines, and its gradient as a second output that has no derivative."""

    __props__ = ()
    gufunc_signature = "(n)->(),(n)"

    def make_node(self, x):
        return Apply(self, [x], [pt.dscalar(), x.type()])

    def perform(self, node, inputs, outputs):
        outputs[0][0], outputs[1][0] = np.asarray(np.sin(inputs[0]).sum()), np.cos(inputs[0])

    def pullback(self, inputs, outputs, cotangents):
        if not isinstance(cotangents[1].type, DisconnectedType):
            raise ValueError("the second output has no derivative")
        return [cotangents[0] * outputs[1]]


class CarelessSines(Sines):
    def pullback(self, inputs, outputs, cotangents):
        return [cotangents[0] * outputs[1]]


class DemandingSines(Sines):
    def pullback(self, inputs, outputs, cotangents):
        return [cotangents[0] * outputs[1] - cotangents[1] * pt.sin(inputs[0])]


class Exponentials(Sines):
    """The sum of exponentials and its gradient. Each output's rule reads the second."""

    def perform(self, node, inputs, outputs):
        outputs[0][0], outputs[1][0] = np.asarray(np.exp(inputs[0]).sum()), np.exp(inputs[0])

    def pullback(self, inputs, outputs, cotangents):
        return [sum(c * outputs[1] for c in cotangents if not isinstance(c.type, DisconnectedType))]


def read_but_not_varied(x):
    value, slope = Sines()(x)
    return value * (slope > 0).all() * slope.size / 2 + 0 * disconnected_grad(slope).sum()


def in_an_op(x):
    inner = x.type()
    return OpFromGraph([inner], Sines()(inner))(x)[0]


def stacked_by_a_loop(x):
    values, _ = pytensor.scan(lambda v: Sines()(v[None]), x, return_updates=False)
    return values.sum()


def carried_by_a_loop(x):
    def step(v, total, _):
        value, slope = Sines()(v[None])
        return total + value, slope[0]

    return pytensor.scan(step, x, [np.float64(0), np.float64(0)], return_updates=False)[0][-1]


def in_a_batch(vectorize):
    def build(x):
        row = pt.dvector()
        return vectorize(Sines()(row), {row: x[:, None]})[0].sum()

    return build


USES = {
    "alone": lambda x: Sines()(x)[0],
    "read but not varied": read_but_not_varied,
    "in an Op": in_an_op,
    "stacked by a loop": stacked_by_a_loop,
    "carried by a loop": carried_by_a_loop,
    "in a Blockwise": in_a_batch(vectorize_graph),
    "in a batch": in_a_batch(tgraph.vectorize),
    "a rule that needs both": lambda x: DemandingSines()(x)[0],
}


@pytest.mark.parametrize("name", USES)
def test_first_derivatives(name):
    x = pt.dvector()
    cost = USES[name](x)
    tangents = pt.stack([tgraph.jvp(cost, x, unit) for unit in np.eye(2)])
    outputs = [tgraph.grad(cost, x), tgraph.jacobian(cost, x), tangents]
    assert_allclose(tgraph.function([x], outputs)(X), [np.cos(X)] * 3)


def test_under_another_mode():
    x = pt.dvector()
    value, slope = Sines()(x)
    fn = pytensor.function([x], [tgraph.grad(value, x), slope], "FAST_COMPILE")
    assert_allclose(fn(X), [np.cos(X)] * 2)


def test_an_output_that_a_later_step_reads_is_connected():
    def step(v, total, last):
        value, slope = Exponentials()(v[None])
        return total + value + last, slope[0]

    x = pt.dvector()
    totals, _ = pytensor.scan(step, x, [np.float64(0), np.float64(0)], return_updates=False)
    assert_allclose(tgraph.function([x], tgraph.grad(totals[-1], x))(X), [2, 1] * np.exp(X))


def test_higher_derivatives_pass_the_output_that_the_rule_reads():
    x = pt.dvector()
    cost = Exponentials()(x)[0]
    hessian = tgraph.hessian(cost, x)
    nested = tgraph.grad(tgraph.grad(cost, x).sum(), x)
    outputs = [
        hessian.sum(0),
        tgraph.hvp(cost, x, np.ones(2)),
        nested,
        tgraph.grad(hessian.sum(), x),
    ]
    assert_allclose(tgraph.function([x], outputs)(X), [np.exp(X)] * 4)


@pytest.mark.parametrize("op", [Sines(), CarelessSines()])
def test_a_second_derivative_that_the_rule_lacks_is_an_error(op):
    x = pt.dvector()
    for second in tgraph.hessian(op(x)[0], x), tgraph.hvp(op(x)[0], x, X):
        with pytest.raises(NullTypeGradError, match="Sines"):
            tgraph.function([x], second)


def test_the_rules_own_error_is_raised_for_an_output_that_is_used():
    x = pt.dvector()
    with pytest.raises(ValueError, match="second output"):
        tgraph.function([x], tgraph.grad(Sines()(x)[1].sum(), x))


def test_a_likelihood_that_returns_its_own_gradient():
    with pm.Model() as model:
        value, slope = Sines()(pm.Flat("x", shape=2))
        pm.Potential("likelihood", value)
        pm.Deterministic("slope", slope)
    assert_allclose(tgraph.pymc.compile_model(model).logp_func(X)[1], np.cos(X))


@pytest.mark.parametrize("sampler", [None, "pymc"])
def test_such_a_likelihood_is_sampled_by_nuts(sampler, default_mode):
    with pm.Model():
        pm.Potential("likelihood", 20 * Sines()(pm.Normal("x", np.pi / 2, 0.5, shape=1))[0])
        trace = pm.sample(100, tune=100, chains=1, random_seed=0, nuts_sampler=sampler, quiet=True)
    assert "energy" in trace.sample_stats
    assert abs(trace.posterior["x"].mean() - np.pi / 2) < 0.1
