import pytensor.tensor as pt
import pytest
from formulas.catalogue import DEVICE_FORMULAS
from formulas.compare import Case

import tgraph


def test_formulas_agree_with_mpmath_wherever_pytensor_does():
    for case in map(Case, range(20, 60)):
        differences = case.find_differences()
        assert not differences, case.report(differences)


@pytest.mark.parametrize("grad", [pt.grad, tgraph.grad])
def test_the_rewrites_for_a_gpu_have_formulas(grad):
    fired = set()
    for case in (Case(seed, grad, DEVICE_FORMULAS) for seed in range(20)):
        differences = case.find_differences()
        # As docs/numerics.md declares, a slope beyond the range of its type may be NaN.
        is_declared = grad is tgraph.grad and case.seed == 12
        assert bool(differences) == is_declared, case.report(differences)
        report = tgraph.explain(case.compile(case.result, "TGRAPH"))
        fired |= {name for phase in report.phases for name in phase.rewrites}
    assert "unroll-narrow-product" in fired
