"""Draws are NumPy's, bit for bit."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.compile.mode import Mode

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

PARAMETERS = {
    "uniform": (-1.0, [2.0, 3.0]), "normal": ([0.0, 5.0], 2.0), "halfnormal": (1.0, 2.0),
    "lognormal": (0.1, 0.5), "laplace": (1.0, 2.0), "logistic": (1.0, 2.0), "t": (4.0, 1.0, 2.0),
    "exponential": (2.0,), "gamma": ([0.3, 5.0], None, 2.0), "invgamma": (3.0, 2.0), "beta": (0.5, [0.5, 4.0]),
    "weibull": (1.5,), "wald": (1.0, 2.0), "vonmises": (0.5, 3.0), "triangular": (0.0, 1.0, 4.0),
    "poisson": ([0.5, 400.0],), "geometric": (0.2,), "bernoulli": ([0.2, 0.9],), "binomial": ([5, 900], 0.4),
    "negative_binomial": (3.0, 0.4), "hypergeometric": (30, 20, [3, 25]), "integers": (-3, [9, 2**40]),
    "dirichlet": ([[1.0, 2.0, 0.5], [0.01, 0.02, 0.03]],), "categorical": ([[0.2, 0.8], [0.6, 0.4]],),
}  # fmt: skip


@pytest.mark.parametrize("size", [None, (50, 2)])
@pytest.mark.parametrize("name", PARAMETERS)
def test_stream_matches_the_python_linker(name, size):
    rng = pt.random.rng()
    after, draws = getattr(pt.random, name)(
        *PARAMETERS[name], size=size, rng=rng, return_next_rng=True
    )
    functions = (
        pytensor.function([rng], [after, draws], mode=mode) for mode in ("TGRAPH", Mode("py", None))
    )
    (state, actual), (expected_state, expected) = (fn(np.random.default_rng(7)) for fn in functions)
    np.testing.assert_array_equal(actual, expected, strict=True)
    assert state.bit_generator.state == expected_state.bit_generator.state


@pytest.mark.parametrize("bits", [np.random.MT19937, np.random.Philox, np.random.SFC64])
def test_other_bit_generators(bits):
    rng = pytensor.shared(np.random.Generator(bits(3)))
    after, draws = rng.normal(size=3)
    fn = pytensor.function([], draws, updates={rng: after}, mode="TGRAPH")
    np.testing.assert_array_equal([fn(), fn()], np.random.Generator(bits(3)).normal(size=(2, 3)))


def test_a_bad_parameter_raises_and_advances_nothing():
    rng, scale = pt.random.shared_rng(seed=1), pt.dvector()
    after, draws = rng.normal(0, scale)
    fn = pytensor.function([scale], draws, updates={rng: after}, mode="TGRAPH")
    with pytest.raises(ValueError, match="scale < 0"):
        fn([1.0, -1.0])
    np.testing.assert_array_equal(fn([1.0]), np.random.default_rng(1).normal(size=1))


def test_a_state_is_copied_only_for_a_later_reader():
    rng = pt.random.rng()
    middle, first = rng.normal()
    assert "clone_handle" not in tgraph.to_mlir(
        [rng], [first, middle.normal()[1]], after="lowering"
    )
    assert "clone_handle" in tgraph.to_mlir([rng], [first, rng.uniform()[1]], after="lowering")


def test_lifting_is_opt_in_and_draws_only_what_is_read():
    rng, mean = pt.random.rng(), np.arange(12.0).reshape(3, 4)
    draws = rng.normal(mean, 2.0)[1].T[1:3]

    def run(mode):
        return pytensor.function([rng], draws, mode=mode)(np.random.default_rng(5))

    np.testing.assert_array_equal(run("TGRAPH"), np.random.default_rng(5).normal(mean, 2).T[1:3])
    lifted = np.random.default_rng(5).normal(mean[:, 1:3].T, 2)
    np.testing.assert_array_equal(run(tgraph.mode().including("lift-random")), lifted)
