import contextlib

import pytest
from random_graphs.compare import Case, NoReference


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_random_graphs_match_the_python_linker(first):
    compared = 0
    for case in map(Case.of, range(first, first + 100)):
        with contextlib.suppress(NoReference):
            assert case.find_difference() is None, case.shrink().report()
            compared += 1
    assert compared > 80


@pytest.mark.parametrize("first", range(0, 200, 100))
def test_the_derivatives_of_random_graphs(first):
    compared = 0
    for seed in range(first, first + 100):
        with contextlib.suppress(NoReference):
            case = Case.of(seed, differentiates=True)
            assert case.find_difference() is None, case.shrink().report()
            compared += 1
    assert compared > 50


def test_stock_mlir_gives_the_same_from_the_linalg_stage():
    compared = 0
    for seed in range(60):
        with contextlib.suppress(NoReference):
            case = Case.of(seed, through_upstream=True)
            assert case.find_difference() is None, case.shrink().report()
            compared += 1
    assert compared > 48


def test_a_failing_case_shrinks_to_the_steps_at_fault(monkeypatch):
    monkeypatch.setattr(Case, "find_difference", lambda case: {3, 5} <= set(case.steps))
    assert Case(0, (1, 3, 4, 5, 6), 3, ("scan",)).shrink() == Case(0, (3, 5), 1, ())
