"""A request hides nothing: whatever is replaced in a derivative gives what `pt.grad` would."""

import pickle

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytensor.xtensor as px
import pytest
from numpy.testing import assert_allclose
from pytensor import gradient
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.mode import Mode
from pytensor.graph import clone_replace, graph_replace, rewrite_graph, vectorize_graph
from scipy import special

import tgraph
import tgraph.pymc

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

PLAIN = Mode("py", None)
x, y, w = (pt.tensor(name, shape=(3,)) for name in "xyw")
POINT = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75], [0.3, 0.9, 0.2]])


def compile_with(make, outputs, mode, inputs=(x, y, w), **options):
    return make(list(inputs), outputs, mode, on_unused_input="ignore", **options)


def check(build, *point, modes=("TGRAPH", "FAST_COMPILE"), inputs=(x, y, w)):
    """`build` takes the module that has `grad`."""
    point = point or POINT
    expected = compile_with(pytensor.function, build(gradient), PLAIN, inputs)(*point)
    for mode in modes:
        results = compile_with(pytensor.function, build(tgraph), mode, inputs)(*point)
        for actual, wanted in zip(results, expected, strict=True):
            assert_allclose(actual, wanted, rtol=1e-10, atol=1e-12, strict=True)


def make_parts():
    parts = {"x": x, "y": y, "data": pt.constant([2.0, 3.0, 0.5], dtype="float64")}
    parts["mask"] = (x > 0).astype("float64")
    parts["hidden"] = pt.sin(x * y)
    parts["stopped"] = gradient.disconnected_grad(parts["hidden"] + x)
    # The rule of this one reads its output.
    parts["shares"] = pt.special.softmax(parts["hidden"] * parts["data"], axis=0)
    parts["terms"] = parts["shares"] ** 2 * parts["stopped"] + parts["mask"] * x**3
    return parts, pt.exp(parts["terms"] / 4).sum()


NAMES = list(make_parts()[0])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("replace", [graph_replace, clone_replace])
def test_any_variable_can_be_replaced(name, replace):
    def build(lib):
        parts, cost = make_parts()
        product = tgraph.hvp if lib is tgraph else gradient.hessian_vector_product
        outputs = [cost, *lib.grad(cost, [x, y]), product(cost, x, y)]
        return replace(outputs, {parts[name]: w * y})

    check(build, modes=["TGRAPH", "FAST_COMPILE"][: 1 + (replace is graph_replace)])


@pytest.mark.parametrize("name", NAMES[2:])
@pytest.mark.parametrize("make", [tgraph.function, pytensor.function], ids=["direct", "cloned"])
def test_a_given_reaches_the_gradient_as_it_reaches_the_cost(name, make):
    parts, cost = make_parts()
    givens = {parts[name]: w}
    ours = compile_with(make, [cost, tgraph.grad(cost, x)], "TGRAPH", givens=givens)
    theirs = compile_with(pytensor.function, [cost, pt.grad(cost, x)], PLAIN, givens=givens)
    for fn in ours, pickle.loads(pickle.dumps(ours)).copy():
        assert_allclose(np.hstack(fn(*POINT)), np.hstack(theirs(*POINT)))


@pytest.mark.parametrize("make", [tgraph.function, pytensor.function], ids=["direct", "cloned"])
def test_a_hidden_variable_may_be_an_input(make):
    hidden = pt.sin(x)
    slope = make([x, hidden], tgraph.grad((hidden**2).sum(), x), "TGRAPH")(*POINT[:2])
    assert_allclose(slope, 2 * POINT[1] * np.cos(POINT[0]))


def several_at_once(lib):
    parts, cost = make_parts()
    changes = {parts["shares"]: w, parts["hidden"]: y, parts["data"]: x}
    return clone_replace([lib.grad(cost, x)], changes)


def derivative_of_a_replacement(lib):
    parts, cost = make_parts()
    slope = graph_replace(lib.grad(cost, x), {parts["shares"]: w * x})
    return [*lib.grad((slope**2).sum(), [x, w]), *pt.grad((slope**2).sum(), [x, w])]


def replacement_in_a_second_derivative(lib):
    hidden = x * y
    slope = lib.grad((hidden**4).sum(), x).sum()
    return graph_replace([lib.grad(slope, y), pt.grad(slope, y)], {hidden: w})


