"""Checks which rewrites fire on each function of a lit test, and the values that it gives.

    check_rules.py FILE PHASE

Comments before a function say what to check, beside the calls that cases.py describes:

    // FIRES: log-of-one-plus     the phase must apply this rewrite
    // SPARES: log-of-one-plus    or must try it, and never apply it
    // ALWAYS: drop-shape-hint    a rewrite with no condition, which has no case to spare
    // NOT-GREEDY: the reason     MLIR's greedy driver would not do the same

The phase's patterns also run under MLIR's greedy driver, and must give the same values. The
phase `greedy` is the ops' own canonicalization patterns under that driver alone.

If the phase runs before `differentiate`, a case must also keep its derivatives: see slopes.py.
"""

import re
import sys
from collections import Counter
from pathlib import Path

from cases import check_calls, check_each, read_cases, read_directives, run_tool
from slopes import EARLY_PHASES, check_derivatives

# MLIR logs each pattern that it tries. Other rewrites are tried on every op of these kinds.
SUBJECTS = {
    "plain-first": "absorbing_mul",
    "adopt": "constant|if",
    "canonicalize": "select",
    "data": "reduce|lgamma|select|triangular_solve|dot",
    "differentiate": "vjp|jacobian|scan|stop_gradient",
    "fusion": "exp|add|mul|reduce",
    "in-place": "neg|add|inc_subtensor|scan",
    "precompute": "constant",
    "profile": "exp",
    "reroll": "add",
    "scalarize": "scan",
    "scan": "scan",
    "solvers": "ode|integrate|root|minimize|laplace",
    "sparse-data": "dot",
    "stabilize": "exp|log|mul",
    "tile": "elemwise|routine",
    "triangles": "cholesky",
}


def find_rewrites_without_patterns():
    sources = (Path(__file__).parents[1] / "lib").rglob("*.cpp")
    text = "".join(source.read_text() for source in sources)
    return set(re.findall(r'\b(?:count|onFunction|onEachLoop)\(\s*"([^"]+)', text))


def run_phase(source, phase):
    """How often each pattern was tried, and how often each rewrite fired."""
    flags = f"--tgraph-{phase}", "--mlir-pass-statistics", "--log-actions-to=-"
    report = run_tool("tgraph-opt", *flags, source=source)
    tried = Counter(re.findall(r"begins .*apply-pattern pattern: ([\w-]+)", report.stdout))
    counts = re.findall(r"(\d+)  (\S+)", report.stderr.partition("Rewrites fired:")[2])
    return tried, Counter({name: int(times) for times, name in counts})


def run_greedily(source, phase):
    """The same counts, and the rewritten module, which is empty if the phase has no patterns."""
    report = run_tool("tgraph-greedy", phase, source=source)
    tried = re.findall(r"(fired|tried) (\S+)", report.stderr)
    fired = Counter(name for outcome, name in tried if outcome == "fired")
    return Counter(name for _, name in tried), fired, report.stdout


def count_subjects(source, phase):
    code = re.sub("//.*", "", source)
    return len(re.findall(rf"= \w+\.({SUBJECTS[phase]})\b", code)) if phase in SUBJECTS else 0


def check(source, phase, without_patterns):
    directives = read_directives(source, "FIRES|SPARES|ALWAYS|NOT-GREEDY|ARGS")
    kinds = [kind for kind, _ in directives]
    assert "FIRES" not in kinds or "ARGS" in kinds, "a rewrite needs a run that checks values"
    tried, fired_greedily, rewritten = run_greedily(source, "" if "NOT-GREEDY" in kinds else phase)
    tried, fired = (tried, fired_greedily) if phase == "greedy" else run_phase(source, phase)
    has_only_patterns = not without_patterns.intersection(fired)
    tried.update(dict.fromkeys(without_patterns, count_subjects(source, phase)))
    for kind, text in directives:
        if kind == "FIRES":
            assert fired[text], f"{text} did not fire, but these did: {list(fired)}"
            if rewritten and has_only_patterns:
                assert fired_greedily[text], f"{text} did not fire under the greedy driver"
        elif kind == "ALWAYS":
            assert 0 < fired[text] == tried[text], f"{text} did not fire wherever it was tried"
        elif kind == "SPARES":
            assert not fired[text] and not fired_greedily[text], f"{text} fired"
            assert tried[text], f"{text} was never tried, so this case cannot fail"
    if phase != "greedy":
        check_calls(source, source, f"--include={phase}")
    if rewritten:
        check_calls(source, rewritten, "--include=" + ("inline" if has_only_patterns else phase))
    if phase in EARLY_PHASES and "FIRES" in kinds:
        check_derivatives(source)


def main(path, phase):
    without_patterns = find_rewrites_without_patterns()
    check_each(read_cases(path), lambda case: check(case, phase, without_patterns))


main(*sys.argv[1:])
