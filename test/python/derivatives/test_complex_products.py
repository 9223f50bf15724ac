"""Products, determinants and solves of complex arrays are native, and have derivatives."""

import numpy as np
import pytensor.tensor as pt
import pytest
from matrix_derivatives import check
from numpy.testing import assert_allclose
from pytensor.tensor.linalg.summary import SLogDet

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

rng = np.random.default_rng(0)
P, Q, FULL = rng.normal(size=(3, 3, 3, 2)) @ [1, 1j]
SINGULAR = [
    np.zeros((3, 3), complex),
    np.diag([0, 2j, 0]),
    np.diag([1, 0, 1j]),
    FULL[:, :2] @ P[:2],
]


def slogdet(xp, a):
    sign, log = np.linalg.slogdet(a) if xp is np else SLogDet()(a)
    return sign + log


POLYNOMIALS = {
    "det": lambda xp, a: xp.linalg.det(a),
    "det of a stack": lambda xp, a: xp.linalg.det(xp.stack([a, a.T + 1])),
    "prod": lambda xp, a: xp.prod(a[:2]),
    "prod of columns": lambda xp, a: xp.prod(a, axis=0),
    "cumprod": lambda xp, a: xp.cumprod(a, axis=1),
}
OTHERS = {
    "log of a determinant": lambda xp, a: xp.log(abs(xp.linalg.det(a))),
    "slogdet": slogdet,
    "solve": lambda xp, a: xp.linalg.solve(a, P),
    "inverse": lambda xp, a: xp.linalg.inv(a),
}


@pytest.mark.parametrize("name", POLYNOMIALS | OTHERS)
def test_derivatives(name):
    def function(xp, base, x):
        z = (POLYNOMIALS | OTHERS)[name](xp, base + x[0] * P / 4 + x[1] * Q / 4)
        return xp.real(z * (1 + 2j)).sum()

    check(function, [FULL, *SINGULAR] if name in POLYNOMIALS else [FULL], [[0, 0]])


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_values_at_any_size(dtype):
    a = pt.matrix("a", dtype=dtype)
    build = lambda xp, a: [xp.linalg.det(a), a.prod(), a.prod(1), xp.cumprod(a), slogdet(xp, a)]  # noqa: E731
    function = tgraph.function([a], build(pt, a))
    for order in 0, 1, 2, 7:
        matrix = (rng.normal(size=(order, order, 2)) @ [1, 1j]).astype(dtype)
        for got, want in zip(function(matrix), build(np, matrix), strict=True):
            assert got.dtype == dtype
            assert_allclose(got, want, rtol=300 * np.finfo(dtype).eps)
    assert function(np.ones((3, 3), dtype))[0] == 0
    with pytest.raises(np.linalg.LinAlgError):
        function(np.ones((2, 3), dtype))


REMOVABLE = {
    "squared root": (lambda z: pt.sqrt(z) ** 2, lambda z: z),
    "cosine of a root": (lambda z: pt.cos(z**0.5), lambda z: np.cos(np.sqrt(z))),
    "exponential of a logarithm": (lambda z: pt.exp(pt.log(z)), lambda z: z),
    "quotient of quotients": (lambda z: 1 / (1 + 1 / z), lambda z: z / (1 + z)),
}


@pytest.mark.parametrize("name", REMOVABLE)
def test_a_pole_inside_a_smooth_function_gives_no_false_derivative(name):
    def function(xp, base, x):
        return xp.real(REMOVABLE[name][xp is np](base + x[0] * P[0] + x[1] * Q[0]) * (1 + 2j)).sum()

    check(function, [np.array([0, 1, 2j])], [[0, 0]], may_be_loud=True)


def test_a_pole_in_an_element_that_is_not_read_does_no_harm():
    def function(xp, base, x):
        z = base + x[0] * P[0] + x[1] * Q[0]
        return xp.imag(xp.cos(xp.sqrt(z))[1:]).sum()

    check(function, [np.array([0, 1, 2j])], [[0, 0]])
