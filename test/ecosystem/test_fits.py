"""Fits of other libraries get tgraph's derivatives. PyTensor has none for this model."""

import bambi
import numpy as np
import pandas as pd
import pymc as pm
import pymc_extras
import pytensor
import pytest
from pymc_extras.inference.advi import fit_advi
from scipy import optimize, stats

import tgraph

tgraph.set_default()

LEVELS = np.array([0.2, 0.5, 0.8])
Y = stats.gamma.ppf(LEVELS, 3.0)


def misfit(x):
    return (x - 1) ** 2 / 2 - stats.norm.logpdf(Y, stats.gamma.ppf(LEVELS, np.exp(x)), 0.3).sum()


MODE = optimize.minimize_scalar(misfit, (0, 2)).x
SPREAD = 1e-3 / np.sqrt(misfit(MODE + 1e-3) + misfit(MODE - 1e-3) - 2 * misfit(MODE))


@pytest.fixture(params=["by default", "by argument"])
def options(request):
    is_default = request.param == "by default"
    with pytensor.config.change_flags(mode="TGRAPH" if is_default else "FAST_COMPILE"), pm.Model():
        quantiles = pm.icdf(pm.Gamma.dist(pm.math.exp(pm.Normal("x", 1)), 1), LEVELS)
        pm.Normal("y", quantiles, 0.3, observed=Y)
        given = {} if is_default else {"compile_kwargs": {"mode": "TGRAPH"}}
        yield {"progressbar": False, "random_seed": 1, **given}


@pytest.mark.parametrize(
    ("method", "settings"),
    [("laplace", {"draws": 1000}), ("pathfinder", {"num_paths": 1, "parallel": False})],
)
def test_a_fit_of_pymc_extras(options, method, settings):
    draws = pymc_extras.fit(method, **settings, **options).posterior["x"]
    assert abs(draws.mean() - MODE) < SPREAD / 2
    assert 0.7 < draws.std() / SPREAD < 1.3


def test_the_advi_of_pymc_extras(options):
    del options["progressbar"]
    draws = fit_advi(n_steps=5000, **options).posterior["x"]
    assert abs(draws.mean() - MODE) < SPREAD


def test_bambis_default_sampler_builds_no_symbolic_gradient(monkeypatch):
    monkeypatch.setattr(pytensor.gradient, "_populate_grad_dict", None)
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    model = bambi.Model("y ~ x", pd.DataFrame({"x": x, "y": 2 * x + noise / 2}))
    trace = model.fit(draws=200, tune=200, chains=1, random_seed=1, progressbar=False)
    assert abs(trace.posterior["x"].mean() - 2) < 0.1
