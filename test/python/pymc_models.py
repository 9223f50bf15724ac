"""Small PyMC models of many kinds, on simulated data. Each function fills the current model."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt

MODELS = {}


def _model(build):
    MODELS[build.__name__] = build
    return build


def _predictor(rng, rows=30, columns=3):
    return pm.Normal("intercept") + pm.Data("x", rng.normal(size=(rows, columns))) @ pm.Normal(
        "slopes", shape=columns
    )


@_model
def robust_regression(rng):
    pm.StudentT(
        "y",
        pm.Gamma("nu", 2, 0.1),
        mu=_predictor(rng),
        sigma=pm.HalfCauchy("sigma", 1),
        observed=rng.normal(size=30),
    )


@_model
def logistic_regression(rng):
    pm.Bernoulli("y", logit_p=_predictor(rng), observed=rng.integers(2, size=30))


@_model
def probit_binomial(rng):
    pm.Binomial("y", 9, pm.math.invprobit(_predictor(rng)), observed=rng.integers(9, size=30))


@_model
def zero_inflated_counts(rng):
    mean = pt.exp(_predictor(rng))
    pm.ZeroInflatedNegativeBinomial(
        "y",
        psi=pm.Beta("psi", 2, 2),
        mu=mean,
        alpha=pm.Exponential("alpha", 1),
        observed=rng.poisson(1, 30),
    )


@_model
def softmax_regression(rng):
    weights = pm.ZeroSumNormal("weights", shape=(2, 4))
    pm.Categorical(
        "y", logit_p=rng.normal(size=(30, 2)) @ weights, observed=rng.integers(4, size=30)
    )


@_model
def hierarchical(rng):
    effects = pm.Normal("mean") + pm.HalfNormal("spread") * pm.Normal("offsets", shape=6)
    pm.Poisson(
        "y",
        pt.exp(effects[pm.Data("group", rng.integers(6, size=40))]),
        observed=rng.poisson(2, 40),
    )


@_model
def mixture(rng):
    means = pm.Normal(
        "means", shape=3, transform=pm.distributions.transforms.ordered, initval=[-1, 0, 1]
    )
    pm.NormalMixture(
        "y",
        pm.Dirichlet("w", np.ones(3)),
        means,
        pm.LogNormal("sigma", shape=3),
        observed=rng.normal(size=30),
    )


@_model
def dirichlet_multinomial(rng):
    pm.DirichletMultinomial(
        "y", 10, pm.Gamma("a", 2, 1, shape=3), observed=rng.multinomial(10, [0.2, 0.3, 0.5], 8)
    )


@_model
def gaussian_process(rng):
    kernel = pm.HalfNormal("eta") ** 2 * pm.gp.cov.Matern52(1, pm.InverseGamma("length", 4, 4))
    x = np.sort(rng.uniform(0, 5, 20))[:, None]
    pm.gp.Marginal(cov_func=kernel).marginal_likelihood(
        "y", x, rng.normal(size=20), pm.HalfNormal("sigma")
    )


@_model
def latent_process(rng):
    process = pm.gp.Latent(cov_func=pm.gp.cov.Exponential(1, pm.LogNormal("length")))
    pm.Poisson("y", pt.exp(process.prior("f", np.arange(8.0)[:, None])), observed=rng.poisson(2, 8))


@_model
def hilbert_space_process(rng):
    process = pm.gp.HSGP(
        m=[10], c=2.0, cov_func=pm.HalfNormal("eta") * pm.gp.cov.ExpQuad(1, pm.LogNormal("length"))
    )
    pm.Normal("y", process.prior("f", rng.uniform(0, 5, (25, 1))), observed=rng.normal(size=25))


@_model
def autoregression(rng):
    pm.AR(
        "y",
        pm.Normal("rho", 0, 0.5, shape=3),
        sigma=pm.HalfNormal("sigma"),
        constant=True,
        init_dist=pm.Normal.dist(),
        observed=rng.normal(size=30),
    )


@_model
def stochastic_volatility(rng):
    walk = pm.GaussianRandomWalk(
        "walk", sigma=pm.Exponential("step", 5), init_dist=pm.Normal.dist(), shape=20
    )
    pm.Normal("y", 0, pt.exp(walk), observed=rng.normal(size=20))


@_model
def garch(rng):
    weights = pm.Uniform("alpha", 0, 0.5), pm.Uniform("beta", 0, 0.5)
    pm.GARCH11("y", pm.HalfNormal("omega"), *weights, initial_vol=1.0, observed=rng.normal(size=20))


@_model
def correlated(rng):
    factor, *_ = pm.LKJCholeskyCov("cov", n=3, eta=2, sd_dist=pm.Exponential.dist(1))
    pm.MvNormal("y", pm.Normal("mean", shape=3), chol=factor, observed=rng.normal(size=(12, 3)))


@_model
def ordinal(rng):
    cuts = pm.Normal(
        "cuts", shape=3, transform=pm.distributions.transforms.ordered, initval=[-1, 0, 1]
    )
    pm.OrderedLogistic("y", _predictor(rng), cuts, observed=rng.integers(4, size=30))


@_model
def censored(rng):
    pm.Censored(
        "y",
        pm.Normal.dist(_predictor(rng), pm.HalfNormal("sigma")),
        -1,
        1,
        observed=rng.normal(size=30).clip(-1, 1),
    )


@_model
def censored_survival(rng):
    lifetime = pm.Gamma.dist(pm.LogNormal("shape"), pm.LogNormal("rate"))
    pm.Censored("y", lifetime, None, 2, observed=rng.gamma(2, size=10).clip(0, 2))


@_model
def truncated(rng):
    pm.Truncated(
        "y",
        pm.Weibull.dist(pm.LogNormal("shape"), pm.LogNormal("scale")),
        0.5,
        4,
        observed=rng.uniform(0.5, 4, 20),
    )
    pm.TruncatedNormal("z", pm.Normal("mean"), 1, lower=0, observed=rng.uniform(0, 2, 20))


@_model
def missing_data(rng):
    values = np.where(rng.random(30) < 0.2, np.nan, rng.normal(size=30))
    pm.Normal("y", _predictor(rng), pm.HalfNormal("sigma"), observed=values)


@_model
def spatial(rng):
    ring = np.roll(np.eye(6), 1, 0) + np.roll(np.eye(6), -1, 0)
    pm.CAR(
        "y",
        np.zeros(6),
        ring,
        pm.Uniform("alpha", 0, 0.9),
        pm.Gamma("tau", 2, 2),
        observed=rng.normal(size=6),
    )


@_model
def angles(rng):
    centre = pm.Interpolated("centre", np.array([-2.0, 0.5, 2.0]), np.array([0.1, 1.0, 0.1]))
    pm.VonMises("y", centre, pm.Gamma("kappa", 2, 1), observed=rng.uniform(-3, 3, 20))
