"""Ordinary PyMC models whose density or gradient is easily NaN or wrong."""

import mpmath as mp
import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from scipy import special, stats

import tgraph.pymc

# Each family, and its distribution function in terms of the one parameter.
POSITIVE = {
    "exponential": (lambda s: pm.Exponential.dist(s), lambda x, s: -mp.expm1(-s * x)),
    "half_normal": (lambda s: pm.HalfNormal.dist(s), lambda x, s: mp.erf(x / s / mp.sqrt(2))),
    "gamma": (lambda s: pm.Gamma.dist(2.5, s), lambda x, s: mp.gammainc(2.5, 0, s * x, True)),
    "half_cauchy": (lambda s: pm.HalfCauchy.dist(s), lambda x, s: 2 * mp.atan(x / s) / mp.pi),
}


def evaluate(model, point):
    return np.hstack(tgraph.pymc.compile_model(model).logp_func(np.array(point, float)))


def differentiate(reference, point):
    with mp.workdps(60):
        orders = np.eye(len(point), dtype=int).tolist()
        slopes = [mp.diff(reference, point, order, h=mp.mpf(10) ** -20) for order in orders]
        return np.array([reference(*map(mp.mpf, point)), *slopes], float)


def test_poisson_with_a_background_rate():
    x, y = np.array([-1.0, 0, 1, 2]), np.array([1, 2, 4, 9])
    with pm.Model() as model:
        a, b = pm.Flat("a"), pm.Flat("b")
        pm.Poisson("y", mu=0.5 * pm.math.exp(a) + pm.math.exp(b * x), observed=y)
    expected = stats.poisson.logpmf(y, 0.5 * np.exp(0.3) + np.exp(1.1 * x)).sum()
    assert_allclose(model.compile_logp(mode="TGRAPH")({"a": 0.3, "b": 1.1}), expected)


@pytest.mark.parametrize("family", POSITIVE)
def test_positive_distribution_truncated_at_zero(family):
    make, cdf = POSITIVE[family]
    with pm.Model() as model:
        pm.Truncated("y", make(pm.Flat("s")), lower=0, upper=5, observed=1.5)

    def reference(s):
        return mp.log(mp.diff(lambda x: cdf(x, s), 1.5) / cdf(5, s))

    assert_allclose(evaluate(model, [0.8]), differentiate(reference, [0.8]), rtol=1e-6)


def test_sampling_an_exponential_truncated_at_zero():
    data = np.random.default_rng(0).exponential(2, 400)
    with pm.Model() as model:
        waiting = pm.Exponential.dist(pm.HalfNormal("rate"))
        pm.Truncated("y", waiting, lower=0, upper=5, observed=data[data < 5])
    compiled = tgraph.pymc.compile_model(model)
    trace = nutpie.sample(compiled, draws=300, tune=200, chains=1, seed=1, progress_bar=False)
    assert abs(trace.posterior["rate"].mean() - 0.5) < 0.15


@pytest.mark.parametrize("family", ["exponential", "half_normal"])
def test_gradient_of_a_cdf_at_zero_whose_check_became_a_switch(family):
    s = pt.dscalar()
    mass = pt.exp(pm.logcdf(POSITIVE[family][0](s), 0.0))
    assert pm.compile([s], pt.grad(mass, s), mode="TGRAPH")(0.8) == 0


def test_log_normal_survival_from_an_entry_time_of_zero():
    with pm.Model() as model:
        lifetime = pm.LogNormal.dist(pm.Flat("mean"), pt.exp(pm.Flat("log_scale")))
        pm.Potential("entry", pm.logccdf(lifetime, np.array([0.0, 2.0])))
    function = model.logp_dlogp_function(ravel_inputs=True, mode="TGRAPH")
    function.set_extra_values({})
    expected = differentiate(lambda m, s: mp.log(mp.ncdf((m - mp.log(2)) / mp.exp(s))), [0.3, 0.2])
    assert_allclose(np.hstack(function(np.array([0.3, 0.2]))), expected, rtol=1e-6)


@pytest.mark.filterwarnings("ignore")
def test_find_constrained_prior_from_zero():
    with pytensor.config.change_flags(mode=tgraph.mode()):
        found = pm.find_constrained_prior(
            pm.Exponential, lower=0, upper=2, mass=0.9, init_guess={"lam": 1}, mass_below_lower=0
        )
    assert_allclose(found["lam"], np.log(10) / 2, rtol=1e-3)


def test_bernoulli_of_a_sigmoid_in_its_tail():
    with pm.Model() as model:
        pm.Bernoulli("y", p=pm.math.sigmoid(pm.Flat("x")), observed=[0, 1])
    assert_allclose(evaluate(model, [800]), [-800, -1])


def test_categorical_of_a_softmax_in_its_tail():
    with pm.Model() as model:
        p = pt.special.softmax(pm.Flat("x") * np.array([0, 1.0, -1]), axis=0)
        pm.Categorical("y", p=p, observed=[0, 1, 2])
    assert_allclose(evaluate(model, [800]), [-2400, -3])


def test_categorical_with_distant_logits():
    x, b = np.array([-1.0, 0.0, 1.0]), [0.0, 900.0, -900.0]
    with pm.Model() as model:
        pm.Categorical("y", logit_p=x[:, None] * pm.Flat("b", shape=3), observed=[0, 1, 2])
    density = special.log_softmax(np.outer(x, b), axis=1).trace()
    assert_allclose(evaluate(model, b), [density, -1, -1, 2])


def test_ordered_logistic_in_the_tail():
    x = np.array([1.0, 0.99, 0.98])
    with pm.Model() as model:
        eta = -pm.Flat("b") * x
        pm.OrderedLogistic("y", eta, np.arange(3.0), observed=[1, 2, 3], compute_p=False)
    assert_allclose(evaluate(model, [33.0])[1], -x.sum(), rtol=1e-6)


def test_a_deterministic_that_draws_is_refused():
    with pm.Model() as model:
        pm.Normal("mean")
        rng = pytensor.shared(np.random.default_rng(1))
        pm.Deterministic("noise", pt.random.normal(rng=rng, return_next_rng=True)[1])
    with pytest.raises(ValueError, match="noise makes random draws"):
        tgraph.pymc.compile_model(model)
    assert tgraph.pymc.compile_model(model, var_names=["mean"]).n_dim == 1
