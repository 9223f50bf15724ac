"""Matrix functions on matrices that are huge, tiny, graded, defective or ill-conditioned."""

import mpmath as mp
import numpy as np
import pytensor.tensor as pt
import pytest
from pytensor.tensor import linalg

DTYPES = ["float64", "float32"]
_rng = np.random.default_rng(0)
DENSE = _rng.normal(size=(4, 4))
RATES = _rng.uniform(size=(4, 4)) * (1 - np.eye(4))

# Each has an exponential whose entries all depend mildly on its own.
EXPONENTS = {
    "scalar": [[80.0]],
    "zero": np.zeros((3, 3)),
    "diagonal": np.diag([-1e6, 1e-3, 60]),
    "tiny": DENSE * 1e-30,
    **{f"corner {x:g}": [[1, x], [0, -1]] for x in (1e2, 1e5, 1e8, 1e17, 1e30)},
    **{f"lower corner {x:g}": [[1, 0], [x, -1]] for x in (1e5, 1e17)},
    **{f"graded {x:g}": [[1, x], [1 / x, -1]] for x in (1e5, 1e17)},
    **{f"chain {x:g}": np.diag([1, -1, 0.5]) + np.diag([x, x], 1) for x in (1e3, 1e8, 1e15)},
    **{f"jordan {x:g}": np.diag([x] * 3, 1) - 2 * np.eye(4) for x in (1, 1e4, 1e10)},
    "nilpotent": np.triu(abs(DENSE), 1) * 1e9,
    "stiff decay": [[-1e9, 0, 0], [1e9, -1, 0], [0, 1, -1e-3]],
    "near poles": [[-50, 100], [0, -50 + 1e-5]],
    "block": np.kron(np.eye(2), [[0.5, 1], [2, -1]]) + np.kron([[0, 1e12], [0, 0]], np.eye(2)),
    "powers overflow": [[-1e30, 1], [0, -1]],
}
# For these, the error is small beside the largest entry, and grows with the norm.
NORMWISE = {
    **{f"dense {x:g}": DENSE * x for x in (1e-3, 1, 20)},
    **{f"rotation {x:g}": (DENSE - DENSE.T) * x for x in (1, 1e3)},
    **{f"markov {x:g}": (RATES - np.diag(RATES.sum(1))) * x for x in (1, 1e3)},
    "hump": [[-49, 24], [-64, 31]],
}


def exactly(function, *matrices):
    with mp.workdps(120):
        result = function(*(mp.matrix(matrix.tolist()) for matrix in matrices))
        return np.array(result.tolist() if hasattr(result, "tolist") else result, "float64")


@pytest.mark.parametrize("dtype", DTYPES)
def test_exponential(native, dtype):
    expm, eps = native(linalg.expm, DENSE.astype(dtype)), np.finfo(dtype).eps
    for name, matrix in EXPONENTS.items():
        a = np.array(matrix, dtype)
        np.testing.assert_allclose(
            expm(a), exactly(mp.expm, a), rtol=100 * eps, atol=np.finfo(dtype).tiny, err_msg=name
        )
    for name, matrix in NORMWISE.items():
        a = np.array(matrix, dtype)
        expected = exactly(mp.expm, a)
        bound = 10 * eps * max(np.linalg.norm(a, 1), 1) * abs(expected).max()
        np.testing.assert_allclose(expm(a), expected, rtol=0, atol=bound, err_msg=name)


def test_exponential_beyond_the_range_of_floats(native):
    expm = native(linalg.expm, DENSE)
    assert expm(np.diag([2000, -np.inf])).tolist() == [[np.inf, 0], [0, 0]]
    assert not expm((DENSE - 9 * np.eye(4)) * 1e200).any()
    assert np.isnan(expm([[1, np.nan], [2, 3]])).all()
    assert expm(np.zeros((0, 0))).shape == (0, 0)


def test_exponential_of_a_batch_and_of_complex_numbers(native):
    batch = np.array([EXPONENTS[name] for name in ("corner 1e+17", "lower corner 1e+17")], "d")
    expected = [exactly(mp.expm, a) for a in batch]
    np.testing.assert_allclose(native(linalg.expm, batch)(batch), expected, rtol=1e-13)
    z = np.array([[1j, 1e12], [0, -1j]])
    expected = [[np.exp(1j), 1e12 * np.sin(1)], [0, np.exp(-1j)]]
    np.testing.assert_allclose(native(linalg.expm, z)(z), expected, rtol=1e-13, atol=1e-15)


