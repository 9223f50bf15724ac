"""The effects of a PyMC model, integrated out."""

import numpy as np
import pymc as pm
import pymc.dims as pmd
import pytensor.tensor as pt
import pytest
import scipy.optimize
import scipy.sparse
import scipy.special
from numpy.testing import assert_allclose
from scipy import stats

import tgraph
from tgraph.pymc import check_laplace, fit, marginalize, recover_effects

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")
QUICK = {"draws": 400, "tune": 300, "chains": 2, "progressbar": False, "random_seed": 0}
QUICK["compute_convergence_checks"] = False

RNG = np.random.default_rng(0)
GROUPS = RNG.permutation(np.arange(400) % 80)
Y = 1 + RNG.normal(0, 0.8, 80)[GROUPS] + RNG.normal(0, 0.5, 400)
DESIGN = np.eye(80)[GROUPS]


def make_model(is_centred=True):
    with pm.Model(coords={"group": [f"g{k}" for k in range(80)]}) as model:
        index = pm.Data("index", GROUPS)
        level, spread, noise = (
            pm.Flat("level"),
            pm.HalfFlat("spread"),
            pm.HalfFlat("noise", initval=0.7),
        )
        if is_centred:
            means = pm.Normal("u", level, spread, dims="group")
        else:
            means = level + spread * pm.Normal("u", dims="group")
        pm.Deterministic("means", means, dims="group")
        pm.Deterministic("average", means.mean())
        pm.Deterministic("ratio", spread / noise)
        pm.Normal("y", means[index], noise, observed=pm.Data("seen", Y), shape=index.shape)
    return model


def get_exact(theta):
    level, spread, noise = theta[0], *np.exp(theta[1:])
    covariance = spread**2 * DESIGN @ DESIGN.T + noise**2 * np.eye(400)
    return stats.multivariate_normal.logpdf(
        Y - level, cov=stats.Covariance.from_cholesky(np.linalg.cholesky(covariance))
    )


def get_conditional(theta):
    level, spread, noise = theta[0], *np.exp(theta[1:])
    variance = 1 / (5 / noise**2 + 1 / spread**2)
    return variance * (Y @ DESIGN / noise**2 + level / spread**2), variance


def differentiate(function, point, step=1e-4):
    return np.array(
        [(function(point + m) - function(point - m)) / (2 * step) for m in step * np.eye(3)]
    )


@pytest.mark.parametrize("is_centred", [True, False])
def test_a_fit_is_that_of_the_closed_form(is_centred):
    result = fit(make_model(is_centred), "u")
    best = scipy.optimize.minimize(lambda t: -get_exact(t), [1, 0, -1], tol=1e-8).x
    covariance = -np.linalg.inv(differentiate(lambda t: differentiate(get_exact, t), best))
    assert_allclose(result.logp, get_exact(best))
    assert_allclose(result.covariance, covariance, atol=1e-6)
    assert list(result.covariance) == ["level", "spread_log__", "noise_log__"]
    means, variance = get_conditional(best)
    moves = differentiate(lambda t: get_conditional(t)[0], best)
    whole = variance * np.eye(80) + moves.T @ covariance @ moves
    ratio, change = np.exp(best[1] - best[2]), np.array([0, 1, -1])
    expected = {
        "spread": [np.exp(best[1]), np.exp(best[1]) * covariance[1, 1] ** 0.5],
        "ratio": [ratio, ratio * np.sqrt(change @ covariance @ change)],
        "average": [means.mean(), whole.mean() ** 0.5],
        "means[g7]": [means[7], whole[7, 7] ** 0.5],
    }
    assert_allclose(result.summary().loc[list(expected)], list(expected.values()), rtol=1e-4)


