"""Draws are NumPy's, bit for bit."""

import pickle

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.compile.mode import Mode
from scipy import stats

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")

PARAMETERS = {
    "uniform": (-1.0, [2.0, 3.0]),
    "normal": ([0.0, 5.0], 2.0),
    "halfnormal": (1.0, 2.0),
    "lognormal": (0.1, 0.5),
    "laplace": (1.0, 2.0),
    "logistic": (1.0, 2.0),
    "t": (4.0, 1.0, 2.0),
    "exponential": (2.0,),
    "gamma": ([0.3, 5.0], None, 2.0),
    "invgamma": (3.0, 2.0),
    "beta": (0.5, [0.5, 4.0]),
    "weibull": (1.5,),
    "wald": (1.0, 2.0),
    "vonmises": (0.5, 3.0),
    "triangular": (0.0, 1.0, 4.0),
    "poisson": ([0.5, 400.0],),
    "geometric": (0.2,),
    "bernoulli": ([0.2, 0.9],),
    "binomial": ([5, 900], 0.4),
    "negative_binomial": (3.0, 0.4),
    "hypergeometric": (30, 20, [3, 25]),
    "integers": (-3, [9, 2**40]),
    "dirichlet": ([[1.0, 2.0, 0.5], [0.01, 0.02, 0.03]],),
    "categorical": ([[0.2, 0.8], [0.6, 0.4]],),
    "multinomial": ([5, 400], [0.2, 0.5, 0.3]),
}
LAWS = {
    "pareto": ((3.0, 2.0), stats.pareto(3, scale=2)),
    "gumbel": ((1.0, 2.0), stats.gumbel_r(1, 2)),
    "cauchy": ((1.0, 2.0), stats.cauchy(1, 2)),
    "halfcauchy": ((1.0, 2.0), stats.halfcauchy(1, 2)),
    "truncexpon": ((3.0, 1.0, 2.0), stats.truncexpon(3, 1, 2)),
    "gengamma": ((3.0, 2.0, 4.0), stats.gengamma(1.5, 2, scale=4)),
    "betabinom": ((20, 2.0, 3.0), stats.betabinom(20, 2, 3)),
}
COVARIANCE = np.array([[2.0, 0.5], [0.5, 1.0]])
SHAPED_DRAWS = {
    "range": lambda rng: rng.permutation(9),
    "rows": lambda rng: rng.permutation(np.arange(12.0).reshape(4, 3)),
    "choice": lambda rng: rng.choice(50, size=(2, 3), replace=False),
    "large_choice": lambda rng: rng.choice(20000, size=1000, replace=False),
    "weighted": lambda rng: rng.choice(
        np.arange(8.0).reshape(4, 2), size=3, replace=False, p=[0.7, 0.1, 0.1, 0.1]
    ),
    "with_replacement": lambda rng: rng.choice(5, size=9, p=np.full(5, 0.2)),
    "many_categories": lambda rng: rng.categorical(np.arange(40) % 4 / 60, size=500),
    "cholesky": lambda rng: rng.multivariate_normal([1.0, 2.0], COVARIANCE, size=3),
    "svd": lambda rng: rng.multivariate_normal(
        [1.0, 2.0], np.stack([COVARIANCE] * 3), method="svd"
    ),
    "eigh": lambda rng: rng.multivariate_normal([1.0, 2.0], COVARIANCE, method="eigh"),
}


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


@pytest.mark.parametrize("name", SHAPED_DRAWS)
def test_shaped_draws_match_the_python_linker(name):
    rng = pt.random.rng()
    functions = (
        pytensor.function([rng], SHAPED_DRAWS[name](rng), mode)
        for mode in ("TGRAPH", Mode("py", None))
    )
    (state, actual), (expected_state, expected) = (fn(np.random.default_rng(7)) for fn in functions)
    np.testing.assert_allclose(actual, expected, rtol=1e-13, strict=True)
    assert state.bit_generator.state == expected_state.bit_generator.state


@pytest.mark.parametrize("name", LAWS)
def test_scipys_distributions(name):
    (parameters, law), rng, scale = LAWS[name], pt.random.rng(), pt.dscalar()
    _, draws = getattr(pt.random, name)(
        *parameters[:-1], scale, size=20000, rng=rng, return_next_rng=True
    )
    fn = tgraph.function([rng, scale], draws)
    grid = law.ppf(np.linspace(0.02, 0.98, 25))
    shares = (fn(np.random.default_rng(0), parameters[-1])[:, None] <= grid).mean(0)
    assert np.abs(shares - law.cdf(grid)).max() < 2.7 / np.sqrt(20000)
    with pytest.raises(ValueError, match=draws.owner.op.name):
        fn(np.random.default_rng(0), -1.0)


def test_mrg31k3p_follows_its_published_recurrence():
    bits, first, second, expected = tgraph.MRG31k3p(), [1, 2, 3], [4, 5, 2147462578], []
    bits.state = {"bit_generator": "MRG31k3p", "state": first + second}
    for _ in range(1000):
        first = [(2**22 * first[1] + (2**7 + 1) * first[2]) % (2**31 - 1), *first[:2]]
        second = [(2**15 * second[0] + (2**15 + 1) * second[2]) % (2**31 - 21069), *second[:2]]
        expected.append(((first[0] - second[0]) % (2**31 - 1) or 2**31 - 1) / 2**31)
    rng = pytensor.shared(pickle.loads(pickle.dumps(np.random.Generator(bits))))
    after, draws = rng.uniform(size=500)
    fn = tgraph.function([], draws, updates={rng: after})
    assert [*fn(), *fn()] == expected
    with pytest.raises(ValueError, match="not all zeros"):
        bits.state = {"bit_generator": "MRG31k3p", "state": [0, 0, 0, 1, 2, 3]}


@pytest.mark.parametrize(
    "bits", [np.random.MT19937, np.random.Philox, np.random.SFC64, tgraph.MRG31k3p]
)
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
