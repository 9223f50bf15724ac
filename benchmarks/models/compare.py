"""Time from a model to its first gradient, and time per gradient, beside Stan and Numba."""

import argparse
import ctypes
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from registry import POSTERIORS, Posterior

BACKENDS = ("tgraph", "stanli", "numba")
# Samplers call a gradient from native code, and a call from Python would hide a small one.
REPEATER = """
#include <stddef.h>
void repeat_nutpie(int (*f)(size_t, void *, void *, void *, void *), long times, size_t n, void *x,
                   void *grad, void *logp, void *user) {
           while (times--) f(n, x, grad, logp, user);
       }
void repeat_stanli(int (*f)(void *, void *, void *, void *), long times, size_t n, void *x,
                   void *grad, void *logp, void *user) { while (times--) f(user, x, logp, grad); }
"""


def prepare(posterior: Posterior, backend: str) -> Callable[[], tuple[Any, int, int, int]]:
    """What is timed. It gives the owner, the function's address, its user pointer and its size."""
    if backend == "stanli":
        import stanli

        data = json.dumps(posterior.data())

        def with_stanli() -> tuple[Any, int, int, int]:
            model = stanli.Model(stan_code=posterior.stan, data=data)
            address = ctypes.cast(stanli._lib.stanli_grad, ctypes.c_void_p).value
            return model, address, model._m, model.n_unconstrained

        return with_stanli

    import nutpie

    model, compile_model = posterior.model(), nutpie.compile_pymc_model
    if backend == "tgraph":
        import tgraph.pymc

        warnings.simplefilter("error", tgraph.PythonFallbackWarning)
        compile_model = tgraph.pymc.compile_model

    def with_nutpie() -> tuple[Any, int, int, int]:
        compiled = compile_model(model)
        compiled.initial_point_func(0)
        user = compiled.user_data.ctypes.data
        return compiled, compiled.compiled_logp_func.address, user, compiled.n_dim

    return with_nutpie


def measure(posterior: Posterior, backend: str, repeater: str) -> dict[str, Any]:
    repeat = ctypes.CDLL(repeater)["repeat_stanli" if backend == "stanli" else "repeat_nutpie"]
    repeat.argtypes = [ctypes.c_void_p, ctypes.c_long, ctypes.c_size_t, *[ctypes.c_void_p] * 4]
    get_ready = prepare(posterior, backend)
    start = time.perf_counter()
    _owner, address, user, size = get_ready()
    point = np.random.default_rng(0).uniform(-0.5, 0.5, size)
    gradient, logp = np.full(size, np.nan), np.zeros(1)

    def run(times: int) -> float:
        begin = time.perf_counter()
        repeat(address, times, size, *(a.ctypes.data for a in (point, gradient, logp)), user)
        return (time.perf_counter() - begin) / times

    run(1)
    ready = time.perf_counter() - start
    times = max(1, int(0.04 / run(20)))
    call = statistics.median(run(times) for _ in range(9))
    return {"ready": ready, "call": call, "gradient": gradient.tolist()}


def measure_cold(corpus: str, name: str, backend: str, repeater: str) -> dict[str, Any] | None:
    with tempfile.TemporaryDirectory() as cache:
        # One thread each, as when a sampler runs a chain on every core.
        settings = {"PYTENSOR_FLAGS": f"base_compiledir={cache}", "NUMBA_CACHE_DIR": cache}
        settings |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        command = [sys.executable, __file__, name, "--corpus", corpus, "--child", backend, repeater]
        child = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    if child.returncode:
        print(f"{name}, {backend}: {child.stderr.strip().splitlines()[-1:]}", file=sys.stderr)
        return None
    return json.loads(child.stdout.splitlines()[-1])


def disagrees(posterior: Posterior, results: dict[str, Any]) -> bool:
    own = np.array(results["tgraph"]["gradient"])
    peers = ("stanli", "numba") if posterior.same_space else ("numba",)
    scale = 1e-6 * np.abs(own).max()
    return not np.isfinite(own).all() or any(
        not np.allclose(own, results[peer]["gradient"], rtol=1e-6, atol=scale)
        for peer in peers
        if results.get(peer)
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*")
    parser.add_argument("--corpus", default="corpus", help="the module that registers the models")
    parser.add_argument("--backends", nargs="+", default=BACKENDS, choices=BACKENDS)
    parser.add_argument("--json", type=Path)
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    importlib.import_module(options.corpus)
    if not all(entry.stan for entry in POSTERIORS.values()):
        options.backends = [backend for backend in options.backends if backend != "stanli"]
    if options.child:
        print(json.dumps(measure(POSTERIORS[options.models[0]], *options.child)))
        return 0

    table, failures = {}, 0
    print("| Model |", " | ".join(f"{b}: ready s, gradient µs" for b in options.backends), "|")
    print("|---|" + "--:|" * len(options.backends))
    with tempfile.TemporaryDirectory() as folder:
        repeater = f"{folder}/repeat.so"
        build = ["cc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", repeater]
        subprocess.run(build, input=REPEATER, text=True, check=True)
        for name in options.models or POSTERIORS:
            results = {b: measure_cold(options.corpus, name, b, repeater) for b in options.backends}
            wrong = not results.get("tgraph") or disagrees(POSTERIORS[name], results)
            failures += wrong
            table[name] = {b: {k: r[k] for k in ("ready", "call")} for b, r in results.items() if r}
            table[name]["right"] = not wrong
            cells = (
                f"{r['ready']:.3f}, {r['call'] * 1e6:.3g}" if r else "failed"
                for r in results.values()
            )
            print(f"| `{name}`{' WRONG' * wrong} |", " | ".join(cells), "|", flush=True)
    if options.json:
        options.json.write_text(json.dumps(table, indent=1))
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
