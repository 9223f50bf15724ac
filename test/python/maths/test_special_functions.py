"""Special functions against SciPy, at tails, poles, NaN and infinities."""

import itertools

import numpy as np
import pytensor.tensor as pt
import pytest
from scipy import special

EDGES = [0.0, np.inf, -np.inf, np.nan]
REALS = [
    *EDGES,
    1e-300,
    1e-8,
    0.3,
    1.0,
    2.0,
    7.5,
    40.0,
    170.5,
    900.0,
    1e6,
    -1e-8,
    -0.3,
    -1.0,
    -4.0,
    -7.5,
    -40.5,
]
SHARES = [*EDGES, 1e-300, 1e-20, 1e-5, 0.3, 0.5, 0.9, 1 - 1e-12, 1.0, 1.5, 2.0, -0.5, -1.0]
SHAPES = [*EDGES, 1e-3, 0.5, 1.0, 3.7, 60.0, 2500.0, -1.5]
ORDERS = [0.0, 0.5, 1.0, 2.25, 30.0, 800.0, -0.5, -3.0, -2.25, np.nan]
PARAMETERS = [-3.0, -1.5, 0.0, 0.5, 1.0, 2.0, 4.25]

CASES = {
    "erfinv": [SHARES],
    "erfcinv": [SHARES],
    "erfcx": [REALS],
    "gamma": [REALS],
    "gammaln": [REALS],
    "psi": [REALS],
    "j0": [REALS],
    "j1": [REALS],
    "i0": [REALS],
    "i1": [REALS],
    "ndtri_exp": [[*REALS, -700.5, -1e4, -1e200]],
    "owens_t": [REALS, REALS],
    "polygamma": [[0, 1, 2, 5], REALS],
    "gammainc": [SHAPES, REALS],
    "gammaincc": [SHAPES, REALS],
    "gammaincinv": [SHAPES[1:], SHARES],
    "gammainccinv": [SHAPES[1:], SHARES],
    "betainc": [SHAPES, SHAPES, SHARES],
    "betaincinv": [SHAPES[3:], SHAPES[3:], [p for p in SHARES if p != 1e-300]],
    "jv": [ORDERS, REALS],
    "ive": [ORDERS, [x for x in REALS if x != 1e-300]],
    "kve": [ORDERS[:-1], REALS],
    "hyp2f1": [
        PARAMETERS,
        PARAMETERS,
        [0.75, 2.0, 6.5],
        [0, 0.3, 0.95, 1 - 1e-9, 1, 1.5, -0.6, -30],
    ],
}


@pytest.mark.parametrize("name", CASES)
def test_values_match_scipy(native, name):
    grid = [np.array(column) for column in zip(*itertools.product(*CASES[name]), strict=True)]
    function = getattr(pt, name, None) or getattr(pt.special, name)
    actual, expected = native(function, *grid)(*grid), getattr(special, name)(*grid)
    differs = ~np.isclose(actual, expected, rtol=1e-9, atol=1e-300, equal_nan=True)
    assert not differs.any(), str(np.column_stack([*grid, actual, expected])[differs].tolist())


def test_inverse_beta_where_scipy_gives_up(native):
    x = native(lambda p: pt.betaincinv(3.7, 60.0, p), 1.0)(1e-300)
    np.testing.assert_allclose(special.betainc(3.7, 60.0, x), 1e-300, rtol=1e-9)


def test_trigamma_and_constants_fold_to_the_same_values(native):
    x = np.array([0.5, 3.0, -2.5])
    run, folded = native(lambda v: [pt.tri_gamma(v), pt.tri_gamma(x)], x)(x)
    np.testing.assert_allclose(run, special.polygamma(1, x), rtol=1e-13)
    np.testing.assert_array_equal(folded, run)


def test_gradients_that_are_scalar_loops(native):
    a, x = np.array([0.7, 3.0, 20.0]), np.array([2.0, 0.5, 25.0])
    slope = native(lambda a, x: pt.grad(pt.gammainc(a, x).sum(), a), a, x)(a, x)
    np.testing.assert_allclose(
        slope, (special.gammainc(a + 1e-6, x) - special.gammainc(a - 1e-6, x)) / 2e-6, rtol=1e-5
    )


def test_logs_of_bessel_functions_do_not_overflow(native):
    logs = native(lambda x: [pt.log(pt.iv(2.5, x)), pt.log(pt.kv(2.5, x))], 1.0)(2000.0)
    np.testing.assert_allclose(
        logs, [np.log(special.ive(2.5, 2000)) + 2000, np.log(special.kve(2.5, 2000)) - 2000]
    )


def test_hypergeometric_series_at_a_pole_of_c(native):
    a = np.array([-1.0, 0.5, -3.0])
    actual = native(lambda a: pt.hyp2f1(a, 1.5, -2.0, 0.3), a)(a)
    np.testing.assert_allclose(actual, special.hyp2f1(a, 1.5, -2.0, 0.3))
