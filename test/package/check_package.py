"""Checks an installed tgraph. Run it with that environment's Python, from anywhere.

check_package.py [PACKAGE...]    also loads it beside these: numba, jax
"""

import itertools
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

USES = {
    "tgraph": "import pytensor.tensor as pt, tgraph; x = pt.dscalar();"
    "assert tgraph.function([x], pt.cos(x) + 2)(0.0) == 3",
    "numba": "import numba; assert numba.njit(lambda x: x + 1)(2) == 3",
    "jax": "import jax; assert jax.jit(lambda x: x + 1)(2) == 3",
}
MODULE = """
func.func @main(%x: f64) -> f64 {
  %y = tgraph.cos %x : f64
  return %y : f64
}
"""


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def check_files():
    package = Path(run(sys.executable, "-c", "import tgraph; print(tgraph.__path__[0])").strip())
    assert package.is_relative_to(sys.prefix), package
    for name in (
        "LLVM",
        "SLEEF",
        "Boost",
        "Eigen",
        "KissFFT",
        "NumPy",
        "NumPyRandom",
        "nanobind",
        "zlib",
        "zstd",
        "libstdcxx",
    ):
        assert (package / f"notices/{name}.txt").stat().st_size > 500, name
    for binary in next(package.glob("_native*.so")), package / "_tools/bin/tgraph-tools":
        needed = re.findall(r"(\S+)\.so\S* => (\S+)", run("ldd", binary))
        outside = {
            name
            for name, path in needed
            if not Path(path).resolve().is_relative_to(package.resolve())
        }
        assert outside <= {"libc", "libm", "libgcc_s"}, outside


def check_tools():
    bytecode = subprocess.check_output(["tgraph-opt", "--emit-bytecode"], input=MODULE.encode())
    Path("model.mlirbc").write_bytes(bytecode)
    assert run("tgraph-run", "model.mlirbc", "--arg=0") == "1\n"
    assert "Language Server" in run("tgraph-lsp-server", "--help")
    run("tgraph-compile", "model.mlirbc", "-o", "libmodel.so")
    run(sys.executable, "-c", "import ctypes; assert ctypes.CDLL('./libmodel.so').model_main")


def check_neighbours(names):
    for order in itertools.permutations(["tgraph", *names]):
        run(sys.executable, "-c", "\n".join(USES[name] for name in order * 2))


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={folder}"
    check_files()
    check_tools()
    check_neighbours(sys.argv[1:])
print("The package works.")