def replaced_gradient(lib):
    slope = lib.grad((pt.sin(x * y) ** 2).sum(), x)
    return graph_replace([lib.grad((slope**3).sum(), y)], {slope: w})


def one_output_of_several(lib):
    values, vectors = pt.linalg.eigh(pt.outer(x, x) + pt.diag(y))
    return graph_replace([lib.grad((values**3).sum() + vectors[0, 0] ** 2, y)], {values: w})


def states_of_a_loop(lib):
    states = pytensor.scan(lambda v, h: pt.tanh(h * v), x, y[0], return_updates=False)
    return graph_replace([lib.grad((states**2).sum(), x)], {states: w})


def penalty(lib, outer, ends=lambda hidden: {"wrt": [hidden]}):
    hidden = pt.sin(x * y)
    cost = (hidden**3 * x).sum()
    return outer.grad(cost + (lib.grad(cost, x) ** 2).sum(), **ends(hidden))


def penalties(ends):
    return lambda lib: [*penalty(lib, lib, ends), *penalty(lib, gradient, ends)]


def third_order_in_a_hidden_variable(lib):
    hidden = pt.sin(x * y)
    second = lib.grad((lib.grad((hidden**4).sum(), x) ** 2).sum(), y)
    return [lib.grad((second**2).sum(), hidden)]


def derivative_through_a_known_gradient(lib):
    hidden = x * y
    slope = lib.grad((hidden**2 * x**2).sum(), x, known_grads={hidden: w})
    return [lib.grad(slope.sum(), y)]


def inner_graphs(lib):
    hidden = pt.sin(x)
    slope = lib.grad((hidden**3).sum(), x)
    looped = pytensor.scan(lambda v, *_: v * slope, y, None, [hidden, x], return_updates=False)
    whole = OpFromGraph([x], [slope])
    return graph_replace([looped, whole(y)], {hidden: w})


def after_rewriting(lib):
    _, cost = make_parts()
    slope = rewrite_graph(lib.grad(cost, x), include=["canonicalize", "stabilize"], clone=True)
    return [graph_replace(slope, {y: w})]


def batches(lib):
    vectorize = tgraph.vectorize if lib is tgraph else vectorize_graph
    parts, cost = make_parts()
    slope, rows = lib.grad(cost, x), pt.stack([y, w])
    results = [
        batch(slope, {parts[name]: rows})
        for batch in (vectorize, vectorize_graph)
        for name in ("x", "hidden", "data")
    ]
    return [*results, graph_replace(vectorize(parts["shares"], {x: rows}), {parts["data"]: w})]


def a_batch_that_draws(lib):
    noise = pt.random.normal(size=3, rng=pytensor.shared(np.random.default_rng(0)))
    return [vectorize_graph(lib.grad((pt.sin(x) * noise).sum(), x), {x: pt.stack([y, w])})]


