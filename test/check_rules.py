"""Checks which rewrites fire on each function of a lit test, and the values that it gives.

    check_rules.py FILE PHASE

Comments before a function say what to check:

    // FIRES: log-of-one-plus     the phase must apply this rewrite
    // SPARES: log-of-one-plus    or must try it, and never apply it
    // ALWAYS: drop-shape-hint    a rewrite with no condition, which has no case to spare
    // ARGS: 1e-20; [1, 2]        a call
    // GIVES: log1p(x); [3, 4]    its results, or the name of its exception

Every call has a GIVES, which must not be copied from tgraph's output. Each result is a Python
expression. It sees the function's arguments by name, NumPy's functions, `scipy` and `mpmath`.
"""

import itertools
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import mpmath
import numpy as np
import scipy

LITERALS = {"nan": np.nan, "inf": np.inf, "true": True, "false": False}
REFERENCES = {**vars(np), **LITERALS, "np": np, "scipy": scipy, "mpmath": mpmath}
mpmath.mp.dps = 50

# MLIR logs each pattern that it tries. Other rewrites are tried on every op of these kinds.
SUBJECTS = {
    "canonicalize": "select",
    "fusion": "exp|add|mul|reduce",
    "in-place": "neg|add|inc_subtensor|scan",
    "precompute": "constant",
    "reroll": "add",
    "scan": "scan",
    "stabilize": "exp|log|mul",
    "tile": "elemwise|routine",
}


def find_rewrites_without_patterns():
    sources = (Path(__file__).parents[1] / "lib/Transforms").glob("*/*.cpp")
    text = "".join(source.read_text() for source in sources)
    return set(re.findall(r'\b(?:count|onFunction|onEachLoop)\(\s*"([^"]+)', text))


def run_phase(source, phase):
    """How often each pattern was tried, and how often each rewrite fired."""
    command = ["tgraph-opt", f"--tgraph-{phase}", "--mlir-pass-statistics", "--log-actions-to=-"]
    report = subprocess.run(command, input=source, capture_output=True, text=True)
    assert report.returncode == 0, report.stderr
    tried = Counter(re.findall(r"begins .*apply-pattern pattern: ([\w-]+)", report.stdout))
    counts = re.findall(r"(\d+)  (\S+)", report.stderr.partition("Rewrites fired:")[2])
    return tried, Counter({name: int(times) for times, name in counts})


def has_subject(source, phase):
    return phase in SUBJECTS and re.search(rf"= tgraph\.({SUBJECTS[phase]})\b", source)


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


def read_argument(text, type_):
    if type_ == "!tgraph.rng":
        return np.random.default_rng(int(text))
    is_integer = re.search(r"i\d+>?$", type_)
    return np.array(eval(text, LITERALS), None if is_integer else float)[()]


def evaluate(given, source, arguments):
    if given.endswith("Error"):
        return given
    header = re.search(r"^func.func(?s:.*?)\{$", source, re.MULTILINE)[0]
    parameters = zip(re.findall(r"%(\w+): ([^\s,)]+)", header), arguments, strict=True)
    names = REFERENCES | {name: read_argument(text, type_) for (name, type_), text in parameters}
    with np.errstate(all="ignore"):
        results = [np.asarray(eval(part, names)) for part in given.split(";")]
    return [result.astype(float) if result.dtype == object else result for result in results]


def assert_same(actual, expected):
    if isinstance(actual, str) or isinstance(expected, str):
        assert actual == expected, f"{actual}, not {expected}"
        return
    assert len(actual) == len(expected), f"{actual}, not {expected}"
    for got, want in zip(actual, expected, strict=True):
        assert np.shape(got) == np.shape(want), f"{got}, not {want}"
        np.testing.assert_allclose(got, want, rtol=1e-13)


def check(source, phase, without_patterns):
    pattern = r"^// (FIRES|SPARES|ALWAYS|ARGS|GIVES):[ ]*(.*?)[ ]*$"
    directives = re.findall(pattern, source, re.MULTILINE)
    kinds = [kind for kind, _ in directives]
    assert "FIRES" not in kinds or "ARGS" in kinds, "a rewrite needs a run that checks values"
    tried, fired = run_phase(source, phase)
    for (kind, text), (next_kind, given) in itertools.pairwise([("", ""), *directives, ("", "")]):
        assert (kind == "ARGS") == (next_kind == "GIVES"), "each ARGS needs one GIVES after it"
        if kind == "FIRES":
            assert fired[text], f"{text} did not fire, but these did: {list(fired)}"
        elif kind == "ALWAYS":
            assert 0 < fired[text] == tried[text], f"{text} did not fire wherever it was tried"
        elif kind == "SPARES":
            assert not fired[text], f"{text} fired"
            was_tried = has_subject(source, phase) if text in without_patterns else tried[text]
            assert was_tried, f"{text} was never tried, so this case cannot fail"
        elif kind == "ARGS":
            arguments = [part.strip() for part in text.split(";") if part.strip()]
            expected = evaluate(given, source, arguments)
            assert_same(call(source, arguments, f"--include={phase}"), expected)


def main(path, phase):
    text = Path(path).read_text()
    aliases = "".join(re.findall(r"^!.*\n", text, re.MULTILINE))
    cases = re.findall(r"(?:^//.*\n)*^func.func.*\n(?:.*\n)*?^}", text, re.MULTILINE)
    assert cases, "there are no functions"
    without_patterns = find_rewrites_without_patterns()
    failures = []
    for case in cases:
        try:
            check(aliases + case, phase, without_patterns)
        except AssertionError as error:
            failures.append(f"{case}\n\n{error}\n")
    if failures:
        sys.exit("\n".join(failures))


main(*sys.argv[1:])
