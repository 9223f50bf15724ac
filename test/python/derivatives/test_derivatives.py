"""What `tgraph.grad` and its kin mean: their arguments, PyTensor's markers, and zeros."""

import copy
import pickle
import sys

import numpy as np
import pytensor
import pytensor.sparse
import pytensor.tensor as pt
import pytensor.xtensor as px
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytensor import gradient
from pytensor.compile.builders import OpFromGraph
from pytensor.compile.mode import Mode
from pytensor.graph import Apply, Op, graph_replace
from pytensor.ifelse import ifelse
from pytensor.raise_op import Assert
from pytensor.tensor.signal import convolve1d

import tgraph

PLAIN = Mode("py", None)
X, Y = np.array([0.5, -1.0, 2.0]), np.array([1.5, 0.25, -0.75])


def run(inputs, outputs, *values, mode="TGRAPH"):
    return pytensor.function(inputs, outputs, mode, on_unused_input="ignore")(*values)


def check_like_pytensor(build, *values):
    """`build` takes the module that has `grad`, and then symbols."""
    symbols = [pt.tensor(dtype=np.asarray(v).dtype, shape=(None,) * np.ndim(v)) for v in values]
    ours, theirs = (build(module, *symbols) for module in (tgraph, gradient))
    assert type(ours) is type(theirs)
    ours, theirs = (list(r) if isinstance(r, list | tuple) else [r] for r in (ours, theirs))
    expected = run(symbols, theirs, *values, mode=PLAIN)
    for mode in "TGRAPH", "FAST_COMPILE":
        for actual, wanted in zip(run(symbols, ours, *values, mode=mode), expected, strict=True):
            assert (actual.dtype, actual.shape) == (wanted.dtype, wanted.shape)
            assert_allclose(actual, wanted, rtol=1e-6 if wanted.dtype == "float32" else 1e-11)


def with_intermediate(lib, x, y):
    z = pt.sin(x) * y
    return lib.grad((z**2 * x).sum(), [x, z, y])


def with_constant(lib, x, y):
    z = x * y
    return lib.grad((z * x).sum(), [x, z], consider_constant=[z])


def with_known_gradients(lib, x, y):
    z = x * y
    return lib.grad((z**2 + x).sum(), (x, y), known_grads={z: y + 1})


def truncated(lib, x, y):
    steps = pytensor.scan(
        lambda h: pt.tanh(h * y), None, [x], n_steps=5, truncate_gradient=2, return_updates=False
    )
    return lib.grad(steps[-1].sum(), [x, y])


def overridden(lib, x, y):
    a, b = pt.dvectors(2)
    op = OpFromGraph([a, b], [a * b], pullback=[lambda i, _, g: g[0] * 7 * i[0], None])
    slope = lib.grad((op(x, y) ** 2).sum(), x)
    return [slope, *lib.grad(slope.sum(), [x, y])]


def marked(mark):
    def build(lib, x, y):
        cost = (x * mark(x * y) ** 2 + y).sum()
        return [*lib.grad(cost, [x, y]), lib.hessian(cost, x), lib.jacobian(x * mark(x), x)]

    return build


