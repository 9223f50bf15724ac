"""Functions that a release pickled."""

import pickle
from pathlib import Path

import mpmath
import numpy as np
import pytensor
import pytest
from scipy import special

import tgraph

STORED = Path(__file__).parents[2] / "Stored/Inputs/version-1"


@pytest.mark.parametrize("name", ["direct", "mode", "pymc"])
def test_a_function_stored_in_version_1_opens_whole(name):
    stored = STORED / f"{name}.pickle"
    fn, draws = pickle.loads(stored.read_bytes()), np.random.default_rng(42)
    for total in 10, 17:
        steps, state, draw = fn(x=[1, 2, 4])
        assert (list(steps), state, draw) == ([2, 5, 10.5], total, draws.uniform())
    assert ("tile" in [phase.name for phase in tgraph.explain(fn).phases]) == (name != "direct")


def test_scalar_ops_of_pytensor_3_3_open_in_any_later_version():
    fn = pickle.loads((STORED / "scalar-rules.pickle").read_bytes())
    v = np.array([1.0, 2.0, 4.0])
    slope = [float(mpmath.diff(lambda a: mpmath.gammainc(a, 0, 2, regularized=True), a)) for a in v]
    expected = [np.sign(v - 2), special.gammainc(v, 2), slope, special.logsumexp(v), v > 1, v // 2]
    for loaded in fn, pickle.loads(pickle.dumps(fn)):
        for actual, wanted in zip(loaded(v), [*expected, special.erf(v), 2 * v], strict=True):
            np.testing.assert_allclose(actual, wanted, rtol=1e-6)


X, WEIGHTS = np.array([1.0, 2.0, 4.0]), np.array([2.0, 4.0, 6.0])
ROWS = np.stack([X, -3 * X])
# The cost is sum(WEIGHTS * hidden * x), where hidden is x * x.
SLOPE, CURVATURE = 3 * WEIGHTS * X**2, 6 * WEIGHTS * X
REQUESTS = {
    "products": ([X], [SLOPE, 2 * X**2, 2 * X**2, CURVATURE * X]),
    "matrices": ([X, ROWS], [np.diag(2 * X), np.diag(CURVATURE), 3 * WEIGHTS * ROWS**2]),
    "nested": ([X], [CURVATURE, CURVATURE, SLOPE, WEIGHTS * X, 27 * X**4]),
}


@pytest.mark.parametrize(
    "path",
    [
        "version-1/requests.pickle",
        "version-1/requests-pytensor-3.4.pickle",
        "version-2/requests.pickle",
    ],
)
def test_stored_requests_are_compiled_again(path):
    if "3.4" in path and pytensor.__version__.startswith("3.3."):
        pytest.skip("a pickle needs the version of PyTensor that made it, or a later one")
    functions = pickle.loads((STORED.parent / path).read_bytes())
    for name, (arguments, expected) in REQUESTS.items():
        fn = functions[name]
        # A copy has no machine code to start from, whichever build made the pickle.
        assert tgraph.explain(fn.copy()).cache == "off"
        for loaded in fn, fn.copy(), pickle.loads(pickle.dumps(fn)):
            for actual, wanted in zip(loaded(*arguments), expected, strict=True):
                np.testing.assert_allclose(actual, wanted)


def test_a_stored_request_keeps_what_was_replaced_in_it():
    """The hidden variable was replaced by 2 * x. The second output was then rewritten."""
    fn = pickle.loads((STORED.parent / "version-2/requests.pickle").read_bytes())["replaced"]
    np.testing.assert_allclose(fn.copy()(X), [WEIGHTS * (2 * X + 2 * X**2)] * 2)


@pytest.mark.skipif(pytensor.__version__.startswith("3.3."), reason="PyTensor 3.4 made it")
def test_stored_solvers_are_compiled_again():
    """y' = -k y at t = 2, `pt.grad` of that, and the integral of exp(-k t) to infinity."""
    fn = pickle.loads((STORED.parent / "version-2/solvers.pickle").read_bytes())
    for loaded in fn, fn.copy():
        np.testing.assert_allclose(loaded(0.5), [np.exp(-1), -2 * np.exp(-1), 2], rtol=1e-5)


@pytest.mark.skipif(pytensor.__version__.startswith("3.3."), reason="PyTensor 3.4 made it")
def test_a_stored_packed_function_is_compiled_again():
    """300 times, x became sin(x) plus the number of the step."""
    expected = X
    for step in range(300):
        expected = np.sin(expected) + step
    fn = pickle.loads((STORED.parent / "version-2/packed.pickle").read_bytes())
    for loaded in fn, fn.copy():
        np.testing.assert_allclose(loaded(x=X), expected)


@pytest.mark.skipif(pytensor.__version__.startswith("3.3."), reason="PyTensor 3.4 made it")
def test_stored_sparse_functions_are_compiled_again():
    """Laplace's method for two Poisson counts, `x * eye(2)`, and the slopes of two powers."""
    fn = pickle.loads((STORED.parent / "version-2/sparse.pickle").read_bytes())
    expected = [4 * np.log(2) - 4 + np.log(np.pi), np.log(2), np.log(4), 0.5, 12, 4]
    for loaded in fn, fn.copy():
        np.testing.assert_allclose(loaded(2), expected)