def factor_and_solve(a, b):
    lower = linalg.cholesky(a)
    return {
        "cholesky": lower,
        "inv": linalg.inv(a),
        "pinv": linalg.pinv(a),
        **{kind: linalg.solve(a, b, assume_a=kind, b_ndim=2) for kind in ("gen", "sym", "pos")},
        "triangular": linalg.solve_triangular(a, b, lower=True, b_ndim=2),
        "slogdet": linalg.slogdet(a)[1],
        "eigh": linalg.eigh(a)[0],
        "eig": pt.sort(pt.real(linalg.eig(a)[0])),
        "svd": linalg.svd(a, compute_uv=False)[::-1],
        "qr": abs(linalg.qr(a, mode="r")).diagonal().log().sum(),
        "sylvester": linalg.solve_sylvester(a, a, 2 * a),
    }


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("order", [1, 2, 5, 14])
def test_factorisations_at_every_scale_and_condition(native, order, dtype):
    """Each error is within the condition number times the rounding error."""
    limits, rng = np.finfo(dtype), np.random.default_rng(order)
    basis, b = np.linalg.qr(rng.normal(size=(order, order)))[0], rng.normal(size=(order, order))
    b, names = b.astype(dtype), list(factor_and_solve(pt.matrix(), pt.matrix()))
    function = native(lambda a, b: list(factor_and_solve(a, b).values()), b, b)
    for condition in 2, limits.eps**-0.5:
        a = basis * np.geomspace(1, 1 / condition, order) @ basis.T
        a = ((a + a.T) / 2).astype(dtype)
        values = np.sort(exactly(lambda a: mp.eigsy(a, eigvals_only=True), a).ravel())
        inverse, solution = exactly(mp.inverse, a), exactly(lambda a, b: a**-1 * b, a, b)
        factor = exactly(mp.cholesky, a)
        substituted = exactly(lambda a, b: a**-1 * b, np.tril(a), b)
        # Scaling by a power of 4 is exact, and so is its effect on each result.
        for scale in 4.0 ** (np.array([-0.35, -0.1, 0, 0.1, 0.45]) * limits.maxexp // 1):
            log = np.log(values * scale).sum()
            expected = {
                "cholesky": factor * np.sqrt(scale),
                "triangular": substituted / scale,
                "sylvester": np.eye(order),
                **dict.fromkeys(["inv", "pinv"], inverse / scale),
                **dict.fromkeys(["gen", "sym", "pos"], solution / scale),
                **dict.fromkeys(["slogdet", "qr"], log),
                **dict.fromkeys(["eigh", "eig", "svd"], values * scale),
            }
            for name, actual in zip(names, function(a * a.dtype.type(scale), b), strict=True):
                size = max(abs(log), 1) if name in ("slogdet", "qr") else abs(expected[name]).max()
                bound = 10 * order * condition * float(limits.eps) * size
                np.testing.assert_allclose(
                    actual, expected[name], rtol=0, atol=bound, err_msg=f"{name} at {scale:g}"
                )


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_determinant_overflows_only_if_its_value_does(native, dtype):
    large = np.finfo(dtype).max / 4
    det = native(linalg.det, DENSE.astype(dtype))
    balanced = np.diag([large, large, -1 / large, 1 / large]).astype(dtype)
    np.testing.assert_allclose(det(balanced), -1, rtol=1e3 * np.finfo(dtype).eps)
    assert [det(np.eye(2, dtype=dtype) * x) for x in (large, 1 / large, 0)] == [np.inf, 0, 0]


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("batch", [(), (2,)])
def test_gradient_of_repeated_eigenvalues(native, batch, lower):
    """The gradient of the unused vectors is zero, and is divided by the gaps between the values."""
    a = np.broadcast_to(np.diag([2.0, 2.0, 5.0]), (*batch, 3, 3))

    def slope(a):
        eigenvalues = pt.vectorize(lambda a: linalg.eigh(a, lower=lower)[0], "(n,n)->(n)")
        return pt.grad(pt.log(eigenvalues(a)).sum(), a)

    np.testing.assert_allclose(native(slope, a)(a), np.linalg.inv(a), atol=1e-14)


def test_gradient_of_repeated_generalised_eigenvalues_and_singular_values(native):
    def slopes(a, b):
        logs = pt.log(linalg.eigh(a, b)[0]).sum()
        singular = pt.log(linalg.svd(a, full_matrices=False)[1]).sum()
        return [*pt.grad(logs, [a, b]), pt.grad(singular, a)]

    a, b = np.diag([2.0, 4.0, 5.0]), np.diag([1.0, 2.0, 1.0])
    expected = [np.linalg.inv(a), -np.linalg.inv(b), np.linalg.inv(a)]
    np.testing.assert_allclose(native(slopes, a, b)(a, b), expected, atol=1e-14)
    a = np.diag([2.0, 2.0, 5.0])
    np.testing.assert_allclose(native(slopes, a, b)(a, b)[2], np.linalg.inv(a), atol=1e-14)


def test_a_product_with_zeros_still_checks_its_shapes(native):
    product = native(lambda a, b: a @ pt.zeros_like(b), DENSE, DENSE)
    assert product(np.ones((2, 3)), np.ones((3, 5))).tolist() == [[0] * 5] * 2
    with pytest.raises(ValueError, match="lengths 3 and 4"):
        product(np.ones((2, 3)), DENSE)