LIKE_PYTENSOR = {
    "one variable": lambda lib, x, y: lib.grad((x * y).sum(), x),
    "a variable twice": lambda lib, x, y: lib.grad((x * y).sum(), (x, y, x)),
    "the cost itself": lambda lib, x, y: lib.grad(cost := x.sum(), cost),
    "an intermediate": with_intermediate,
    "consider_constant": with_constant,
    "known_grads": with_known_gradients,
    "no cost": lambda lib, x, y: lib.grad(None, x, known_grads={x * x: y}),
    "ignored": lambda lib, x, y: lib.grad(x.sum() * y.shape[0], y, disconnected_inputs="ignore"),
    "integers": lambda lib, x, y: lib.grad((x * (n := y.astype("int64"))).sum(), [x, n]),
    "float32": lambda lib, x, y: lib.grad(((z := x.astype("float32")) ** 2 * y).sum(), z),
    "jacobians": lambda lib, x, y: lib.jacobian(pt.outer(x, y[:2] ** 2), [x, y]),
    "a wide jacobian": lambda lib, x, y: lib.jacobian(x[:2] * y.sum(), (x, y)),
    "jacobian of a scalar": lambda lib, x, y: lib.jacobian(x @ y, x),
    "jacobian in a scalar": lambda lib, x, y: lib.jacobian(x * (s := y[0]) ** 2, s),
    "hessians": lambda lib, x, y: lib.hessian(pt.exp(x @ y), [x, y]),
    "pt.grad outside": lambda lib, x, y: pt.grad(lib.grad(pt.exp(x @ y), x).prod(), [x, y]),
    "pt.grad inside": lambda lib, x, y: lib.grad(pt.grad(pt.exp(x @ y), x).sum(), [x, y]),
    "pt.grad of a hessian": lambda lib, x, y: pt.grad(lib.hessian(pt.exp(x @ y), x).sum(), y),
    "third order": lambda lib, x, y: lib.jacobian(lib.hessian(pt.sin(x @ y), x), y),
    "replaced by another": lambda lib, x, y: graph_replace(lib.grad((x * y * x).sum(), x), {x: y}),
    "replaced by a constant": lambda lib, x, y: graph_replace(
        lib.grad((x * y * x).sum(), x), {x: pt.as_tensor(X), y: pt.as_tensor(X)}, strict=False
    ),
    "in a loop": lambda lib, x, y: pytensor.scan(
        lambda z: z - lib.grad((z**4 * y).sum(), z) / 9, None, [x], n_steps=3, return_updates=False
    ),
    "zero_grad": marked(gradient.zero_grad),
    "disconnected_grad": marked(gradient.disconnected_grad),
    "grad_clip": marked(lambda v: gradient.grad_clip(v, -0.5, 0.6)),
    "grad_scale": marked(lambda v: gradient.grad_scale(v, 10)),
    "truncate_gradient": truncated,
    "an override": overridden,
    "xlogy at zero": lambda lib, x, y: lib.grad(pt.special.xlogy(x - 0.5, abs(y)).sum(), x),
    "sparse": lambda lib, x, y: lib.grad(
        pytensor.sparse.sp_sum(pytensor.sparse.csr_from_dense(pt.outer(x - 0.5, y))), x
    ),
}


@pytest.mark.parametrize("name", LIKE_PYTENSOR)
def test_the_meaning_is_that_of_pytensor(name):
    check_like_pytensor(LIKE_PYTENSOR[name], X, Y)


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE", PLAIN], ids=["own", "expanded", "run"])
def test_products_and_the_flat_hessian(mode):
    x, s = pt.dvector(), pt.dscalar()
    cost = (x**3).sum() * s**2
    hessian = np.block([[np.diag(24 * X), 12 * X[:, None] ** 2], [12 * X**2, 2 * (X**3).sum()]])
    square = x * x
    outputs = [
        tgraph.hessian(cost, [x, s], flat=True),
        *tgraph.hvp(cost, [x, s], [Y, 3]),
        *tgraph.jvp([square, cost], x, Y),
        tgraph.vjp([square, square * s], x, [Y, Y]),
    ]
    product = hessian @ [*Y, 3]
    expected = hessian, product[:3], product[3], 2 * X * Y, 12 * X**2 @ Y, 6 * X * Y
    for actual, wanted in zip(run([x, s], outputs, X, 2, mode=mode), expected, strict=True):
        assert_allclose(actual, wanted)


def test_a_seed_of_the_wrong_shape():
    x, v = pt.dvectors(2)
    with pytest.raises(ValueError, match="has 2 axes"):
        tgraph.jvp(x * x, x, pt.dmatrix())
    for product in tgraph.jvp, tgraph.vjp:
        with pytest.raises(ValueError, match=r"shape|length"):
            run([x, v], product(x + 1, x, v), X, Y[:2])


