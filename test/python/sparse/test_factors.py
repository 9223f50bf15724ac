"""`tgraph.sparse`, and derivatives through PyTensor's sparse Ops, beside dense algebra."""

import numpy as np
import pytensor
import pytensor.sparse as ps
import pytensor.tensor as pt
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import tgraph
from tgraph.sparse import logdet, solve

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")


def make_links(rng, n):
    """Symmetric, with blocks, a band, dense rows or no order at all."""
    i, j = np.indices((n, n))
    masks = [
        abs(i - j) <= rng.integers(4),
        i // 5 == j // 5,
        (i < 2) | (i == j + 3),
        rng.random((n, n)) < rng.choice([1, 3, 12]) / n,
        (abs(i - j) == 1) | (abs(i - j) == int(n**0.5)),
    ]
    links, order = rng.normal(size=(n, n)) * masks[rng.integers(len(masks))], rng.permutation(n)
    return (links + links.T)[order][:, order]


def constant(matrix, layout="csr"):
    return ps.as_sparse(scipy.sparse.coo_matrix(matrix).asformat(layout))


@pytest.mark.parametrize("seed", range(24))
def test_random_patterns_to_third_order(seed):
    rng = np.random.default_rng(seed)
    n = [1, 2, 7, 30, 90, 240][seed % 6]
    first, second, b = make_links(rng, n), make_links(rng, n), rng.normal(size=(n, 2))
    ridge = np.diag(abs(first).sum(0) + abs(second).sum(0) + 1)
    x, outputs = pt.tensor("x", shape=(2,)), []
    for hold in lambda m: constant(m, ["csr", "csc"][seed % 2]), pt.as_tensor:
        matrix = hold(first) * x[0] + hold(second) * pt.sin(x[1]) + hold(ridge)
        if outputs:
            cost = pt.linalg.slogdet(matrix)[1] + pt.cos(pt.linalg.solve(matrix, b * x)).sum()
        else:
            cost = logdet(matrix) + pt.cos(solve(matrix, b * x)).sum()
        hessian = tgraph.hessian(cost, x)
        outputs.append(
            pt.concatenate(
                [[cost], tgraph.grad(cost, x), hessian.ravel(), tgraph.grad(hessian.sum(), x)]
            )
        )
    function = tgraph.function([x], outputs)
    # At 0, SciPy would drop the entries of the first.
    for point in [0.7, -0.4], [0, 0.3]:
        assert_allclose(*function(point), rtol=1e-8, atol=1e-9, equal_nan=False)


def make_lattice(side):
    steps = scipy.sparse.diags_array([-1.0, 1.0], offsets=[0, 1], shape=(side - 1, side))
    return scipy.sparse.csr_matrix(scipy.sparse.kronsum(steps.T @ steps, steps.T @ steps))


def test_a_large_lattice_is_planned_once_and_factored_once():
    side, ridge = 200, pt.dscalar()
    matrix = ps.as_sparse(make_lattice(side)) + constant(scipy.sparse.eye(side**2)) * ridge
    outputs = [logdet(matrix), tgraph.grad(logdet(matrix), ridge), solve(matrix, np.ones(side**2))]
    once, _, each_call = tgraph.to_mlir([ridge], outputs, after="precompute").partition(
        "tgraph.yield"
    )
    assert (once.count("order_pattern"), each_call.count("planned_factor")) == (1, 1)
    assert "_positions" not in each_call
    line = 2 - 2 * np.cos(np.pi * np.arange(side) / side)
    spectrum = line[:, None] + line + 0.1
    value, slope, x = tgraph.function([ridge], outputs)(0.1)
    assert_allclose([value, slope], [np.log(spectrum).sum(), (1 / spectrum).sum()])
    assert_allclose(x, 10)


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE"])
def test_an_argument_and_pytensors_gradient_in_it(mode):
    matrix, given = ps.csr_dmatrix(), make_lattice(3) + scipy.sparse.eye(9, format="csr")
    function = pytensor.function([matrix], [logdet(matrix), pt.grad(logdet(matrix), matrix)], mode)
    value, slope = function(given)
    assert_allclose(value, np.linalg.slogdet(given.toarray())[1])
    assert_allclose(slope.toarray(), np.linalg.inv(given.toarray()) * (given != 0).toarray())


def test_edges():
    matrix, b = ps.csc_dmatrix(), pt.dvector()
    function = tgraph.function([matrix, b], [logdet(matrix), solve(matrix, b)])

    def run(rows):
        return function(scipy.sparse.csc_matrix(rows, dtype=float), np.ones(len(rows)))

    for rows in [[1, 2], [2, 1]], [[1, 0], [0, 0]], [[np.nan, 0], [0, 1]], [[np.inf, 0], [0, 1]]:
        assert np.isnan(np.hstack(run(rows))).all()
    assert run(np.zeros((0, 0)))[0] == 0
    for size in 1e-300, 1e300:
        assert_allclose(run(size * np.eye(9))[0], 9 * np.log(size))
    with pytest.raises(ValueError, match="both triangles"):
        run([[2, 0], [1, 2]])
    with pytest.raises(ValueError, match="must be square"):
        run([[2, 0, 0], [0, 2, 0]])
    with pytest.raises(ValueError, match="right side has 3"):
        function(scipy.sparse.eye(2, format="csc"), np.ones(3))
    with pytest.raises(TypeError, match="real sparse matrix"):
        logdet(np.eye(2))
    repeats = scipy.sparse.csc_matrix(([1.0, 2, 4], [0, 0, 1], [0, 2, 3]))
    assert_allclose(function(repeats, [3, 4])[1], 1)
    single = solve(scipy.sparse.eye_array(2, dtype="f", format="coo") * 2, np.ones(2, "f"))
    assert_array_equal(single.eval(mode="TGRAPH"), np.array([0.5, 0.5], "f"), strict=True)


