"""CPU time to the first gradient, and for each one after, of models that solve something."""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

RTOL, ATOL = 1e-6, 1e-8
# The largest error in a gradient, over its largest entry, that counts as right.
ERROR = 1e-4
MAKERS = {"stanli": "peers", "jax": "peers", "casadi": "peers", "tgraph": "graphs"}
IMPORTS = {
    "stanli": ["stanli"],
    "jax": ["diffrax", "optimistix", "quadax"],
    "casadi": ["casadi"],
    "tgraph": [],
}


def backends(problem: Any) -> list[str]:
    match type(problem).__name__:
        case "Root":
            return ["stanli:newton", "casadi:reverse", "jax:reverse", "tgraph:library"]
        case "Integral":
            return ["stanli:", "jax:reverse", "tgraph:own"]
    stan = ["stanli:bdf" if problem.stiff else "stanli:rk45", "stanli:adjoint"]
    alone = [] if problem.varying else ["casadi:forward", "jax:forward", "tgraph:library"]
    return [*stan, "casadi:reverse", "jax:reverse", *alone, "tgraph:own"]


def measure(problem: Any, backend: str) -> dict[str, Any]:
    if backend == "reference":
        mode = "reverse" if problem.size > 50 else "forward"
        library, method = ("stanli", "") if hasattr(problem, "limits") else ("casadi", mode)
    else:
        library, method = backend.split(":")
    make = getattr(importlib.import_module(MAKERS[library]), f"with_{library}")
    for module in IMPORTS[library] + ["pymc"] * (method == "library"):
        importlib.import_module(module)
    point = np.random.default_rng(3).normal(0, 0.1, problem.size)
    assert np.isfinite(problem.data).all()
    start = time.process_time()
    function = make(problem, *((1e-11, 1e-12) if backend == "reference" else (RTOL, ATOL)), method)
    value, gradient = function(point)
    figures = {
        "ready": time.process_time() - start,
        "value": float(value),
        "gradient": np.array(gradient).tolist(),
    }

    def batch(times: int) -> float:
        begin = time.process_time()
        for _ in range(times):
            function(point)
        return (time.process_time() - begin) / times

    if backend != "reference":
        once = batch(1)
        figures["call"] = (
            once if once > 0.2 else statistics.median(batch(int(0.02 / once) + 1) for _ in range(7))
        )
    return figures


def measure_cold(options: argparse.Namespace, name: str, backend: str) -> dict[str, Any] | None:
    with tempfile.TemporaryDirectory() as cache:
        settings = {
            "PYTENSOR_FLAGS": f"base_compiledir={cache}",
            "OMP_NUM_THREADS": "1",
            "OPENBLAS_NUM_THREADS": "1",
        }
        command = [
            sys.executable,
            __file__,
            name,
            "--problems",
            options.problems,
            "--child",
            backend,
        ]
        try:
            child = subprocess.run(
                command,
                env=os.environ | settings,
                capture_output=True,
                text=True,
                timeout=options.timeout,
            )
        except subprocess.TimeoutExpired:
            print(f"{name}, {backend}: out of time", file=sys.stderr)
            return None
    if child.returncode:
        print(
            f"{name}, {backend}: {child.returncode} {child.stderr.strip().splitlines()[-3:]}",
            file=sys.stderr,
        )
        return None
    return json.loads(child.stdout.splitlines()[-1])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--problems", default="problems", help="the module that lists them")
    parser.add_argument("--only", nargs="+", default=[""], help="beginnings of backends' names")
    parser.add_argument("--timeout", type=float, default=300)
    parser.add_argument(
        "--json", type=Path, help="rows that it already has are kept, unless run again"
    )
    parser.add_argument("--child", help=argparse.SUPPRESS)
    options = parser.parse_args()
    problems = importlib.import_module(options.problems).PROBLEMS
    if options.child:
        print(json.dumps(measure(problems[options.names[0]], options.child)))
        return 0

    table = json.loads(options.json.read_text()) if options.json and options.json.exists() else {}
    print("| Problem | Backend | Ready, s | Call, µs | Error |\n|---|---|--:|--:|--:|")
    for name in options.names or problems:
        row = table.setdefault(name, {})
        row["problem"] = {
            "kind": type(problems[name]).__name__,
            "backends": backends(problems[name]),
        }
        row["reference"] = row.get("reference") or measure_cold(options, name, "reference")
        exact = np.array(row["reference"]["gradient"])
        for backend in backends(problems[name]):
            if backend.startswith(tuple(options.only)) and (
                result := measure_cold(options, name, backend)
            ):
                error = abs(result.pop("gradient") - exact).max() / abs(exact).max()
                error = float(
                    np.maximum(error, abs(result["value"] / row["reference"]["value"] - 1))
                )
                row[backend] = result | {"error": error, "right": error <= ERROR}
                verdict = f"{error:.0e}{'' if error <= ERROR else ' WRONG'}"
                cells = f"{result['ready']:.2f} | {result['call'] * 1e6:.3g} | {verdict}"
                print(f"| `{name}` | {backend} | {cells} |", flush=True)
        if options.json:
            options.json.write_text(json.dumps(table, indent=1))
    return 0


if __name__ == "__main__":
    sys.exit(main())
