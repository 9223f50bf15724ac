"""Products, solves and factorisations, against PyTensor's Python linker."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.assumptions.specify import assume
from pytensor.tensor import linalg
from pytensor.tensor.signal import convolve1d, convolve2d

import tgraph


def positive(a):
    return a @ a.mT + 3 * pt.eye(a.shape[-1], dtype=a.dtype)


FORMULAS = {
    "cholesky": lambda a, b: [linalg.cholesky(positive(a), lower=side) for side in (True, False)],
    "triangular": lambda a, b: [
        linalg.solve_triangular(positive(a), b, lower=side, unit_diagonal=unit, b_ndim=2)
        for side, unit in [(True, False), (False, False), (False, True)]
    ],
    "cho_solve": lambda a, b: linalg.cho_solve(
        (linalg.cholesky(positive(a)), True), b[..., 0], b_ndim=1
    ),
    "solve": lambda a, b: [
        linalg.solve(positive(a) + pt.triu(a, 1) / 9, b, assume_a=kind, b_ndim=2)
        for kind in ("gen", "sym", "pos", "tridiagonal")
    ],
    "inverse": lambda a, b: [
        linalg.inv(positive(a)),
        linalg.inv(positive(a).mT + a) @ b,
        linalg.pinv(b),
    ],
    "determinant": lambda a, b: [linalg.det(a), *linalg.slogdet(a)],
    "lu": lambda a, b: [
        *linalg.lu(a),
        *linalg.lu_factor(a),
        linalg.lu_solve(linalg.lu_factor(positive(a)), b, b_ndim=2),
    ],
    "qr": lambda a, b: [*linalg.qr(b, mode="economic"), *linalg.qr(b, pivoting=True)],
    "svd": lambda a, b: [
        linalg.svd(b, compute_uv=False),
        *map(abs, linalg.svd(b, full_matrices=False)),
    ],
    "eigh": lambda a, b: [*map(abs, linalg.eigh(a + a.mT)), linalg.eigvalsh(a + a.mT, positive(a))],
    "eig": lambda a, b: pt.sort(abs(linalg.eig(a)[0])),
    "sylvester": lambda a, b: linalg.solve_sylvester(positive(a), positive(a.mT), a),
    "expm": lambda a, b: [linalg.expm(a), linalg.expm(-positive(a))],
    "block_diag": lambda a, b: [linalg.block_diag(a, b), linalg.kron(a, b)],
    "products": lambda a, b: [
        b - 2 * (a @ b),
        a.mT @ a[..., ::-1],
        a + pt.outer(a.ravel(), a.ravel()).sum(),
    ],
    "shared matrix": lambda a, b: [a[None] @ pt.stack([b, -b])[..., :1], pt.stack([a, a.mT]) @ b],
    "gradients": lambda a, b: pt.grad(
        linalg.solve(positive(a), b, b_ndim=2).sum()
        + pt.log(linalg.cholesky(positive(a)).diagonal(0, -2, -1)).sum(),
        [a, b],
    ),
}


@pytest.mark.parametrize(
    ("batch", "order", "dtype"),
    [((), 3, "float64"), ((2,), 20, "float64"), ((), 4, "float32")],
    ids=str,
)
@pytest.mark.parametrize("name", FORMULAS)
def test_matches_the_python_linker(compare, name, batch, order, dtype):
    rng = np.random.default_rng(0)
    a, b = (rng.normal(size=(*batch, order, columns)).astype(dtype) for columns in (order, 3))
    compare(FORMULAS[name], a, b, tolerance=1e-8 if dtype == "float64" else 2e-4)


def test_ordered_schur_forms_and_least_squares(compare):
    a, b = np.random.default_rng(1).normal(size=(2, 6, 6))
    compare(
        lambda a, b: [
            *linalg.schur(a, sort="lhp"),
            *linalg.qz(a, b, sort="iuc", return_eigenvalues=True),
        ],
        a,
        b,
    )
    compare(lambda a, b: linalg.lstsq(a[:, :3], b, -1)[::3], a, b)


def test_failures_are_pytensors(native):
    singular, b = np.ones((2, 2)), np.ones(2)
    results = native(lambda a, b: [linalg.cholesky(-a), linalg.solve(a, b)], singular, b)(
        singular, b
    )
    assert all(np.isnan(result).all() for result in results)
    assert native(linalg.slogdet, singular)(singular) == [0, -np.inf]
    with pytest.raises(np.linalg.LinAlgError, match="Singular"):
        native(linalg.inv, singular)(singular)
    with pytest.raises(ValueError, match="shape mismatch"):
        native(linalg.cholesky, singular)(np.ones((2, 3)))
    assert native(linalg.cholesky, np.ones((1, 2, 2)))(np.ones((0, 3, 3))).shape == (0, 3, 3)


def test_a_zero_scale_keeps_nan(native):
    a = np.full((20, 20), np.nan)
    assert np.isnan(native(lambda a, s: s * (a @ a), a, 1.0)(a, 0.0)).all()
    assert np.isnan(native(lambda c, a, s: s * c + a @ a, a, a, 1.0)(a, np.eye(20), 0.0)).all()


def test_one_factorisation_serves_a_solve_its_gradient_and_a_determinant():
    a, b = pt.dmatrix(), pt.dvector()
    cost = linalg.solve(a, b).sum()
    text = tgraph.to_mlir([a, b], [cost, pt.grad(cost, b), linalg.det(a)], after="specialize")
    assert text.count('"lu_factor"') == 1


def test_a_factorisation_leaves_a_loop():
    a, rows = pt.dmatrix(), pt.dmatrix()
    states = pytensor.scan(
        lambda row, x: linalg.solve(a, x + row), rows, rows[0], return_updates=False
    )
    text = tgraph.to_mlir([a, rows], states, after="scan")
    assert text.index('"lu_factor"') < text.index("tgraph.scan")


@pytest.mark.parametrize(
    "matrix",
    [
        pt.tril,
        pt.triu,
        lambda a: pt.diag(a[0]),
        lambda a: assume(positive(a), positive_definite=True),
    ],
    ids=["lower", "upper", "diagonal", "positive"],
)
def test_structured_matrices_need_no_lu(compare, matrix):
    def graph(a, b):
        return [linalg.solve(matrix(a), b), linalg.inv(matrix(a)), *linalg.slogdet(matrix(a))]

    compare(graph, *np.random.default_rng(2).normal(size=(2, 4, 4)))
    a, b = pt.dmatrices(2)
    assert "lu_factor" not in tgraph.to_mlir([a, b], graph(a, b), after="structure")


@pytest.mark.parametrize("mode", ["full", "valid", "same"])
def test_convolutions_and_their_gradients(compare, mode):
    def with_gradients(convolve):
        return lambda a, b: [y := 2 * convolve(a, b, mode=mode), *pt.grad((y**2).sum(), [a, b])]

    rng = np.random.default_rng(3)
    compare(with_gradients(convolve1d), rng.normal(size=(2, 9)), rng.normal(size=4))
    compare(with_gradients(convolve1d), rng.normal(size=3), rng.normal(size=7))
    compare(with_gradients(convolve1d), rng.normal(size=45), rng.normal(size=4))
    compare(with_gradients(convolve2d), rng.normal(size=(5, 30)), rng.normal(size=(2, 3)))
    compare(with_gradients(convolve2d), rng.normal(size=(6, 7)), rng.normal(size=(2, 3)))


def test_a_convolution_with_no_implementation_says_what_would_lower_it(native):
    with pytest.raises(
        ValueError, match=r"'tgraph.convolve' has no implementation.*tag 'convolution'"
    ):
        native(convolve1d, [1.0], [1.0], exclude=["convolution"])


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("order", [2, 4])
def test_small_solvers_are_inline_and_agree_with_the_runtime(order, dtype):
    rng = np.random.default_rng(4)
    a, b = (
        rng.normal(size=(4, order, order)).astype(dtype),
        rng.normal(size=(4, order, 3)).astype(dtype),
    )
    a = a @ a.mT + np.eye(order, dtype=dtype)
    a[1, -1, -1], a[2, 0, 0] = -1, 0
    results = []
    for n in order, None:
        x, y = (
            pt.tensor(dtype=dtype, shape=(None, n, n)),
            pt.tensor(dtype=dtype, shape=(None, n, 3)),
        )
        outputs = [
            linalg.cholesky(x),
            *(linalg.solve_triangular(x, y, lower=side) for side in (True, False)),
        ]
        assert ("tgraph_routine" in tgraph.to_mlir([x, y], outputs, after="lowering")) == (
            n is None
        )
        results.append(tgraph.function([x, y], outputs)(a, b))
    np.testing.assert_equal(*results)
    assert np.isnan(results[0][0]).all((1, 2)).tolist() == [False, True, True, False]


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("dtype", ["complex128", "complex64"])
def test_complex_matrices(compare, dtype, lower):
    def graph(a, b):
        hermitian = a @ a.conj().mT
        solves = [
            linalg.solve(a, b, assume_a=kind, lower=lower, b_ndim=2)
            for kind in ("gen", "sym", "tridiagonal")
        ]
        solves += [
            linalg.solve(hermitian, b, assume_a=kind, lower=lower, b_ndim=2)
            for kind in ("her", "pos")
        ]
        solves += [
            linalg.solve_triangular(a, b[..., 0], lower=lower, unit_diagonal=unit, b_ndim=1)
            for unit in (True, False)
        ]
        factor = linalg.cholesky(hermitian, lower=lower)
        return [
            *solves,
            factor,
            linalg.cho_solve((factor, lower), b, b_ndim=2),
            linalg.inv(a),
            linalg.expm(a / 4),
        ]

    rng = np.random.default_rng(5)
    a, b = (rng.normal(size=(2, 4, n)) + 1j * rng.normal(size=(2, 4, n)) for n in (4, 3))
    compare(
        graph,
        (a + 5 * np.eye(4)).astype(dtype),
        b.astype(dtype),
        tolerance=1e-10 if dtype == "complex128" else 1e-4,
    )


ZEROS = {
    "dense": lambda m: m,
    "lower": np.tril,
    "upper": np.triu,
    "strict": lambda m: np.tril(m, -50),
}


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("shape", [(3, 12), (13, 16), (61, 37), (131, 131)])
def test_solves_with_many_columns(compare, dtype, shape):
    def graph(a, *sides):
        options = [
            {"lower": lower, "unit_diagonal": unit}
            for lower in (True, False)
            for unit in (True, False)
        ]
        return [
            linalg.solve_triangular(m, b, b_ndim=2, **own)
            for m in (a, a.T)
            for b in sides
            for own in options
        ]

    rng, order = np.random.default_rng(6), shape[0]
    a = rng.normal(size=(order, order)) / order + 2 * np.eye(order)
    sides = [keep(rng.normal(size=shape)).astype(dtype) for keep in ZEROS.values()]
    compare(graph, a.astype(dtype), *sides, tolerance=1e-10 if dtype == "float64" else 1e-5)


@pytest.mark.parametrize("left", ZEROS)
@pytest.mark.parametrize("right", ZEROS)
def test_products_with_triangular_matrices(compare, left, right):
    a, b, c = np.random.default_rng(7).normal(size=(3, 161, 161))
    compare(
        lambda a, b, c: [a @ b, c - 2 * a.T @ b.T, b @ a[:, :130]],
        ZEROS[left](a),
        ZEROS[right](b),
        c,
    )


def test_zeros_that_meet_a_nan_are_not_skipped(native):
    a, b = np.tril(np.ones((130, 130))), np.eye(130)
    a[5, 0] = np.nan
    product, solution = native(
        lambda a, b: [a @ b, linalg.solve_triangular(a, b, lower=True)], a, b
    )(a, b)
    assert np.isnan(product[5]).all()
    assert np.isnan(solution[5:]).all()


def test_a_result_that_is_not_of_its_declared_rank_is_refused():
    a, b = pt.dmatrix("a"), pt.dvector("b")
    with pytest.raises(TypeError, match=r"(?s)TensorSolve.* with 2 axes.*test_linear_algebra\.py"):
        tgraph.function([a, b], pt.linalg.tensorsolve(a, b))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_a_factor_that_is_mostly_zeros(dtype):
    a, b = pt.matrix(dtype=dtype), pt.matrix(dtype=dtype)
    products, rng = tgraph.function([a, b], [a @ b, b.T @ a.T]), np.random.default_rng(0)
    for rows, inner, columns in (32, 32, 32), (33, 47, 35), (101, 70, 39), (5, 6, 7):
        sparse = rng.normal(size=(rows, inner)) * (rng.random((rows, inner)) < 0.03)
        sparse[0], sparse[:, -1] = 1, 0
        for odd in 1, np.inf, np.nan:
            dense = rng.normal(size=(inner, columns))
            dense[-1, -1] = odd
            with np.errstate(invalid="ignore"):
                expected = (sparse[:, :, None] * dense).sum(1)
            for orders in "CC", "CF", "FC", "FF":
                own = products(
                    np.array(sparse, dtype, order=orders[0]),
                    np.array(dense, dtype, order=orders[1]),
                )
                for got in own[0], own[1].T:
                    np.testing.assert_allclose(got, expected, atol=200 * np.finfo(dtype).eps)
