"""Samples a hierarchical regression through nutpie, and then again on new data."""

import numpy as np
import nutpie
import pymc as pm

import tgraph

tgraph.set_default()

rng = np.random.default_rng(0)
group, x = rng.integers(8, size=400), rng.normal(size=400)
noise = rng.normal(size=8)[group] + rng.normal(scale=0.5, size=400)

with pm.Model() as model:
    intercepts = pm.Normal("intercepts", 0, pm.HalfNormal("spread"), shape=8)
    predicted = intercepts[group] + pm.Normal("slope", 0, 5) * x
    pm.Normal("y", predicted, pm.HalfNormal("scale"), observed=pm.Data("readings", 2 * x + noise))

trace = pm.sample(model=model, chains=2, random_seed=0)
print(f"slope: {trace.posterior['slope'].mean():.1f}")

compiled = tgraph.pymc.compile_model(model)
trace = nutpie.sample(compiled.with_data(readings=noise - x), chains=2, seed=0)
print(f"slope on new data: {trace.posterior['slope'].mean():.1f}")

predictive = pm.sample_posterior_predictive(trace, model)
print(f"predictive draws: {predictive.posterior_predictive['y'].shape}")
