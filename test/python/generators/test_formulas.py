import re
from pathlib import Path

import likelihoods
import pytest
from formulas.catalogue import sums_of_exponentials
from formulas.compare import Case

import tgraph

LIB = Path(__file__).parents[3] / "lib"
ARITHMETIC = [
    "Transforms/Stabilize/*.cpp",
    "Transforms/Expand/Expansions.cpp",
    "Transforms/Specialize/Powers.cpp",
    "Transforms/Data/*.cpp",
    "Transforms/Structure/CompositeRules.cpp",
    "Transforms/Structure/Diagonals.cpp",
    "Transforms/Structure/ProductOrder.cpp",
]
# Of the kinds that docs/numerics.md declares.
DECLARED = {76, 152, 254}


@pytest.mark.parametrize("first", range(0, 200, 50))
def test_formulas_agree_with_mpmath_wherever_pytensor_does(first):
    for case in map(Case, range(first, first + 50)):
        differences = case.find_differences()
        assert bool(differences) == (case.seed in DECLARED), case.report(differences)


@pytest.mark.parametrize("first", range(200, 300, 50))
def test_tgraphs_own_derivatives_agree_too(first):
    for seed in range(first, first + 50):
        differences = (case := Case(seed, tgraph.grad)).find_differences()
        assert bool(differences) == (seed in DECLARED), case.report(differences)


def test_a_scalar_under_views_meets_a_write_into_zeros():
    # The seed spells it so in a catalogue of this length.
    case = Case(1609, formulas=dict.fromkeys(range(22), sums_of_exponentials))
    assert not case.find_differences()


def test_an_unstable_compiler_is_caught():
    unstable = tgraph.mode(exclude=["stabilize"])
    assert any(Case(seed).find_differences(unstable) for seed in range(10))


def test_every_rewrite_of_arithmetic_has_a_formula():
    text = "".join(path.read_text() for glob in ARITHMETIC for path in LIB.glob(glob))
    waiting = set(re.findall(r'(?:rules\.add[^("]*|count)\(\s*"([^"]+)', text))
    # It changes no arithmetic. Random graphs have plain running totals, which it writes out.
    waiting.remove("totals-by-slices")
    waiting -= likelihoods.REWRITES
    assert len(waiting) > 20
    for case in map(Case, range(2000)):
        function = tgraph.function(case.variables, case.result, on_unused_input="ignore")
        waiting -= {name for phase in tgraph.explain(function).phases for name in phase.rewrites}
        if not waiting:
            break
    assert not waiting
