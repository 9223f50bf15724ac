"""Log density and gradient of regression models."""

import numpy as np
import pytensor.tensor as pt
from scipy.special import expit

from .core import Workload
from .data import radon_readings
from .densities import (
    Model,
    bernoulli,
    centred_mv_normal,
    half_normal,
    negative_binomial,
    normal,
)


def radon() -> Workload:
    """Non-centred county intercepts and floor slopes: 175 parameters, 919 rows."""
    data = radon_readings()
    county, counties = data["county"], int(data["county"].max()) + 1
    model = Model()

    def county_effect() -> pt.TensorVariable:
        mean, spread, offset = model.real(), model.positive(), model.real(counties)
        model.add(normal(mean, 0.0, 10.0), half_normal(spread, 1.0), normal(offset, 0.0, 1.0))
        return mean + spread * offset

    mu = county_effect()[county] + county_effect()[county] * data["floor"]
    sigma = model.positive()
    model.add(half_normal(sigma, 1.5), normal(data["log_radon"], mu, sigma))
    return model.logp_and_gradient()


def logistic_glm(rows: int = 100_000, columns: int = 25) -> Workload:
    """Logistic regression on a dense design matrix."""
    rng = np.random.default_rng(1)
    x = rng.normal(size=(rows, columns))
    y = rng.binomial(1, expit(x @ rng.normal(scale=0.4, size=columns)))
    model = Model()
    intercept, slopes = model.real(), model.real(columns)
    model.add(normal(intercept, 0.0, 5.0), normal(slopes, 0.0, 2.5))
    model.add(bernoulli(y, pt.sigmoid(intercept + pt.dot(x, slopes))))
    return model.logp_and_gradient()


def negbin_hier(rows: int = 50_000, groups: int = 200) -> Workload:
    """Negative binomial counts with group intercepts and a learnt dispersion."""
    rng = np.random.default_rng(2)
    group, x = rng.integers(groups, size=rows), rng.normal(size=rows)
    rate = np.exp(1.5 + rng.normal(scale=0.6, size=groups)[group] + 0.3 * x)
    y = rng.negative_binomial(3, 3 / (3 + rate))
    model = Model()
    intercept, slope, offset = model.real(), model.real(), model.real(groups)
    spread, dispersion = model.positive(), model.positive()
    model.add(normal(intercept, 0.0, 5.0), normal(slope, 0.0, 2.0), normal(offset, 0.0, 1.0))
    model.add(half_normal(spread, 1.0), half_normal(dispersion, 10.0))
    mu = pt.exp(intercept + (spread * offset)[group] + slope * x)
    model.add(negative_binomial(y, mu, dispersion))
    return model.logp_and_gradient()


def gp_marginal(rows: int = 200) -> Workload:
    """Marginal likelihood of a squared-exponential Gaussian process."""
    rng = np.random.default_rng(3)
    x = np.sort(rng.uniform(0, 10, size=rows))
    y = np.sin(x) + rng.normal(scale=0.3, size=rows)
    model = Model()
    length, amplitude, noise = model.positive(), model.positive(), model.positive()
    model.add(half_normal(length, 2.0), half_normal(amplitude, 2.0), half_normal(noise, 1.0))
    scaled = x / length
    kernel = amplitude**2 * pt.exp(-0.5 * (scaled[:, None] - scaled[None, :]) ** 2)
    covariance = kernel + (noise**2 + 1e-6) * pt.eye(rows)
    model.add(centred_mv_normal(y, pt.linalg.cholesky(covariance)))
    return model.logp_and_gradient()
