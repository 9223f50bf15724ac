"""Measures tgraph's own code beside the library that it replaces. Both have one thread."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import ctypes
import subprocess
import tempfile
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import mpmath
import numpy as np
import pytensor.tensor as pt
import scipy.linalg
import scipy.special
from scipy.linalg import cython_blas, cython_lapack

import tgraph

HERE = Path(__file__).parent
TOOLS = HERE.parents[1] / "build/bin"
RNG = np.random.default_rng(0)


def load_peers() -> ctypes.CDLL:
    with tempfile.NamedTemporaryFile(suffix=".so") as library:
        flags = "-std=c++20", "-O2", "-march=native", "-shared", "-fPIC", "-lsleef"
        subprocess.run(["clang++-22", HERE / "Peers.cpp", *flags, "-o", library.name], check=True)
        return ctypes.CDLL(library.name)


def find_routine(name: str) -> ctypes.c_void_p:
    capsule = (cython_blas.__pyx_capi__ | cython_lapack.__pyx_capi__)[name]
    api, signature = ctypes.pythonapi, ctypes.PYFUNCTYPE
    label = signature(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))(capsule)
    find = signature(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    return ctypes.c_void_p(find(("PyCapsule_GetPointer", api))(capsule, label))


def compile_for(formula: Callable[..., Any], *arrays: np.ndarray) -> Callable[[], np.ndarray]:
    inputs = [pt.tensor(shape=(None,) * array.ndim) for array in arrays]
    function = tgraph.function(inputs, formula(*inputs), mode=tgraph.mode(exclude=["tile"]))
    return lambda: function(*arrays)


def report(name: str, own: Callable[[], Any], peer: Callable[[], Any], library: str) -> None:
    np.testing.assert_allclose(own(), peer(), rtol=1e-9, atol=1e-9)
    pairs = [(timeit.timeit(own, number=3), timeit.timeit(peer, number=3)) for _ in range(30)]
    best_own, best_peer = np.min(pairs, axis=0)
    print(f"| {name} | {library} | {best_own / best_peer:.2f} |", flush=True)


def call_into(result: np.ndarray, function: Any, *arguments: Any) -> Callable[[], np.ndarray]:
    passed = [x.ctypes if isinstance(x, np.ndarray) else x for x in arguments]
    return lambda: (function(*passed), result)[1]


def compare_products(peers: ctypes.CDLL) -> None:
    routines = find_routine("dgemm"), find_routine("dgemv")
    for m, k, n in (4, 4, 4), (16, 16, 16), (1000, 25, 1), (64, 1000, 8):
        batch = max(2, 60_000 // (m * k))
        a, b = RNG.normal(size=(batch, m, k)), RNG.normal(size=(batch, k, n))
        c = np.empty((batch, m, n))
        peer = call_into(c, peers.multiply, *routines, a, b, c, ctypes.c_long(batch), m, k, n)
        report(f"Product, {m} by {k} by {n}", compile_for(pt.matmul, a, b), peer, "OpenBLAS")


def compare_solvers(peers: ctypes.CDLL) -> None:
    for n in 8, 50, 200:
        batch = ctypes.c_long(max(1, 20_000 // n**2))
        b = RNG.normal(size=(batch.value, n, n))
        a, result = b @ b.mT + n * np.eye(n), np.empty_like(b)
        peer = call_into(result, peers.factor, find_routine("dpotrf"), a, result, batch, n)
        report(
            f"Cholesky factor of order {n}", compile_for(pt.linalg.cholesky, a), peer, "OpenBLAS"
        )
        lower = np.linalg.cholesky(a)
        peer = call_into(result, peers.solve, find_routine("dtrsm"), lower, b, result, batch, n)
        own = compile_for(
            lambda x, y: pt.linalg.solve_triangular(x, y, lower=True, b_ndim=2), lower, b
        )
        report(f"Triangular solve of order {n}", own, peer, "OpenBLAS")


def compare_functions(peers: ctypes.CDLL) -> None:
    x, y = RNG.uniform(0.1, 10, 16_000), np.empty(16_000)
    for name in "exp", "log":
        peer = call_into(y, getattr(peers, f"sleef_{name}"), x, y, ctypes.c_long(x.size))
        report(f"`{name}`", compile_for(getattr(pt, name), x), peer, "SLEEF")
    for n in 4, 50:
        a = RNG.normal(size=(2500 // n**2, n, n)) / np.sqrt(n)
        own = compile_for(pt.linalg.expm, a)
        report(f"`expm` of order {n}", own, lambda a=a: scipy.linalg.expm(a), "SciPy")


def compare_hypergeometric(peers: ctypes.CDLL) -> None:
    points = np.c_[RNG.uniform(-30, 30, (1000, 3)), RNG.uniform(-5, 1, 1000)]
    with mpmath.workdps(30):
        exact = np.array([float(mpmath.hyp2f1(*point)) for point in points])
    peers.boost_hyp2f1.restype = ctypes.c_double
    results = {
        "tgraph": compile_for(pt.hyp2f1, *points.T)(),
        "SciPy": scipy.special.hyp2f1(*points.T),
        "Boost.Math": [peers.boost_hyp2f1(*map(ctypes.c_double, point)) for point in points],
    }
    for name, values in results.items():
        misses = np.sum(~np.isclose(values, exact, rtol=1e-10, atol=0))
        print(f"hyp2f1: {name} misses 1e-10 at {misses} of {len(points)} points")


def write_slice_chain(links: int) -> str:
    whole, part = "tensor<1000xf64>", "tensor<4xf64>"
    lines = [f"func.func @main(%x0: {whole}) -> {whole} {{"]
    for i in range(links):
        place = f"[{i * 3 % 990}] [4] [1]"
        lines += [
            f"%read{i} = tensor.extract_slice %x{i}{place} : {whole} to {part}",
            f"%new{i} = linalg.exp ins(%read{i} : {part}) outs(%read{i} : {part}) -> {part}",
            f"%x{i + 1} = tensor.insert_slice %new{i} into %x{i}{place} : {part} into {whole}",
        ]
    return "\n".join([*lines, f"return %x{links} : {whole}", "}"])


def compare_buffer_plans() -> None:
    commands = {
        "tgraph": [
            TOOLS / "tgraph-opt",
            "--tgraph-adopt",
            "--tgraph-in-place",
            "--convert-tgraph-to-linalg",
        ],
        "One-Shot Bufferize": ["mlir-opt-22", "--one-shot-bufferize=bufferize-function-boundaries"],
    }
    for links in 25, 50, 100:
        for name, command in commands.items():
            start = time.perf_counter()
            source = write_slice_chain(links)
            subprocess.run([*command, "-o", os.devnull], input=source, text=True, check=True)
            print(f"{links} slice updates: {name} takes {time.perf_counter() - start:.2f} s")


def main() -> None:
    peers = load_peers()
    print("| Work | Library | tgraph's time over its |\n|---|---|--:|")
    for compare in compare_products, compare_solvers, compare_functions, compare_hypergeometric:
        compare(peers)
    compare_buffer_plans()


if __name__ == "__main__":
    main()
