"""Measures each element op beside the cost that its record in ElementOps.td declares.

An op runs on 2,000 elements that lie between those of its example, in one thread. The time of
`neg`, which is that of the call, the loop and its memory, is taken off.
"""

import argparse
import ctypes
import math
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
LENGTH = 2000
# A cost only has to put an op in the right class, on any processor.
TOLERANCE = 4
NUMPY_TYPES = {"f64": "float64", "i64": "int64", "i1": "bool"}


@dataclass
class Op:
    name: str
    cost: float
    inputs: list[tuple[str, str, list[float]]]
    line: str
    result: str

    def write_function(self) -> str:
        arguments = ", ".join(f"%{name}: {own}" for name, own, _ in self.inputs)
        text = f"func.func @op_{self.name}({arguments}) -> {self.result} {{\n"
        text += f"{self.line}\nreturn %y : {self.result}\n}}\n"
        return text.replace("tensor<2x", f"tensor<{LENGTH}x")

    def draw_inputs(self, rng: np.random.Generator) -> list[np.ndarray]:
        arrays = []
        for position, (_, type_, ends) in enumerate(self.inputs):
            dtype = NUMPY_TYPES[type_.removeprefix("tensor<2x").removesuffix(">")]
            is_order = position == 0 and (
                self.name.endswith("_partial") or self.name == "polygamma"
            )
            if dtype != "float64" or is_order or not all(map(math.isfinite, ends)):
                arrays.append(rng.choice(ends, LENGTH).astype(dtype))
            else:
                arrays.append(rng.uniform(min(ends), max(ends), LENGTH))
        return arrays


def read_numbers(text: str) -> list[float]:
    return [
        float(part) for part in text.replace("true", "1").replace("false", "0")[1:-1].split(",")
    ]


def read_ops() -> list[Op]:
    ops = []
    for section in (ROOT / "docs/ops.md").read_text().split("\n### `tgraph.")[1:]:
        cost = re.search(r"costs about ([\d.]+) ns", section)
        if cost is None:
            continue
        values = re.findall(r"^// %(\w): (\S+) = (.*)$", section, re.MULTILINE)
        inputs = [(name, type_, read_numbers(text)) for name, type_, text in values[:-1]]
        line = re.search(r"^%y = .*$", section, re.MULTILINE)
        assert line
        ops.append(Op(section.partition("`")[0], float(cost[1]), inputs, line[0], values[-1][1]))
    return ops


def measure(library: ctypes.CDLL, op: Op) -> float:
    """The least of some timings, in nanoseconds for each element."""
    library.costs_context_create.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.costs_context_create())
    length = ctypes.byref(ctypes.c_int64(LENGTH))
    arrays = op.draw_inputs(np.random.default_rng(0))
    arguments = [context]
    for array in arrays:
        arguments += [ctypes.c_void_p(array.ctypes.data), length]
    arguments += [ctypes.byref(ctypes.c_void_p()), ctypes.byref(ctypes.c_int64())]
    function = getattr(library, f"costs_op_{op.name}")
    best, deadline = math.inf, time.perf_counter() + 0.05
    while (start := time.perf_counter()) < deadline:
        status = function(*arguments)
        best = min(best, time.perf_counter() - start)
        assert status == 0
    library.costs_context_destroy(context)
    return 1e9 * best / LENGTH


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpu", default="host")
    cpu = parser.parse_args().cpu
    ops = read_ops()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "libcosts.so"
        command = [ROOT / "build/bin/tgraph-compile", "--exclude=tile", f"--cpu={cpu}", "-o", path]
        source = "".join(op.write_function() for op in ops)
        subprocess.run(command, input=source, text=True, check=True)
        library = ctypes.CDLL(str(path))
    times = {op.name: measure(library, op) for op in ops}
    misses = 0
    print(f"{'op':24}{'declared':>10}{'measured':>10}")
    for op in ops:
        # Each further operand is one more stream through memory.
        own = max(times[op.name] - times["neg"] * (1 + len(op.inputs)) / 2, 0) + 0.1
        is_miss = not 1 / TOLERANCE <= own / op.cost <= TOLERANCE
        misses += is_miss
        print(f"{op.name:24}{op.cost:10g}{own:10.2f}{'  <- update it' * is_miss}")
    sys.exit(misses > 0)


if __name__ == "__main__":
    main()
