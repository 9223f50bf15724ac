"""The error of the vectorised maths functions, and their values at the edges."""

import accuracy
import mpmath
import numpy as np
import processors
import pytensor.tensor as pt
import pytest
from scipy import special

import tgraph

CPUS = processors.ENDS
EDGES = [
    0.0,
    -0.0,
    np.inf,
    -np.inf,
    np.nan,
    5e-324,
    1e-310,
    1.0,
    2.0,
    -1.0,
    -2.0,
    8.0,
    709.7,
    709.8,
    -800,
    1.7e308,
    -1.7e308,
]


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize("name", accuracy.CASES)
def test_error_is_at_most_four_ulps(name, dtype, cpu):
    assert accuracy.measure(name, dtype, cpu, count=400) <= 4


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize(
    "name", ["exp", "expm1", "log", "log1p", "tanh", "gammaln", "digamma", "erf", "erfc", "erfcx"]
)
def test_edges_match_scipy_and_scalars_match_vectors(name, cpu):
    x, v, mode = pt.dscalar(), pt.dvector(), tgraph.mode(cpu=cpu)
    points = np.concatenate([EDGES, np.random.default_rng(0).normal(size=200) * 6])
    together = tgraph.function([v], getattr(pt, name)(v), mode)(points)
    alone = tgraph.function([x], getattr(pt, name)(x), mode)
    np.testing.assert_array_equal([alone(point) for point in points], together)
    with np.errstate(all="ignore"):
        expected = (getattr(np, name, None) or getattr(special, name))(points)
    # SciPy's gammaln overflows on subnormals, and its erfcx underflows early.
    is_fair = ~np.isin(points, {"gammaln": [5e-324, 1e-310], "erfcx": [1.7e308]}.get(name, []))
    np.testing.assert_allclose(together[is_fair], expected[is_fair], rtol=1e-11, atol=1e-323)
    zeros = is_fair & (expected == 0)
    np.testing.assert_array_equal(np.signbit(together[zeros]), np.signbit(expected[zeros]))


SHARES = {
    "gamma": (pt.gammainc, lambda a, x: mpmath.gammainc(a, 0, x, regularized=True)),
    "upper gamma": (pt.gammaincc, lambda a, x: mpmath.gammainc(a, x, regularized=True)),
    "beta": (pt.betainc, lambda a, b, x: mpmath.betainc(a, b, 0, x, regularized=True)),
    "upper beta": (
        lambda a, b, x: 1 - pt.betainc(a, b, x),
        lambda a, b, x: mpmath.betainc(b, a, 0, 1 - x, regularized=True),
    ),
}


@pytest.mark.parametrize("name", SHARES)
def test_incomplete_functions_and_their_slopes_match_mpmath_at_every_width(name):
    """The shapes reach past those that vectors serve."""
    random, (share, exact) = np.random.default_rng(0), SHARES[name]
    shapes = 10 ** random.uniform(-1.5, 3.2, (1 + ("beta" in name), 40))
    draws = random.beta(*shapes) if "beta" in name else random.gamma(*shapes)
    points = [*shapes, np.clip(draws, 1e-9, 1 - 1e-9 if "beta" in name else None)]

    def compile_for(kind, cpu):
        xs = [kind() for _ in points]
        log = pt.log(share(*xs))
        return tgraph.function(xs, [log, *tgraph.grad(log.sum(), xs)], tgraph.mode(cpu=cpu))

    with mpmath.workdps(40):
        orders = [[0] * len(points), *np.eye(len(points), dtype=int).tolist()]
        expected = [
            [float(mpmath.diff(lambda *x: mpmath.log(exact(*x)), row, order)) for order in orders]
            for row in np.transpose(points).tolist()
        ]
    for cpu in CPUS:
        together, alone = compile_for(pt.dvector, cpu)(*points), compile_for(pt.dscalar, cpu)
        np.testing.assert_array_equal(list(map(alone, *points)), np.transpose(together))
        np.testing.assert_allclose(np.transpose(together), expected, rtol=1e-11)