def test_sampling_recovery_and_prediction(default_mode):
    model = make_model()
    marginal = marginalize(model, [model["u"]])
    assert [v.name for v in marginal.unobserved_RVs] == ["level", "spread", "noise", "ratio"]
    estimates = fit(model, "u", var_names=["spread", "means"])
    assert_allclose(
        pm.find_MAP(model=marginal, progressbar=False)["spread"],
        estimates.estimates["spread"],
        1e-3,
    )
    trace = pm.sample(model=marginal, **QUICK)
    whole = recover_effects(model, "u", trace, random_seed=0)
    assert "u" not in trace.posterior
    means = whole.posterior["means"]
    assert list(means.group) == list(model.coords["group"])
    assert_allclose(means.mean(["chain", "draw"]), estimates.estimates["means"], atol=0.04)
    assert_allclose(means.std(["chain", "draw"]), estimates.standard_errors["means"], rtol=0.15)
    with model:
        pm.set_data({"index": [3], "seen": [0.0]})
        predicted = pm.sample_posterior_predictive(whole, progressbar=False, random_seed=0)
    assert_allclose(predicted.posterior_predictive["y"].mean(), means[..., 3].mean(), atol=0.08)


def test_the_marginal_model_is_an_ordinary_one():
    model, point = make_model(), {"level": 0.9, "spread_log__": -0.3, "noise_log__": -0.6}
    marginal, exact = marginalize(model, "u"), get_exact(np.array([*point.values()]))
    for mode in "TGRAPH", "FAST_COMPILE":
        assert_allclose(marginal.compile_logp(jacobian=False, mode=mode)(point), exact)
    marginal.set_initval(marginal["noise"], None)
    fixed = pm.do(marginal, {"level": np.float64(point.pop("level"))})
    get_logp = fixed.compile_logp(jacobian=False, mode="TGRAPH")
    assert_allclose(get_logp(point), exact)
    assert get_logp(point | {"noise_log__": -800.0}) == -np.inf


def test_correlated_effects_with_named_dimensions_and_a_constrained_one():
    y = RNG.normal(size=(200, 2))
    with pm.Model(coords={"unit": range(200), "kind": ["a", "b"]}) as model:
        root = pm.Normal("tie") * np.eye(2, k=-1) + np.eye(2)
        pairs = pm.MvNormal("pairs", chol=root, dims=["unit", "kind"])
        shifts = pmd.Normal("shifts", dims="kind")
        pm.LogNormal("idle", 1, 2)
        pm.Normal("y", pairs + shifts.values, observed=y)
    root = np.array([[1, 0], [0.6, 1]])
    covariance = np.kron(np.eye(200), root @ root.T + np.eye(2)) + np.kron(
        np.ones((200, 200)), np.eye(2)
    )
    expected = stats.multivariate_normal.logpdf(y.ravel(), cov=covariance) + stats.norm.logpdf(0.6)
    marginal = marginalize(model, ["pairs", "shifts", "idle"])
    assert_allclose(marginal.compile_logp(mode="TGRAPH")({"tie": 0.6}), expected)


