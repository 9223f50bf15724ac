"""Makes every call that a lit test describes, in the tgraph-run of an installed package.

Each call runs in a fork of this process. An emulator then translates the compiler's code only once.
"""

import ctypes
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from unittest import mock

import pytensor.tensor as pt

import tgraph

TESTS = Path(__file__).parents[1]
sys.path.append(str(TESTS))
from cases import check_calls, read_cases  # noqa: E402


def run_forked(command, input, **_):
    with tempfile.TemporaryDirectory() as folder:
        source, output, errors = paths = [Path(folder, name) for name in "012"]
        source.write_text(input)
        if (child := os.fork()) == 0:
            for number, path in enumerate(paths):
                os.dup2(os.open(path, os.O_RDWR | os.O_CREAT), number)
            words = (ctypes.c_char_p * (len(command) + 1))(*map(os.fsencode, command))
            status = ctypes.CDLL(tgraph._native.__file__).tgraphRunTool(len(command), words, b"")
            ctypes.CDLL(None).exit(status)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return subprocess.CompletedProcess(command, status, output.read_text(), errors.read_text())


def list_checks(path):
    """Each has a function, its module, and the tag of the phases that its test runs."""
    text = path.read_text()
    phases = re.findall(r"%check-rules %s (\S+)", text)
    for case in read_cases(path):
        if "// ARGS:" in case:
            yield from ((case, case, phase.replace("greedy", "inline")) for phase in phases)
            yield from ((case, text, tag) for tag in ("fast_compile", "fast_run") if not phases)


def find_failure(check):
    case, module, tag = check
    try:
        with mock.patch("subprocess.run", run_forked):
            check_calls(case, module, f"--include={tag}")
    except AssertionError as error:
        return f"{case}\n\n{error}\n"


os.environ["TGRAPH_CACHE_MB"] = "0"
x = pt.dmatrix()
tgraph.function([x], tgraph.grad(pt.softplus(x @ x)[[0, 1]].cumsum(0).max(), x))
checks = [check for path in sorted(TESTS.rglob("*.mlir")) for check in list_checks(path)]
with ProcessPoolExecutor(len(os.sched_getaffinity(0)), multiprocessing.get_context("fork")) as pool:
    failures = list(filter(None, pool.map(find_failure, checks)))
print(*failures, f"{len(failures)} of {len(checks)} checks failed.", sep="\n")
sys.exit(bool(failures) or not checks)
