"""Reads the functions of a lit test, and checks the calls that the comments before them describe.

    // ARGS: 1e-20; [1, 2]        a call
    // GIVES: log1p(x); [3, 4]    its results, or the name of its exception

Every call has a GIVES, which must not be copied from tgraph's output. Each result is a Python
expression. It sees the function's arguments by name, NumPy's functions, `scipy` and `mpmath`.
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import mpmath
import numpy as np
import scipy

LITERALS = {"nan": np.nan, "inf": np.inf, "true": True, "false": False}
REFERENCES = {**vars(np), **LITERALS, "np": np, "scipy": scipy, "mpmath": mpmath}
mpmath.mp.dps = 50


def run_tool(*command, source):
    process = subprocess.run(command, input=source, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr
    return process


def read_directives(case, kinds):
    return re.findall(rf"^// ({kinds}):[ ]*(.*?)[ ]*$", case, re.MULTILINE)


def call(source, name, arguments, *flags):
    """A list of results, or the name of an exception."""
    command = ["tgraph-run", f"--function={name}", *flags, *(f"--arg={text}" for text in arguments)]
    process = subprocess.run(command, input=source, capture_output=True, text=True)
    if process.returncode == 0:
        return [eval(line, LITERALS) for line in process.stdout.splitlines() if line[0] != "!"]
    raised = re.search(r"(\w+Error): ", process.stderr)
    assert process.returncode == 1 and raised, process.stderr
    return raised[1]


def read_argument(text, type_):
    if type_ == "!tgraph.rng":
        return np.random.default_rng(int(text))
    is_integer = re.search(r"i\d+>?$", type_)
    return np.array(eval(text, LITERALS), None if is_integer else float)[()]


def read_header(source):
    """With its aliases written out."""
    aliases = dict(re.findall(r"^(!\w+) = (.*)$", source, re.MULTILINE))
    header = re.search(r"^func.func(?s:.*?)\{$", source, re.MULTILINE)[0]
    return re.sub(r"!\w+", lambda name: aliases.get(name[0], name[0]), header)


def evaluate(given, source, arguments):
    if given.endswith("Error"):
        return given
    parameters = zip(re.findall(r"%(\w+): ([^\s,)]+)", read_header(source)), arguments, strict=True)
    names = REFERENCES | {name: read_argument(text, type_) for (name, type_), text in parameters}
    with np.errstate(all="ignore"):
        results = [np.asarray(eval(part, names)) for part in given.split(";")]
    return [result.astype(float) if result.dtype == object else result for result in results]


def assert_same(actual, expected, tolerance=1e-13):
    if isinstance(actual, str) or isinstance(expected, str):
        assert actual == expected, f"{actual}, not {expected}"
        return
    assert len(actual) == len(expected), f"{actual}, not {expected}"
    for got, want in zip(actual, expected, strict=True):
        assert np.shape(got) == np.shape(want), f"{got}, not {want}"
        np.testing.assert_allclose(got, want, rtol=tolerance)


def read_calls(case):
    """The arguments of each call, and what it gives."""
    directives = [("", ""), *read_directives(case, "ARGS|GIVES"), ("", "")]
    for (kind, text), (next_kind, given) in itertools.pairwise(directives):
        assert (kind == "ARGS") == (next_kind == "GIVES"), "each ARGS needs one GIVES after it"
        if kind == "ARGS":
            yield [part.strip() for part in text.split(";") if part.strip()], given


def check_calls(case, module, *flags):
    """Makes the calls of `case` in `module`, which has a function of the same name."""
    for arguments, given in read_calls(case):
        name = re.search(r"func.func @(\w+)", case)[1]
        assert_same(call(module, name, arguments, *flags), evaluate(given, case, arguments))


def read_cases(path):
    """Each function, with the file's aliases and the comments just before it."""
    text = Path(path).read_text()
    aliases = "".join(re.findall(r"^!.*\n", text, re.MULTILINE))
    cases = re.findall(r"(?:^//.*\n)*^func.func.*\n(?:.*\n)*?^}", text, re.MULTILINE)
    return [aliases + case for case in cases]


def check_each(cases, check):
    assert cases, "there is nothing to check"
    failures = []
    for case in cases:
        try:
            check(case)
        except AssertionError as error:
            failures.append(f"{case}\n\n{error}\n")
    if failures:
        sys.exit("\n".join(failures))