def test_a_batch_and_a_loop():
    ridge, ridges, links = pt.dscalar(), pt.dvector(), make_lattice(4)

    def get_value(r):
        return logdet(ps.as_sparse(links) + constant(np.eye(16)) * r)

    batch = tgraph.vectorize(get_value(ridge), {ridge: ridges})
    loop = pytensor.scan(get_value, [ridges], return_updates=False)
    outputs = [batch, loop, tgraph.grad(batch.sum(), ridges), tgraph.grad(loop.sum(), ridges)]
    spectra = np.linalg.eigvalsh(links.toarray()) + np.array([[0.5], [2]])
    expected = 2 * [np.log(spectra).sum(1)] + 2 * [(1 / spectra).sum(1)]
    assert_allclose(tgraph.function([ridges], outputs)([0.5, 2]), expected)


OPS = {
    "sums": lambda m, a, b: (a + b) - (b - a),
    "elements": lambda m, a, b: m.sin(a + b) * (a - b),
    "products": lambda m, a, b: m.structured_dot(a + b, a.T) if m is ps else (a + b) @ a.T,
    "stacks": lambda m, a, b: (
        m.vstack([a + b, b], "csc") if m is ps else pt.concatenate([a + b, b])
    ),
    "from dense": lambda m, a, b: ps.csr_from_dense(a.toarray()) * b if m is ps else a * b,
}


@pytest.mark.parametrize("name", OPS)
def test_an_entry_that_passes_through_zero_keeps_its_derivatives(name):
    rng, x, outputs = np.random.default_rng(0), pt.tensor(shape=(2,)), []
    first, second = rng.normal(size=(2, 6, 6)) * (rng.random((2, 6, 6)) < 0.4)
    for module, hold in (ps, constant), (pt, pt.as_tensor):
        result = OPS[name](module, hold(first) * x[0], hold(second) * pt.exp(x[1]))
        cost = pt.cos(module.dot(result, pt.arange(6.0, dtype="float64")) + 1).sum()
        outputs.append(
            pt.concatenate([[cost], tgraph.grad(cost, x), tgraph.hessian(cost, x).ravel()])
        )
    function = tgraph.function([x], outputs)
    for point in [0.3, 0.1], [0, 0]:
        assert_allclose(*function(point), atol=1e-10, equal_nan=False)


def test_hidden_zeros_are_not_seen():
    x = pt.dscalar()
    matrix = constant(np.eye(2)) + constant(np.eye(2)[::-1]) * x
    data = ps.csm_data(matrix)
    outputs = [
        matrix,
        ps.structured_exp(matrix),
        ps.dot(matrix, pt.as_tensor([1, np.inf])),
        tgraph.grad(data.sum(), x),
    ]
    whole, mapped, product, slope = tgraph.function([x], outputs)(0)
    assert (whole.nnz, mapped.nnz, product.tolist()) == (2, 2, [1, np.inf])
    assert np.isnan(slope)
    assert tgraph.function([x], outputs[-1])(0.5) == 2


def test_a_matrix_that_python_gets_is_differentiated_by_pytensor():
    x = pt.dscalar()
    cost = ps.get_item_list(constant(np.tri(3)) * x, np.array([0, 2])).sum()
    with pytest.warns(tgraph.PythonFallbackWarning):
        assert tgraph.function([x], tgraph.grad(cost, x))(2) == 4


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
@pytest.mark.parametrize("layout", ["csr", "csc"])
def test_products_with_lines_of_any_length(layout, dtype):
    rng, matrix = np.random.default_rng(0), ps.matrix(layout, dtype=dtype)
    x, xs = pt.vector(dtype=dtype), pt.matrix(dtype=dtype)
    function = tgraph.function([matrix, x, xs], [ps.dot(matrix, x), ps.dot(matrix, xs)])
    for share, full_lines in (0, 0), (0.002, 0), (0.008, 0), (0.002, 2), (0.05, 0):
        dense = rng.integers(-9, 9, (1200, 1100)) * (rng.random((1200, 1100)) < share)
        dense[:full_lines] = dense[:, :full_lines] = 3
        given = scipy.sparse.coo_matrix(dense, dtype=dtype).asformat(layout)
        columns = rng.integers(-9, 9, (1100, 3)).astype(dtype)
        columns[5] = np.inf if "float" in dtype else 1
        for actual, own in zip(
            function(given, columns[:, 0], columns), (columns[:, 0], columns), strict=True
        ):
            assert_array_equal(actual, given @ own)
