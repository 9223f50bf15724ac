"""Plain loops beside NumPy's, on one thread. The exit status is 1 if one misses the target."""

import argparse
import os
import timeit
from collections.abc import Callable
from typing import Any

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import numpy as np
import pytensor.tensor as pt

import tgraph

TARGET = 1.2
SIZE = 1_000_000
RNG = np.random.default_rng(0)


def reals(*shape: int, dtype: str = "float64") -> np.ndarray:
    return RNG.normal(size=shape or SIZE).astype(dtype)


def integers(dtype: str, low: int = 1, high: int = 100) -> np.ndarray:
    return RNG.integers(low, high, SIZE).astype(dtype)


def flags(share: float) -> np.ndarray:
    return RNG.uniform(size=SIZE) < share


# Each formula serves both arrays and symbols.
LOOPS: dict[str, tuple[Callable[..., Any], list[np.ndarray]]] = {
    "any, none true": (lambda x: x.any(), [flags(0)]),
    "any, some true": (lambda x: x.any(), [flags(0.01)]),
    "all, some false": (lambda x: x.all(), [flags(0.99)]),
    "any of a comparison": (lambda x: (x > 9).any(), [reals()]),
    "any along rows": (lambda x: x.any(axis=1), [flags(0.01).reshape(1000, -1)]),
    "argmax": (lambda x: x.argmax(), [reals()]),
    "argmax, float32": (lambda x: x.argmax(), [reals(dtype="float32")]),
    "argmax, int64": (lambda x: x.argmax(), [integers("int64", high=10**9)]),
    "argmax, int8": (lambda x: x.argmax(), [integers("int8")]),
    "argmin": (lambda x: x.argmin(), [reals()]),
    "argmax along rows": (lambda x: x.argmax(axis=1), [reals(1000, 1000)]),
    "argmax down columns": (lambda x: x.argmax(axis=0), [reals(1000, 1000)]),
    "max": (lambda x: x.max(), [reals()]),
    "max, float32": (lambda x: x.max(), [reals(dtype="float32")]),
    "max, int8": (lambda x: x.max(), [integers("int8")]),
    "max along rows": (lambda x: x.max(axis=1), [reals(1000, 1000)]),
    "max down columns": (lambda x: x.max(axis=0), [reals(1000, 1000)]),
    "sum": (lambda x: x.sum(), [reals()]),
    "sum of bools": (lambda x: x.sum(), [flags(0.5)]),
    "and of bools": (lambda x, y: x & y, [flags(0.5), flags(0.5)]),
    "not of bools": (lambda x: ~x, [flags(0.5)]),
    "sum of two, int8": (lambda x, y: x + y, [integers("int8"), integers("int8")]),
    "product of two, uint8": (lambda x, y: x * y, [integers("uint8"), integers("uint8")]),
    "comparison, int8": (lambda x, y: x < y, [integers("int8"), integers("int8")]),
    "comparison, int16": (lambda x, y: x < y, [integers("int16"), integers("int16")]),
    "comparison": (lambda x, y: x < y, [reals(), reals()]),
    "floor division": (lambda x, y: x // y, [integers("int64", high=10**9), integers("int64")]),
    "floor division, int32": (lambda x, y: x // y, [integers("int32"), integers("int32")]),
    "floor division by 7": (lambda x: x // 7, [integers("int64", high=10**9)]),
    "floor division by a scalar": (lambda x, y: x // y, [integers("int64"), np.array(7)]),
    "the same, int32": (lambda x, y: x // y, [integers("int32"), np.array(7, "int32")]),
    "remainder": (lambda x, y: x % y, [integers("int64", high=10**9), integers("int64")]),
    "cumsum": (lambda x: x.cumsum(), [reals()]),
    "cumsum along rows": (lambda x: x.cumsum(axis=1), [reals(1000, 1000)]),
    "cumsum along short rows": (lambda x: x.cumsum(axis=1), [reals(100_000, 10)]),
    "cumsum down columns": (lambda x: x.cumsum(axis=0), [reals(1000, 1000)]),
    "dot": (lambda x, y: x @ y, [reals(), reals()]),
    "dot, in cache": (lambda x, y: x @ y, [reals(20_000), reals(20_000)]),
    "max, in cache": (lambda x: x.max(), [reals(20_000)]),
    "every second": (lambda x: x[::2] + x[1::2], [reals()]),
    "reversed": (lambda x: x[::-1] + x, [reals()]),
    "one column": (lambda x: x[:, 3] * 2, [reals(100_000, 10)]),
    "transposed": (lambda x: x.T + x, [reals(1000, 1000)]),
}


def measure(formula: Callable[..., Any], arrays: list[np.ndarray]) -> list[float]:
    """The seconds that tgraph takes, and then NumPy."""
    inputs = [pt.tensor(dtype=array.dtype, shape=(None,) * array.ndim) for array in arrays]
    function = tgraph.function(inputs, formula(*inputs))
    calls = (lambda: function(*arrays)), (lambda: formula(*arrays))
    np.testing.assert_allclose(calls[0](), calls[1](), atol=1e-8)
    rounds = [[timeit.timeit(call, number=5) / 5 for call in calls] for _ in range(9)]
    return list(np.min(rounds, axis=0))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the loops whose names have one of these")
    words = parser.parse_args().words or [""]
    print("| Loop | tgraph, µs | NumPy, µs | Ratio |\n|---|--:|--:|--:|")
    worst = 0.0
    for name, loop in LOOPS.items():
        if any(word in name for word in words):
            ours, theirs = measure(*loop)
            worst = max(worst, ours / theirs)
            print(f"| {name} | {1e6 * ours:.1f} | {1e6 * theirs:.1f} | {ours / theirs:.2f} |")
    return int(worst > TARGET)


if __name__ == "__main__":
    raise SystemExit(main())
