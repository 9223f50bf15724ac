"""Time from a Python function to its first derivative, and time per derivative, beside JAX."""

import argparse
import importlib
import json
import os
import pickle
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from problems import PROBLEMS, Library, Problem

# `tgraph` differentiates in the dialect, `pytensor` in Python; tgraph compiles both.
BACKENDS = ("tgraph", "pytensor", "jax")
Maker = Callable[[str], Callable[..., Any]]


def with_pytensor(problem: Problem, arguments: list[np.ndarray], backend: str) -> Maker:
    import pytensor
    import pytensor.tensor as pt

    import tgraph

    warnings.simplefilter("error", tgraph.PythonFallbackWarning)
    rules = tgraph if backend == "tgraph" else pytensor.gradient
    derive = {
        "value": lambda y, x: y,
        "gradient": rules.grad,
        "jacobian": rules.jacobian,
        "hessian": rules.hessian,
    }

    def fold(step: Any, state: Any, rows: Any) -> tuple[Any, ...]:
        traces = pytensor.scan(
            lambda row, *before: list(step(before, row)),
            sequences=[rows],
            outputs_info=[pt.as_tensor(part, dtype="float64") for part in state],
            return_updates=False,
        )
        return tuple(trace[-1] for trace in (traces if len(state) > 1 else [traces]))

    lower = partial(pt.linalg.solve_triangular, lower=True)
    lib = Library(pt, pt.logsumexp, pt.sigmoid, pt.linalg.cholesky, lower, fold)

    def make(kind: str) -> Callable[..., Any]:
        inputs = [pt.tensor(dtype=str(a.dtype), shape=a.shape) for a in arguments]
        output = derive[kind](problem.function(lib, *inputs), inputs[0])
        return partial(tgraph.function(inputs, output, trust_input=True), *arguments)

    return make


def with_jax(problem: Problem, arguments: list[np.ndarray], _backend: str) -> Maker:
    import jax
    import jax.scipy

    jax.config.update("jax_enable_x64", True)
    derive = {
        "value": lambda f: f,
        "gradient": jax.grad,
        "jacobian": jax.jacfwd,
        "hessian": jax.hessian,
    }

    def fold(step: Any, state: Any, rows: Any) -> tuple[Any, ...]:
        return jax.lax.scan(lambda before, row: (step(before, row), None), state, rows)[0]

    lower = partial(jax.scipy.linalg.solve_triangular, lower=True)
    lib = Library(
        jax.numpy, jax.nn.logsumexp, jax.nn.sigmoid, jax.numpy.linalg.cholesky, lower, fold
    )
    placed = jax.device_put(arguments)

    def make(kind: str) -> Callable[..., Any]:
        compiled = jax.jit(derive[kind](partial(problem.function, lib)))
        return lambda: compiled(*placed).block_until_ready()

    return make


def time_call(call: Callable[[], Any]) -> float:
    def batch(times: int) -> float:
        start = time.perf_counter()
        for _ in range(times):
            call()
        return (time.perf_counter() - start) / times

    once = batch(1)
    return once if once > 2 else statistics.median(batch(int(0.05 / once) + 1) for _ in range(7))


def peak_mb() -> float:
    [line] = [
        s for s in Path("/proc/self/status").read_text().splitlines() if s.startswith("VmHWM")
    ]
    return int(line.split()[1]) / 1024


def measure(problem: Problem, backend: str) -> dict[str, Any]:
    arguments = problem.arguments(np.random.default_rng(0))
    make = (with_jax if backend == "jax" else with_pytensor)(problem, arguments, backend)
    before, start = peak_mb(), time.perf_counter()
    derivative = make(problem.kind)
    result = np.asarray(derivative())
    figures = {"ready": time.perf_counter() - start, "call": time_call(derivative)}
    figures["extra_mb"] = peak_mb() - before
    value = make("value")
    value()
    return figures | {"value_call": time_call(value), "result": result}


def measure_cold(options: argparse.Namespace, name: str, backend: str) -> dict[str, Any] | None:
    with tempfile.TemporaryDirectory() as cache:
        command = [
            sys.executable,
            __file__,
            name,
            "--problems",
            options.problems,
            "--child",
            backend,
        ]
        environment = os.environ | {"PYTENSOR_FLAGS": f"base_compiledir={cache}"}
        try:
            child = subprocess.run(
                command, env=environment, capture_output=True, timeout=options.timeout
            )
        except subprocess.TimeoutExpired:
            print(f"{name}, {backend}: out of time", file=sys.stderr)
            return None
    if child.returncode:
        print(
            f"{name}, {backend}: {child.stderr.decode().strip().splitlines()[-1:]}", file=sys.stderr
        )
        return None
    return pickle.loads(child.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--problems", default="problems", help="the module that registers them")
    parser.add_argument("--backends", nargs="+", default=BACKENDS, choices=BACKENDS)
    parser.add_argument("--timeout", type=float, default=120)
    parser.add_argument("--json", type=Path)
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    module = importlib.import_module(options.problems)
    if options.child:
        sys.stdout.buffer.write(pickle.dumps(measure(PROBLEMS[options.names[0]], options.child)))
        return 0

    table: dict[str, Any] = {}
    print("Seconds to the first derivative; ms a call (over the function's own); extra MB\n")
    print("| Problem |", " | ".join(options.backends), "|")
    print("|---|" + "--:|" * len(options.backends))
    for name in options.names or [n for n in PROBLEMS if hasattr(module, n)]:
        results = {b: measure_cold(options, name, b) for b in options.backends}
        table[name] = {b: r for b, r in results.items() if r}
        values = [r.pop("result") for r in table[name].values()]
        scale = 1e-8 * np.abs(values[0]).max() if values else 0
        table[name]["right"] = all(
            np.allclose(v, values[-1], rtol=1e-7, atol=scale) for v in values
        )
        cells = (
            f"{r['ready']:.2f}; {r['call'] * 1e3:.3g} ({r['call'] / r['value_call']:.1f}x); "
            f"{r['extra_mb']:.0f}"
            if r
            else "failed"
            for r in results.values()
        )
        print(
            f"| `{name}`{'' if table[name]['right'] else ' WRONG'} |",
            " | ".join(cells),
            "|",
            flush=True,
        )
    if options.json:
        options.json.write_text(json.dumps(table, indent=1))
    return int(not all(row["right"] for row in table.values()))


if __name__ == "__main__":
    sys.exit(main())
