"""Checks that a rewrite keeps the first and second derivatives of a lit case.

A GIVES that names a float argument is taken for the function all around its call. mpmath
differentiates it nearby, and wherever that has a limit, tgraph's gradient and Hessian of
the case must give it. So a call at a zero, a tie or the end of a range tests the rule there.

    // DISCRETE: compare-with-itself    the rewrite makes only integers, bools or constants
    // LOUD: 0; 1                       at these arguments, a derivative may be NaN or infinite

As a script, this lists the rewrites under a folder that have neither such a call nor a DISCRETE.
"""

import itertools
import math
import re
import sys
import types
from pathlib import Path

import numpy as np
from cases import (
    REFERENCES,
    call,
    evaluate,
    read_argument,
    read_calls,
    read_cases,
    read_directives,
    read_header,
)
from python.formulas import matrices
from python.formulas.limits import Neighbourhood
from python.formulas.steps import LIBRARY, Step, to_step

EARLY_PHASES = {
    "greedy",
    "useless",
    "canonicalize",
    "stabilize",
    "data",
    "triangles",
    "structure",
    "scan",
    "reroll",
}
MAX_ELEMENTS = 32
sys.setrecursionlimit(10_000)


def make_names():
    """What a GIVES sees, for arrays of steps."""
    s, space = LIBRARY, types.SimpleNamespace
    special = space(**vars(s), expit=s.sigmoid)
    mpmath = vars(s) | {
        "mpf": lambda x: x,
        "fprod": np.prod,
        "ncdf": lambda x: s.erfc(-x / s.sqrt(2)) / 2,
        "besseli": lambda order, x: [s.i0, s.i1][order](x),
        "gammainc": lambda a, low, high, **_: s.gammainc(a, high) - s.gammainc(a, low),
        "betainc": lambda a, b, low, high, **_: s.betainc(a, b, high) - s.betainc(a, b, low),
    }
    return REFERENCES | vars(s) | {
        "where": s.switch,
        "less": s.lt,
        "round": lambda x, _: x,
        "linalg": matrices,
        "scipy": space(special=special, linalg=matrices),
        "mpmath": space(**mpmath),
    }  # fmt: skip


NAMES = make_names()


def is_float(type_):
    return bool(re.search(r"(^|[x<])f(32|64)>?$", type_))


class Signature:
    def __init__(self, case):
        header = read_header(case)
        self.name, self.arguments, results = re.search(
            r"@(\w+)\((.*)\)\s*->(.*?)(?:attributes.*)?\{$", header, re.DOTALL
        ).groups()
        parameters = re.findall(r"%(\w+): ([^\s,)]+)( \{[^}]*fixed)?", self.arguments)
        self.types = {name: type_ for name, type_, _ in parameters}
        self.varied = [name for name, type_, fixed in parameters if is_float(type_) and not fixed]
        self.results = re.findall(r"[^\s,()]+", results)
        self.floats = [k for k, type_ in enumerate(self.results) if is_float(type_)]

    def write_derivatives(self):
        """A function from the arguments and the results' weights to the derivatives."""

        def join(template, items):
            return ", ".join(template.format(*item) for item in items)

        varied = [(name, self.types[name]) for name in self.varied]
        outputs = [(k, self.results[k]) for k in self.floats]
        passed = [(name + ".2" * (name in self.varied), own) for name, own in self.types.items()]
        xs, ys = join("{1}", varied), join("{1}", outputs)
        matrix = "tensor<?x?xf32>" if "f32" in varied[0][1] else "tensor<?x?xf64>"
        gradients = [(k + len(outputs), None) for k in range(len(varied))]

        def pull_back(suffix):
            return f"""
  %pulled:{len(outputs) + len(varied)} = tgraph.vjp {join("%{0}" + suffix, varied)}
      weighted {join("%weight.{0}", outputs)} : ({xs}, {ys}) -> ({ys}, {xs}) {{
  ^bb0({join("%{0}.2: {1}", varied)}):
    %called:{len(self.results)} = func.call @{self.name}({join("%{0}", passed)})
        : ({join("{1}", passed)}) -> ({", ".join(self.results)})
    tgraph.yield {join("%called#{0}", outputs)} : {ys}
  }}"""

        return f"""
func.func @derivatives({self.arguments}, {join("%weight.{0}: {1}", outputs)}) -> ({matrix}, {xs}) {{
  %hessian = tgraph.jacobian forward {join("%{0}", varied)} : ({xs}) -> {matrix} {{
  ^bb0({join("%{0}.1: {1}", varied)}): {pull_back(".1")}
    tgraph.yield {join("%pulled#{0}", gradients)} : {xs}
  }} {pull_back("")}
  return %hessian, {join("%pulled#{0}", gradients)} : {matrix}, {xs}
}}"""


