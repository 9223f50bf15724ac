"""Sparse Jacobians and Hessians, beside dense ones."""

import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytensor
import pytensor.sparse as ps
import pytensor.tensor as pt
import pytest
import scipy.sparse
from derivatives.test_derivative_rules import CASES, scan
from numpy.testing import assert_allclose, assert_array_equal
from pytensor.ifelse import ifelse

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")
QUIET = {"disconnected_inputs": "ignore"}
EXACT = {"rtol": 1e-9, "atol": 1e-10, "equal_nan": False}


@pytest.mark.parametrize("name", CASES)
def test_each_op(name):
    build, *makers = CASES[name]
    rng, is_static = np.random.default_rng(0), len(name) % 2
    point = [np.asarray(make(rng)) for make in makers]
    xs = [pt.tensor(shape=[n if is_static or n == 1 else None for n in x.shape]) for x in point]
    y = build(*xs)
    outputs = [
        [
            *tgraph.jacobian(y, xs, sparse=kind, **QUIET),
            tgraph.hessian(pt.sin(y).sum(), xs, flat=True, sparse=kind, **QUIET),
        ]
        for kind in (True, False)
    ]
    results = tgraph.function(xs, outputs[0] + outputs[1])(*point)
    for sparse, dense in zip(results[: len(xs) + 1], results[len(xs) + 1 :], strict=True):
        assert sparse.has_canonical_format
        assert_allclose(sparse.toarray(), dense.reshape(sparse.shape), **EXACT)


