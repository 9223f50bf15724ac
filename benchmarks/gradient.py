"""Compiles a likelihood with its gradient, and checks that against a central difference."""

import argparse
import functools
import os
import time

import numpy as np
import pytensor.tensor as pt
import workloads
from compare import time_calls
from pytensor.graph.traversal import applys_between

import tgraph

STEP = 1e-6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=0.1)
    options = parser.parse_args()
    os.environ["TGRAPH_CACHE_MB"] = "0"

    start = time.perf_counter()
    workload = workloads.build("large_likelihood", options.scale)
    inputs, (logp,), arguments = workload.inputs, workload.outputs, workload.args
    parameters = [variable for variable in inputs if variable.ndim == 0]
    outputs = [logp, *pt.grad(logp, parameters, disconnected_inputs="ignore")]
    building, nodes = time.perf_counter() - start, list(applys_between(inputs, outputs))
    print(f"{len(nodes):,} nodes, {len(parameters)} parameters, built in {building:.1f} s")

    start = time.perf_counter()
    function = tgraph.function(inputs, outputs, on_unused_input="ignore")
    _, *gradient = function(*arguments)
    compiling = time.perf_counter() - start
    call = time_calls(functools.partial(function, *arguments))["call_s"]
    print(f"{compiling:.2f} s to compile, {1e6 * call:.0f} µs a call")

    direction = np.random.default_rng(0).normal(size=len(parameters))

    def evaluate(distance: float) -> float:
        steps = iter(distance * direction)
        return function(*(x + next(steps) if np.ndim(x) == 0 else x for x in arguments))[0]

    difference = (evaluate(STEP) - evaluate(-STEP)) / (2 * STEP)
    print(f"slope {direction @ gradient:.10g}, by central difference {difference:.10g}")
    np.testing.assert_allclose(direction @ gradient, difference, rtol=1e-5)


if __name__ == "__main__":
    main()
