"""Calls with the default threads beside one thread, while other processes keep cores busy."""

import os
import subprocess
import sys
import time
from collections.abc import Callable

import numpy as np
import pytensor.tensor as pt

import tgraph

TARGET = 1.3
SECONDS = 2


def make_calls() -> dict[str, Callable[[], object]]:
    rng = np.random.default_rng(0)
    matrix, vector = pt.dmatrix(), pt.dvector()
    factor = tgraph.function([matrix], pt.linalg.cholesky(matrix @ matrix.T).sum())
    total = tgraph.function([vector], pt.tanh(vector).sum())
    square, long = rng.normal(size=(300, 300)), rng.normal(size=300_000)
    return {
        "BLAS": lambda: factor(square),
        "a long loop": lambda: total(long),
        "a shorter loop": lambda: total(long[:50_000]),
    }


def measure(call: Callable[[], object]) -> float:
    start, count = time.perf_counter(), 0
    while time.perf_counter() - start < SECONDS:
        call()
        count += 1
    return (time.perf_counter() - start) / count


def measure_in_child(**settings: str) -> np.ndarray:
    command = [sys.executable, __file__, "--child"]
    return np.array(subprocess.check_output(command, env=os.environ | settings).split(), float)


def main() -> int:
    calls = make_calls()
    if "--child" in sys.argv:
        print(*map(measure, calls.values()))
        return 0
    print("| Busy cores |", " | ".join(calls), "|\n|--:|" + "--:|" * len(calls))
    cores, worst = len(os.sched_getaffinity(0)), 0.0
    for busy in sorted({0, cores // 2, cores}):
        hogs = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(busy)]
        try:
            ratios = measure_in_child() / measure_in_child(OMP_NUM_THREADS="1")
        finally:
            for hog in hogs:
                hog.kill()
        worst = max(worst, *ratios)
        print(f"| {busy} |", " | ".join(f"{ratio:.2f}" for ratio in ratios), "|")
    return int(worst > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
