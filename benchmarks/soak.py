"""Measure the growth of memory and mappings over many compilations and many calls."""

import argparse
import contextlib
import gc
import itertools
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytensor
import pytensor.tensor as pt

import tgraph


def measure() -> tuple[float, int]:
    """Resident megabytes, and mappings."""
    gc.collect()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    mappings = len(Path("/proc/self/maps").read_text().splitlines())
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20, mappings


def soak(title: str, count: int, run: Callable[[int], object]) -> None:
    """`run(n)` does `n` of them. A tenth as many come first, and fill every pool."""
    run(count // 10)
    before = measure()
    run(count)
    after = measure()
    print(f"| {count:,} {title} | {before[0]:.1f} to {after[0]:.1f} | {before[1]} to {after[1]} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--compilations", type=int, default=10_000)
    parser.add_argument("--calls", type=int, default=1_000_000)
    options = parser.parse_args()
    os.environ["TGRAPH_CACHE_MB"] = "0"
    v, k, values, serial = pt.dvector(), pt.lscalar(), np.arange(100.0), itertools.count()

    def compile_and_drop(count: int) -> None:
        for offset in itertools.islice(serial, count):
            assert tgraph.function([v], v[1] + np.float64(offset))(values) == 1 + offset

    rng = pytensor.shared(np.random.default_rng(0))
    fn = tgraph.function([v, k], [v * v[k], pt.random.normal(v, rng=rng).sum()])

    def call(count: int) -> None:
        good, bad = np.array(2), np.array(100)
        for step in range(count):
            assert fn(values, good)[0][3] == 6
            if step % 100 == 0:
                with contextlib.suppress(IndexError):
                    fn(values, bad)

    print("| Work | Resident MB | Mappings |\n|---|--:|--:|")
    soak("functions compiled and dropped", options.compilations, compile_and_drop)
    soak("calls", options.calls, call)
    with ThreadPoolExecutor(8) as pool:
        soak("calls in 8 threads", options.calls, lambda n: list(pool.map(call, [n // 8] * 8)))


if __name__ == "__main__":
    main()