def test_named_dimensions():
    x = px.xtensor("x", dims=("a", "b"), shape=(None, None))
    cost = ((x**2).sum("a") ** 2).sum()
    value = np.outer(X, Y)
    assert_allclose(run([x], tgraph.grad(cost, x), value), 4 * value * (value**2).sum(0))


def test_a_shared_variable_and_its_update():
    w = pytensor.shared(X.copy())
    step = tgraph.function([], [], updates={w: w - tgraph.grad(((w - Y) ** 2).sum(), w) / 2})
    step()
    assert_allclose(w.get_value(), Y)


def test_a_draw_is_the_same_in_the_value_and_in_the_gradient():
    rng, scale = pytensor.shared(np.random.default_rng(1)), pt.dvector()
    cost = (scale * pt.random.normal(size=scale.shape, rng=rng)).sum()
    value, slope = run([scale], [cost, tgraph.grad(cost, scale)], X)
    assert_allclose(slope, np.random.default_rng(1).normal(size=3))
    assert_allclose(value, slope @ X)


def chain_of(length, x):
    for _ in range(length):
        x = pt.sin(x)
    return x


def test_a_request_reads_a_bounded_part_of_the_graph():
    x = pt.dvector()

    def count_calls(length):
        cost, calls = chain_of(length, x).sum(), []
        sys.setprofile(lambda *_: calls.append(None))
        tgraph.grad(cost, x), tgraph.hessian(cost, x), tgraph.jacobian(cost, x)
        sys.setprofile(None)
        return len(calls)

    assert count_calls(6000) < 1.1 * count_calls(1500)


def test_a_long_row_of_requests():
    start = x = pt.dscalar()
    for _ in range(1200):
        x = x - tgraph.grad(x * x, x) / 2000
    assert_allclose(run([start], x, 1.0), 0.999**1200)


@pytest.mark.parametrize("length", [1, 2000])
def test_a_disconnected_variable(length):
    x, unused = pt.dscalars("x", "unused")
    cost = chain_of(length, x)
    with pytest.raises(gradient.DisconnectedInputError, match="unused"):
        tgraph.function([x, unused], tgraph.grad(cost, [x, unused]))
    with pytest.warns(UserWarning, match="unused"):
        assert run([x, unused], tgraph.grad(cost, unused, disconnected_inputs="warn"), 1, 2) == 0
    assert tgraph.grad(cost, [x, unused], None, "ignore", return_disconnected="none")[1] is None


def test_a_gradient_that_is_known_to_be_zero_needs_no_other_input():
    x, other = pt.dvector(), pt.dscalar()
    for differentiate in tgraph.grad, tgraph.jacobian:
        assert_array_equal(
            run([x], differentiate(other, x, disconnected_inputs="ignore"), X), 0 * X
        )


@pytest.mark.parametrize("duplicate", [lambda f: pickle.loads(pickle.dumps(f)), copy.deepcopy])
def test_a_copy(duplicate):
    x = pt.dscalar()
    function = tgraph.function([x], tgraph.grad(chain_of(2000, x), x))
    assert duplicate(function)(0.0) == function.copy()(0.0) == 1
    own, slope = duplicate((x, tgraph.grad(x**3, x)))
    assert slope.eval({own: 2}, mode="TGRAPH") == 12


class Cube(Op):
    __props__ = ()

    def make_node(self, x):
        return Apply(self, [x], [x.type()])

    def perform(self, node, inputs, outputs):
        outputs[0][0] = np.asarray(inputs[0] ** 3)


class CubeWithRule(Cube):
    def pullback(self, inputs, outputs, cotangents):
        return [3 * cotangents[0] * self(inputs[0]) / inputs[0]]


class CubeWithForwardRule(Cube):
    def pullback(self, inputs, outputs, cotangents):
        return [Cube()(cotangents[0])]

    def pushforward(self, inputs, outputs, tangents):
        return [3 * inputs[0] ** 2 * tangents[0]]


class RoundThrough(Cube):
    def pullback(self, inputs, outputs, cotangents):
        return cotangents