def make_step(rng, n):
    """A random function from a vector of `n` to another."""
    index, weights = rng.integers(-n, n, n), rng.normal(size=n)
    mask = rng.normal(size=(n, n)) * (rng.random((n, n)) < 0.15)
    steps = [
        lambda x, y: x * pt.sin(y),
        lambda x, y: x[index] - y,
        lambda x, y: x[index].inc(pt.tanh(y)),
        lambda x, y: x[index].set(y * weights),
        lambda x, y: x[::2].set(y[1::2] ** 2),
        lambda x, y: x[1].set(y[2] * y[-1]),
        lambda x, y: pt.concatenate([x[3:], pt.exp(y[:3] / 3)]),
        lambda x, y: pt.stack([x, y * x]).T.ravel()[n // 2 : n // 2 + n],
        lambda x, y: pt.switch(x > 0, y, x**2),
        lambda x, y: pt.maximum(x, y[::-1] + 0.1),
        lambda x, y: pt.repeat((x * y).reshape((-1, 2)).sum(axis=1), 2),
        lambda x, y: x + y[:3].sum(),
        lambda x, y: mask @ pt.sin(x) + y @ mask,
        lambda x, y: ps.dot(ps.as_sparse(scipy.sparse.csc_matrix(mask)), x * y),
        lambda x, y: pt.special.softmax(x.reshape((-1, 3)), axis=1).ravel() * y,
        lambda x, y: x.reshape((3, -1)).cumsum(axis=0).ravel(),
        lambda x, y: ifelse(x[0] > y[1], x[index] * y, pt.cos(x)),
        lambda x, y: scan(
            lambda row, h: pt.tanh(h * row), [x.reshape((3, -1))], [y[: n // 3]]
        ).ravel(),
        lambda x, y: (x.reshape((-1, 2, 1)) @ y.reshape((-1, 1, 2))).sum(axis=2).ravel(),
    ]
    return steps[rng.integers(len(steps))]


@pytest.mark.parametrize("seed", range(40))
def test_random_functions_and_the_slopes_of_their_entries(seed):
    rng, n = np.random.default_rng(seed), 18
    x = pt.tensor("x", shape=(n if seed % 2 else None,))
    values = [x]
    for _ in range(rng.integers(2, 7)):
        values.append(make_step(rng, n)(values[-1], values[rng.integers(len(values))]))
    y, weights = values[-1], rng.normal(size=(n, n))
    outputs = []
    for kind in True, False:
        hessian = tgraph.hessian(pt.cos(y).sum(), x, sparse=kind)
        third = tgraph.grad((hessian * weights).sum(), x)
        outputs += [tgraph.jacobian(y, x, sparse=kind), hessian, third]
    function, patterns = tgraph.function([x], outputs), set()
    for point in rng.normal(size=(3, n)):
        jacobian, hessian, third, *expected = function(point)
        for actual, dense in zip(
            [jacobian.toarray(), hessian.toarray(), third], expected, strict=True
        ):
            assert_allclose(actual, dense, **EXACT)
        patterns.add(tuple(m.indices.tobytes() + m.indptr.tobytes() for m in (jacobian, hessian)))
    assert len(patterns) == 1


N = 30_000
GROUPS = np.random.default_rng(0).integers(N, size=(2, 3 * N))
PAIR = np.array([[2.0, 0], [0.5, 1]])
POSITIONS = [np.int32(a) for a in (GROUPS[0, :N], np.arange(0, N + 1, 3), [N // 3, N])]
# A dense matrix would have 900 million entries. Each comes with the most that it needs in a row.
LARGE = {
    "a band": (lambda x: pt.sin(x[1:] * x[:-1]).sum(), 3),
    "an arrow": (lambda x: pt.exp(x[0] + x[1:]).sum(), 3),
    "crossed effects": (lambda x: pt.softplus(x[GROUPS[0]] + x[GROUPS[1]]).sum(), 7),
    "a sum by groups": (lambda x: pt.exp(pt.zeros(N)[GROUPS[0, :N]].inc(x)).sum(), 3),
    "repeated stencils": (lambda x: (pt.diff(x, n=12) ** 2).sum(), 25),
    "rows of a softmax": (lambda x: pt.logsumexp(x.reshape((-1, 3)), axis=1).sum(), 3),
    "a shared solve": (
        lambda x: (
            pt.linalg.solve_triangular(PAIR, x.reshape((-1, 2)), lower=True, b_ndim=1) ** 2
        ).sum(),
        2,
    ),
    "many determinants": (lambda x: pt.linalg.slogdet(x.reshape((-1, 2, 2)))[1].sum(), 4),
    "a small matrix for each": (lambda x: pt.cos(x.reshape((-1, 2)) @ PAIR).sum(), 2),
    "a loop for each": (
        lambda x: scan(lambda h: pt.sin(h * x[::2]), outputs_info=[x[1::2]], n_steps=4).sum(),
        2,
    ),
    "a step for each": (lambda x: scan(lambda a, b: pt.sin(a * b), [x[1:], x[:-1]]).sum(), 3),
    "steps that index": (
        lambda x: scan(lambda k: pt.sin(x[k] * x[k + 1]), [pt.arange(N - 1)]).sum(),
        3,
    ),
    "an interpolation": (lambda x: pt.exp(pt.interp(GROUPS[0] * 0.9, np.arange(N), x)).sum(), 7),
    "the entries of a matrix": (
        lambda x: (ps.dot(ps.CSR(x, *POSITIONS), pt.cos(np.arange(N))) ** 2).sum(),
        3,
    ),
    "a branch": (lambda x: ifelse(x[0] > 0, (x[1:] * x[:-1]).sum(), pt.exp(x).sum()), 3),
    "kinks and roots": (
        lambda x: (abs(x[1:] - x[:-1]) ** 3 + pt.sqrt(x[1:] ** 2 + x[:-1] ** 2)).sum(),
        3,
    ),
    "kinks of sums": (
        lambda x: (
            pt.exp(pt.clip(x.reshape((-1, 2)) @ PAIR, -1, 1)).sum()
            + pt.sin(x.reshape((-1, 2)).max(axis=1)).sum()
        ),
        2,
    ),
    "a broadcast": (lambda x: (pt.broadcast_to(x, (2, x.shape[0])) ** 3).sum(), 1),
    "a convolution": (
        lambda x: (pt.signal.convolve1d(x, PAIR.ravel(), mode="valid") ** 2).sum(),
        7,
    ),
    "equations": (
        lambda x: tgraph.vectorize(
            tgraph.solve_ode(lambda t, y: -pt.exp(RATE) * y, 1, [0.5])[0], {RATE: x}
        ).sum(),
        1,
    ),
}
RATE = pt.dscalar()


@pytest.mark.parametrize("name", LARGE)
def test_work_follows_the_entries(name):
    build, most = LARGE[name]
    x, direction = pt.tensor("x", shape=(N if len(name) % 2 else None,)), np.cos(np.arange(N))
    cost = build(x)
    outputs = [tgraph.hessian(cost, x, sparse=True), tgraph.hvp(cost, x, direction)]
    hessian, product = tgraph.function([x], outputs)(np.random.default_rng(1).normal(size=N))
    assert hessian.nnz <= most * N
    text = tgraph.to_mlir([x], outputs[0], after="precompute")
    assert not re.search(r"(?m)^    %.*merge_positions", text)
    assert_allclose(hessian @ direction, product, rtol=1e-5, atol=1e-5)


def test_a_dense_row_and_a_design_matrix():
    x, design = pt.tensor("x", shape=(N,)), np.eye(40)[np.arange(400) % 40]
    rows = pt.concatenate([x**2, (x**3).sum()[None], design @ x[:40]])
    jacobian = tgraph.function([x], tgraph.jacobian(rows, x, sparse=True))(np.ones(N))
    assert (jacobian.shape, jacobian.nnz, jacobian.sum()) == (
        (N + 401, N),
        2 * N + 400,
        5 * N + 400,
    )


def test_a_zero_of_a_shared_matrix_is_no_entry_until_it_changes():
    x, design = pt.dvector(), pytensor.shared(np.eye(3))
    function = tgraph.function([x], tgraph.jacobian(design @ x, x, sparse=True))
    assert function(np.ones(3)).nnz == 3
    design.set_value(np.tri(3))
    assert_array_equal(function(np.ones(3)).toarray(), np.tri(3))


def test_a_zero_of_an_argument_is_an_entry():
    x, matrix = pt.dvector(), pt.dmatrix()
    function = tgraph.function([x, matrix], tgraph.jacobian(matrix @ x, x, sparse=True))
    assert function(np.ones(3), np.eye(3)).nnz == 9


def test_an_index_that_moves_with_the_point_may_reach_anywhere():
    x = pt.tensor(shape=(4,))
    function = tgraph.function([x], tgraph.jacobian(x[x.argmax()] * 2, x, sparse=True))
    assert_array_equal(function([0, 5, 1, 2]).data, [0, 2, 0, 0])


def test_the_pattern_is_kept_while_indices_and_shapes_stay():
    x, pairs = pt.dvector(), pytensor.shared(GROUPS[:, :9000] % 5000)
    hessian = tgraph.hessian((x[pairs[0]] * x[pairs[1]] ** 2).sum(), x, sparse=True)
    kept, _, each_call = tgraph.to_mlir([x], hessian, after="precompute").partition("\n    }\n")
    assert "while_same" in kept
    assert "routine" not in each_call
    function = tgraph.function([x], hessian)
    assert function(np.ones(5000)).shape == (5000, 5000)
    pairs.set_value(np.array([[1], [2]]))
    assert_array_equal(function(np.ones(3)).toarray(), [[0, 0, 0], [0, 0, 2], [0, 2, 2]])
    pairs.get_value(borrow=True)[0] = 0
    assert_array_equal(function(np.ones(3)).toarray(), [[0, 0, 2], [0, 0, 0], [2, 0, 2]])
    with pytest.raises(IndexError):
        function(np.ones(2))
    assert function(np.ones(4)).shape == (4, 4)


def test_threads_with_patterns_of_their_own():
    x, index = pt.dvector(), pt.lvector()
    function = tgraph.function([x, index], tgraph.jacobian(x[index], x, sparse=True))

    def run(k):
        own = GROUPS[0, k % 3 :]
        return np.array_equal(function(np.ones(N), own).indices, own)

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(run, range(60)))


CORNERS = {
    "a squared root": lambda x: (pt.sqrt(x) ** 2 * x[::-1]).sum(),
    "a squared norm": lambda x: pt.linalg.norm(x) ** 2,
    "two halves": lambda x: (pt.maximum(x, 0) ** 2 + pt.minimum(x, 0) ** 2).sum(),
    "a mixture": lambda x: pt.logsumexp(pt.log(pt.stack([x[0], 1 - x[0]])) + x[1:]),
    "a branch at its tie": lambda x: ifelse(x[0] > x[1], x[0] - x[1], pt.sin(x[0] - x[1])) ** 2,
    "a kink of a sum": lambda x: (pt.maximum(x[:2].sum(), 0) * x[2] * x).sum(),
    "a pole": lambda x: pt.sqrt(x[0]) + x[1] * x[2],
    "a lost product": lambda x: (pt.sqrt(x) * pt.sqrt(pt.sin(x)) * x[::-1]).sum(),
}


@pytest.mark.parametrize("name", CORNERS)
def test_an_entry_at_a_corner_is_as_right_or_as_loud_as_a_dense_one(name):
    x = pt.tensor(shape=(3,))
    outputs = [tgraph.hessian(CORNERS[name](x), x, sparse=kind) for kind in (True, False)]
    sparse, dense = tgraph.function([x], outputs)(np.zeros(3))
    actual, is_known = sparse.toarray(), np.isfinite(dense)
    assert not np.isfinite(sparse.data[~is_known[sparse.tocoo().coords]]).any()
    # An entry that is lost takes its row along.
    rows = is_known.all(axis=1)
    assert_allclose(actual[rows], dense[rows])
    assert_allclose(actual[is_known & np.isfinite(actual)], dense[is_known & np.isfinite(actual)])


def test_shapes_and_dtypes():
    a, s, empty = pt.fmatrix(), pt.dscalar(), pt.dvector()
    outputs = tgraph.jacobian(a * s + empty.sum(), [a, s, empty], sparse=True)
    by_a, by_s, by_none = tgraph.function([a, s, empty], outputs)(np.ones((2, 3), "f"), 2, [])
    assert (by_a.dtype, by_a.nnz, by_s.shape, by_none.shape) == ("float32", 6, (6, 1), (6, 0))
    with pytest.raises(TypeError, match="dense floats"):
        tgraph.jacobian(a, pt.ivector(), sparse=True)
    assert tgraph.function([s], tgraph.hessian(2 * s, s, sparse=True))(1).nnz == 0


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE"])
def test_in_any_mode_and_with_a_replacement(mode):
    x, y = pt.dvectors(2)
    hessian = tgraph.hessian((x**3).sum(), x, sparse=True)
    result = pytensor.function([y], hessian, givens={x: 2 * y}, mode=mode)([0.0, 1])
    assert_array_equal(result.data, [0, 12])


READERS = {
    "a product": lambda m, v: m @ v,
    "from the left": lambda m, v: v @ m,
    "the transpose": lambda m, v: m.T @ v,
    "a row": lambda m, v: m[2],
    "a column": lambda m, v: m[1:, -1],
    "an element and a row": lambda m, v: m[0, 1] + m[3],
}


@pytest.mark.parametrize("name", READERS)
def test_a_reader_of_part_does_not_build_the_whole(name):
    x, v = pt.dvectors(2)
    y, point = pt.sin(x) * pt.roll(x, 1), np.linspace(0, 1, 5)
    for matrix in tgraph.jacobian(y, x), tgraph.hessian(y.sum(), x):
        function = tgraph.function([x, v], READERS[name](matrix, v), on_unused_input="ignore")
        expected = READERS[name](matrix.eval({x: point}, mode="TGRAPH"), point[::-1])
        assert_allclose(function(point, point[::-1]), expected)
        # The whole would take 8 TB.
        assert np.isfinite(function(*np.ones((2, 10**6)))).all()


def test_a_reader_that_does_not_fit_raises():
    x, v = pt.dvectors(2)
    with pytest.raises(ValueError, match="shape"):
        tgraph.function([x, v], tgraph.jacobian(x**2, x) @ v)(np.ones(2), np.ones(3))
    with pytest.raises(IndexError):
        tgraph.function([x], tgraph.jacobian(x**2, x)[2])(np.ones(2))


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE"])
def test_pytensors_gradient_of_the_entries(mode):
    x = pt.dvector()
    product = ps.structured_dot(tgraph.hessian((x**3).sum(), x, sparse=True), x[:, None])
    assert_allclose(pytensor.function([x], pt.grad(product.sum(), x), mode)([1, 2]), [12, 24])


def test_pytensors_gradient_cannot_pass_what_is_not_a_real_array():
    x, u = pt.dscalar(), pt.dvector()
    matrix = ps.as_sparse(scipy.sparse.eye(2, format="csr")) * x
    for cost, expected in (u @ ps.dot(matrix, u), 4), (abs(u * (x * 1j)).sum(), 2):
        slope = tgraph.grad(cost, u).sum()
        with pytest.raises(pytensor.gradient.NullTypeGradError, match="with tgraph too"):
            pt.grad(slope + x, x)
        assert_allclose(tgraph.function([x, u], tgraph.grad(slope, x))(2, [1, 1]), expected)
