"""Runs a graph with none of tgraph's code generation: stock MLIR takes over at the linalg stage."""

import ctypes
import functools
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np

import tgraph

ROOT = Path(__file__).parents[3]
BUILD = Path(os.environ.get("TGRAPH_SANITIZE_DIR", ROOT / "build"))
RUNNER = BUILD / "lib/libTGraphRunner.so"
TO_LLVM = ROOT / "test/Upstream/Inputs/to-llvm.txt"


@functools.cache
def load_runtime():
    runtime = ctypes.CDLL(RUNNER, ctypes.RTLD_GLOBAL)
    runtime.tgraph_runner_create_context.restype = ctypes.c_void_p
    return runtime


def compile_library(source, excluded, passes):
    phases = f"--tgraph-pipeline=stop-after=in-place exclude={','.join(['lift-random', *excluded])}"
    boundary = "--convert-tgraph-to-linalg", "--convert-tgraph-to-upstream"
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        for command in (
            [BUILD / "bin/tgraph-opt", phases, *boundary],
            ["mlir-opt-22", "--canonicalize", "--cse", *passes],
            ["mlir-translate-22", "--mlir-to-llvmir"],
            ["clang-22", "-w", "-shared", "-fPIC", "-xir", "-", "-lm", "-o", library.name],
        ):
            process = subprocess.run(command, input=source, capture_output=True, text=True)
            if process.returncode:
                raise RuntimeError(process.stderr[:2000])
            source = process.stdout
        return ctypes.CDLL(library.name)


def to_slots(array):
    if array.ndim:
        return [array.ctypes.data, *array.shape]
    return [int.from_bytes(array.tobytes(), "little")]


def from_slots(slots, type_):
    first, *shape = (next(slots) for _ in range(1 + type_.ndim))
    size = np.dtype(type_.dtype).itemsize * int(np.prod(shape))
    data = ctypes.string_at(first, size) if shape else first.to_bytes(8, "little")[:size]
    return np.frombuffer(data, type_.dtype).reshape(shape)


def run(arguments, outputs, excluded):
    runtime = load_runtime()
    source = tgraph.to_mlir(list(arguments), outputs)
    # A graph that comes down to an identity also stays as it is, on tensors.
    only_entry = "--symbol-privatize=exclude=tgraph_entry_main", "--symbol-dce"
    entry = compile_library(source, excluded, [*only_entry, f"@{TO_LLVM}"]).tgraph_entry_main
    arrays = [np.array(value, x.dtype, order="C") for x, value in arguments.items()]
    given = np.array([slot for array in arrays for slot in to_slots(array)], "uint64")
    results = np.zeros(sum(1 + y.ndim for y in outputs), "uint64")
    context = ctypes.c_void_p(runtime.tgraph_runner_create_context())
    try:
        if entry(context, given.ctypes, results.ctypes):
            runtime.tgraph_runner_print_failure(context)
            raise RuntimeError("the call failed")
        slots = iter(results.tolist())
        return [from_slots(slots, y.type) for y in outputs]
    finally:
        runtime.tgraph_runner_destroy_context(context)