tgraph.expands(RoundThrough)(lambda _, x: pt.round(x))


@pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")
def test_the_rule_of_a_users_op():
    x, rows = pt.dvector(), pt.dmatrix()
    y = CubeWithRule()(x)
    slope = tgraph.grad(y.sum(), x)
    outputs = {
        slope: 3 * X**2,
        tgraph.jvp(y, x, Y): 3 * X**2 * Y,
        tgraph.hvp(y.sum(), x, Y): 6 * X * Y,
        tgraph.jacobian(tgraph.hessian(y.sum(), x).sum(0), x): 6 * np.eye(3),
        tgraph.vectorize(slope, {x: rows}): 3 * np.stack([X, Y]) ** 2,
        tgraph.grad(tgraph.vectorize(y, {x: rows}).sum(), rows): 3 * np.stack([X, Y]) ** 2,
        tgraph.jvp(CubeWithForwardRule()(x), x, Y): 3 * X**2 * Y,
        tgraph.grad((RoundThrough()(x) ** 2).sum(), x): 2 * np.round(X),
    }
    results = run([x, rows], list(outputs), X, np.stack([X, Y]))
    for actual, expected in zip(results, outputs.values(), strict=True):
        assert_allclose(actual, expected, atol=1e-12)


def test_an_override_of_the_forward_rule():
    a, x = pt.dvectors(2)
    op = OpFromGraph([a], [a * a], pushforward=lambda _, tangents: [5 * tangents[0]])
    tangent, slope = run([x], [tgraph.jvp(op(x), x, Y), tgraph.grad(op(x).sum(), x)], X)
    assert_allclose([tangent, slope], [5 * Y, 2 * X])


@pytest.mark.parametrize("product", [tgraph.jvp, tgraph.vjp])
@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda x: gradient.undefined_grad(x), "undefined_grad"),
        (lambda x: Cube()(x), "Cube has no derivative"),
        (lambda x: pt.random.normal(x, rng=pytensor.shared(np.random.default_rng())), "draw"),
        (lambda x: pt.linalg.schur(pt.diag(x))[0][0], "schur"),
    ],
)
def test_what_has_no_derivative_is_an_error_at_the_users_line(product, build, message):
    x, y = pt.dvectors(2)
    with pytest.raises(gradient.NullTypeGradError, match=message) as error:
        tgraph.function([x], product(build(x), x, Y))
    assert __file__ in str(error.value)
    # Off the derivative's path, it does no harm.
    assert tgraph.to_mlir([x, y], product(build(y) * x, x, Y), after="differentiate")


NAN, INF = np.nan, np.inf
ZEROS = {
    "a masked root": (lambda x: pt.switch(x > 0, pt.sqrt(x), 0), [-1, 0, 4], [0, 0, 0.25]),
    "an unread element": (lambda x: pt.log(x)[1:], [0, 1, 2], [0, 1, 0.5]),
    "a weight of zero": (lambda x: pt.exp(x) * np.array([0, 1, 1]), [NAN, 0, 0], [0, 1, 1]),
    "a saturated sigmoid": (lambda x: pt.tanh(1 / x), [0, 0, 0], [0, 0, 0]),
    "powers of zero": (lambda x: x[0] ** x[1] + x[0] ** (2 + x[2]), [0, 1, 0], [1, 0, 0]),
    "a running product": (pt.cumprod, [2, 0, 3], [1, 8, 0]),
    "a product": (pt.prod, [2, 0, 3], [0, 6, 0]),
    "equal exponents": (lambda x: pt.log(pt.exp(x[0]) + pt.exp(x[1])), [900, 900], [0.5, 0.5]),
    "an empty mixture": (
        lambda x: pt.logaddexp(pt.logsumexp(x[:2]), x[2]),
        [-INF, -INF, 1],
        [0, 0, 1],
    ),
    "a tie": (lambda x: x.max() + pt.maximum(x[0], x[1]), [3, 3, 3], [5 / 6, 5 / 6, 1 / 3]),
    "missing rows": (
        lambda x: (np.where(np.arange(900)[:, None] < 2, 1, NAN) * [1, 2] @ x)[:2] ** 2,
        [1, 1],
        [12, 24],
    ),
    "a missing sample": (lambda x: convolve1d(pt.as_tensor([1, 2, NAN]), x)[:2], [1, 1], [3, 1]),
    "a failed factorisation": (
        lambda x: pt.switch(x[0] > 0, pt.linalg.cholesky(pt.outer(x, x) - 9).sum(), x[1]),
        [-1, 2],
        [0, 1],
    ),
    "a singular determinant": (
        lambda x: pt.linalg.det(x.reshape((2, 2))),
        [3, 6, 1, 2],
        [2, -1, -6, 3],
    ),
    "a branch not taken": (
        lambda x: ifelse(x[0] > 0, pt.sqrt(x[1:]), x[:2]),
        [-1, 0, 0],
        [1, 1, 0],
    ),
}