CASES = {
    "a hidden layer": penalties(lambda hidden: {"wrt": [hidden]}),
    "a hidden layer and its source": penalties(lambda hidden: {"wrt": [x, hidden]}),
    "a layer held constant": penalties(lambda hidden: {"wrt": [x], "consider_constant": [hidden]}),
    "a layer with a known gradient": penalties(lambda h: {"wrt": [x], "known_grads": {h: w}}),
} | {
    case.__name__: case
    for case in (
        several_at_once, derivative_of_a_replacement, replacement_in_a_second_derivative,
        replaced_gradient, one_output_of_several, states_of_a_loop, inner_graphs, after_rewriting,
        third_order_in_a_hidden_variable, derivative_through_a_known_gradient, batches,
        a_batch_that_draws,
    )
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_the_result_is_that_of_pytensor(name):
    check(CASES[name])


def far_tail(v):
    """Its slope at 1000 is -2000.001, and NaN by PyTensor's own rules."""
    return pt.log(pt.erfc(v) / 2).sum()


def test_what_is_not_replaced_keeps_the_compilers_rules():
    hidden, v = pt.sin(x), pt.dvector()
    slope = tgraph.grad(far_tail(x) + (hidden**2).sum(), x)
    outputs = [
        graph_replace(slope, {hidden: pt.zeros_like(x)}),
        rewrite_graph(tgraph.grad(far_tail(x), x), clone=True),
        vectorize_graph(tgraph.grad(far_tail(v), v), {v: x[None]})[0],
        1000.0005 * pt.grad(tgraph.grad(far_tail(x), x).sum(), x),
    ]
    assert_allclose(tgraph.function([x], outputs)(np.full(3, 1000.0)), -2000.001, rtol=1e-6)


def test_a_loop_that_only_an_inner_request_varies_is_not_taken_for_replaced():
    loop = pytensor.scan(
        lambda h: pt.sin(x * h + 1).sum(), None, np.zeros(()), n_steps=3, return_updates=False
    )[-1]
    tangent = tgraph.jvp(loop, x, y)
    outputs = [tgraph.vectorize(tangent, {y: pt.eye(3)}), tgraph.grad(tangent, y)]
    assert "custom_derivative" not in tgraph.to_mlir([x, y], outputs)
    expected = pt.grad(loop, x).eval({x: POINT[0]}, mode=PLAIN)
    assert_allclose(compile_with(tgraph.function, outputs, "TGRAPH")(*POINT), [expected] * 2)


def test_a_replaced_node_for_which_only_the_compiler_has_a_rule():
    named, (first, _, third) = px.as_xtensor(x, dims=("a",)), POINT
    product, bessel = named * named, pt.kve(x, 2.0)
    slopes = [tgraph.grad((v**2).sum() / 2, x) for v in (product.values, bessel)]
    outputs = graph_replace(slopes, {product: px.as_xtensor(w, dims=("a",)), bessel: w})
    in_order = (special.kve(first + 1e-5, 2) - special.kve(first - 1e-5, 2)) / 2e-5
    results = compile_with(tgraph.function, outputs, "TGRAPH")(*POINT)
    assert_allclose(results, [2 * first * third, in_order * third])


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE"])
@pytest.mark.parametrize("prepare", [lambda v: v, rewrite_graph], ids=["plain", "rewritten"])
def test_a_draw_inside_a_gradient_is_new_at_each_call(mode, prepare):
    mean = pytensor.shared(np.zeros(2))
    noise = pm.Normal.dist(pt.zeros_like(mean), 1)
    slope = prepare(tgraph.grad(((mean + noise) ** 2).sum(), mean))
    expected = 2 * pm.draw(noise, 5, random_seed=1, mode="FAST_COMPILE")
    assert_allclose(pm.draw(slope, 5, random_seed=1, mode=mode), expected)


def test_a_variable_of_a_model_inside_a_gradient_takes_its_value():
    with pm.Model() as model:
        a = pm.Normal("a")
        slope = tgraph.grad(a**2 / 2 * gradient.disconnected_grad(pm.Normal("b", a)), a)
        pm.Normal("c", slope, observed=1.0)
    [replaced] = model.replace_rvs_by_values([slope])
    assert tgraph.function(model.value_vars, replaced)(2.0, 100.0) == 200
    # By hand, with b held constant in the mean of c.
    _, slopes = tgraph.pymc.compile_model(model).logp_func(np.array([2.0, 3.0]))
    assert_allclose(slopes, [-2 + 1 - 5 * 3, -1])


def test_an_intervention_reaches_a_gradient():
    with pm.Model() as model:
        a = pm.Normal("a")
        hidden = pm.Deterministic("hidden", pt.sin(a))
        pm.Deterministic("slope", tgraph.grad(hidden**2, a))
    for changes, expected in [({"hidden": 3.0}, 6 * np.cos(0.5)), ({}, np.sin(1.0))]:
        changed = pm.do(model, {"a": 0.5, **changes})
        assert_allclose(pm.draw(changed["slope"], mode="TGRAPH"), expected)


def test_pymcs_rewrites_are_not_taken_for_replacements():
    with pm.Model() as model:
        a = pm.Flat("a")
        pm.Normal("y", tgraph.grad(far_tail(pm.Deterministic("same", a)), a), observed=-2000.001)
    for each in model, pm.model.fgraph.clone_model(model):
        assert_allclose(each.compile_logp(mode="TGRAPH")({"a": 1000.0}), -np.log(2 * np.pi) / 2)
