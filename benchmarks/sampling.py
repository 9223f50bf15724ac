"""Samples five PyMC models through nutpie, with tgraph and with Numba, each in a new process."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.special import expit

MODELS: dict[str, Callable[[np.random.Generator], None]] = {}


def model(define: Callable[[np.random.Generator], None]) -> None:
    MODELS[define.__name__] = define


@model
def hierarchical(rng: np.random.Generator) -> None:
    """Varying intercepts: 1,000 rows in 85 groups."""
    group, x = np.sort(rng.integers(85, size=1000)), rng.binomial(1, 0.2, 1000)
    y = rng.normal(1.3 + 0.4 * rng.normal(size=85)[group] - 0.6 * x, 0.7)
    levels = pm.Normal("mean", 0, 5) + pm.HalfNormal("spread") * pm.Normal("offset", shape=85)
    pm.Normal("y", levels[group] + pm.Normal("slope") * x, pm.HalfNormal("noise"), observed=y)


@model
def logistic(rng: np.random.Generator) -> None:
    """20,000 rows and 25 columns, in `pm.Data`."""
    x = rng.normal(size=(20_000, 25))
    y = rng.binomial(1, expit(x @ rng.normal(scale=0.4, size=25)))
    odds = pm.Normal("intercept", 0, 5) + pm.Data("x", x) @ pm.Normal("slopes", 0, 2.5, shape=25)
    pm.Bernoulli("y", logit_p=odds, observed=y)


@model
def counts(rng: np.random.Generator) -> None:
    """Negative binomial: 10,000 rows in 50 groups."""
    group, x = rng.integers(50, size=10_000), rng.normal(size=10_000)
    y = rng.negative_binomial(3, 3 / (3 + np.exp(1.5 + 0.6 * rng.normal(size=50)[group] + 0.3 * x)))
    levels = pm.Normal("levels", pm.Normal("mean", 0, 5), pm.HalfNormal("spread"), shape=50)
    rate = pt.exp(levels[group] + pm.Normal("slope") * x)
    pm.NegativeBinomial("y", mu=rate, alpha=pm.HalfNormal("alpha", 10), observed=y)


@model
def mixture(rng: np.random.Generator) -> None:
    """Three normal components: 5,000 rows."""
    y = rng.normal(rng.choice([-4.0, 0.0, 5.0], 5000, p=[0.3, 0.5, 0.2]))
    ordered = pm.distributions.transforms.ordered
    means = pm.Normal("means", 0, 5, shape=3, transform=ordered, initval=[-3, 0, 3])
    weights, scales = pm.Dirichlet("weights", np.ones(3)), pm.HalfNormal("scales", 2, shape=3)
    pm.NormalMixture("y", weights, means, scales, observed=y)


@model
def garch(rng: np.random.Generator) -> None:
    """GARCH(1,1), which is a Scan: 500 steps."""
    y, variance = np.zeros(500), 1.0
    for step in range(1, len(y)):
        variance = 0.2 + 0.25 * y[step - 1] ** 2 + 0.6 * variance
        y[step] = rng.normal(scale=np.sqrt(variance))
    arch = pm.Beta("arch", 2, 2)
    persistence = (1 - arch) * pm.Beta("share", 2, 2)
    pm.GARCH11("y", pm.HalfNormal("omega"), arch, persistence, initial_vol=1.0, observed=y)


def build(name: str) -> pm.Model:
    with pm.Model() as built:
        MODELS[name](np.random.default_rng(0))
    return built


def measure(name: str, backend: str) -> dict[str, float]:
    import arviz
    import nutpie

    import tgraph.pymc

    built, start = build(name), time.perf_counter()
    compiled = (tgraph.pymc.compile_model if backend == "tgraph" else nutpie.compile_pymc_model)(
        built
    )
    ready = time.perf_counter()
    trace = nutpie.sample(compiled, draws=1000, tune=500, chains=2, seed=0, progress_bar=False)
    end = time.perf_counter()
    sizes = arviz.ess(trace, var_names=[rv.name for rv in built.free_RVs])
    least = min(float(size.min()) for size in sizes.data_vars.values())
    return {"total": end - start, "sampling": end - ready, "ess": least}


def measure_cold(name: str, backend: str) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {
            "PYTENSOR_FLAGS": f"base_compiledir={cache}",
            "NUMBA_CACHE_DIR": cache,
        }
        command = [sys.executable, __file__, name, "--child", backend]
        return json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS))
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        print(json.dumps(measure(options.models[0], options.child)))
        return
    print("| Model | To posterior, s | Ratio | Sampling, s | Ratio | Least ESS |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in options.models:
        own, peer = measure_cold(name, "tgraph"), measure_cold(name, "numba")
        times = (
            f"{own[key]:.2f} / {peer[key]:.2f} | {own[key] / peer[key]:.2f}"
            for key in ("total", "sampling")
        )
        print(
            f"| `{name}` |",
            " | ".join(times),
            f"| {own['ess']:.0f} / {peer['ess']:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
