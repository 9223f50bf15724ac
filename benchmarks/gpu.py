"""On an NVIDIA GPU: check values, and then run a benchmark beside JAX on the same card."""

import argparse
import collections
import ctypes
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from compare import time_calls

ROOT = Path(__file__).parents[1]
SIZES = {
    "logistic_glm": 5_000_000,
    "negbin_hier": 5_000_000,
    "elemwise_chain": 100_000_000,
    "gp_marginal": 4_000,
    "garch11": 10_000,
}
BATCHED = "garch11"
TARGETS = {"call_s": 0.8, "compile_s": 0.25}
BACKENDS = ("TGRAPH", "JAX")
CASES = ("test/python/gpu", "test/python/conformance")
SHARING_CARD = os.environ | {"XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
SECONDS_IN_ALL, SECONDS_FOR_CASES = 540, 270
SAMPLED_VALUES = 10_000
MEMORY_CLOCK_KHZ, MEMORY_BUS_BITS = 36, 37

Record = dict[str, Any]


def describe_card() -> tuple[str, float]:
    """Its name, and the bytes that its memory can move in a second."""
    driver = ctypes.CDLL("libcuda.so.1")
    name, clock, bits = ctypes.create_string_buffer(256), ctypes.c_int(), ctypes.c_int()
    if (
        driver.cuInit(0)
        or driver.cuDeviceGetName(name, len(name), 0)
        or driver.cuDeviceGetAttribute(ctypes.byref(clock), MEMORY_CLOCK_KHZ, 0)
        or driver.cuDeviceGetAttribute(ctypes.byref(bits), MEMORY_BUS_BITS, 0)
    ):
        sys.exit("NVIDIA's driver finds no GPU")
    return name.value.decode(), 2 * 1e3 * clock.value * bits.value / 8


def build(name: str, size: int, backend: str) -> tuple[list[Any], list[Any], list[np.ndarray]]:
    import pytensor.tensor as pt
    import workloads

    import tgraph

    if name != BATCHED:
        workload = workloads.REGISTRY[name](size)
        return workload.inputs, workload.outputs, workload.args
    workload = workloads.build(name)
    [point], [start] = workload.inputs, workload.args
    points = pt.tensor(dtype="float64", shape=(size, *start.shape))
    noise = np.random.default_rng(0).normal(scale=0.1, size=points.type.shape)
    if backend == "JAX":
        return [point], workload.outputs, [start + noise]
    return [points], tgraph.vectorize(workload.outputs, {point: points}), [start + noise]


def measure(name: str, size: int, backend: str, values: Path) -> Record:
    """Both backends start with their arguments on the card, and leave their results there."""
    import jax
    import pytensor
    import pytensor.link.jax.dispatch

    import tgraph

    inputs, outputs, arguments = build(name, size, backend)
    arguments = jax.block_until_ready([jax.device_put(argument) for argument in arguments])
    mode = tgraph.mode(device="cuda") if backend == "TGRAPH" else backend
    start = time.perf_counter()
    function = pytensor.function(inputs, outputs, mode=mode, trust_input=True)
    if backend == "JAX" and name == BATCHED:
        # PyTensor's JAX backend fails on the vectorized graph.
        function = jax.jit(jax.vmap(function.vm.jit_fn))

    def call() -> list[Any]:
        results = function(*arguments)
        return jax.block_until_ready(results) if backend == "JAX" else results

    results = call()
    record = {"compile_s": time.perf_counter() - start, **time_calls(call)}
    flat = [np.asarray(result).ravel() for result in results]
    np.savez(values, *(array[:: 1 + array.size // SAMPLED_VALUES] for array in flat))
    if backend == "TGRAPH":
        record["placement"] = tgraph.explain(function).placement
        record["kernels"] = function.vm.time_kernels(*arguments)
    return record


def run_worker(name: str, size: int, backend: str, folder: Path, seconds: float) -> Record:
    environment = SHARING_CARD | {
        "CUDA_CACHE_DISABLE": "1",
        "PYTENSOR_FLAGS": "cxx=",
        "TGRAPH_CACHE_MB": "0",
    }
    command = [sys.executable, __file__, "--worker", name, str(size), backend, folder / backend]
    try:
        printed = subprocess.check_output(command, env=environment, timeout=max(seconds, 1))
    except subprocess.SubprocessError as error:
        return {"problem": type(error).__name__}
    return json.loads(printed.splitlines()[-1])


def do_agree(folder: Path) -> bool:
    own, peer = (np.load(folder / f"{backend}.npz") for backend in BACKENDS)
    return all(np.allclose(own[k], peer[k], 1e-7, 1e-7 * np.abs(peer[k]).max()) for k in peer)


def report(name: str, own: Record, peer: Record, bandwidth: float) -> bool:
    """Whether the targets are met."""
    print(f"\n{name}")
    for key, target in TARGETS.items():
        times = f"{1e3 * own[key]:.4g} ms, JAX {1e3 * peer[key]:.4g} ms"
        print(f"  {key[:-2]}: {times}, ratio {own[key] / peer[key]:.2g} (target {target})")
    print(*(f"  {line}" for line in own["placement"]), sep="\n")
    totals: dict[str, np.ndarray] = collections.defaultdict(lambda: np.zeros(3))
    for kernel, seconds, size in own["kernels"]:
        totals[kernel] += 1, seconds, size
    for kernel, (runs, seconds, size) in totals.items():
        share = size / seconds / bandwidth
        print(f"  {kernel:<12}{runs:4.0f} runs{1e6 * seconds:10.0f} µs{share:6.0%} of bandwidth")
    return all(own[key] <= target * peer[key] for key, target in TARGETS.items())


def run_cases() -> bool:
    """Also lists what was skipped, and why."""
    command = [sys.executable, "-m", "pytest", "-q", "-rfEs", "--tb=short", "--cuda", *CASES]
    command += ["-n", str(min(len(os.sched_getaffinity(0)), 8))]
    try:
        return not subprocess.call(command, cwd=ROOT, env=SHARING_CARD, timeout=SECONDS_FOR_CASES)
    except subprocess.TimeoutExpired:
        print("The tests ran out of time.")
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies each size")
    parser.add_argument("--no-cases", action="store_true", help="run only the benchmark")
    parser.add_argument("--worker", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        name, size, backend, values = options.worker
        print(json.dumps(measure(name, int(size), backend, Path(values))))
        return

    deadline = time.monotonic() + SECONDS_IN_ALL
    card, bandwidth = describe_card()
    print(f"{card}, {bandwidth / 1e9:.0f} GB/s", flush=True)
    verdicts = []
    if not options.no_cases:
        print("\nValues", flush=True)
        verdicts.append(run_cases())
    print("\nSpeed" if all(verdicts) else "\nSpeed, although not all values are right", flush=True)
    for name in options.workloads:
        size = max(round(options.scale * SIZES[name]), 2)
        with tempfile.TemporaryDirectory() as folder:
            own, peer = (
                run_worker(name, size, backend, Path(folder), deadline - time.monotonic())
                for backend in BACKENDS
            )
            problem = own.get("problem") or peer.get("problem")
            if problem or not do_agree(Path(folder)):
                print(f"\n{name}: {problem or 'the values differ from those of JAX'}")
                verdicts.append(False)
            else:
                verdicts.append(report(name, own, peer, bandwidth))
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
