"""Kinds of model on which a user still waits for minutes, on simulated data."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from numpy.random import default_rng
from registry import library_model
from statespaces import series, statespace


@library_model
def seasonal_arima() -> pm.Model:
    from pymc_extras.statespace import BayesianSARIMAX

    return statespace(
        BayesianSARIMAX(order=(1, 0, 1), seasonal_order=(1, 0, 0, 12), verbose=False), series(300)
    )


@library_model
def vector_autoregression() -> pm.Model:
    from pymc_extras.statespace import BayesianVARMAX

    data = series(k=4)
    return statespace(
        BayesianVARMAX(order=(2, 0), endog_names=list(data.columns), verbose=False), data
    )


@library_model
def additive_process() -> pm.Model:
    x = np.sort(default_rng(0).uniform(0, 20, 400))[:, None]
    with pm.Model() as model:
        a, length = pm.HalfNormal("a", shape=3), pm.Gamma("length", 4, 1, shape=4)
        kernel = a[0] ** 2 * pm.gp.cov.ExpQuad(1, length[0]) + a[1] ** 2 * pm.gp.cov.Matern32(
            1, length[1]
        )
        kernel += (
            a[2] ** 2 * pm.gp.cov.Periodic(1, 1.0, length[2]) * pm.gp.cov.Matern52(1, length[3])
        )
        y = np.sin(x[:, 0]) + default_rng(1).normal(0, 0.3, 400)
        pm.gp.Marginal(cov_func=kernel).marginal_likelihood("y", x, y, sigma=pm.HalfNormal("noise"))
    return model


@library_model
def inducing_points() -> pm.Model:
    x = default_rng(0).uniform(0, 10, (2000, 1))
    with pm.Model() as model:
        kernel = pm.HalfNormal("a") ** 2 * pm.gp.cov.Matern52(1, pm.Gamma("length", 2, 1))
        y, places = (
            np.sin(x[:, 0]) + default_rng(1).normal(0, 0.3, 2000),
            np.linspace(0, 10, 20)[:, None],
        )
        process = pm.gp.MarginalApprox(cov_func=kernel, approx="FITC")
        process.marginal_likelihood("y", x, places, y, sigma=pm.HalfNormal("noise"))
    return model


@library_model
def censored_frailty() -> pm.Model:
    random = default_rng(0)
    x, clinic, limit = (
        random.normal(size=(3000, 3)),
        random.integers(50, size=3000),
        random.uniform(2, 4, 3000),
    )
    times = np.minimum(random.gamma(2, np.exp(0.3 * x[:, 0])), limit)
    with pm.Model() as model:
        eta = (
            x @ pm.Normal("slopes", shape=3)
            + pm.Normal("frailty", 0, pm.HalfNormal("spread"), shape=50)[clinic]
        )
        pm.Censored(
            "times",
            pm.Gamma.dist(pm.Gamma("shape", 4, 2), pt.exp(-eta)),
            None,
            limit,
            observed=times,
        )
    return model


@library_model
def map_as_a_dense_matrix() -> pm.Model:
    line = np.eye(25, k=1) + np.eye(25, k=-1)
    neighbours = np.kron(line, np.eye(25)) + np.kron(np.eye(25), line)
    with pm.Model() as model:
        field = pm.CAR(
            "field", np.zeros(625), neighbours, pm.Beta("alpha", 2, 2), pm.Gamma("tau", 2, 1)
        )
        pm.Poisson("y", pt.exp(pm.Normal("level") + field), observed=default_rng(0).poisson(3, 625))
    return model


@library_model
def item_response() -> pm.Model:
    answers = default_rng(0).binomial(1, 0.6, (2000, 30))
    with pm.Model() as model:
        skill, hard, slope = (
            pm.Normal("skill", shape=2000),
            pm.Normal("hard", shape=30),
            pm.LogNormal("slope", shape=30),
        )
        pm.Bernoulli("y", logit_p=slope * (skill[:, None] - hard), observed=answers)
    return model


@library_model
def small_network() -> pm.Model:
    x = default_rng(0).normal(size=(1000, 20))
    with pm.Model() as model:
        hidden = pt.tanh(
            pt.tanh(x @ pm.Normal("first", shape=(20, 12))) @ pm.Normal("second", shape=(12, 12))
        )
        pm.Categorical(
            "y",
            logit_p=hidden @ pm.Normal("last", shape=(12, 4)),
            observed=default_rng(1).integers(4, size=1000),
        )
    return model


@library_model
def three_regimes() -> pm.Model:
    y = default_rng(0).normal(size=5000)
    with pm.Model() as model:
        moves = pt.log(pm.Dirichlet("moves", np.ones(3), shape=(3, 3)))
        fits = pm.logp(
            pm.Normal.dist(pm.Normal("means", shape=3), pm.HalfNormal("scales", shape=3)),
            y[:, None],
        )
        forward = pytensor.scan(
            lambda fit, before, moves: fit + pt.logsumexp(before[:, None] + moves, axis=0),
            [fits[1:]], [fits[0]], [moves], return_updates=False,
        )  # fmt: skip
        pm.Potential("y", pt.logsumexp(forward[-1]))
    return model


@library_model
def covariance_by_group() -> pm.Model:
    group, y = default_rng(0).integers(5, size=2000), default_rng(1).normal(size=(2000, 6))
    with pm.Model() as model:
        factors = [
            pm.LKJCholeskyCov(f"factor{k}", n=6, eta=2, sd_dist=pm.Exponential.dist(1))[0]
            for k in range(5)
        ]
        pm.MvNormal(
            "y", pm.Normal("means", shape=(5, 6))[group], chol=pt.stack(factors)[group], observed=y
        )
    return model