def list_smooth_calls(case):
    """Those whose arguments are few and finite, and whose results are a finite formula in them."""
    if "->" not in read_header(case):
        return
    signature = Signature(case)
    for arguments, given in read_calls(case):
        if not signature.floats or set(re.findall(r"\w+", given)).isdisjoint(signature.varied):
            continue
        pairs = zip(signature.types.items(), arguments, strict=True)
        values = {name: read_argument(text, type_) for (name, type_), text in pairs}
        point = np.concatenate([np.ravel(values[name]) for name in signature.varied])
        results = evaluate(given, case, arguments)
        if 0 < point.size <= MAX_ELEMENTS and all(np.isfinite(x).all() for x in [point, *results]):
            yield signature, arguments, given, values, results


def check_call(module, may_be_loud, signature, arguments, given, values, results):
    point, positions = [], itertools.count()
    names = NAMES | values
    for name in signature.varied:
        point += np.ravel(values[name]).tolist()
        make_input = np.frompyfunc(lambda _: Step("input", leaf=next(positions)), 1, 1)
        names[name] = make_input(values[name])
    formulas = given.split(";")
    weights = [np.resize([1, -0.5, 2, 0.75, 1.5], results[k].shape) for k in signature.floats]
    with np.errstate(all="ignore"):
        cost = sum(
            np.sum(np.asarray(eval(formulas[k], names)) * own.astype(object))
            for k, own in zip(signature.floats, weights, strict=True)
        )
    around = Neighbourhood(to_step(cost), point, len(point), np.add(point, 1), 2**-53)
    assert around.nearby, f"{given} is not defined around {arguments}"

    found = call(module, "derivatives", arguments + [str(own.tolist()) for own in weights])
    assert not isinstance(found, str), f"the derivatives raise {found} at {arguments}"
    tolerance = 1e-5 if "f32" in signature.arguments else 1e-11
    for got in np.array(found[0]), np.concatenate([np.ravel(x) for x in found[1:]]):
        keys = [tuple(sorted(index)) for index in np.ndindex(got.shape)]
        wanted = [around.nearby.get(key) for key in keys]
        # An element is a sum, whose terms may cancel to anything below its peers.
        floor = tolerance * 1e-3 * max(abs(x) for x in [1, *wanted] if abs(x) < 1e18)
        for key, own, want in zip(keys, got.ravel(), wanted, strict=True):
            assert (
                math.isclose(own, want, rel_tol=tolerance, abs_tol=floor)
                or (may_be_loud and not math.isfinite(own))
                or not around.has_limit(key)
            ), f"at {arguments}, the derivative in the elements {key} is {own}, not {want}"


def check_derivatives(case):
    loud = [text.replace(" ", "").split(";") for _, text in read_directives(case, "LOUD")]
    for signature, arguments, *rest in list_smooth_calls(case):
        may_be_loud = [text.replace(" ", "") for text in arguments] in loud
        module = case + signature.write_derivatives()
        check_call(module, may_be_loud, signature, arguments, *rest)


def find_unchecked_rewrites(folder):
    fired, checked = set(), set()
    for path in Path(folder).rglob("*.mlir"):
        phase = re.search(r"%check-rules %s (\S+)", path.read_text())
        for case in read_cases(path) if phase and phase[1] in EARLY_PHASES else []:
            own = {name for _, name in read_directives(case, "FIRES")}
            fired |= own
            checked |= {name for _, name in read_directives(case, "DISCRETE")}
            checked |= own if any(list_smooth_calls(case)) else set()
    return sorted(fired - checked)


if __name__ == "__main__":
    unchecked = find_unchecked_rewrites(sys.argv[1])
    sys.exit(f"no call checks the derivatives of {unchecked}" if unchecked else 0)
