"""Compiles the likelihood of a simulated HistFactory workspace, which pyhs3 turns into a graph."""

import argparse
import functools
import os
import tempfile
import time
import warnings
from typing import Any

import numpy as np
from compare import time_calls


def make_sample(
    rng: np.random.Generator, number: int, bins: int, systematics: int
) -> dict[str, Any]:
    counts = rng.uniform(20, 100, bins)
    modifiers: list[dict[str, Any]] = []
    if number == 0:
        modifiers.append({"name": "mu", "type": "normfactor", "parameter": "mu"})
    for k in rng.choice(2 * systematics, systematics, replace=False):
        if k < systematics:
            kind, data = "normsys", {"hi": rng.uniform(1, 1.1), "lo": rng.uniform(0.9, 1)}
        else:
            shifted = {side: counts * rng.uniform(0.9, 1.1, bins) for side in ("hi", "lo")}
            kind, data = "histosys", {side: {"contents": c.tolist()} for side, c in shifted.items()}
        modifiers.append(
            {"name": f"alpha{k}", "type": kind, "parameter": f"alpha{k}", "data": data}
        )
    data = {"contents": counts.tolist(), "errors": np.sqrt(counts).tolist()}
    return {"name": f"sample{number}", "data": data, "modifiers": modifiers}


def make_workspace(
    channels: int, bins: int = 10, samples: int = 5, systematics: int = 12
) -> dict[str, Any]:
    rng, names = np.random.default_rng(0), [f"channel{k}" for k in range(channels)]
    values = {"mu": 1.0} | {f"alpha{k}": rng.normal() for k in range(2 * systematics)}
    axes = {name: [{"name": f"x_{name}", "min": 0.0, "max": 1.0, "nbins": bins}] for name in names}
    return {
        "metadata": {"hs3_version": "0.2"},
        "distributions": [
            {
                "name": name,
                "type": "histfactory_dist",
                "axes": axes[name],
                "samples": [make_sample(rng, k, bins, systematics) for k in range(samples)],
            }
            for name in names
        ],
        "data": [
            {
                "name": f"{name}_data",
                "type": "binned",
                "axes": axes[name],
                "contents": rng.poisson(60 * samples, bins).tolist(),
            }
            for name in names
        ],
        "likelihoods": [
            {"name": "all", "distributions": names, "data": [f"{name}_data" for name in names]}
        ],
        "parameter_points": [
            {"name": "start", "parameters": [{"name": n, "value": v} for n, v in values.items()]}
        ],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=4)
    parser.add_argument("--backends", nargs="+", default=["DIRECT", "TGRAPH", "NUMBA"])
    options = parser.parse_args()
    cache = tempfile.TemporaryDirectory()
    os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={cache.name}"

    import pyhs3
    import pytensor
    from pytensor.graph.traversal import applys_between, explicit_graph_inputs

    import tgraph

    warnings.simplefilter("error", tgraph.PythonFallbackWarning)
    start = time.perf_counter()
    workspace = pyhs3.Workspace(**make_workspace(options.channels))
    model = workspace.model(workspace.likelihoods["all"], progress=False)
    logp = model.log_prob
    inputs, values = list(explicit_graph_inputs(logp)), model.data | model.free_params
    building, nodes = time.perf_counter() - start, list(applys_between(inputs, [logp]))
    print(f"{len(nodes):,} nodes, built in {building:.2f} s")
    arguments = [np.asarray(values[variable.name], variable.dtype) for variable in inputs]
    for backend in options.backends:
        start = time.perf_counter()
        function = (
            tgraph.function(inputs, logp)
            if backend == "DIRECT"
            else pytensor.function(inputs, logp, mode=backend)
        )
        value, compiling = function(*arguments), time.perf_counter() - start
        call = time_calls(functools.partial(function, *arguments))["call_s"]
        print(
            f"{backend}: {compiling:.2f} s to compile, {1e6 * call:.1f} µs a call, gives {value}",
            flush=True,
        )


if __name__ == "__main__":
    main()