N = 30_000
LINKS = scipy.sparse.diags_array([1.0, 1.0], offsets=[-1, 1], shape=(N, N))
# With a dense Hessian, each would need 7 GB.
FIELDS = {
    "a walk": lambda s: pm.GaussianRandomWalk("u", sigma=s, init_dist=pm.Normal.dist(), shape=N),
    "an autoregression": lambda s: pm.AR("u", [0.5, 0.2], s, init_dist=pm.Normal.dist(), shape=N),
    "heavy tails": lambda s: pm.StudentT("u", 5, sigma=s, shape=N),
    "pairs": lambda s: pm.MvNormal("u", cov=s * np.eye(2) + 0.3, shape=(N // 2, 2)).ravel(),
    "positive": lambda s: pt.log(pm.Gamma("u", 3, 3 * s, shape=N)),
    "shares": lambda s: pm.Dirichlet("u", s + np.ones(3), shape=(N // 3, 3)).ravel(),
    "bounded": lambda s: pm.TruncatedNormal("u", 0, s, lower=-1, upper=2, shape=N),
}
FAMILIES = {
    "counts": lambda eta, y: pm.NegativeBinomial("y", pt.exp(eta), 4, observed=y),
    "binary": lambda eta, y: pm.Bernoulli("y", pm.math.invprobit(eta), observed=y > 0),
    "censored": lambda eta, y: pm.Censored("y", pm.Normal.dist(eta), None, 2, observed=y),
    "ordered": lambda eta, y: pm.OrderedLogistic(
        "y", eta, np.array([-1, 1.0]), observed=y, compute_p=False
    ),
    "zeros": lambda eta, y: pm.ZeroInflatedPoisson("y", 0.8, pt.exp(eta), observed=y),
    "classes": lambda eta, y: pm.Categorical("y", logit_p=eta[:, None] * np.arange(3), observed=y),
    "binomial": lambda eta, y: pm.Binomial("y", 2, pm.math.sigmoid(eta), observed=y),
}


@pytest.mark.parametrize(("field", "family"), list(zip(FIELDS, FAMILIES, strict=True)))
def test_pymcs_densities_stay_sparse(field, family):
    with pm.Model() as model:
        FAMILIES[family](FIELDS[field](pm.HalfNormal("s")), np.arange(N) % 3)
    marginal = marginalize(model, "u")
    get_logp, get_slope = (
        marginal.compile_logp(mode="TGRAPH"),
        marginal.compile_dlogp(mode="TGRAPH"),
    )
    change = (get_logp({"s_log__": -0.699}) - get_logp({"s_log__": -0.701})) / 0.002
    assert_allclose(get_slope({"s_log__": -0.7}), [change], rtol=1e-4, equal_nan=False)


def test_the_check_finds_the_error_for_binary_pairs():
    y = RNG.integers(2, size=(2, 30))
    with pm.Model() as model:
        pm.Bernoulli("y", logit_p=pm.Normal("u", 0, pm.HalfFlat("spread"), shape=30), observed=y)
    nodes, weights = np.polynomial.hermite_e.hermegauss(80)
    chances = scipy.special.expit(1.5 * nodes * (2 * y[..., None] - 1)).prod(axis=0)
    exact = np.log(chances @ weights / weights.sum()).sum()
    get_logp = marginalize(model, "u").compile_logp(jacobian=False, mode="TGRAPH")
    error = exact - get_logp({"spread_log__": np.log(1.5)})
    check = check_laplace(model, "u", {"spread": 1.5}, draws=20_000, random_seed=0)
    assert error > 10 * check.standard_error
    assert abs(check.error - error) < 3 * check.standard_error
    normal = check_laplace(make_model(), "u", {"level": 1, "spread": 1, "noise": 1}, draws=50)
    assert_allclose(normal, [0, 0, 50], atol=1e-6)


def test_what_cannot_be_done_is_said():
    with pm.Model() as model:
        u = pm.Normal("u", pm.Flat("a") + pm.Flat("b"), shape=2)
        pm.Normal("y", pm.Normal("child", u), observed=[0.3, 1])
    for effects, words in (
        ("y", "not a free variable"),
        ([], "at least one"),
        ("u", "'child' has the effect"),
    ):
        with pytest.raises(ValueError, match=words):
            marginalize(model, effects)
    with pytest.raises(tgraph.SolverError, match=r"may not determine \['a', 'b'\]"):
        fit(model, ["u", "child"])
    with pytest.raises(ValueError, match=r"no values of \['b'\]"):
        check_laplace(model, ["u", "child"], {"a": 1})
    with model, pytest.raises(TypeError, match="discrete"):
        marginalize(model, pm.Poisson("count", 2))


def test_a_model_of_effects_alone():
    with pm.Model() as model:
        pm.Normal("y", pm.Normal("u"), observed=2)
    assert_allclose(fit(model, "u").summary(), [[1, 0.5**0.5]])
