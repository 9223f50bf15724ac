"""Checks which rewrites fire on each function of a lit test, and the values that it gives.

    check_rules.py FILE PHASE

Comments before a function say what to check:

    // FIRES: log-of-one-plus     the phase must apply this rewrite
    // SPARES: log-of-one-plus    or must not
    // ARGS: 1e-20; [1, 2]        a call, which must give what it gives without any rewrites
    // GIVES: 1e-20; [3, 4]       or these results, or the exception of this name
"""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

LITERALS = {"nan": np.nan, "inf": np.inf, "true": True, "false": False}


def call(source, arguments, *flags):
    """A list of results, or the name of an exception."""
    name = re.search(r"func.func @(\w+)", source)[1]
    command = ["tgraph-run", f"--function={name}", *flags, *(f"--arg={text}" for text in arguments)]
    process = subprocess.run(command, input=source, capture_output=True, text=True)
    if process.returncode == 0:
        return [eval(line, LITERALS) for line in process.stdout.splitlines() if line[0] != "!"]
    raised = re.search(r"(\w+Error): ", process.stderr)
    assert process.returncode == 1 and raised, process.stderr
    return raised[1]


def assert_same(actual, expected):
    if isinstance(actual, str) or isinstance(expected, str):
        assert actual == expected, f"{actual}, not {expected}"
        return
    for got, want in zip(actual, expected, strict=True):
        assert np.shape(got) == np.shape(want), f"{got}, not {want}"
        np.testing.assert_allclose(got, want, rtol=1e-13)


def check(source, phase):
    directives = re.findall(r"^// (FIRES|SPARES|ARGS|GIVES):(.*)$", source, re.MULTILINE)
    command = ["tgraph-opt", f"--tgraph-{phase}", "--mlir-pass-statistics"]
    report = subprocess.run(command, input=source, capture_output=True, text=True, check=True)
    fired = report.stderr.partition("Rewrites fired:")[2].split()
    for (kind, text), (next_kind, given) in itertools.pairwise([*directives, ("", "")]):
        if kind in ("FIRES", "SPARES"):
            assert (text.strip() in fired) == (kind == "FIRES"), f"{kind}{text}, but: {fired}"
        elif kind == "ARGS":
            arguments = [part.strip() for part in text.split(";") if part.strip()]
            if next_kind != "GIVES":
                expected = call(source, arguments, "--include=lowering")
            elif given.endswith("Error"):
                expected = given.strip()
            else:
                expected = [eval(part, LITERALS) for part in given.split(";")]
            assert_same(call(source, arguments, f"--include={phase}"), expected)
    kinds = [kind for kind, _ in directives]
    assert "FIRES" not in kinds or "ARGS" in kinds, "a rewrite needs a run that checks values"


path, phase = sys.argv[1:]
text = Path(path).read_text()
aliases = "".join(re.findall(r"^!.*\n", text, re.MULTILINE))
cases = re.findall(r"(?:^//.*\n)*^func.func.*\n(?:.*\n)*?^}", text, re.MULTILINE)
assert cases, "there are no functions"
for case in cases:
    try:
        check(aliases + case, phase)
    except AssertionError as error:
        sys.exit(f"{case}\n\n{error}")
