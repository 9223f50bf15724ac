"""pymc-extras' own Laplace approximation, which is dense."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pymc_extras.marginal import marginalize

import tgraph

tgraph.set_default()

pytestmark = pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")


def test_it_runs_natively_and_agrees_with_ours():
    counts = np.random.default_rng(0).poisson(3, (4, 12))
    with pm.Model() as model:
        level, precision = pm.Normal("level"), pm.Gamma("tau", 2, 1) * pt.eye(12)
        u = pm.MvNormal("u", pt.zeros(12), tau=precision)
        pm.Poisson("y", pt.exp(level + u), observed=counts)
    theirs = marginalize(model, laplace_approx={"u": precision})
    ours, point = tgraph.pymc.marginalize(model, "u"), {"level": 0.8, "tau_log__": 1.0}
    assert_allclose(theirs.compile_logp()(point), ours.compile_logp()(point), rtol=1e-6)
    slopes = (own.compile_dlogp([own["level"], own["tau"]])(point) for own in (theirs, ours))
    assert_allclose(*slopes, rtol=1e-6)
    trace = pm.sample(100, tune=100, chains=1, model=theirs, random_seed=0, progressbar=False)
    assert abs(trace.posterior["level"].mean() - np.log(counts.mean())) < 0.3
