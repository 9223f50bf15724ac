"""From the graph of a simulated search for new particles to its gradient and its Hessian.

Each channel has one bin and many samples, as in a published ATLAS likelihood. The exit status is 1
if a value is wrong or a target is missed.
"""

import argparse
import functools
import gc
import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import pyhs3
import pytensor
import pytensor.tensor as pt
from compare import time_calls
from histfactory import make_workspace
from pytensor.graph.traversal import applys_between, explicit_graph_inputs

import tgraph

# The most that differentiating and compiling may take, over compiling the value alone.
TARGETS = {"gradient": 2.5, "Hessian": 6.0}
STEP = 1e-5


def build(channels: int) -> tuple[list[Any], Any, np.ndarray]:
    workspace = pyhs3.Workspace(**make_workspace(channels, bins=1, samples=8, systematics=50))
    model = workspace.model(workspace.likelihoods["all"], progress=False)
    cost, values = -model.log_prob.sum(), model.data | model.free_params
    inputs = list(explicit_graph_inputs(cost))
    return inputs, cost, np.array([values[variable.name] for variable in inputs], float)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--channels", type=int, default=6)
    os.environ["TGRAPH_CACHE_MB"] = "0"
    # These two settings more than halve the time that Python takes to build a graph.
    with pytensor.config.change_flags(traceback__limit=0):
        gc.disable()
        inputs, cost, point = build(parser.parse_args().channels)
        gc.enable()
    print(f"{len(list(applys_between(inputs, [cost]))):,} nodes, {len(inputs)} parameters")

    makers: dict[str, Callable[[], Any]] = {
        "value": lambda: cost,
        "gradient": lambda: pt.stack(tgraph.grad(cost, inputs)),
        "Hessian": lambda: tgraph.hessian(cost, inputs, flat=True),
    }
    direction = np.random.default_rng(0).normal(size=len(point))
    seconds: dict[str, float] = {}
    is_met, lower = True, None
    for name, make in makers.items():
        start = time.perf_counter()
        function = tgraph.function(inputs, make())
        seconds[name] = time.perf_counter() - start
        ratio, call = seconds[name] / seconds["value"], functools.partial(function, *point)
        print(
            f"{name}: ready in {seconds[name]:.2f} s ({ratio:.1f} times the value's), "
            f"{1e3 * time_calls(call)['call_s']:.3g} ms a call",
            flush=True,
        )
        if lower:
            slope = (lower(*point + STEP * direction) - lower(*point - STEP * direction)) / (
                2 * STEP
            )
            np.testing.assert_allclose(call() @ direction, slope, atol=1e-5 * np.abs(slope).max())
            is_met &= ratio <= TARGETS[name]
        lower = function
    return int(not is_met)


if __name__ == "__main__":
    raise SystemExit(main())