@pytest.mark.parametrize("name", ZEROS)
def test_a_zero_contributes_nothing(name):
    build, point, expected = ZEROS[name]
    x = pt.dvector()
    y = build(x)
    # The fan of unit tangents gives the same numbers in forward mode.
    tangents = [tgraph.jvp(y.sum(), x, unit) for unit in np.eye(len(point))]
    results = run([x], [tgraph.grad(y.sum(), x), pt.stack(tangents)], point)
    assert_allclose(results, [expected] * 2, atol=1e-14)


def test_second_derivatives_at_zeros():
    x = pt.dvector()
    assert_allclose(
        run([x], tgraph.hessian(x.prod(), x), [2, 0, 3]), [[0, 3, 0], [3, 0, 2], [0, 2, 0]]
    )
    hessian = run([x], tgraph.hessian(pt.linalg.det(x.reshape((2, 2))), x), [3, 6, 1, 2])
    assert_allclose(hessian, np.fliplr(np.diag([1, -1, -1, 1])), atol=1e-13)
    solution = pt.linalg.solve(np.diag([2.0, 4, 8]), x)
    assert_allclose(
        run([x], tgraph.hessian(solution @ solution, x), np.zeros(3)),
        np.diag([1 / 2, 1 / 8, 1 / 32]),
    )


def test_a_branch_that_is_not_taken_does_not_raise():
    x, table, k = pt.dscalar(), pt.dvector(), pt.lscalar()
    inner = ifelse(k < 3, x * x * table[k], x)
    cost = ifelse(x > 0, inner, Assert("negative")(x**3, x > -5))
    function = tgraph.function([x, table, k], [cost, tgraph.grad(cost, x), tgraph.hvp(cost, x, 1)])
    assert_array_equal(function(2, X, 2), [8, 8, 4])
    assert_array_equal(function(2, X, 7), [2, 1, 0])
    assert_array_equal(function(-2, X, 7), [-8, 12, -12])


def test_what_is_assumed_of_a_matrix_does_not_bind_its_derivative():
    a = pt.dmatrix()
    a.tag.lower_triangular = True
    value = np.tril(np.outer(X, Y))
    slope = run([a], tgraph.grad(pt.linalg.slogdet(a)[1], a), value)
    assert_allclose(slope, np.linalg.inv(value).T, atol=1e-14)


@pytest.mark.parametrize(("rows", "columns"), [(700, 600), (600, 700), (0, 3), (3, 0)])
@pytest.mark.parametrize("is_static", [False, True])
def test_a_jacobian_in_chunks(rows, columns, is_static):
    a = np.random.default_rng(0).normal(size=(rows, columns))
    x = pt.tensor(shape=(columns if is_static else None,))
    matrix = pt.tensor(shape=a.shape if is_static else (None, None))
    point = np.linspace(0, 1, columns)
    actual = run([x, matrix], tgraph.jacobian(matrix @ pt.sin(x), x), point, a)
    assert_allclose(actual, a * np.cos(point), strict=True)
