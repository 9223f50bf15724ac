"""Checks an installed tgraph. Run it with that environment's Python, from anywhere."""

import argparse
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
ALWAYS_PRESENT = {"ld", "libc", "libdl", "libgcc_s", "libm", "libpthread", "librt"}
MODULE = """
func.func @main(%x: f64) -> f64 {
  %y = tgraph.cos %x : f64
  return %y : f64
}
"""
LARGE_MODULE = """
func.func @main(%x: tensor<?xf64>) -> f64 {
  %y = tgraph.mul %x, %x : tensor<?xf64>
  %z = tgraph.reduce %y <add over [0]> : tensor<?xf64> -> f64
  return %z : f64
}
"""


def run(*command, **options):
    return subprocess.check_output(command, text=True, **options)


def check_files():
    package = Path(run(sys.executable, "-c", "import tgraph; print(tgraph.__path__[0])").strip())
    assert package.is_relative_to(sys.prefix), package
    for binary in package.rglob("*.so*"):
        needed = set(re.findall(r"NEEDED.*\[(\w+)", run("readelf", "--dynamic", binary)))
        assert needed <= ALWAYS_PRESENT | {"libsleef"}, (binary, needed)


def check_glibc(version):
    found = run(sys.executable, "-c", "import os; print(os.confstr('CS_GNU_LIBC_VERSION'))")
    assert found.split() == ["glibc", version], found


def check_gpu_target():
    command = "tgraph-opt", "--tgraph-pipeline=device=cuda"
    assert ".target sm_75" in run(*command, input=LARGE_MODULE, stderr=subprocess.STDOUT)


def check_tools():
    bytecode = subprocess.check_output(["tgraph-opt", "--emit-bytecode"], input=MODULE.encode())
    Path("model.mlirbc").write_bytes(bytecode)
    assert run("tgraph-run", "model.mlirbc", "--arg=0") == "1\n"
    assert "Language Server" in run("tgraph-lsp-server", "--help")
    run("tgraph-compile", "model.mlirbc", "-o", "libmodel.so")
    run(sys.executable, "-c", "import ctypes; assert ctypes.CDLL('./libmodel.so').model_main")
    assert "libstdc++" not in run("readelf", "--dynamic", "libmodel.so")


def check_neighbours(names):
    for order in itertools.permutations(["tgraph", *names]):
        run(sys.executable, "-c", "\n".join(USES[name] for name in order * 2))


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--glibc", help="the version that this Python must be running on")
parser.add_argument("neighbours", nargs="*", help="also load it beside these: numba, jax")
options = parser.parse_args()
with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}"
    os.environ["PYTENSOR_FLAGS"] = f"base_compiledir={folder}"
    if options.glibc:
        check_glibc(options.glibc)
    check_files()
    check_tools()
    check_gpu_target()
    check_neighbours(options.neighbours)
print("The package works.")
