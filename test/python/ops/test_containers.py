"""Typed lists and sparse matrices."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.sparse
from pytensor import sparse, typed_list
from pytensor.compile.mode import Mode

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")


def run_both_ways(inputs, outputs, *arguments):
    modes = tgraph.mode(verify=True), Mode("py", None)
    results = (
        pytensor.function(inputs, outputs, mode, on_unused_input="ignore")(*arguments)
        for mode in modes
    )
    return zip(*results, strict=True)


def test_list_ops_leave_the_argument_alone():
    items, x = typed_list.TypedListType(pt.dvector)(), pt.dvector()
    longer = typed_list.append(items, x)
    outputs = [
        longer,
        typed_list.extend(items, longer),
        typed_list.insert(items, pt.constant(-1, dtype="int64"), x),
        typed_list.remove(longer, x),
        typed_list.remove(items, x + 9),
        typed_list.reverse(longer),
        longer[1::2],
        longer[-2],
        typed_list.index_(longer, x),
        typed_list.count(longer, x),
        typed_list.length(longer),
        typed_list.make_list([items, longer]),
    ]
    given = [np.ones(3), np.array([5.0, 2.0]), np.zeros(0)]
    for actual, expected in run_both_ways([items, x], outputs, given, given[1]):
        np.testing.assert_equal(actual, expected)
    assert len(given) == 3


def test_a_dead_list_is_updated_in_place():
    items, x = typed_list.TypedListType(pt.dvector)(), pt.dvector()
    changed = typed_list.reverse(typed_list.append(items, x))
    assert "clone_handle" not in tgraph.to_mlir([items, x], changed, after="lowering")
    assert "clone_handle" in tgraph.to_mlir([items, x], [changed, items], after="lowering")


def test_a_bad_list_index_raises():
    items = typed_list.TypedListType(pt.dscalar)()
    with pytest.raises(IndexError, match="index 2"):
        pytensor.function([items], items[2], mode="TGRAPH")([1.0, 2.0])


SPARSE = {
    "conversions": lambda a, b, d: [
        a.toarray(),
        sparse.csc_from_dense(d),
        a.T,
        a.astype("float32"),
        a.shape,
    ],
    "structure": lambda a, b, d: [
        sparse.hstack([a, b]),
        sparse.vstack([a, b], "csr"),
        sparse.clean(a),
        sparse.diag(sparse.true_dot(a, b.T)),
    ],
    "sums": lambda a, b, d: [
        a + b,
        a + d,
        a - a,
        *(sparse.sp_sum(a, axis) for axis in (None, 0, 1)),
    ],
    "scaling": lambda a, b, d: [
        a * b,
        a * d,
        a * d[0],
        sparse.row_scale(a, d[:, 0]),
        sparse.sin(a),
        a[1, -2],
    ],
    "products": lambda a, b, d: [
        sparse.dot(a, d.T),
        sparse.dot(d, a.T),
        sparse.dot(a, d[0]),
        sparse.dot(a, b.T),
        sparse.structured_dot(a, b.T),
        sparse.sampling_dot(d, d.T @ d, a),
    ],
    "gradients": lambda a, b, d: pt.grad(
        (sparse.structured_dot(sparse.sin(a), d.T) ** 2).sum(), [a, d]
    ),
}


@pytest.mark.parametrize("layout", ["csr", "csc"])
@pytest.mark.parametrize("name", SPARSE)
def test_sparse_ops(name, layout):
    rng = np.random.default_rng(0)
    dense = rng.normal(size=(3, 4, 5)) * (rng.random((3, 4, 5)) < 0.5)
    matrices = [scipy.sparse.coo_matrix(matrix).asformat(layout) for matrix in dense[:2]]
    inputs = [sparse.matrix(layout), sparse.matrix(layout), pt.dmatrix()]
    for actual, expected in run_both_ways(inputs, SPARSE[name](*inputs), *matrices, dense[2]):
        assert (type(actual), actual.dtype) == (type(expected), expected.dtype)
        arrays = (x.toarray() if scipy.sparse.issparse(x) else x for x in (actual, expected))
        np.testing.assert_allclose(*arrays, atol=1e-12)


def test_a_constant_matrix_needs_no_python_at_run_time():
    x, matrix = pt.dvector(), sparse.as_sparse(scipy.sparse.csr_matrix(np.eye(3)[::-1]))
    assert "foreign" not in tgraph.to_mlir([x], sparse.dot(matrix, x), after="legality")
    assert tgraph.function([x], sparse.dot(matrix, x))([1.0, 2.0, 3.0]).tolist() == [3, 2, 1]


def test_a_sparse_index_out_of_range_raises():
    indices = pt.ivector()
    matrix = sparse.CSR(np.ones(1), indices, np.array([0, 1], "int32"), np.array([1, 2], "int32"))
    with pytest.raises(IndexError):
        tgraph.function([indices], sparse.dot(matrix, pt.ones(2)))([2])
