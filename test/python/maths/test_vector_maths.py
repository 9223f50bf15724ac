"""The error of the vectorised maths functions, and their values at the edges."""

import accuracy
import numpy as np
import pytensor.tensor as pt
import pytest
from scipy import special

import tgraph

CPUS = ["host", "x86-64"]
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
