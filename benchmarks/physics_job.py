"""A physicist's whole job on a simulated search: a fit, a scan and a limit, beside pyhf.

Each side starts from the workspace's description, in a new process with empty caches. The exit
status is 1 if their results differ.
"""

import argparse
import gc
import multiprocessing
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import scipy.optimize
import scipy.stats
from histfactory import make_workspace

SIGNALS = np.linspace(0.2, 2, 10)
type Results = dict[str, float | list[float]]


def make_symmetric(sample: dict[str, Any]) -> None:
    """Shifts that go the same way on both sides give the likelihood several minima."""
    nominal = np.array(sample["data"]["contents"])
    for modifier in sample["modifiers"]:
        if modifier["type"] == "histosys":
            sides = modifier["data"]
            sides["lo"]["contents"] = (2 * nominal - sides["hi"]["contents"]).tolist()


def describe(channels: int) -> dict[str, Any]:
    workspace = make_workspace(channels)
    random = np.random.default_rng(0)
    for channel, data in zip(workspace["distributions"], workspace["data"], strict=True):
        for sample in channel["samples"]:
            make_symmetric(sample)
        rates = np.sum([sample["data"]["contents"] for sample in channel["samples"]], axis=0)
        data["contents"] = random.poisson(rates).tolist()
        # No factors for the statistics of the simulation, which the two would name differently.
        channel["barlow_beeston_method"] = "full"
    return workspace


def translate(workspace: dict[str, Any]) -> tuple[dict[str, Any], list[float]]:
    """The same model and counts for pyhf."""

    def read(modifier: dict[str, Any]) -> dict[str, Any]:
        data = modifier.get("data")
        if modifier["type"] == "histosys":
            data = {f"{side}_data": data[side]["contents"] for side in ("hi", "lo")}
        return {"name": modifier["name"], "type": modifier["type"], "data": data}

    channels = [
        {
            "name": channel["name"],
            "samples": [
                {
                    "name": sample["name"],
                    "data": sample["data"]["contents"],
                    "modifiers": list(map(read, sample["modifiers"])),
                }
                for sample in channel["samples"]
            ],
        }
        for channel in workspace["distributions"]
    ]
    return {"channels": channels}, [n for data in workspace["data"] for n in data["contents"]]


def run_job(fit: Callable[[float | None], tuple[float, float]]) -> Results:
    """`fit` gives the signal and the least negative log likelihood, at a given or free signal."""
    best, least = fit(None)
    scan = [2 * (fit(signal)[1] - least) for signal in SIGNALS]
    bound = scipy.stats.chi2.ppf(0.9, 1)
    limit = scipy.optimize.brentq(lambda s: 2 * (fit(s)[1] - least) - bound, best, 5, xtol=1e-3)
    return {"signal": best, "scan": scan, "limit": limit}


def with_pyhf(workspace: dict[str, Any]) -> tuple[Results, dict[str, float]]:
    import pyhf

    start = time.perf_counter()
    description, counts = translate(workspace)
    model = pyhf.Model(description, poi_name="mu")
    data, built = counts + model.config.auxdata, time.perf_counter()

    def fit(signal: float | None) -> tuple[float, float]:
        point, twice = (
            pyhf.infer.mle.fit(data, model, return_fitted_val=True)
            if signal is None
            else pyhf.infer.mle.fixed_poi_fit(signal, data, model, return_fitted_val=True)
        )
        return point[model.config.poi_index], twice / 2

    results = run_job(fit)
    return results, {"build": built - start, "compile": 0, "fits": time.perf_counter() - built}


def with_tgraph(workspace: dict[str, Any]) -> tuple[Results, dict[str, float]]:
    os.environ["TGRAPH_CACHE_MB"] = "0"
    import pyhs3
    import pytensor
    import pytensor.tensor as pt
    from pytensor.graph.traversal import explicit_graph_inputs

    import tgraph

    start = time.perf_counter()
    with pytensor.config.change_flags(traceback__limit=0):
        gc.disable()
        source = pyhs3.Workspace(**workspace)
        cost = -source.model(source.likelihoods["all"], progress=False).log_prob.sum()
        gc.enable()
    inputs = sorted(explicit_graph_inputs(cost), key=lambda variable: variable.name != "mu")
    built = time.perf_counter()
    both = tgraph.function(inputs, [cost, pt.stack(tgraph.grad(cost, inputs))])
    compiled = time.perf_counter()

    def fit(signal: float | None) -> tuple[float, float]:
        others = len(inputs) - 1
        found = scipy.optimize.minimize(
            lambda point: both(*point),
            [1 if signal is None else signal] + [0] * others,
            jac=True,
            method="SLSQP",
            bounds=[(0, 10) if signal is None else (signal, signal)] + [(-5, 5)] * others,
        )
        return found.x[0], found.fun

    results = run_job(fit)
    ended = time.perf_counter()
    return results, {"build": built - start, "compile": compiled - built, "fits": ended - compiled}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=4)
    workspace, found = describe(parser.parse_args().channels), []
    for name, job in ("pyhs3 with tgraph", with_tgraph), ("pyhf", with_pyhf):
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            results, seconds = pool.apply(job, [workspace])
        steps = ", ".join(f"{step} {value:.2f}" for step, value in seconds.items())
        print(f"{name}: {sum(seconds.values()):.2f} s ({steps}); limit {results['limit']:.3f}")
        found.append(results)
    for name in found[0]:
        np.testing.assert_allclose(found[0][name], found[1][name], rtol=0.02, atol=0.02)


if __name__ == "__main__":
    main()
