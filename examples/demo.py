"""Compiles a hierarchical model and a Scan with tgraph and with PyTensor's default backend."""

import os
import tempfile
import time
import timeit

# Both backends start without a cache.
cache = tempfile.TemporaryDirectory()
os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={cache.name}"

import numpy as np  # noqa: E402
import pytensor  # noqa: E402
import pytensor.tensor as pt  # noqa: E402

import tgraph  # noqa: E402

rng = np.random.default_rng(0)


def hierarchical(point: pt.TensorVariable) -> pt.TensorVariable:
    """The log density of 1,000 readings in 50 groups, each with its own mean."""
    group = np.sort(rng.integers(50, size=1000))
    readings = rng.normal(rng.normal(size=50)[group])
    mean, log_spread, offsets = point[0], point[1], point[2:]
    predicted = (mean + pt.exp(log_spread) * offsets)[group]
    return -0.5 * ((offsets**2).sum() + ((readings - predicted) ** 2).sum())


def volatility(point: pt.TensorVariable) -> pt.TensorVariable:
    """The log density of 200 returns whose variance follows a recurrence."""
    returns = rng.normal(size=200)
    floor, shock, memory = pt.exp(point[0]), pt.sigmoid(point[1]), pt.sigmoid(point[2])
    variances = pytensor.scan(
        lambda last, variance: floor + shock * last**2 + memory * variance,
        sequences=pt.constant(returns[:-1]),
        outputs_info=floor,
        return_updates=False,
    )
    return -0.5 * (pt.log(variances) + returns[1:] ** 2 / variances).sum()


for density, size in (hierarchical, 52), (volatility, 3):
    point, value = pt.dvector("point"), rng.normal(scale=0.1, size=size)
    logp = density(point)
    outputs = [logp, pt.grad(logp, point)]
    print(f"\n== {density.__doc__}\n")

    results = []
    for mode in "TGRAPH", None:
        start = time.perf_counter()
        function = pytensor.function([point], outputs, mode=mode)
        results.append(function(value))
        compiling = time.perf_counter() - start
        call = min(timeit.repeat("function(value)", number=200, globals=globals())) / 200
        if mode:
            print(tgraph.explain(function), end="\n\n")
        name = type(function.maker.linker).__name__.removesuffix("Linker")
        print(f"{name:<8} compiles in {compiling:7.3f} s, and a call takes {1e6 * call:7.1f} µs")

    for own, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(own, theirs, rtol=1e-9, atol=1e-12)
    print("Their values and gradients agree.")
