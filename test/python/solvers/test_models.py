"""Solvers in PyMC."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose

import tgraph

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")


@pytest.fixture(autouse=True)
def _default_mode():
    with pytensor.config.change_flags(mode="TGRAPH"):
        yield


@pytest.mark.parametrize("times", [[1, 2, 2, 5], [-1, -2]], ids=["forward", "backward"])
def test_pymcs_equation_is_native_and_keeps_its_function(times):
    strength = 1

    def slope(y, t, p):
        return [-strength * p[0] * y[1], p[1] * y[0] + pt.sin(t)]

    equation = pm.ode.DifferentialEquation(slope, times, n_states=2, n_theta=2)
    strength = 2
    y0, theta = pt.dvectors("y0", "theta")
    path, slopes = equation(y0, theta, return_sens=True)
    outputs = [path, slopes, pt.grad(path.sum(), theta), tgraph.grad(path.sum(), theta)]
    point = [1, 0.5], [0.3, 0.8]
    truth = pytensor.function([y0, theta], outputs, mode="FAST_COMPILE")(*point)
    for own, wanted in zip(tgraph.function([y0, theta], outputs)(*point), truth, strict=True):
        assert_allclose(own, wanted, rtol=1e-5, atol=1e-6)


def blow_up(start):
    """It has no solution from 0.5 on."""
    return tgraph.solve_ode(lambda t, y: y * y, start, [2])[0]


def in_batch(start):
    own = pt.dscalar()
    return tgraph.vectorize(blow_up(own), {own: start * np.array([0.5, 1])})[1]


def in_scan(start):
    return pytensor.scan(blow_up, sequences=[start[None]], return_updates=False)[0]


def make_model(solve=blow_up):
    with pm.Model() as model:
        end = solve(pm.Normal("start", 0.2, 0.3, initval=0.1))
        # This would hide a NaN.
        pm.Normal("y", pt.switch(end < 3, end, 3), 5, observed=0.5)
    return model


@pytest.mark.parametrize("solve", [blow_up, in_batch, in_scan])
def test_a_failure_makes_the_density_zero(solve):
    model = make_model(solve)
    density, both = model.compile_logp(), tgraph.pymc.compile_model(model).logp_func
    assert density({"start": 0.7}) == both(np.array([0.7]))[0] == -np.inf
    exact = -np.log(2 * np.pi * 0.3 * 5) - 0.5 / 36
    assert_allclose([density({"start": 0.25}), both(np.array([0.25]))[0]], exact)


@pytest.mark.parametrize("sampler", ["nutpie", "pymc", "metropolis"])
def test_a_sampler_rejects_failures_and_counts_them(sampler):
    with make_model(), pytest.warns(RuntimeWarning, match=r"failed at \d+ of the points"):
        options = (
            {"step": pm.Metropolis()} if sampler == "metropolis" else {"nuts_sampler": sampler}
        )
        trace = pm.sample(
            200, tune=200, chains=2, cores=2, random_seed=0, progressbar=False, **options
        )
    assert 0.3 < trace.posterior["start"].max() < 0.5
