"""Other spellings of the unstable formulas, and their gradients, against mpmath."""

import types

import mpmath
import numpy as np
import pytensor.tensor as pt
import pytest

EXACT = types.SimpleNamespace(
    exp=mpmath.exp, log=mpmath.log, log1p=mpmath.log1p, expm1=mpmath.expm1, erf=mpmath.erf,
    erfc=mpmath.erfc, sqrt=mpmath.sqrt, sigmoid=lambda x: 1 / (1 + mpmath.exp(-x)),
)  # fmt: skip

TINY, WIDE, NEGATIVE, TAIL = (
    [1e-20, -3e-17, 0.25],
    [-800, -40, 0.5, 40, 800],
    [-1e-20, -0.5, -50, -800],
    [-3, 0.75, 6, 30],
)
FORMULAS = {
    "log(x + 1)": TINY,
    "log(1 - x)": TINY,
    "log(1 + x + x * x)": TINY,
    "log(1 - 3 * x)": TINY,
    "-1 + exp(x)": TINY,
    "1 - exp(x)": TINY,
    "2 * exp(x) - 2": TINY,
    "log(sqrt(1 + x))": TINY,
    "1 - erfc(x)": TINY,
    "log1p(expm1(x))": WIDE,
    "log(exp(x))": WIDE,
    "log(3 * exp(x))": WIDE,
    "log(exp(x) + 1)": WIDE,
    "log1p(exp(-x))": WIDE,
    "log(sigmoid(x))": WIDE,
    "log(1 - sigmoid(x))": WIDE,
    "log1p(-sigmoid(x))": WIDE,
    "1 - sigmoid(x)": WIDE,
    "log(sigmoid(x)) + 2 * log(1 - sigmoid(x))": WIDE,
    "1 / (1 + exp(-x))": WIDE,
    "log(1 / (1 + exp(-x)))": WIDE,
    "log(1 - 1 / (1 + exp(-x)))": WIDE,
    "exp(x) * sigmoid(-x)": WIDE,
    "exp(x) / (exp(x) + 1)": WIDE,
    "log(sigmoid(x) / (1 - sigmoid(x)))": WIDE,
    "sigmoid(x) / (1 - sigmoid(x))": [-40, 0.5, 40],
    "(1 - sigmoid(x)) / sigmoid(x)": [-40, 0.5, 40],
    "log(1 - exp(x))": NEGATIVE,
    "log1p(-exp(x))": NEGATIVE,
    "log(-expm1(x))": NEGATIVE,
    "log(exp(-x) - 1)": NEGATIVE,
    "log(exp(x) - exp(2 * x))": NEGATIVE,
    "log(exp(x) + exp(2 * x))": WIDE,
    "log(exp(x) + exp(-x) + exp(x / 2))": WIDE,
    "exp(x - 1) / (exp(x - 1) + exp(x / 2))": WIDE,
    "exp(2 * x) / exp(2 * x - 1)": WIDE,
    "1 - erf(x)": TAIL,
    "erf(-x) + 1": TAIL,
    "erf(x) - 1": TAIL,
    "log(erfc(x))": TAIL,
    "log(1 - erf(x))": TAIL,
    "log(0.5 * erfc(x / 2))": TAIL,
    "log(0.5 + 0.5 * erf(-x))": TAIL,
}


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("formula", FORMULAS)
def test_value_and_gradient(native, formula, dtype):
    def evaluate(library, x):
        return eval(formula, {**vars(library), "x": x})

    x, info = np.array(FORMULAS[formula], dtype), np.finfo(dtype)
    value, slope = native(lambda x: [y := evaluate(pt, x), pt.grad(y.sum(), x)], x)(x)
    with mpmath.workdps(900):
        points = [mpmath.mpf(float(point)) for point in x]
        exact_value = [float(evaluate(EXACT, point)) for point in points]
        exact_slope = [float(mpmath.diff(lambda p: evaluate(EXACT, p), point)) for point in points]
    np.testing.assert_allclose(value, exact_value, rtol=100 * info.eps, atol=info.tiny)
    # A gradient is a sum, whose terms may cancel.
    np.testing.assert_allclose(slope, exact_slope, rtol=300 * info.eps, atol=10 * info.eps)


LOGITS = np.array([[1000.0, 999.0, -5.0], [-1200.0, -1201.5, -1199.0]])
WEIGHTS = np.array([[1.0, -2.0, 0.5], [3.0, 0.25, 2.0]])


def softmax(x, axis):
    return pt.exp(x) / pt.exp(x).sum(axis=axis, keepdims=True)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("axis", [0, 1, None])
@pytest.mark.parametrize(
    ("naive", "stable"),
    [
        (softmax, lambda x, axis: pt.special.softmax(x, axis=axis)),
        (
            lambda x, axis: pt.log(softmax(x, axis)),
            lambda x, axis: pt.special.log_softmax(x, axis=axis),
        ),
        (
            lambda x, axis: pt.log(pt.exp(x).sum(axis, keepdims=True) / 2),
            lambda x, axis: pt.logsumexp(x, axis, keepdims=True) - np.log(2),
        ),
        (
            lambda x, axis: pt.log(pt.special.softmax(x, axis=axis)[[0, 1, 1], [2, 0, 1]]),
            lambda x, axis: pt.special.log_softmax(x, axis=axis)[[0, 1, 1], [2, 0, 1]],
        ),
        (
            lambda x, axis: pt.log(pt.special.softmax(x, axis=axis)[:, ::-1]),
            lambda x, axis: pt.special.log_softmax(x, axis=axis)[:, ::-1],
        ),
    ],
    ids=["softmax", "log_softmax", "logsumexp", "gathered", "sliced"],
)
def test_sums_of_exponentials(native, naive, stable, axis, dtype):
    def with_gradient(formula):
        return lambda x: [y := formula(x, axis), pt.grad((y * WEIGHTS).sum(), x)]

    x = LOGITS.astype(dtype)
    expected = native(with_gradient(stable), LOGITS, exclude=["stabilize"])(LOGITS)
    for got, want in zip(native(with_gradient(naive), x)(x), expected, strict=True):
        assert np.isfinite(got).all()
        np.testing.assert_allclose(
            got, want, rtol=100 * np.finfo(dtype).eps, atol=100 * np.finfo(dtype).eps
        )


def test_log_and_sign_of_a_product_that_overflows(native):
    x = np.array([1e200, -1e200, 1e200])
    results = native(
        lambda x: [
            pt.log(abs(x.prod())),
            pt.log(x.prod()),
            pt.log((-x).prod()),
            pt.sign((1 / x).prod()),
        ],
        x,
    )(x)
    np.testing.assert_allclose(results, [600 * np.log(10), np.nan, 600 * np.log(10), -1])


def test_gradient_of_a_log_determinant_that_overflows(check):
    a = 1e120 * np.array([[0.0, 2.0, 1.0], [3.0, 1.0, 0.0], [1.0, 0.0, 4.0]])
    check(lambda a: pt.grad(pt.log(abs(pt.linalg.det(a))), a), [a], np.linalg.inv(a).T)


def test_log_bessel_k(check):
    check(
        lambda x: pt.log(pt.kv(1.5, x)), [[1500.0]], [float(mpmath.log(mpmath.besselk(1.5, 1500)))]
    )
